//! What a writer is given, and finding the part of a grid to write.

use super::header::{LIVE_BACKGROUND, Provenance};
use super::raster::Framing;
use super::sink::Measure;
use crate::error::Result;
use crate::grid::{Edges, Point, ReadRows, Region, Size, Topology, WordRegion, bits, for_each_row};
use crate::note::Notes;
use crate::rule::{Rule, RuleSpec};

/// A grid, and everything that a file might say about it.
pub struct Document<'a> {
    pub cells: &'a mut dyn ReadRows,
    pub rule: Rule,
    pub edges: Edges,
    pub generation: u64,
    pub provenance: &'a Provenance,
    /// Whether to leave the grid's size and edges out, so that the cells lie on the plane.
    pub is_for_plane: bool,
    /// Whether the plane around a pattern is alive, while the grid is a margin that shows it.
    pub live_background: Option<bool>,
    pub framing: Framing,
    /// Where a writer says what its format could not keep.
    pub notes: &'a mut Notes,
}

impl Document<'_> {
    /// The smallest region that holds the live cells, if there are any.
    pub fn live_region(&mut self) -> Result<Option<Region>> {
        Ok(Excerpt::find(self, false)?.region)
    }

    pub(super) fn rule_with_grid(&self, keeps_grid: bool) -> RuleSpec {
        let grid = Topology { size: self.cells.size(), edges: self.edges };
        RuleSpec { rule: self.rule, grid: keeps_grid.then_some(grid) }
    }

    /// The rule, with the grid as its suffix unless Golly can carry on from these cells on the plane.
    pub(super) fn rule_for_golly(&mut self) -> RuleSpec {
        // Golly takes the background from the rule and the generation.
        let has_other_background =
            self.live_background == Some(!self.rule.golly_inverts(self.generation));
        if has_other_background {
            self.notes.push(
                "on the plane, Golly would give this generation the other background, so the file keeps the finite grid",
            );
        }
        self.rule_with_grid(!self.is_for_plane || has_other_background)
    }

    /// Lines of comments, and after them one with `prefix` if the background is alive.
    pub(super) fn with_background(&mut self, comments: &str, prefix: &str) -> String {
        let is_ours =
            |line: &&str| line.to_lowercase().trim_end().ends_with(&LIVE_BACKGROUND.to_lowercase());
        let mut lines: String =
            comments.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
        if self.live_background == Some(true) {
            self.notes.push(
                "the background is alive, so the file gives the dead cells and says so; other programs will not know, and should be given RLE",
            );
            lines += &format!("{prefix}{LIVE_BACKGROUND}\n");
        }
        lines
    }
}

/// The smallest rectangle that holds the cells to be written. It is 0 by 0 if there are none.
#[derive(Clone, Copy)]
pub(super) struct Excerpt {
    pub width: u32,
    pub height: u32,
    /// The top left corner in Golly's coordinates.
    pub position: Point,
    /// The same rectangle on the grid, unless it is empty.
    region: Option<Region>,
    inverted: bool,
}

impl Excerpt {
    /// The live cells, or the dead ones if the plane around them is alive.
    pub fn against_background(document: &mut Document<'_>) -> Result<Self> {
        Self::find(document, document.live_background == Some(true))
    }

    /// The dead cells, in the generations where Golly stores those for a B0 rule.
    pub fn as_golly_stores(document: &mut Document<'_>) -> Result<Self> {
        Self::find(document, document.rule.golly_inverts(document.generation))
    }

    fn find(document: &mut Document<'_>, inverted: bool) -> Result<Self> {
        let grid = document.cells.size();
        let empty =
            Self { width: 0, height: 0, position: Point::default(), region: None, inverted };
        let mut measure = Measure::new();
        Self { region: Some(grid.whole()), ..empty }.for_each_row(document, |y, _, row| {
            if !bits::is_empty(row) {
                measure.row(y.into(), row);
            }
            Ok(())
        })?;
        let Some(bounds) = measure.bounds() else { return Ok(empty) };
        let size = Size::checked(bounds.width(), bounds.height())?;
        Ok(Self {
            width: size.width(),
            height: size.height(),
            position: bounds.corner() - grid.origin(),
            region: Some(Region::new(bounds.x.start as u32, bounds.y.start as u32, size)),
            inverted,
        })
    }

    /// Calls `visit` with each row's number from 0, the bit at which it starts, and its words.
    pub fn for_each_row(
        &self,
        document: &mut Document<'_>,
        mut visit: impl FnMut(u32, u32, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let Some(region) = self.region else { return Ok(()) };
        let grid = document.cells.size();
        let words = WordRegion::around(region);
        let last_word_mask =
            if words.words.end == grid.row_words() { grid.last_word_mask() } else { u32::MAX };
        let mut complement: Vec<u32> = Vec::new();
        for_each_row(document.cells, &words, |y, row| {
            if self.inverted {
                row.clone_into(&mut complement);
                bits::invert(&mut complement, last_word_mask);
            }
            visit(y - region.y, region.x % 32, if self.inverted { &complement } else { row })
        })
    }
}
