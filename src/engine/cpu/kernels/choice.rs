//! Which kernel applies a rule.

use fearless_simd::Simd;

use super::two_input::TwoInputKernel;
use super::{table, three_input};
use crate::engine::cpu::scratch::Sheet;
use crate::engine::info::KernelInUse;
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

    pub fn in_use(&self) -> KernelInUse {
        match self {
            Self::TwoInput(TwoInputKernel::Life) | Self::ThreeInputLife => KernelInUse::CpuLife,
            Self::TwoInput(_) | Self::ThreeInputTotalistic(_) => KernelInUse::CpuTotalistic,
            Self::Table(_) => KernelInUse::CpuGeneral,
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, rows: &mut impl Sheet) {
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
