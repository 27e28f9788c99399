//! Taking spaceships that have flown off out of the tiles, where they would be half of the work.
//!
//! One that is out moves by arithmetic. It is put back as soon as anything else could reach it within
//! a stride, so the cells are always exactly what they would have been.

use rustc_hash::FxHashMap;

use super::separation::{INFLUENCE, clusters_of};
use super::shape::{PackedPoint, Shape, ShapeStepper};
use crate::grid::{Point, Rect};
use crate::plane::{Occupied, Sandbox};

/// Generations between moves. The commonest periods divide it.
pub const STRIDE: u64 = 24;
/// How far from a ship's path other cells must start, if they are not to touch it in a stride.
const CLEARANCE: i64 = STRIDE as i64 + INFLUENCE;
/// Outlying cells are looked at if this many lines of empty tiles cut them off,
const EMPTY_LINES: usize = 2;
/// and they are no more than this many.
const MAX_OUTLYING: u32 = 64;
const MAX_LINES: i64 = 1024;
/// Every new ship is checked against the others.
const MAX_SHIPS: usize = 256;
const MAX_REMEMBERED: usize = 4096;

/// What a ship does in a stride.
#[derive(Clone)]
struct Flight {
    shift: Point<i64>,
    /// It holds every phase on the way.
    path: Rect<i64>,
}

struct Ship {
    /// From its first cell.
    cells: Vec<PackedPoint>,
    position: Point<i64>,
    /// From its first cell.
    flight: Flight,
}

#[derive(Default)]
pub struct Escapes {
    ships: Vec<Ship>,
    known: FxHashMap<Shape, Option<Flight>>,
    /// Room for the population of each line of tiles.
    lines: Vec<u32>,
}

impl Ship {
    fn path(&self) -> Rect<i64> {
        self.flight.path.shifted(self.position)
    }

    fn cells(&self) -> impl Iterator<Item = Point<i64>> {
        self.cells.iter().map(|cell| cell.point() + self.position)
    }

    /// Whether the two are clear of each other along an axis, and stay so.
    fn parts_from(&self, other: &Self) -> bool {
        let gain = self.flight.shift - other.flight.shift;
        let own = self.path();
        let other = other.path();
        [(own.columns(), other.columns(), gain.x), (own.rows(), other.rows(), gain.y)]
            .into_iter()
            .any(|(own, other, gain)| {
                (gain >= 0 && own.start >= other.end + INFLUENCE)
                    || (gain <= 0 && other.start >= own.end + INFLUENCE)
            })
    }
}

impl Escapes {
    pub fn clear(&mut self) {
        self.ships.clear();
    }

    pub fn population(&self) -> u64 {
        self.ships.iter().map(|ship| ship.cells.len() as u64).sum()
    }

    pub fn cells(&self) -> impl Iterator<Item = Point<i64>> {
        self.ships.iter().flat_map(Ship::cells)
    }

    /// Moves the ships by a stride, after putting back any that might be touched in it.
    /// `tiles` are the sandbox's, and are kept up to date.
    pub fn advance(&mut self, sandbox: &mut Sandbox, tiles: &mut Vec<Occupied>) {
        while !self.ships.is_empty()
            && let Some(rest) =
                tiles.iter().map(Occupied::bounds).reduce(|all, tile| all.union(tile))
            && let Some(near) =
                self.ships.iter().position(|ship| is_within_reach(ship.path(), rest))
        {
            self.ships.swap_remove(near).cells().for_each(|cell| sandbox.set(cell, true));
            sandbox.survey(tiles);
        }
        for ship in &mut self.ships {
            ship.position = ship.position + ship.flight.shift;
        }
    }

