//! The unbounded plane.

use std::path::PathBuf;
use std::sync::Mutex;

use lifegrid::{PlaneBuilder, Rectangle, Size};
use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyReadwriteArray3};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{grid_size, items_mut, to_grid};
use crate::calls::{Length, call, call_for_bytes, take};
use crate::engine::{Engine, Optional};
use crate::failure::Result;
use crate::patterns::{Pattern, write_options};
use crate::rules::{to_rule, to_table};

#[pyclass(frozen, module = "lifegrid._native")]
pub struct Plane(Mutex<lifegrid::Plane>);

impl Plane {
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        length: Length,
        work: impl FnOnce(&mut lifegrid::Plane) -> lifegrid::Result<T> + Send,
    ) -> Result<T> {
        let plane = &mut *take(&self.0)?;
        call(py, length, |token| {
            plane.set_cancel_token(token);
            work(plane)
        })
    }
}

fn area_at(top: i128, left: i128, size: Size) -> lifegrid::Result<Rectangle> {
    Rectangle::new(left, top, size.width().into(), size.height().into())
}

#[pymethods]
impl Plane {
    #[new]
    fn new(
        py: Python<'_>,
        pattern: Option<&Pattern>,
        table: Option<&[u8]>,
        engine: &Engine,
    ) -> Result<Self> {
        let builder = engine
            .plane()
            .with(pattern.map(|pattern| pattern.0.clone()), PlaneBuilder::pattern)
            .with(table.map(to_rule), PlaneBuilder::rule);
        call(py, Length::Brief, |_| builder.build()).map(|plane| Self(Mutex::new(plane)))
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        self.call(py, Length::Brief, |plane| plane.try_clone()).map(|copy| Self(Mutex::new(copy)))
    }

    fn generation(&self) -> Result<u64> {
        Ok(take(&self.0)?.generation())
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(take(&self.0)?.notes().to_vec())
    }

    fn has_live_background(&self) -> Result<bool> {
        Ok(take(&self.0)?.has_live_background())
    }

    fn rule(&self) -> Result<Vec<u8>> {
        Ok(to_table(take(&self.0)?.rule()))
    }

    fn set_rule(&self, py: Python<'_>, table: &[u8]) -> Result<()> {
        self.call(py, Length::Brief, |plane| plane.set_rule(to_rule(table)))
    }

    /// In decimal, since it may be past 128 bits.
    fn population(&self, py: Python<'_>) -> Result<String> {
        self.call(py, Length::Brief, |plane| Ok(plane.population().to_string()))
    }

    /// The top, the left, the height and the width.
    fn bounds(&self, py: Python<'_>) -> Result<Option<(i128, i128, u128, u128)>> {
        let area = self.call(py, Length::Brief, |plane| Ok(plane.bounds()))?;
        Ok(area.map(|area| (area.y(), area.x(), area.height(), area.width())))
    }

    fn read(&self, top: i128, left: i128, mut out: PyReadwriteArray2<'_, u8>) -> Result<()> {
        let py = out.py();
        let area = area_at(top, left, grid_size(&out)?)?;
        let bytes = items_mut(&mut out)?;
        self.call(py, Length::Brief, |plane| plane.cells_in(area)?.copy_cell_bytes(bytes))
    }

    fn write(&self, top: i128, left: i128, cells: PyReadonlyArray2<'_, u8>) -> Result<()> {
        let grid = to_grid(&cells)?;
        self.call(cells.py(), Length::Brief, |plane| plane.set_region(left, top, &grid))
    }

    fn advance(&self, py: Python<'_>, generations: u64) -> Result<()> {
        self.call(py, Length::Long, |plane| plane.advance(generations))
    }

    /// Fills `out` with this generation and every `every`-th after it.
    fn record(
        &self,
        top: i128,
        left: i128,
        every: u64,
        mut out: PyReadwriteArray3<'_, u8>,
    ) -> Result<()> {
        let py = out.py();
        let size = grid_size(&out)?;
        let area = area_at(top, left, size)?;
        let frames = items_mut(&mut out)?.chunks_mut(size.cells() as usize);
        self.call(py, Length::Long, |plane| {
            frames.enumerate().try_for_each(|(number, frame)| {
                plane.advance(if number == 0 { 0 } else { every })?;
                plane.cells_in(area)?.copy_cell_bytes(frame)
            })
        })
    }

    /// As JSON.
    fn identify(&self, py: Python<'_>, most_generations: u64) -> Result<String> {
        let identity = self.call(py, Length::Long, |plane| plane.identify(most_generations))?;
        Ok(serde_json::to_string(&identity)?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.call(py, Length::Brief, |plane| plane.save(path))
    }

    fn to_bytes(&self, py: Python<'_>, format: &str, side: Option<usize>) -> Result<Py<PyBytes>> {
        let options = write_options(format, side)?;
        let plane = &mut *take(&self.0)?;
        call_for_bytes(py, Length::Long, |out| plane.write_to(out, options))
    }
}
