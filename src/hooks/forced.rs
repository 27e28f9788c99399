//! Settings that users do not have.

use std::sync::Arc;

use super::faults::{Fault, FaultyEngine};
use crate::engine::cpu::simd;
use crate::engine::gpu::shape::Shape;
use crate::ensemble::EnsembleBuilder;
use crate::error::Result;
use crate::gpu::{Gpu, Limits, Mishap, Profile, adapters};
use crate::simulation::{Simulation, SimulationBuilder};

/// A device that many tests share, since opening one is slow.
#[derive(Clone)]
pub struct Device(pub(crate) Gpu);

impl Device {
    pub fn open() -> Result<Self> {
        Gpu::open(&adapters::choose(None, 0)?).map(Self)
    }

    /// The same device, made to seem smaller.
    pub fn limited(&self, change: impl FnOnce(&mut Limits)) -> Self {
        let mut device = self.clone();
        change(&mut device.0.limits);
        device
    }

    /// The same device, given the circuits and shapes of another.
    pub fn posing_as(&self, profile: Profile) -> Self {
        let mut device = self.clone();
        device.0.profile = profile;
        device
    }

    /// Has the device and its clones suffer `mishap` once, after letting some chances go by.
    pub fn plan(&self, mishap: Mishap, chances_first: u32) {
        self.0.mishaps.plan(mishap, chances_first);
    }

    pub fn has_mishap_pending(&self) -> bool {
        self.0.mishaps.is_pending()
    }

    /// Loses the device, as a driver reset would.
    pub fn destroy(&self) {
        self.0.device.destroy();
    }
}

pub trait Forced {
    fn on_device(self, device: &Device) -> Self;
    /// Has `Auto` move the grid to `device` after one step, and back after two more.
    fn rival(self, device: &Device) -> Self;
    /// As the window builds it.
    fn watched(self) -> Self;
    fn shape(self, shape: Shape) -> Self;
    fn simd_level(self, name: &str) -> Self;
    fn three_input_gates(self, three: bool) -> Self;
    fn tile_rows(self, rows: u32) -> Self;
    fn never_skip(self) -> Self;
    /// Wraps the engine in one that commits `fault` after each step, once it has stepped `after`.
    fn faulty(self, fault: Fault, after: u64) -> Self;
}

impl Forced for SimulationBuilder {
    fn on_device(self, device: &Device) -> Self {
        self.device(&device.0)
    }

    fn rival(self, device: &Device) -> Self {
        self.with_engine_options(|options| options.rival = Some(device.0.clone()))
    }

    fn watched(self) -> Self {
        self.with_engine_options(|options| options.gpu.is_interactive = true)
    }

    fn shape(self, shape: Shape) -> Self {
        self.with_engine_options(|options| options.gpu.shape = Some(shape))
    }

    fn simd_level(self, name: &str) -> Self {
        let level = simd::levels().into_iter().find(|level| level.name == name);
        self.with_engine_options(|options| options.cpu.simd = level)
    }

    fn three_input_gates(self, three: bool) -> Self {
        self.with_engine_options(|options| options.cpu.three_input_gates = Some(three))
    }

    fn tile_rows(self, rows: u32) -> Self {
        self.with_engine_options(|options| options.cpu.tile_rows = Some(rows))
    }

    fn never_skip(self) -> Self {
        self.with_engine_options(|options| options.cpu.never_skip = true)
    }

    fn faulty(self, fault: Fault, after: u64) -> Self {
        let wrap = move |inner| FaultyEngine::around(inner, fault.clone(), after);
        self.with_engine_options(|options| options.wrap = Some(Arc::new(wrap)))
    }
}

/// Gives an ensemble the engine of a simulation.
pub fn ensemble_like(mut ensemble: EnsembleBuilder, base: SimulationBuilder) -> EnsembleBuilder {
    ensemble.base = base;
    ensemble
}

pub fn simd_levels() -> Vec<&'static str> {
    simd::levels().into_iter().map(|level| level.name).collect()
}

pub fn band_count(simulation: &Simulation) -> usize {
    simulation.seams().len() + 1
}

pub fn shape_in_use(simulation: &Simulation) -> Option<String> {
    simulation.circuit_cost().map(|cost| cost.shape)
}
