//! Cutting a grid into horizontal bands, for buffers, dispatches and cluster ranks.

use std::ops::Range;

use super::rectangle::Point;
use super::size::Size;
use super::topology::{PlainEdges, Tiling};

/// Cuts `rows` into `count` consecutive bands whose heights differ by at most one.
pub fn split(rows: Range<u32>, count: u32) -> impl Iterator<Item = Range<u32>> {
    let first = rows.start;
    let height = rows.len() as u64;
    let boundary = move |band: u32| first + (height * u64::from(band) / u64::from(count)) as u32;
    (0..count).map(move |band| boundary(band)..boundary(band + 1))
}

/// What two ranges share, if anything.
pub fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Option<Range<T>> {
    let shared = a.start.max(b.start)..a.end.min(b.end);
    (shared.start < shared.end).then_some(shared)
}

/// Where `part` lies in a buffer of rows that starts at `first_row`.
pub fn span(part: &Range<u32>, first_row: u32, row_words: usize) -> Range<usize> {
    (part.start - first_row) as usize * row_words..(part.end - first_row) as usize * row_words
}

/// The bands whose rows lie just outside a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Adjacent {
    pub above: Option<usize>,
    pub below: Option<usize>,
}

/// The neighbours of one of `count` bands. A lone band has none: it joins its own edges.
pub fn adjacent(band: usize, count: usize, edges: PlainEdges) -> Adjacent {
    if count == 1 {
        return Adjacent::default();
    }
    let stack = Tiling { size: Size::clamped(1, count as u32), edges };
    let at = |y: i64| stack.resolve(Point { x: 0, y }).map(|cell| cell.y as usize);
    Adjacent { above: at(band as i64 - 1), below: at(band as i64 + 1) }
}
