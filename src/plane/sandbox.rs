//! The plane's tiles by themselves, for running thousands of small patterns a second.

use fearless_simd::dispatch;

use super::tiles::{Room, Tiles};
use crate::engine::cpu::CpuOptions;
use crate::engine::cpu::blocks::{BlockKernel, Span};
use crate::error::Result;
use crate::grid::Point;
use crate::rule::Rule;

/// It has no limits: the caller watches the population. Cells are those that differ from the background.
pub struct Sandbox {
    tiles: Tiles,
    room: Room,
    kernel: BlockKernel,
    live_background: bool,
}

impl Sandbox {
    pub fn new(rule: Rule) -> Result<Self> {
        Ok(Self {
            tiles: Tiles::empty(),
            room: Room::default(),
            kernel: BlockKernel::new(rule, &CpuOptions::default())?,
            live_background: false,
        })
    }

    pub fn load(&mut self, cells: impl Iterator<Item = Point>, live_background: bool) {
        self.tiles.load(cells);
        self.live_background = live_background;
    }

    pub fn advance(&mut self, generations: u64) {
        let span = Span { generations, live_background: self.live_background };
        self.tiles.advance_plainly(span, &self.kernel, &mut self.room);
        self.live_background = self.kernel.rule.background_after(span.live_background, generations);
    }

    pub fn live_background(&self) -> bool {
        self.live_background
    }

    pub fn population(&self) -> u64 {
        dispatch!(self.kernel.simd.level, _simd => self.tiles.population())
    }

    /// In no order.
    pub fn for_each_cell(&self, visit: impl FnMut(Point)) {
        self.tiles.for_each_cell(visit);
    }
}
