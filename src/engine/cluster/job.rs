//! Joining and leaving the MPI job.

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use super::command::{Command, LEADER};
use super::rank::{Rank, Rows};
use crate::engine::EngineOptions;
use crate::error::{Error, Result};

/// This process's membership. However the leader leaves, dropping this releases the other ranks.
pub struct Job(mpi::environment::Universe);

impl Job {
    pub fn join() -> Result<Self> {
        let joined = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let (universe, _) = joined.ok_or_else(|| Error::device("MPI has been started already"))?;
        // Unwinding would wait for ranks that are waiting for this one.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::exit(1);
        }));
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
                Command::Quit => return,
                command => _ = rank.carry_out(command, Rows::None),
            }
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.is_leader() {
            Command::Quit.announce();
        }
    }
}

/// This rank's place on its machine.
pub struct Neighbourhood {
    pub turn: usize,
    pub ranks_on_host: usize,
    /// The ranks that may run on the same cores as this one, itself included.
    pub ranks_on_cores: usize,
}

impl Neighbourhood {
    /// Every rank has to call this together.
    pub fn survey() -> Self {
        let host = SimpleCommunicator::world().split_shared(0);
        // A launcher may have bound ranks to cores. Where that cannot be seen, all share all.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let cores = crc32fast::hash(
            status
                .lines()
                .find(|line| line.starts_with("Cpus_allowed:"))
                .unwrap_or_default()
                .as_bytes(),
        );
        let mut all: Vec<u32> = vec![0; host.size() as usize];
        host.all_gather_into(&cores, &mut all[..]);
        Self {
            turn: host.rank() as usize,
            ranks_on_host: all.len(),
            ranks_on_cores: all.iter().filter(|&&other| other == cores).count(),
        }
    }
}
