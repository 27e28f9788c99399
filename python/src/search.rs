//! Many worlds in one call: batches, sweeps and censuses.

use lifegrid::{
    CensusBuilder, EnsembleBuilder, Grid, Measure, Member, Outcome, Size, Soup, SoupSymmetry,
};
use numpy::{PyReadonlyArray1, PyReadonlyArray3, PyReadwriteArray2, PyReadwriteArray3};
use pyo3::prelude::*;

use crate::arrays::{Shape, edges_named, grid_size, items, items_mut, size_of};
use crate::calls::{Length, call};
use crate::engine::{Engine, Optional};
use crate::failure::Result;
use crate::rules::{RuleSet, to_rule};

/// Members are made in rounds, which bound the memory and still have work for many threads.
const MOST_MEMBERS: u64 = 1 << 15;
const MOST_CELLS: u64 = 1 << 30;
/// The columns that a sweep fills, and what stands for a missing value.
const COLUMNS: usize = 13;
const MISSING: u64 = u64::MAX;

/// Runs every member, and hands on the outcomes in order.
fn run_all(
    builder: EnsembleBuilder,
    size: Size,
    generations: u64,
    mut members: impl Iterator<Item = lifegrid::Result<Member>>,
    mut keep: impl FnMut(Outcome) -> lifegrid::Result<()>,
) -> lifegrid::Result<()> {
    let ensemble = builder.build()?;
    let count = (MOST_CELLS / size.cells()).clamp(1, MOST_MEMBERS) as usize;
    loop {
        let round: Vec<Member> = members.by_ref().take(count).collect::<lifegrid::Result<_>>()?;
        if round.is_empty() {
            return Ok(());
        }
        ensemble.run(&round, generations)?.into_iter().try_for_each(&mut keep)?;
    }
}

/// `rules` has one rule, or one for each grid.
#[pyfunction]
pub fn step_batch(
    cells: PyReadonlyArray3<'_, u8>,
    generations: u64,
    rules: &RuleSet,
    edges: &str,
    engine: &Engine,
    mut out: PyReadwriteArray3<'_, u8>,
) -> Result<()> {
    let size = grid_size(&cells)?;
    let builder = engine.ensemble(size).edges(edges_named(edges)?).measure(Measure::Cells);
    let grids = items(&cells)?.chunks(size.cells() as usize);
    let mut results = items_mut(&mut out)?.chunks_mut(size.cells() as usize);
    let length = Length::of_stepping(size, generations.max(1).saturating_mul(grids.len() as u64));
    call(cells.py(), length, |token| {
        let rules = std::iter::repeat_n(&rules.0, grids.len()).flat_map(lifegrid::RuleSet::iter);
        let members = grids
            .zip(rules)
            .map(|(bytes, rule)| Ok(Member::cells(rule, Grid::from_cell_bytes(size, bytes)?)));
        run_all(builder.cancel_token(token), size, generations, members, |outcome| {
            outcome
                .cells
                .zip(results.next())
                .map_or(Ok(()), |(cells, bytes)| cells.copy_cell_bytes(bytes))
        })
    })
}

/// What the worlds of a sweep have in common.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Setting {
    shape: Shape,
    patch: Option<Shape>,
    edges: String,
    generations: u64,
    until_stable: bool,
    measures: Vec<String>,
}

/// Fills a row of `out` for each rule, density and seed. The seed changes fastest.
#[pyfunction]
pub fn sweep(
    rules: &RuleSet,
    densities: Vec<f64>,
    seeds: PyReadonlyArray1<'_, u64>,
    setting: Setting,
    engine: &Engine,
    mut out: PyReadwriteArray2<'_, u64>,
) -> Result<()> {
    let size = size_of(setting.shape)?;
    let mut builder = engine
        .ensemble(size)
        .edges(edges_named(&setting.edges)?)
        .until_stable(setting.until_stable)
        .with(setting.patch.map(size_of).transpose()?, EnsembleBuilder::patch);
    for name in &setting.measures {
        builder = builder.measure(name.parse()?);
    }
    // A bad density is refused before any world is run.
    densities.iter().try_for_each(|&density| Soup::new(0, density).map(drop))?;
    let py = out.py();
    let seeds = items(&seeds)?;
    let mut rows = items_mut(&mut out)?.as_chunks_mut::<COLUMNS>().0.iter_mut();
    call(py, Length::Long, |token| {
        let soups = || {
            densities
                .iter()
                .flat_map(|&density| seeds.iter().map(move |&seed| Soup::new(seed, density)))
        };
        let members =
            rules.0.iter().flat_map(|rule| soups().map(move |soup| Ok(Member::soup(rule, soup?))));
        run_all(builder.cancel_token(token), size, setting.generations, members, |outcome| {
            if let Some(row) = rows.next() {
                *row = as_row(&outcome);
            }
            Ok(())
        })
    })
}

/// In the order of `_OUTCOME` in `_sweep.py`.
fn as_row(outcome: &Outcome) -> [u64; COLUMNS] {
    let Outcome { cycle, bounds, .. } = *outcome;
    let values = [
        Some(outcome.initial_population),
        Some(outcome.generation),
        Some(outcome.population),
        Some(outcome.digest.to_u64()),
        cycle.map(|cycle| cycle.period),
        cycle.map(|cycle| cycle.stable_at),
        outcome.births,
        outcome.deaths,
        outcome.activity,
        bounds.map(|bounds| bounds.x().into()),
        bounds.map(|bounds| bounds.y().into()),
        Some(bounds.map_or(0, |bounds| bounds.size().width().into())),
        Some(bounds.map_or(0, |bounds| bounds.size().height().into())),
    ];
    values.map(|value| value.unwrap_or(MISSING))
}

/// Results are the root, and then the findings as JSON.
#[pyclass(frozen, module = "lifegrid._native")]
pub struct Census(CensusBuilder);

#[pymethods]
impl Census {
    #[new]
    fn new(
        root: Option<&str>,
        symmetry: &str,
        most_generations: u64,
        engine: &Engine,
    ) -> Result<Self> {
        let builder = lifegrid::Census::builder()
            .symmetry(symmetry.parse::<SoupSymmetry>()?)
            .most_generations(most_generations)
            .with(root, CensusBuilder::root)
            .with(engine.threads, CensusBuilder::threads);
        Ok(Self(builder))
    }

    fn run(&self, py: Python<'_>, table: &[u8], first: u64, end: u64) -> Result<(String, String)> {
        self.report(py, |census| Ok(vec![census.run(to_rule(table), first..end)?]))
    }

    fn survey(
        &self,
        py: Python<'_>,
        rules: &RuleSet,
        first: u64,
        end: u64,
    ) -> Result<(String, String)> {
        self.report(py, |census| census.survey(&rules.0, first..end))
    }
}

impl Census {
    fn report(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&lifegrid::Census) -> lifegrid::Result<Vec<lifegrid::Findings>> + Send,
    ) -> Result<(String, String)> {
        let (root, findings) = call(py, Length::Long, |token| {
            let census = self.0.clone().cancel_token(token).build()?;
            Ok((census.root().to_owned(), work(&census)?))
        })?;
        Ok((root, serde_json::to_string(&findings)?))
    }
}
