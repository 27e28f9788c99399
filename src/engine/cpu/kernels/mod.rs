//! One generation of a scratch tile, bit-sliced. Every kernel is generic over the SIMD level.

mod table;
mod three_input;
mod two_input;

use fearless_simd::Simd;
pub use two_input::TwoInputKernel;

use super::rows::Rows;
use crate::rule::{Counts, Rule};

/// The fastest compiled kernel that can apply a rule. None needs compiling at run time.
pub enum CpuKernel {
    TwoInput(TwoInputKernel),
    ThreeInputLife,
    ThreeInputTotalistic(Counts),
    Table([u8; 64]),
}

impl CpuKernel {
    pub fn new(rule: &Rule, three_input_gates: bool) -> Self {
        let Some(counts) = rule.counts() else { return Self::Table(table::pack(rule)) };
        match (three_input_gates, *rule == Rule::life()) {
            (false, true) => Self::TwoInput(TwoInputKernel::Life),
            (false, false) => Self::TwoInput(TwoInputKernel::totalistic(counts)),
            (true, true) => Self::ThreeInputLife,
            (true, false) => Self::ThreeInputTotalistic(counts),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::TwoInput(TwoInputKernel::Life) | Self::ThreeInputLife => "life",
            Self::TwoInput(_) | Self::ThreeInputTotalistic(_) => "totalistic",
            Self::Table(_) => "general",
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, rows: &mut Rows) {
        // Each kernel is a function of its own, so that it has the registers to itself.
        match self {
            Self::TwoInput(kernel) => kernel.step(simd, rows),
            Self::ThreeInputLife => simd.vectorize(
                #[inline(always)]
                || three_input::life(simd, rows),
            ),
            Self::ThreeInputTotalistic(counts) if three_input::has_flat_ends(*counts) => simd
                .vectorize(
                    #[inline(always)]
                    || three_input::totalistic::<S, true>(simd, *counts, rows),
                ),
            Self::ThreeInputTotalistic(counts) => simd.vectorize(
                #[inline(always)]
                || three_input::totalistic::<S, false>(simd, *counts, rows),
            ),
            Self::Table(bytes) => simd.vectorize(
                #[inline(always)]
                || table::step(simd, bytes, rows),
            ),
        }
    }
}
