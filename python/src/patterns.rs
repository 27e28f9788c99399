//! Patterns to start from, and a world's bytes.

use std::path::PathBuf;

use lifegrid::{Format, ReadOptions, WriteOptions};
use pyo3::prelude::*;

use crate::arrays::size_of;
use crate::calls::{CallLength, call};
use crate::engine::Optional;
use crate::failure::NativeResult;

#[pyclass(frozen, name = "Pattern", module = "lifegrid._native")]
pub struct PyPattern(pub lifegrid::Pattern);

#[pymethods]
impl PyPattern {
    fn names_edges(&self) -> bool {
        self.0.edges().is_some()
    }

    fn names_a_grid(&self) -> bool {
        self.0.grid_size().is_some()
    }

    #[staticmethod]
    fn resolve(
        py: Python<'_>,
        argument: PathBuf,
        format: Option<&str>,
        alive: Option<&str>,
    ) -> NativeResult<Self> {
        let options = read_options(format, alive)?;
        call(py, CallLength::Brief, |_| options.resolve(argument)).map(Self)
    }

    #[staticmethod]
    fn parse(
        py: Python<'_>,
        contents: &[u8],
        format: Option<&str>,
        alive: Option<&str>,
    ) -> NativeResult<Self> {
        let options = read_options(format, alive)?;
        call(py, CallLength::Brief, |_| options.read(contents)).map(Self)
    }
}

fn read_options(format: Option<&str>, alive: Option<&str>) -> NativeResult<ReadOptions> {
    let format: Option<Format> = format.map(str::parse).transpose()?;
    Ok(ReadOptions::new().with(format, ReadOptions::format).with(alive, ReadOptions::alive))
}

/// With a `side`, a picture fits a square of that many pixels.
pub fn write_options(format: &str, side: Option<usize>) -> NativeResult<WriteOptions> {
    let pixels = side.map(|side| size_of((side, side))).transpose()?;
    Ok(WriteOptions::new(format.parse()?).with(pixels, WriteOptions::fitting))
}
