//! What steps the cells.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use lifegrid::{EngineOptions, Hardware, Processor};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Shared by every call, so that none has to start threads or open a GPU again.
static HARDWARE: LazyLock<Hardware> = LazyLock::new(Hardware::new);

#[pyclass(frozen, name = "Engine", module = "lifegrid._native")]
pub struct PyEngine(pub EngineOptions);

#[pymethods]
impl PyEngine {
    #[new]
    fn new(name: &str, threads: Option<NonZeroUsize>, memory: Option<u64>) -> PyResult<Self> {
        let mut engine = EngineOptions::default();
        engine.processor = match name {
            "auto" => Processor::Auto,
            "cpu" => Processor::Cpu,
            "gpu" => Processor::Gpu,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "engine is \"auto\", \"cpu\" or \"gpu\", not {name:?}"
                )));
            }
        };
        (engine.threads, engine.memory, engine.hardware) = (threads, memory, HARDWARE.clone());
        Ok(Self(engine))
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
