//! What the ranks on one machine have to share.

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

/// This rank's place on its machine.
pub struct PlaceOnHost {
    pub turn: usize,
    pub ranks_on_host: usize,
    /// The ranks that may run on the same cores as this one, itself included.
    pub ranks_on_cores: usize,
}

impl PlaceOnHost {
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
