//! Spot checks of a run on the user's own hardware, against a plain loop over the table.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use super::state::Simulation;
use crate::engine::FULL_PASS;
use crate::error::{Error, Result};
use crate::grid::{Bounds, Edges, Grid, Location, Point, Region, Size, Topology};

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
    corner: Point,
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
        let checked = Size::clamped(SIDE.min(size.width()), SIDE.min(size.height()));
        // Each generation spoils a cell on every side of a patch.
        let with_margin =
            Size::clamped(checked.width() + 2 * generations, checked.height() + 2 * generations);
        let margin = Point { x: generations.into(), y: generations.into() };
        let mut patches: Vec<Patch> = Vec::new();
        for centre in self.centres(simulation) {
            let corner = corner_around(centre, checked, simulation.topology());
            patches.push(Patch::read(simulation, corner - margin, with_margin)?);
        }
        simulation.advance_at_once(generations.into())?;
        for mut expected in patches {
            (0..generations).for_each(|_| expected.step(simulation));
            let found = Patch::read(simulation, expected.corner, checked)?;
            let wrong = expected.first_difference(&found);
            if let Some(Location { x, y }) =
                wrong.and_then(|place| simulation.topology().resolve(place))
            {
                return Err(Error::device(format!(
                    "VERIFICATION FAILED: cell ({x}, {y}) is wrong at generation {} on this engine ({}); do not trust this run",
                    simulation.generation(),
                    simulation.engine()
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
    fn centres(&mut self, simulation: &Simulation) -> Vec<Location> {
        let size = simulation.size();
        let mut centres: Vec<Location> = vec![Location { x: 0, y: 0 }];
        if size.width().max(size.height()) > SIDE {
            centres.push(Location { x: size.width() - 1, y: size.height() - 1 });
            let seams = simulation.seams();
            let turns = (self.next_seam..).take(seams.len().min(SEAMS_EACH_TIME));
            let at_seams = turns.map(|turn| seams[turn % seams.len()]);
            let anywhere = (0..RANDOM_EACH_TIME).map(|_| rand::random_range(0..size.height()));
            let in_row = |y: u32| Location { x: rand::random_range(0..size.width()), y };
            centres.extend(at_seams.chain(anywhere).map(in_row));
            self.next_seam += SEAMS_EACH_TIME;
        }
        centres
    }
}

/// The top left corner of a rectangle around `centre`, all of which shows cells.
fn corner_around(centre: Location, rectangle: Size, grid: Topology) -> Point {
    let corner = Point::from(centre) - rectangle.origin();
    match grid.edges {
        Edges::Torus => corner,
        Edges::Dead => Point {
            x: corner.x.clamp(0, (grid.size.width() - rectangle.width()).into()),
            y: corner.y.clamp(0, (grid.size.height() - rectangle.height()).into()),
        },
    }
}

impl Patch {
    fn read(simulation: &mut Simulation, corner: Point, size: Size) -> Result<Self> {
        let mut rows: Vec<Vec<u8>> = vec![vec![0; size.width() as usize]; size.height() as usize];
        // A tiny torus shows the same region many times over.
        let mut known: HashMap<Region, Grid> = HashMap::new();
        for piece in simulation.topology().pieces(Bounds::at(corner, size)) {
            let cells = match known.entry(piece.region) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(simulation.cells_in(piece.region)?),
            };
            let offset = piece.corner - corner;
            for (x, y) in cells.live_cells() {
                rows[offset.y as usize + y as usize][offset.x as usize + x as usize] = 1;
            }
        }
        Ok(Self { corner, rows })
    }

    /// One generation, which loses a cell on every side.
    fn step(&mut self, simulation: &Simulation) {
        let rule = simulation.rule();
        let topology = simulation.topology();
        self.corner = self.corner + Point { x: 1, y: 1 };
        let next_row = |(y, rows): (i64, &[Vec<u8>])| {
            let cell = |(x, left): (i64, usize)| {
                let block = rows.iter().flat_map(|row| &row[left..left + 3]);
                let index = block.fold(0, |index, &cell| index << 1 | u16::from(cell));
                u8::from(rule.entry(index) && topology.resolve(Point { x, y }).is_some())
            };
            (self.corner.x..).zip(0..rows[0].len() - 2).map(cell).collect()
        };
        self.rows = (self.corner.y..).zip(self.rows.windows(3)).map(next_row).collect();
    }

    fn first_difference(&self, other: &Self) -> Option<Point> {
        let y = self.rows.iter().zip(&other.rows).position(|(ours, theirs)| ours != theirs)?;
        let x =
            self.rows[y].iter().zip(&other.rows[y]).position(|(ours, theirs)| ours != theirs)?;
        Some(self.corner + Point { x: x as i64, y: y as i64 })
    }
}
