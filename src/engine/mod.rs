//! What steps a grid: a small trait, with the GPU, the CPU and a cluster of either behind it.

#[cfg(feature = "mpi")]
pub mod cluster;
pub mod cpu;
pub mod gpu;
mod select;

use std::fmt::{self, Display};

pub use select::{EngineOptions, Kernel, Processor, create};

use crate::error::Result;
use crate::grid::{Digest, Edges, Size, Soup, WriteRows};
use crate::rule::Rule;

/// The cells that one engine holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    pub size: Size,
    pub edges: Edges,
    /// Where its top row lies in a larger grid. Soups and digests depend on position.
    pub first_row: u32,
}

/// What is doing the work, for summaries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// `gpu` or `cpu`.
    pub engine: &'static str,
    pub kernel: &'static str,
    /// The adapter's name, or the CPU's SIMD level and threads.
    pub hardware: String,
    pub is_software_adapter: bool,
}

impl Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let caveat = if self.is_software_adapter { ", a software adapter" } else { "" };
        write!(
            formatter,
            "{}, {} kernel, {}{caveat}",
            self.engine.to_uppercase(),
            self.kernel,
            self.hardware
        )
    }
}

/// A grid that can be stepped. It starts empty.
pub trait Engine: WriteRows + Send {
    fn describe(&self) -> Description;

    fn set_rule(&mut self, rule: &Rule) -> Result<()>;

    /// Compiles and tunes whatever `generations` will need, so that [`Self::step`] only steps.
    fn prepare(&mut self, _generations: u64) -> Result<()> {
        Ok(())
    }

    /// Returns once the device has finished.
    fn step(&mut self, generations: u64) -> Result<()>;

    /// Replaces every cell.
    fn fill(&mut self, soup: Soup) -> Result<()>;

    fn population(&mut self) -> Result<u64>;

    fn digest(&mut self) -> Result<Digest>;

    /// The rows at which one band ends and the next begins.
    fn seams(&self) -> Vec<u32>;

    /// The GPU engine, if this is one, for drawing straight from its buffers.
    fn as_gpu(&mut self) -> Option<&mut gpu::GpuEngine> {
        None
    }
}

/// Steps are most efficient in multiples of this, which every engine's pass depth divides.
pub const FULL_PASS: u64 = 32;
