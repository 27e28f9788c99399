//! Compiling a circuit's passes, and trying each before it touches anyone's cells.

use std::num::NonZeroUsize;

use super::circuit_kernel::{CircuitKernel, CompiledPass};
use super::device_grid::DeviceGrid;
use super::programs;
use super::storage::Storage;
use crate::engine::cpu::{CpuEngine, CpuOptions, simd};
use crate::engine::hardware::Hardware;
use crate::engine::interface::{Domain, Engine};
use crate::error::{Error, Result};
use crate::gpu::DriverFault;
use crate::grid::{ReadRows, Size, Soup, WordRegion};
use crate::rule::Rule;

/// A shader is compiled for one width, so a trial is as wide as the grid. It has about this many
/// cells, in up to [`TRIAL_ROWS`].
const TRIAL_CELLS: u32 = 1 << 22;
const TRIAL_ROWS: u32 = 64;

/// Gives the kernel every pass that a step of `generations` takes.
pub fn prepare(kernel: &mut CircuitKernel, storage: &Storage, generations: u64) -> Result<()> {
    for shape in kernel.shape.passes(generations) {
        if kernel.passes.iter().any(|pass| pass.shape == shape) {
            continue;
        }
        let mut program = programs::circuit(&storage.plan, &kernel.circuit, shape);
        if storage.gpu.driver_faults.strikes(DriverFault::RefuseCircuit) {
            program.source += "refused";
        } else if storage.gpu.driver_faults.strikes(DriverFault::MiscompileCircuit) {
            program.source = program.source.replace(" ^ ", " | ");
        }
        let pipeline = storage.compile_checked(&program, |pipeline| {
            try_out(&CompiledPass { shape, pipeline: pipeline.clone() }, &kernel.rule, storage)
        })?;
        kernel.passes.push(CompiledPass { shape, pipeline });
    }
    Ok(())
}

/// Runs one pass on a few rows of soup. The CPU gives the right answer, since it needs no further
/// shader and shares none of the driver's faults.
fn try_out(pass: &CompiledPass, rule: &Rule, Storage { gpu, plan, .. }: &Storage) -> Result<()> {
    let width = plan.domain.size.width();
    let height = (TRIAL_CELLS / width).clamp(3, TRIAL_ROWS).min(plan.sweep.tallest_slice());
    let domain = Domain { size: Size::new(width, height)?, ..plan.domain };
    let everything = WordRegion::of_rows(domain.size, 0..height);
    let options = CpuOptions { simd: simd::levels().first().copied(), ..CpuOptions::default() };
    let mut expected = CpuEngine::new(domain, rule, &options, NonZeroUsize::MIN, &Hardware::new())?;
    expected.fill(Soup::new(1, 0.4)?)?;
    let mut words = expected.read_vec(&everything)?;
    expected.step(pass.shape.depth.into())?;

    let mut scratch = DeviceGrid::new(gpu, domain, rule, pass.shape.packing)?;
    scratch.write(&everything, &words)?;
    scratch.repeat(pass, 1)?;
    scratch.read(&everything, &mut words)?;
    if words == expected.read_vec(&everything)? {
        Ok(())
    } else {
        Err(Error::device(format!("the driver of {} compiles the circuit wrongly", gpu.label())))
    }
}
