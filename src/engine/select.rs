//! Choosing an engine for a grid.

use super::cpu::{CpuEngine, CpuOptions};
use super::gpu::{GpuEngine, GpuOptions};
use super::{Domain, Engine};
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::{DeviceClass, Gpu, adapters};
use crate::rule::Rule;

/// Which processor steps the grid. The cells are the same on all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Processor {
    /// A hardware GPU if there is one and the grid fits it, or else the CPU.
    #[default]
    Auto,
    /// A GPU, which may be a software adapter.
    Gpu,
    /// The CPU.
    Cpu,
}

/// How a GPU applies the rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Whichever suits the work.
    #[default]
    Auto,
    /// Looks each cell up in the table. Changing the rule is instant.
    Table,
    /// Runs the table as a compiled Boolean circuit. Much the faster.
    Circuit,
}

#[derive(Clone, Default)]
pub struct EngineOptions {
    pub processor: Processor,
    pub kernel: Kernel,
    pub adapter: Option<String>,
    /// This process's place among those that share the machine's adapters.
    pub turn: usize,
    /// A device that is open already, such as the window's. `Auto` takes it whatever its class.
    pub device: Option<Gpu>,
    pub cpu: CpuOptions,
    pub gpu: GpuOptions,
    /// Spreads the grid over the ranks of the MPI job.
    #[cfg(feature = "mpi")]
    pub cluster: bool,
}

/// An empty engine. `notes` gains the reason when `Auto` falls back to the CPU.
pub fn create(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Vec<String>,
) -> Result<Box<dyn Engine>> {
    let gpu_implied = options.kernel != Kernel::Auto || options.adapter.is_some();
    if options.processor == Processor::Cpu && gpu_implied {
        return Err(Error::argument(
            "a kernel or an adapter can be chosen only for the GPU engine, not the CPU",
        ));
    }
    #[cfg(feature = "mpi")]
    if options.cluster {
        return Ok(Box::new(super::cluster::ClusterEngine::new(domain, rule, options, notes)?));
    }
    let on_gpu = |gpu: Gpu| -> Result<Box<dyn Engine>> {
        Ok(Box::new(GpuEngine::new(&gpu, domain, rule, options.kernel, &options.gpu)?))
    };
    let choose = || adapters::choose(options.adapter.as_deref(), options.turn);
    if options.processor == Processor::Gpu || gpu_implied {
        let gpu = options.device.clone().map_or_else(|| Gpu::open(&choose()?), Ok)?;
        return on_gpu(gpu).map_err(|error| match error.kind() {
            ErrorKind::Memory => error.advise("try a smaller grid, or the CPU engine"),
            _ => error,
        });
    }
    if options.processor == Processor::Auto {
        let hardware = || match choose() {
            Ok(adapter) if DeviceClass::of(&adapter.get_info()) != DeviceClass::Software => {
                Gpu::open(&adapter)
            }
            Ok(_) => Err(Error::device("the only GPU adapter is a software one")),
            Err(_) => Err(Error::device("no GPU driver was found")),
        };
        match options.device.clone().map_or_else(hardware, Ok).and_then(on_gpu) {
            Ok(engine) => return Ok(engine),
            Err(reason) => notes.push(format!("{reason}, so this runs on the CPU")),
        }
    }
    Ok(Box::new(CpuEngine::new(domain, rule, &options.cpu)?))
}
