//! `--measure`: births, deaths, activity and bounds, for the statistics and the summary.

use std::collections::VecDeque;

use serde::Serialize;

use crate::ensemble::Measure;
use crate::error::Result;
use crate::grid::{Population, Rectangle};
use crate::simulation::{Contents, World, newly_alive};
use crate::sys::{as_number, text};

/// Keeps the generations that come just before each sample.
pub struct Measurer {
    measures: Vec<Measure>,
    /// How many generations before a sample it has to see.
    looks_back: u64,
    recent: VecDeque<(u64, Contents)>,
    /// For a run that may end where nobody expects, its start, from which the end can be had again.
    start: Option<(u64, Contents)>,
}

pub enum Value {
    /// None if it needs a generation that the run has not seen.
    Cells(Option<Population>),
    /// None if there are no cells.
    Bounds(Option<Rectangle>),
}

/// The values at one generation, in the order that they were asked for.
#[derive(Default)]
pub struct Measured(Vec<(Measure, Value)>);

impl Measurer {
    pub fn new(measures: &[Measure], may_end_early: bool, world: &mut dyn World) -> Result<Self> {
        let measures = Measure::distinct(measures);
        let looks_back =
            measures.iter().map(|measure| measure.looks_back() as u64).max().unwrap_or(0);
        let start = (may_end_early && looks_back > 0).then(|| world.contents()).transpose()?;
        let start = start.map(|cells| (world.generation(), cells));
        Ok(Self { measures, looks_back, recent: VecDeque::new(), start })
    }

    /// With a comma before each.
    pub fn columns(&self) -> String {
        self.measures.iter().map(|measure| format!(",{}", measure.columns())).collect()
    }

    /// The next generation that it has to see, for a sample at `sample`.
    pub fn next_look(&self, generation: u64, sample: u64) -> u64 {
        sample.saturating_sub(self.looks_back).max(generation.saturating_add(1))
    }

    /// Keeps this generation, if a sample at `sample` will need it.
    pub fn observe(&mut self, world: &mut dyn World, sample: u64) -> Result<()> {
        let generation = world.generation();
        if self.looks_back > 0
            && generation.saturating_add(self.looks_back) >= sample
            && self.kept(generation).is_none()
        {
            if self.recent.len() as u64 > self.looks_back {
                self.recent.pop_front();
            }
            self.recent.push_back((generation, world.contents()?));
        }
        Ok(())
    }

    /// Runs a copy from the start, if the generations before this one went by unseen.
    pub fn catch_up(&mut self, world: &mut dyn World) -> Result<()> {
        let end = world.generation();
        let Some((first, cells)) = self.start.take() else { return Ok(()) };
        let wanted = end.saturating_sub(self.looks_back).max(first)..end;
        if wanted.clone().all(|generation| self.kept(generation).is_some()) {
            return Ok(());
        }
        self.recent.clear();
        let mut copy = world.duplicate()?;
        copy.go_to(&cells, first)?;
        for generation in wanted {
            copy.advance(generation - copy.generation())?;
            self.observe(&mut *copy, end)?;
        }
        Ok(())
    }

    fn kept(&self, generation: u64) -> Option<&Contents> {
        self.recent.iter().find(|(kept, _)| *kept == generation).map(|(_, cells)| cells)
    }

    /// As in a sweep, generations before 0 count as 0.
    pub fn measure(&mut self, world: &mut dyn World) -> Result<Measured> {
        let generation = world.generation();
        self.observe(world, generation)?;
        let grid_cells = world.layout().space.grid().map(|grid| grid.size.cells());
        let gained = |now: u64, then: u64| {
            let [now, then] = [now, then].map(|ago| self.kept(generation.saturating_sub(ago)));
            newly_alive(now?, then?, grid_cells)
        };
        let mut values: Vec<(Measure, Value)> = Vec::new();
        for &measure in &self.measures {
            let value = match measure {
                Measure::Births => Value::Cells(gained(0, 1)),
                Measure::Deaths => Value::Cells(gained(1, 0)),
                Measure::Activity => Value::Cells(
                    gained(0, 2).zip(gained(2, 0)).map(|(born, died)| Population(born.0 + died.0)),
                ),
                Measure::Bounds | Measure::Cells => Value::Bounds(world.live_area()?),
            };
            values.push((measure, value));
        }
        Ok(Measured(values))
    }
}

impl Measured {
    /// With a comma before each.
    pub fn as_columns(&self) -> String {
        let columns = |(_, value): &(Measure, Value)| match value {
            Value::Cells(Some(count)) => format!(",{count}"),
            Value::Cells(None) => ",".into(),
            Value::Bounds(Some(area)) => {
                format!(",{},{},{},{}", area.x(), area.y(), area.width(), area.height())
            }
            Value::Bounds(None) => ",,,0,0".into(),
        };
        self.0.iter().map(columns).collect()
    }

    pub fn as_fields(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.0.iter().map(|(measure, value)| {
            let words = match value {
                Value::Cells(count) => count.map_or("not known".into(), text::grouped),
                Value::Bounds(area) => area.map_or("none".into(), bounds_in_words),
            };
            (measure.name(), words)
        })
    }
}

pub fn bounds_in_words(area: Rectangle) -> String {
    format!("{}, from ({}, {})", area.sides(), area.x(), area.y())
}

impl Serialize for Measured {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Entry {
            Cells(#[serde(with = "as_number")] Population),
            Bounds { x: i128, y: i128, width: u128, height: u128 },
        }
        let entry = |value: &Value| match value {
            Value::Cells(count) => count.map(Entry::Cells),
            Value::Bounds(area) => area.map(|area| Entry::Bounds {
                x: area.x(),
                y: area.y(),
                width: area.width(),
                height: area.height(),
            }),
        };
        serializer.collect_map(self.0.iter().map(|(measure, value)| (measure.name(), entry(value))))
    }
}
