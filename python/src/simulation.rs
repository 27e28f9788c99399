//! A finite world.

use std::path::PathBuf;
use std::sync::Mutex;

use lifegrid::{Cycle, Edges, Region, SimulationBuilder, Soup, Turnover};
use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyReadwriteArray3};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Shape, edges_named, grid_size, items_mut, size_of, to_grid};
use crate::calls::{Length, call, call_for_bytes, take};
use crate::engine::{Engine, Optional};
use crate::failure::Result;
use crate::patterns::{Pattern, write_options};
use crate::rules::{to_rule, to_table};

/// The columns that `measure` fills.
const MEASURES: usize = 5;
/// A grid is seldom found to have settled in fewer generations.
const SHORTEST_TRIAL: u64 = 256;

/// Leaves the world as it was unless it settles in time.
fn settle_or_stay(
    world: &mut lifegrid::Simulation,
    most_generations: u64,
) -> lifegrid::Result<Option<Cycle>> {
    let start = world.try_clone()?;
    let cycle = world.advance_until_stable(most_generations)?;
    if cycle.is_none() {
        *world = start;
    }
    Ok(cycle)
}

#[pyclass(frozen, module = "lifegrid._native")]
pub struct Simulation(Mutex<lifegrid::Simulation>);

impl Simulation {
    fn build(
        py: Python<'_>,
        builder: SimulationBuilder,
        table: Option<&[u8]>,
        edges: Option<&str>,
    ) -> Result<Self> {
        let edges: Option<Edges> = edges.map(edges_named).transpose()?;
        let builder = builder
            .with(table.map(to_rule), SimulationBuilder::rule)
            .with(edges, SimulationBuilder::edges);
        call(py, Length::Brief, |_| builder.build()).map(|world| Self(Mutex::new(world)))
    }

    /// Runs `work`, which costs about as much as stepping so many generations.
    fn call<T: Send>(
        &self,
        py: Python<'_>,
        generations: u64,
        work: impl FnOnce(&mut lifegrid::Simulation) -> lifegrid::Result<T> + Send,
    ) -> Result<T> {
        let world = &mut *take(&self.0)?;
        call(py, Length::of_stepping(world.size(), generations), |token| {
            world.set_cancel_token(token);
            work(world)
        })
    }
}

#[pymethods]
impl Simulation {
    #[staticmethod]
    fn from_cells(
        cells: PyReadonlyArray2<'_, u8>,
        table: &[u8],
        edges: &str,
        engine: &Engine,
    ) -> Result<Self> {
        Self::build(
            cells.py(),
            engine.simulation().cells(to_grid(&cells)?),
            Some(table),
            Some(edges),
        )
    }

    #[staticmethod]
    fn from_soup(
        py: Python<'_>,
        shape: Shape,
        seed: Option<u64>,
        density: f64,
        table: &[u8],
        edges: &str,
        engine: &Engine,
    ) -> Result<Self> {
        let soup = Soup::new(seed.unwrap_or_else(Soup::fresh_seed), density)?;
        Self::build(
            py,
            engine.simulation().size(size_of(shape)?).soup(soup),
            Some(table),
            Some(edges),
        )
    }

    #[staticmethod]
    fn from_pattern(
        py: Python<'_>,
        pattern: &Pattern,
        shape: Option<Shape>,
        table: Option<&[u8]>,
        edges: Option<&str>,
        engine: &Engine,
    ) -> Result<Self> {
        let size = shape.map(size_of).transpose()?;
        let builder =
            engine.simulation().pattern(pattern.0.clone()).with(size, SimulationBuilder::size);
        Self::build(py, builder, table, edges)
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        self.call(py, 0, |world| world.try_clone()).map(|copy| Self(Mutex::new(copy)))
    }

    fn shape(&self) -> Result<(u32, u32)> {
        let size = take(&self.0)?.size();
        Ok((size.height(), size.width()))
    }

    fn edges(&self) -> Result<String> {
        Ok(take(&self.0)?.edges().to_string())
    }

    fn seed(&self) -> Result<Option<u64>> {
        Ok(take(&self.0)?.soup().map(Soup::seed))
    }

