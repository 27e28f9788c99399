//! What steps the cells.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use lifegrid::{
    Ensemble, EnsembleBuilder, Hardware, PlaneBuilder, Processor, SimulationBuilder, Size,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Shared by every call, so that none has to start threads or open a GPU again.
static HARDWARE: LazyLock<Hardware> = LazyLock::new(Hardware::new);

#[pyclass(frozen, module = "lifegrid._native")]
pub struct Engine {
    processor: Processor,
    pub threads: Option<NonZeroUsize>,
    /// Only the plane has a limit.
    memory: Option<u64>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(name: &str, threads: Option<NonZeroUsize>, memory: Option<u64>) -> PyResult<Self> {
        let processor = match name {
            "auto" => Processor::Auto,
            "cpu" => Processor::Cpu,
            "gpu" => Processor::Gpu,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "engine is \"auto\", \"cpu\" or \"gpu\", not {name:?}"
                )));
            }
        };
        Ok(Self { processor, threads, memory })
    }
}

impl Engine {
    pub fn simulation(&self) -> SimulationBuilder {
        let builder = lifegrid::Simulation::builder().hardware(&HARDWARE).processor(self.processor);
        builder.with(self.threads, SimulationBuilder::threads)
    }

    pub fn plane(&self) -> PlaneBuilder {
        let builder = lifegrid::Plane::builder().hardware(&HARDWARE);
        builder
            .with(self.threads, PlaneBuilder::threads)
            .with(self.memory, PlaneBuilder::memory_limit)
    }

    pub fn ensemble(&self, size: Size) -> EnsembleBuilder {
        let builder = Ensemble::builder(size).hardware(&HARDWARE).processor(self.processor);
        builder.with(self.threads, EnsembleBuilder::threads)
    }
}

/// For a builder, and an argument that may be `None`.
pub trait Optional: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Builder> Optional for Builder {}
