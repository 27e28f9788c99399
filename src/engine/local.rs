//! Choosing between this machine's GPU and its CPU.

use super::cpu::CpuEngine;
use super::gpu::GpuEngine;
use super::hardware::AdapterRequest;
use super::info::{Kernel, Processor};
use super::interface::{Domain, Engine};
use super::options::EngineOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::{DeviceClass, Gpu};
use crate::note::Notes;
use crate::rule::Rule;

/// An empty engine in this process. `notes` gains the reason when `Auto` falls back to the CPU.
pub fn create(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<Box<dyn Engine>> {
    let on_gpu = |gpu: Gpu| -> Result<Box<dyn Engine>> {
        Ok(Box::new(GpuEngine::new(&gpu, domain, rule, options.kernel, &options.gpu)?))
    };
    let on_cpu = || -> Result<Box<dyn Engine>> {
        Ok(Box::new(CpuEngine::new(domain, rule, &options.cpu, &options.hardware)?))
    };
    let is_gpu_implied = options.kernel != Kernel::Auto || options.adapter.is_some();
    let engine = match (options.processor, is_gpu_implied) {
        (Processor::Cpu, true) => Err(Error::argument(
            "a kernel or an adapter can be chosen only for the GPU engine, not the CPU",
        )),
        (Processor::Cpu, false) => on_cpu(),
        (Processor::Gpu, _) | (Processor::Auto, true) => {
            on_gpu(any_device(options)?).map_err(|error| match error.kind() {
                ErrorKind::Memory => error.advise("try a smaller grid, or the CPU engine"),
                _ => error,
            })
        }
        (Processor::Auto, false) => worthwhile_device(options).and_then(on_gpu).or_else(|reason| {
            notes.push(format!("{reason}, so this runs on the CPU"));
            on_cpu()
        }),
    };
    #[cfg(feature = "test-hooks")]
    if let Some(wrap) = &options.wrap {
        return engine.map(&**wrap);
    }
    engine
}

fn request(options: &EngineOptions) -> AdapterRequest {
    AdapterRequest { name: options.adapter.clone(), turn: options.turn }
}

fn any_device(options: &EngineOptions) -> Result<Gpu> {
    options.device.clone().map_or_else(|| options.hardware.device(&request(options)), Ok)
}

/// A device that should beat the CPU, or that is in use for drawing anyway.
fn worthwhile_device(options: &EngineOptions) -> Result<Gpu> {
    if options.device.is_none() {
        let adapter = options.hardware.adapter(&request(options));
        let adapter = adapter.map_err(|_| Error::device("no GPU driver was found"))?;
        if DeviceClass::of(&adapter.get_info()) == DeviceClass::Software {
            return Err(Error::device("the only GPU adapter is a software one"));
        }
    }
    any_device(options)
}
