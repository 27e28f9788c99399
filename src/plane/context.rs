//! What either method is given for a time slice of stepping, and how the slice ends.

use std::time::Instant;

use crate::engine::EngineOptions;
use crate::engine::cpu::Workers;
use crate::engine::cpu::blocks::BlockKernel;
use crate::sys::memory::Budget;

pub struct StepContext<'a> {
    pub kernel: &'a BlockKernel,
    pub options: &'a EngineOptions,
    pub budget: &'a Budget,
    pub deadline: Instant,
}

impl StepContext<'_> {
    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// The threads, if there are to be several and they can be started.
    pub fn workers(&self) -> Option<Workers> {
        let threads = Some(self.options.thread_count()).filter(|threads| threads.get() > 1)?;
        Workers::new(threads, usize::MAX, &self.options.hardware).ok()
    }
}

/// Why stepping was given up. The cells are still those of a whole generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    Late,
    OutOfMemory,
}

pub struct StepProgress {
    pub generations: u64,
    pub stop: Option<StopReason>,
}
