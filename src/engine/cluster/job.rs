//! Joining and leaving the MPI job.

use mpi::traits::*;

use super::command::{Command, LEADER};
use super::rank::{Payload, Rank, agree};
use crate::engine::options::EngineOptions;
use crate::error::{Error, Result};
use crate::note::Remedy;

/// This process's membership. However the leader leaves, dropping this releases the other ranks.
pub struct Job(mpi::environment::Universe);

impl Job {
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

    pub fn is_leader(&self) -> bool {
        self.0.world().rank() == LEADER
    }

    /// Follows the leader's commands until it is done. Errors go to the leader, which reports them.
    pub fn serve(&self, options: &EngineOptions) {
        let mut rank = Rank::new(options);
        loop {
            match Command::listen() {
                Ok(Command::Quit) => return,
                Ok(command) => _ = rank.carry_out(command, Payload::None),
                Err(error) => _ = agree(Err(error)),
            }
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // Leaving in good order would wait for ranks that are waiting for this one.
        if std::thread::panicking() {
            std::process::exit(1);
        }
        if self.is_leader() {
            Command::Quit.announce();
        }
    }
}
