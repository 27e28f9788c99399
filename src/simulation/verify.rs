//! Spot checks of a run on the user's own hardware, against a plain loop over the table.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Simulation;
use crate::engine::FULL_PASS;
use crate::error::{Error, Result};
use crate::grid::{Edges, Region, Size, bits};

/// The side of a checked square. A grid no larger is checked whole.
const SIDE: u32 = 128;
const SEAMS_EACH_TIME: usize = 4;
const RANDOM_EACH_TIME: usize = 3;

pub struct Verifier {
    due: Instant,
    next_seam: usize,
    /// How many regions have been recomputed.
    pub regions: u64,
}

/// A rectangle of cells, a byte each. It may reach past the grid's edges.
struct Patch {
    corner: (i64, i64),
    rows: Vec<Vec<u8>>,
}

impl Verifier {
    pub fn new() -> Self {
        Self { due: Instant::now(), next_seam: 0, regions: 0 }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Advances by up to a full pass, and checks sampled regions of the result.
    pub fn advance(&mut self, simulation: &mut Simulation, generations: u64) -> Result<()> {
        let generations = generations.min(FULL_PASS) as u32;
        let size = simulation.size();
        let started = Instant::now();
        let stepping_before = simulation.effort().time;
        let width = SIDE.min(size.width());
        let height = SIDE.min(size.height());
        let margin = i64::from(generations);
        let mut patches: Vec<Patch> = Vec::new();
        for (x, y) in self.centres(simulation) {
            // With dead edges, a square is moved inside. On a torus it may straddle the wrap.
            let start = |centre: u32, side: u32, length: u32| match (
                simulation.edges(),
                i64::from(centre) - i64::from(side / 2),
            ) {
                (Edges::Dead, start) => start.clamp(0, (length - side).into()),
                (Edges::Torus, start) => start,
            };
            let corner =
                (start(x, width, size.width()) - margin, start(y, height, size.height()) - margin);
            patches.push(Patch::read(
                simulation,
                corner,
                width + 2 * generations,
                height + 2 * generations,
            )?);
        }
        simulation.advance(generations.into())?;
        for mut expected in patches {
            (0..generations).for_each(|_| expected.step(simulation));
            let found = Patch::read(simulation, expected.corner, width, height)?;
            if let Some((x, y)) = expected.first_difference(&found) {
                let [x, y] =
                    [x.rem_euclid(size.width().into()), y.rem_euclid(size.height().into())];
                return Err(Error::device(format!(
                    "VERIFICATION FAILED: cell ({x}, {y}) is wrong at generation {} on this engine ({}); do not trust this run",
                    simulation.generation(),
                    simulation.engine.describe()
                )));
            }
            self.regions += 1;
        }
        // Checking takes about a twentieth of the time.
        let cost = started.elapsed().saturating_sub(simulation.effort().time - stepping_before);
        self.due = Instant::now() + (cost * 20).min(Duration::from_secs(60));
        Ok(())
    }

    /// Two opposite corners, the next few seams between bands, and some random places.
    fn centres(&mut self, simulation: &Simulation) -> Vec<(u32, u32)> {
        let size = simulation.size();
        let seams = simulation.engine.seams();
        let mut centres: Vec<(u32, u32)> = vec![(0, 0)];
        if size.width().max(size.height()) > SIDE {
            let any_x = || rand::random_range(0..size.width());
            centres.push((size.width() - 1, size.height() - 1));
            centres.extend(
                (0..seams.len().min(SEAMS_EACH_TIME))
                    .map(|seam| (any_x(), seams[(self.next_seam + seam) % seams.len()])),
            );
            centres.extend(
                (0..RANDOM_EACH_TIME).map(|_| (any_x(), rand::random_range(0..size.height()))),
            );
            self.next_seam += SEAMS_EACH_TIME;
        }
        centres
    }
}

/// The stretches of an axis of `length` that hold `count` cells from `start`, wrapping or not.
fn stretches(start: i64, count: u32, length: u32) -> Vec<Range<u32>> {
    let first = if count >= length { 0 } else { start.rem_euclid(length.into()) as u32 };
    let end = first + count.min(length);
    [first..end.min(length), 0..end.saturating_sub(length)]
        .into_iter()
        .filter(|cells| !cells.is_empty())
        .collect()
}

impl Patch {
    fn read(
        simulation: &mut Simulation,
        corner: (i64, i64),
        width: u32,
        height: u32,
    ) -> Result<Self> {
        let size = simulation.size();
        let edges = simulation.edges();
        let mut blocks: Vec<(Region, Vec<u32>)> = Vec::new();
        for rows in stretches(corner.1, height, size.height()) {
            for columns in stretches(corner.0, width, size.width()) {
                let region = Region {
                    x: columns.start,
                    y: rows.start,
                    size: Size::new(columns.len() as u32, rows.len() as u32)?,
                };
                let mut words = vec![0; region.words().len() * rows.len()];
                simulation.engine.read(region.rows(), region.words(), &mut words)?;
                blocks.push((region, words));
            }
        }
        let cell = |x: i64, y: i64| -> Option<bool> {
            let x = edges.resolve(x, size.width())?;
            let y = edges.resolve(y, size.height())?;
            let (region, words) = blocks
                .iter()
                .find(|(region, _)| region.columns().contains(&x) && region.rows().contains(&y))?;
            Some(bits::get(
                &words[(y - region.y) as usize * region.words().len()..],
                x - region.x / 32 * 32,
            ))
        };
        let row = |y: i64| {
            (corner.0..).take(width as usize).map(|x| u8::from(cell(x, y) == Some(true))).collect()
        };
        Ok(Self { corner, rows: (corner.1..).take(height as usize).map(row).collect() })
    }

    /// One generation, which loses a cell on every side.
    fn step(&mut self, simulation: &Simulation) {
        let rule = simulation.rule();
        let size = simulation.size();
        let edges = simulation.edges();
        self.corner = (self.corner.0 + 1, self.corner.1 + 1);
        let exists = |position: i64, length: u32| {
            edges == Edges::Torus || edges.resolve(position, length).is_some()
        };
        let next_row = |(y, rows): (i64, &[Vec<u8>])| {
            let cell = |(x, left): (i64, usize)| {
                let index = rows
                    .iter()
                    .flat_map(|row| &row[left..left + 3])
                    .fold(0, |index, &cell| index << 1 | u16::from(cell));
                u8::from(rule.entry(index) && exists(x, size.width()) && exists(y, size.height()))
            };
            (self.corner.0..).zip(0..rows[0].len() - 2).map(cell).collect()
        };
        self.rows = (self.corner.1..).zip(self.rows.windows(3)).map(next_row).collect();
    }

    fn first_difference(&self, other: &Self) -> Option<(i64, i64)> {
        let (y, (ours, theirs)) = (self.corner.1..)
            .zip(self.rows.iter().zip(&other.rows))
            .find(|(_, (ours, theirs))| ours != theirs)?;
        Some((self.corner.0 + ours.iter().zip(theirs).position(|(a, b)| a != b)? as i64, y))
    }
}
