//! Where a pattern goes on its grid, and how large a grid it gets. Placement follows Golly.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::format::{Bounds, Pattern};
use crate::grid::Size;

const WIDEST_MARGIN: u64 = 4096;
/// A pattern further than this from the origin is not worth the empty grid that would reach it.
const FAR: i64 = 8192;

pub struct Placed {
    pub size: Size,
    /// Added to the pattern's own coordinates.
    pub offset: (i64, i64),
    /// The least empty space around the pattern, if the grid was made to fit it.
    pub margin: Option<u64>,
}

/// The offset that puts the middle of `bounds` on the origin.
fn centring(bounds: &Bounds, size: Size) -> (i64, i64) {
    let (x, y) = size.origin();
    (
        x - (bounds.width() / 2) as i64 - bounds.x.start,
        y - (bounds.height() / 2) as i64 - bounds.y.start,
    )
}

/// Places a pattern on a grid of a given size.
pub fn on_grid(pattern: &Pattern, size: Size, notes: &mut Vec<String>) -> Result<Placed> {
    let placed = |offset: (i64, i64)| Ok(Placed { size, offset, margin: None });
    let Some(live) = &pattern.bounds else { return placed((0, 0)) };
    if live.width() > size.width().into() || live.height() > size.height().into() {
        let cause = format!(
            "the pattern is {}x{}, which does not fit a {size} grid",
            live.width(),
            live.height()
        );
        return Err(Error::pattern(cause).at(pattern.label()));
    }
    let side = |declared: u64, cells: &Range<i64>| {
        if declared == 0 { cells.end } else { declared.min(1 << 40) as i64 }
    };
    let width = side(pattern.header.frame.0, &live.x);
    let height = side(pattern.header.frame.1, &live.y);
    let (x, y) = pattern.header.position.unwrap_or((-(width / 2), -(height / 2)));
    let offset = (size.origin().0 + x, size.origin().1 + y);
    if live.shifted(offset).lies_within(size) {
        return placed(offset);
    }
    notes.push(format!(
        "{} would lie off the {size} grid where its file puts it, so it is centred",
        pattern.label()
    ));
    placed(centring(live, size))
}

/// Makes a grid on which the pattern runs `generations` as on the unbounded plane.
pub fn with_margin(
    pattern: &Pattern,
    generations: u64,
    at_least: Option<Size>,
    notes: &mut Vec<String>,
) -> Result<Placed> {
    let header = &pattern.header;
    if header.is_grid {
        return on_grid(pattern, Size::checked(header.frame.0, header.frame.1)?, notes);
    }
    let margin = generations.saturating_add(1).min(WIDEST_MARGIN);
    if margin <= generations {
        notes.push(format!(
            "the margin around the pattern stops at {WIDEST_MARGIN} cells, so whatever travels further meets the edge; --size gives more room"
        ));
    }
    let live = pattern.bounds.clone().unwrap_or(Bounds { x: 0..1, y: 0..1 });
    let kept = header.position.map(|position| live.shifted(position)).filter(|placed| {
        let is_near = |cells: &Range<i64>| cells.start <= FAR && cells.end >= -FAR;
        let near = is_near(&placed.x) && is_near(&placed.y);
        if !near {
            notes.push(format!(
                "{} lies very far from the origin, so it is centred",
                pattern.label()
            ));
        }
        near
    });
    // The frame includes dead cells that the file lays out, unless it claims absurdly many.
    let frame = live.union(&Bounds {
        x: 0..header.frame.0.min(1 << 40) as i64,
        y: 0..header.frame.1.min(1 << 40) as i64,
    });
    let is_modest = frame.width() - live.width() <= WIDEST_MARGIN
        && frame.height() - live.height() <= WIDEST_MARGIN;
    let frame = if is_modest && header.position.is_none() { frame } else { live };

    let symmetric = |cells: &Range<i64>| 2 * (-cells.start).max(cells.end) as u64;
    let (width, height) = kept.as_ref().map_or((frame.width(), frame.height()), |placed| {
        (symmetric(&placed.x), symmetric(&placed.y))
    });
    let least = at_least.unwrap_or(Size::clamped(1, 1));
    let size = Size::checked(
        (width + 2 * margin).max(least.width().into()),
        (height + 2 * margin).max(least.height().into()),
    );
    let size = size.map_err(|error| Error::pattern(error.to_string()).at(pattern.label()))?;
    let offset = match (kept, header.position) {
        (Some(_), Some((x, y))) => (size.origin().0 + x, size.origin().1 + y),
        _ => centring(&frame, size),
    };
    Ok(Placed { size, offset, margin: Some(margin) })
}
