//! Everything that can be asked of an engine, apart from its grid and its rule.

use super::cpu::CpuOptions;
use super::gpu::GpuOptions;
use super::hardware::Hardware;
use super::info::{Kernel, Processor};
use crate::gpu::Gpu;

#[derive(Clone, Default)]
pub struct EngineOptions {
    pub processor: Processor,
    pub kernel: Kernel,
    pub adapter: Option<String>,
    /// This process's place among those that share the machine's adapters.
    pub turn: usize,
    pub hardware: Hardware,
    /// A device that is open already, such as the window's. It is used in place of any other.
    pub device: Option<Gpu>,
    /// For tests: `Auto` moves the grid to this device after one step, and back after two more.
    pub rival: Option<Gpu>,
    pub cpu: CpuOptions,
    pub gpu: GpuOptions,
    /// Spreads the grid over the ranks of the MPI job.
    #[cfg(feature = "mpi")]
    pub cluster: bool,
    /// Lets a test put an engine of its own around each one that this process makes.
    #[cfg(feature = "test-hooks")]
    pub wrap: Option<Wrap>,
}

impl EngineOptions {
    /// Whether a GPU was asked for, by name or by implication.
    pub fn needs_gpu(&self) -> bool {
        self.processor == Processor::Gpu || self.implies_gpu()
    }

    /// Whether nothing was asked for that the plane, on this process's CPU, would not honour.
    pub fn suits_plane(&self) -> bool {
        #[cfg(feature = "mpi")]
        if self.cluster {
            return false;
        }
        !self.needs_gpu()
    }

    /// Whether something was chosen that only a GPU has.
    pub fn implies_gpu(&self) -> bool {
        self.kernel != Kernel::Auto || self.adapter.is_some()
    }
}

#[cfg(feature = "test-hooks")]
type Wrap = std::sync::Arc<
    dyn Fn(Box<dyn super::interface::Engine>) -> Box<dyn super::interface::Engine> + Send + Sync,
>;
