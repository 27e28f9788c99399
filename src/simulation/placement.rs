//! Where a pattern goes on its grid, and how large a grid it gets. Placement follows Golly.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::format::{Frame, Pattern};
use crate::grid::{Point, Rect, Rectangle, Size, Strip};
use crate::note::{Note, Notes, Remedy};

const WIDEST_MARGIN: u64 = 4096;
/// A pattern further than this from the origin is not worth the empty grid that would reach it.
const FAR: i128 = 8192;
/// 64 GiB, as a grid.
const MOST_NOMINAL_CELLS: u64 = 1 << 38;

pub struct Placed {
    pub size: Size,
    /// Added to the pattern's own coordinates.
    pub offset: Point,
    /// The least empty space around the pattern, if the grid was made to fit it.
    pub margin: Option<u64>,
}

/// The offset that puts the middle of `bounds` on the origin.
fn centring(bounds: Rectangle, size: Size) -> Point {
    let half = Point { x: (bounds.width() / 2) as i128, y: (bounds.height() / 2) as i128 };
    size.origin() - half - bounds.start
}

/// A side that a file declares, cut short enough that sums of it cannot overflow.
fn declared(side: u64) -> i128 {
    side.min(1 << 40) as i128
}

/// Places a pattern on a grid of a given size.
pub fn on_grid(pattern: &Pattern, size: Size, notes: &mut Notes) -> Result<Placed> {
    let placed = |offset: Point| Ok(Placed { size, offset, margin: None });
    let Some(live) = pattern.bounds() else { return placed(Point::default()) };
    if live.width() > u128::from(size.width()) || live.height() > u128::from(size.height()) {
        let cause = format!(
            "the pattern is {}x{}, which does not fit a {size} grid",
            live.width(),
            live.height()
        );
        return Err(Error::pattern(cause).at(pattern.label()));
    }
    let header = pattern.header();
    if header.counts_from_corner && size.whole().contains(live) {
        return placed(Point::default());
    }
    let half =
        |side: u64, cells: &Range<i128>| if side == 0 { cells.end / 2 } else { declared(side) / 2 };
    let centred = Point {
        x: -half(header.frame.width, &live.columns()),
        y: -half(header.frame.height, &live.rows()),
    };
    let offset = size.origin() + header.position.unwrap_or(centred);
    if size.whole().contains(live.shifted(offset)) {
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
    notes: &mut Notes,
) -> Result<Placed> {
    let header = pattern.header();
    if header.is_grid {
        return on_grid(pattern, pattern.size(), notes);
    }
    let margin = generations.saturating_add(1).min(WIDEST_MARGIN);
    if margin <= generations {
        let fact = format!(
            "the margin around the pattern stops at {WIDEST_MARGIN} cells, so whatever travels further meets the edge"
        );
        notes.push(Note { fact, remedy: Some(Remedy::LargerGrid) });
    }
    let live = pattern.bounds_or_one_cell();
    let is_near = |cells: &Range<i128>| cells.start <= FAR && cells.end >= -FAR;
    let position = header.position;
    let kept_position = position.filter(|&position| {
        let cells = live.shifted(position);
        is_near(&cells.columns()) && is_near(&cells.rows())
    });
    if kept_position != position {
        notes.push(format!("{} lies very far from the origin, so it is centred", pattern.label()));
    }

    // What the margin goes around, in the pattern's own coordinates.
    let core = match kept_position {
        Some(position) => {
            around_origin(live.shifted(position)).shifted(Point::default() - position)
        }
        None if header.position.is_some() => live,
        None => with_frame(live, header.frame),
    };
    let least = at_least.unwrap_or(Size::clamped(1, 1));
    let width = (core.width() + 2 * u128::from(margin)).max(least.width().into());
    let height = (core.height() + 2 * u128::from(margin)).max(least.height().into());
    let size = Size::checked(width, height)
        .map_err(|error| Error::pattern(error.to_string()).at(pattern.label()))?;
    Ok(Placed { size, offset: centring(core, size), margin: Some(margin) })
}

/// Golly's coordinates for the pattern's own cell (0, 0), when it is on the plane.
pub fn on_plane(pattern: &Pattern) -> Point {
    let header = pattern.header();
    let saved = header.plane.and_then(|plane| plane.nominal).map(|nominal| nominal.start);
    let core = with_frame(pattern.bounds_or_one_cell(), header.frame);
    header.position.or(saved).unwrap_or(centring(core, Size::clamped(1, 1)))
}

/// The same for a strip, across which it is centred if it would not be within the sides.
pub fn on_strip(pattern: &Pattern, strip: Strip, notes: &mut Notes) -> Result<Point> {
    let position = on_plane(pattern);
    let Some(live) = pattern.bounds() else { return Ok(position) };
    let cells = live.along(strip.across);
    let breadth = cells.end - cells.start;
    if breadth > i128::from(strip.breadth) {
        let cause = format!(
            "the pattern is {}x{}, which does not fit a {strip}",
            live.width(),
            live.height()
        );
        return Err(Error::pattern(cause).at(pattern.label()));
    }
    let first = position.along(strip.across) + cells.start;
    if strip.span().contains(&first) && strip.span().contains(&(first + breadth - 1)) {
        return Ok(position);
    }
    notes.push(format!(
        "{} would lie off the {} where its file puts it, so it is centred",
        pattern.label(),
        strip.name()
    ));
    Ok(position.with(strip.across, -cells.start - breadth / 2))
}

/// The grid that [`with_margin`] makes, as a part of the plane, and its margin. There is none if no
/// machine would hold it.
pub fn nominal_grid(pattern: &Pattern, generations: u64) -> Option<(Rectangle, u64)> {
    let placed = with_margin(pattern, generations, None, &mut Notes::default()).ok()?;
    let grid = Rectangle::at(on_plane(pattern) - placed.offset, placed.size);
    (placed.size.cells() <= MOST_NOMINAL_CELLS).then_some((grid, placed.margin?))
}

/// The smallest rectangle that is centred on the origin and holds `cells`.
fn around_origin(cells: Rectangle) -> Rectangle {
    let both_ways = |cells: &Range<i128>| {
        let reach = cells.end.max(-cells.start);
        -reach..reach
    };
    Rect::spanning(both_ways(&cells.columns()), both_ways(&cells.rows()))
}

/// The live cells with the dead ones that the file lays out, unless it claims absurdly many.
fn with_frame(live: Rectangle, frame: Frame) -> Rectangle {
    let whole = live.union(Rect::spanning(0..declared(frame.width), 0..declared(frame.height)));
    let is_modest = whole.width() - live.width() <= u128::from(WIDEST_MARGIN)
        && whole.height() - live.height() <= u128::from(WIDEST_MARGIN);
    if is_modest { whole } else { live }
}
