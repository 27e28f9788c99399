//! What a writer is given.

use super::header::{LIVE_BACKGROUND, Provenance};
use super::raster::{Framing, Subject};
use crate::error::{Error, Result};
use crate::grid::{Layout, ReadRows, Size, Space};
use crate::note::Notes;
use crate::quadtree::PlaneCells;
use crate::rule::{Rule, RuleSpec};

/// A world, and everything that a file might say about it.
pub struct Document<'a> {
    /// The layout's cells. On the plane, [`Self::whole_grid`] says whether that is all of them.
    pub cells: &'a mut dyn ReadRows,
    pub layout: Layout,
    pub plane: Option<&'a PlaneCells>,
    pub rule: Rule,
    pub generation: u64,
    pub provenance: &'a Provenance,
    /// Whether to leave a grid's size and edges out, so that the cells lie on the plane.
    pub is_for_plane: bool,
    pub framing: Framing,
    /// Where a writer says what its format could not keep.
    pub notes: &'a mut Notes,
}

impl Document<'_> {
    /// The size of `cells`, for a format that writes every one. Fails if that is the bounding box of
    /// a pattern on the plane, and has more than `max_cells`.
    pub(super) fn whole_grid(&self, max_cells: u64) -> Result<Size> {
        let size = self.layout.area.size().ok();
        size.filter(|size| self.layout.is_grid() || size.cells() <= max_cells).ok_or_else(|| {
            Error::argument(format!(
                "the pattern spans {}, which is too much to write cell by cell; write .mc or .lgrid instead, or .png for a picture",
                self.layout.area.sides()
            ))
        })
    }

    /// What a picture is drawn from.
    pub fn subject(&mut self) -> Subject<'_> {
        match self.plane {
            Some(plane) => Subject::Plane(plane),
            None => Subject::Grid(self.cells),
        }
    }

    /// The rule, with the world as its suffix, unless a grid is to be left out.
    pub(super) fn rule_spec(&self) -> RuleSpec {
        let is_left_out = self.is_for_plane && self.layout.is_grid();
        RuleSpec {
            rule: self.rule,
            space: if is_left_out { Space::Plane } else { self.layout.space },
        }
    }

    pub(super) fn has_live_background(&self) -> bool {
        self.plane.is_some_and(|plane| plane.live_background)
    }

    /// Lines of comments, and after them one with `prefix` if the background is alive.
    pub(super) fn with_background(&mut self, comments: &str, prefix: &str) -> String {
        let is_ours =
            |line: &&str| line.to_lowercase().trim_end().ends_with(&LIVE_BACKGROUND.to_lowercase());
        let mut lines: String =
            comments.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
        if self.has_live_background() {
            self.notes.push(
                "the background is alive, so the file gives the dead cells and says so; other programs will not know, and should be given RLE",
            );
            lines += &format!("{prefix}{LIVE_BACKGROUND}\n");
        }
        lines
    }
}
