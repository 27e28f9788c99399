//! Joining and leaving the MPI job.

use mpi::traits::*;

use super::command::{LEADER, RankCommand};
use super::rank::{Payload, Rank, agree};
use crate::engine::options::EngineOptions;
use crate::error::{Error, Result};
use crate::note::Remedy;

/// This process's membership of an MPI job, whose rank 0 leads. It must stay on the thread that joined.
/// However the leader leaves, dropping this releases the other ranks.
pub struct Cluster(mpi::environment::Universe);

impl Cluster {
    /// Joins the job that this process was launched in. A process can do so only once.
    pub fn join() -> Result<Self> {
        let joined = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let (universe, _) = joined.ok_or_else(|| Error::device("MPI has been started already"))?;
        // Without a way to reach each other, Slurm's tasks each take themselves for the whole job.
        let tasks: Option<u32> =
            std::env::var("SLURM_STEP_NUM_TASKS").ok().and_then(|tasks| tasks.parse().ok());
        if let Some(tasks @ 2..) = tasks
            && universe.world().size() == 1
        {
            let problem = format!("Slurm started {tasks} tasks, but MPI sees only this one");
            return Err(Error::device(problem).with_remedy(Remedy::JoinTasks));
        }
        Ok(Self(universe))
    }

    /// For the leader: the same options, with the grid spread over every rank. There can be only one
    /// such world at a time, and it cannot be copied.
    pub fn spread(&self, engine: EngineOptions) -> EngineOptions {
        EngineOptions { is_on_cluster: true, ..engine }
    }

    /// Whether this is rank 0, which builds and runs the world while the others [`serve`](Self::serve).
    pub fn is_leader(&self) -> bool {
        self.0.world().rank() == LEADER
    }

    /// Follows the leader's commands until it is done. Errors go to the leader, which reports them.
    pub fn serve(&self, options: &EngineOptions) {
        let mut rank = Rank::new(options);
        loop {
            match RankCommand::listen() {
                Ok(RankCommand::Quit) => return,
                Ok(command) => _ = rank.carry_out(command, Payload::None),
                Err(error) => _ = agree(Err(error)),
            }
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Leaving in good order would wait for ranks that are waiting for this one.
        if std::thread::panicking() {
            std::process::exit(1);
        }
        if self.is_leader() {
            RankCommand::Quit.announce();
        }
    }
}
