//! Which tiles the next pass has to compute.
//!
//! A pass is a function of the cells within its depth of a tile. If none of them changed in the
//! last pass of the same depth, this pass would change nothing either, whatever the rule, and both
//! buffers already hold the answer. An even depth lets period-2 debris and B0's flashing
//! background count as unchanged.

use std::ops::Range;

use super::tiles::{Layout, TILE_WIDTH, Tile};
use crate::grid::{Bounds, Piece};

/// Which borders of a changed tile had a change within a pass's reach of them.
#[derive(Clone, Copy)]
pub struct Change {
    pub west: bool,
    pub east: bool,
    pub north: bool,
    pub south: bool,
}

impl Change {
    const EVERYWHERE: Self = Self { west: true, east: true, north: true, south: true };
}

pub struct Activity {
    layout: Layout,
    /// Tiles to compute in the next pass.
    awake: Vec<bool>,
    /// Tiles that have ever held a live cell. The others are zero in both buffers.
    occupied: Vec<bool>,
    /// The depth for which `awake` holds, or none at first and after a change of rule.
    depth: Option<u32>,
}

impl Activity {
    pub fn new(layout: Layout, occupied: bool) -> Self {
        Self {
            layout,
            awake: vec![false; layout.count()],
            occupied: vec![occupied; layout.count()],
            depth: None,
        }
    }

    pub fn is_occupied(&self, number: usize) -> bool {
        self.occupied[number]
    }

    /// Notes that a tile was written from outside.
    pub fn occupy(&mut self, number: usize) {
        self.record(number, Change::EVERYWHERE);
    }

    /// Notes that the last pass says nothing about the next.
    pub fn forget(&mut self) {
        self.depth = None;
    }

    /// The tiles for a pass of `depth`, in order. `births_from_nothing` is B0.
    pub fn begin_pass(&mut self, depth: u32, births_from_nothing: bool) -> Vec<usize> {
        if self.depth.replace(depth) != Some(depth) {
            self.awake.fill(births_from_nothing);
            for number in 0..self.layout.count() {
                if self.occupied[number] {
                    self.record(number, Change::EVERYWHERE);
                }
            }
        }
        let tiles = self
            .awake
            .iter()
            .enumerate()
            .filter_map(|(number, &awake)| awake.then_some(number))
            .collect();
        self.awake.fill(false);
        tiles
    }

    /// Wakes a changed tile, and every tile that the change can reach in a pass.
    pub fn record(&mut self, number: usize, change: Change) {
        self.occupied[number] = true;
        if self.layout.count() == 1 {
            // A small grid's pass is too short to spend any of it on geometry.
            self.awake[number] = true;
            return;
        }
        let Layout { domain, tile_rows, across, .. } = self.layout;
        let Tile { words, rows, .. } = self.layout.tile(number);
        let size = domain.size;
        // Reaching further than once around the grid finds nothing new.
        let reach = |changed: bool, side: u32| -> i64 {
            if changed { self.depth.unwrap_or_default().min(side).into() } else { 0 }
        };
        let right = i64::from(size.width()).min(words.end as i64 * 32);
        let reached = Bounds {
            x: words.start as i64 * 32 - reach(change.west, size.width())
                ..right + reach(change.east, size.width()),
            y: i64::from(rows.start) - reach(change.north, size.height())
                ..i64::from(rows.end) + reach(change.south, size.height()),
        };
        domain.topology().pieces(reached).for_each(|Piece { region, .. }| {
            for band in tiles_of(region.rows(), tile_rows) {
                self.awake[band * across..][tiles_of(region.columns(), TILE_WIDTH)].fill(true);
            }
        });
    }
}

fn tiles_of(cells: Range<u32>, tile_length: u32) -> Range<usize> {
    (cells.start / tile_length) as usize..cells.end.div_ceil(tile_length) as usize
}