    /// Takes out the ships that are clear of the rest.
    pub fn collect(
        &mut self,
        sandbox: &mut Sandbox,
        tiles: &mut Vec<Occupied>,
        stepper: &ShapeStepper,
    ) {
        let Some(all) = tiles.iter().map(Occupied::bounds).reduce(|all, tile| all.union(tile))
        else {
            return;
        };
        let columns = tiles.iter().map(|tile| (tile.corner.x, tile.population));
        let rows = tiles.iter().map(|tile| (tile.corner.y, tile.population));
        let core =
            Rect::spanning(self.core_of(all.columns(), columns), self.core_of(all.rows(), rows));
        if core == all {
            return;
        }
        let mut outlying: Vec<PackedPoint> = Vec::new();
        sandbox.for_each_cell(|cell| {
            if !core.contains(Rect::square(cell, 1)) {
                outlying.push(PackedPoint::at(cell.x, cell.y));
            }
        });
        outlying.sort_unstable();
        for cells in clusters_of(&outlying) {
            let ship = self.as_ship(&cells, sandbox.live_background(), stepper);
            let is_free = |ship: &Ship| {
                self.ships.len() < MAX_SHIPS
                    && self.ships.iter().all(|other| ship.parts_from(other))
            };
            if let Some(ship) = ship.filter(is_free) {
                ship.cells().for_each(|cell| sandbox.set(cell, false));
                self.ships.push(ship);
            }
        }
        sandbox.survey(tiles);
    }

    /// What is left of `all` without the outliers at either end. `tiles` gives positions and populations.
    fn core_of(
        &mut self,
        all: std::ops::Range<i64>,
        tiles: impl Iterator<Item = (i64, u32)>,
    ) -> std::ops::Range<i64> {
        let count = (all.end - all.start) / Occupied::SIDE;
        if count > MAX_LINES {
            return all;
        }
        self.lines.clear();
        self.lines.resize(count as usize, 0);
        tiles.for_each(|(start, population)| {
            self.lines[((start - all.start) / Occupied::SIDE) as usize] += population
        });
        let first = outlying_lines(self.lines.iter());
        let last = outlying_lines(self.lines[first..].iter().rev());
        all.start + first as i64 * Occupied::SIDE..all.end - last as i64 * Occupied::SIDE
    }

    fn as_ship(
        &mut self,
        cells: &[PackedPoint],
        live_background: bool,
        stepper: &ShapeStepper,
    ) -> Option<Ship> {
        let shape =
            Shape { cells: cells.iter().map(|&cell| cell - cells[0]).collect(), live_background };
        if self.known.len() > MAX_REMEMBERED {
            self.known.clear();
        }
        let flight = self
            .known
            .entry(shape.clone())
            .or_insert_with_key(|shape| Flight::of(shape, stepper))
            .clone()?;
        Some(Ship { cells: shape.cells, position: cells[0].point(), flight })
    }
}

impl Flight {
    fn of(shape: &Shape, stepper: &ShapeStepper) -> Option<Self> {
        let phases: Vec<Shape> = stepper.history(shape).take(STRIDE as usize + 1).collect();
        let shift = phases[STRIDE as usize]
            .shift_from(shape)
            .filter(|&shift| shift != PackedPoint::default())?;
        let path = phases.iter().map(Shape::bounds).reduce(|path, phase| path.union(phase))?;
        Some(Self { shift: shift.point(), path })
    }
}

fn is_within_reach(path: Rect<i64>, cells: Rect<i64>) -> bool {
    path.grown(CLEARANCE).overlap(cells).is_some()
}

/// How many of the first lines hold only a few cells, and end in a gap.
fn outlying_lines<'a>(populations: impl Iterator<Item = &'a u32>) -> usize {
    let mut lines: usize = 0;
    let mut total: u32 = 0;
    let mut empty: usize = 0;
    for (number, &population) in populations.enumerate() {
        if population > 0 && empty >= EMPTY_LINES {
            lines = number;
        }
        empty = if population == 0 { empty + 1 } else { 0 };
        total += population;
        if total > MAX_OUTLYING {
            break;
        }
    }
    lines
}