    fn generation(&self) -> Result<u64> {
        Ok(take(&self.0)?.generation())
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(take(&self.0)?.notes().to_vec())
    }

    fn rule(&self) -> Result<Vec<u8>> {
        Ok(to_table(take(&self.0)?.rule()))
    }

    fn set_rule(&self, py: Python<'_>, table: &[u8]) -> Result<()> {
        self.call(py, 0, |world| world.set_rule(to_rule(table)))
    }

    fn population(&self, py: Python<'_>) -> Result<u64> {
        self.call(py, 0, |world| world.population())
    }

    fn digest(&self, py: Python<'_>) -> Result<String> {
        Ok(self.call(py, 0, |world| world.digest())?.to_string())
    }

    fn read(&self, top: u32, left: u32, mut out: PyReadwriteArray2<'_, u8>) -> Result<()> {
        let py = out.py();
        let region = Region::new(left, top, grid_size(&out)?);
        let bytes = items_mut(&mut out)?;
        self.call(py, 0, |world| world.cells_in(region)?.copy_cell_bytes(bytes))
    }

    fn write(&self, top: u32, left: u32, cells: PyReadonlyArray2<'_, u8>) -> Result<()> {
        let grid = to_grid(&cells)?;
        self.call(cells.py(), 0, |world| world.set_region(left, top, &grid))
    }

    fn cell(&self, row: u32, column: u32) -> Result<u8> {
        Ok(take(&self.0)?.cell(column, row)?.into())
    }

    fn set_cell(&self, row: u32, column: u32, alive: bool) -> Result<()> {
        Ok(take(&self.0)?.set_cell(column, row, alive)?)
    }

    fn advance(&self, py: Python<'_>, generations: u64) -> Result<()> {
        self.call(py, generations, |world| world.advance(generations))
    }

    /// `stable_at` and the period.
    fn settle(&self, py: Python<'_>, most_generations: u64) -> Result<Option<(u64, u64)>> {
        // The limit is seldom reached, and a thread of its own would cost more than most calls do.
        let brief = Length::brief_generations(take(&self.0)?.size());
        let mut cycle = None;
        if (SHORTEST_TRIAL..most_generations).contains(&brief) {
            cycle = self.call(py, brief, |world| settle_or_stay(world, brief))?;
        }
        if cycle.is_none() {
            cycle = self
                .call(py, most_generations, |world| world.advance_until_stable(most_generations))?;
        }
        Ok(cycle.map(|cycle| (cycle.stable_at, cycle.period)))
    }

    /// Fills `out` with this generation and every `every`-th after it.
    fn record(
        &self,
        top: u32,
        left: u32,
        every: u64,
        mut out: PyReadwriteArray3<'_, u8>,
    ) -> Result<()> {
        let py = out.py();
        let region = Region::new(left, top, grid_size(&out)?);
        let frames = items_mut(&mut out)?.chunks_mut(region.size().cells() as usize);
        self.call(py, every.saturating_mul(frames.len() as u64), |world| {
            frames.enumerate().try_for_each(|(number, frame)| {
                world.advance(if number == 0 { 0 } else { every })?;
                world.cells_in(region)?.copy_cell_bytes(frame)
            })
        })
    }

    /// Fills a row of `out` for this generation and each after it.
    fn measure(&self, mut out: PyReadwriteArray2<'_, u64>) -> Result<()> {
        let py = out.py();
        let mut rows = items_mut(&mut out)?.as_chunks_mut::<MEASURES>().0.iter_mut();
        let generations = (rows.len() as u64).saturating_sub(1);
        self.call(py, generations, |world| {
            world.advance_measuring(generations, |now| {
                let Turnover { generation, population, births, deaths, activity, .. } = now;
                if let Some(row) = rows.next() {
                    *row = [generation, population, births, deaths, activity];
                }
            })
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.call(py, 0, |world| world.save(path))
    }

    fn to_bytes(&self, py: Python<'_>, format: &str, side: Option<usize>) -> Result<Py<PyBytes>> {
        let options = write_options(format, side)?;
        let world = &mut *take(&self.0)?;
        call_for_bytes(py, Length::of_stepping(world.size(), 0), |out| world.write_to(out, options))
    }
}
