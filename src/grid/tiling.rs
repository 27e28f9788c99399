//! The two kinds of edge that engines and the screen deal with by themselves.
//!
//! Code with a fast path for each matches on [`PlainEdges`] exhaustively, and never compares.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::rectangle::{Point, Rect, Region};
use super::size::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlainEdges {
    Torus,
    Dead,
}

/// A grid as it appears on the plane: once, or repeated in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub size: Size,
    pub edges: PlainEdges,
}

/// A part of a rectangle that shows one unbroken region of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where the region's top left cell appears.
    pub corner: Point<i64>,
    pub region: Region,
}

impl Tiling {
    /// The cell that appears at a place, if any does.
    #[inline]
    pub fn resolve(self, Point { x, y }: Point<i64>) -> Option<Point<u32>> {
        let width = self.size.width();
        let height = self.size.height();
        match self.edges {
            PlainEdges::Torus => Some(Point { x: wrapped(x, width), y: wrapped(y, height) }),
            PlainEdges::Dead => Some(Point { x: inside(x, width)?, y: inside(y, height)? }),
        }
    }

    /// Cuts a rectangle wherever it crosses a border, and leaves out what shows no cells.
    ///
    /// On a torus 10 wide, columns -2 to 12 are three pieces: the grid's 8 and 9, all of it, and
    /// its 0 to 2. With dead edges they are the middle one alone.
    pub fn pieces(self, bounds: Rect<i64>) -> impl Iterator<Item = Piece> {
        cuts(bounds.rows(), self.size.height()).flat_map(move |rows| {
            cuts(bounds.columns(), self.size.width()).filter_map(move |columns| {
                let part = Rect::spanning(columns, rows.clone());
                let start = self.resolve(part.start)?;
                let region = Region { start, end: start + part.extent().narrowed()? };
                Some(Piece { corner: part.start, region })
            })
        })
    }
}

#[inline]
fn inside(position: i64, length: u32) -> Option<u32> {
    u32::try_from(position).ok().filter(|&position| position < length)
}

#[inline]
fn wrapped(position: i64, length: u32) -> u32 {
    inside(position, length).unwrap_or_else(|| position.rem_euclid(length.into()) as u32)
}

/// `places`, cut at every multiple of `length`.
fn cuts(mut places: Range<i64>, length: u32) -> impl Iterator<Item = Range<i64>> {
    std::iter::from_fn(move || {
        let start = Some(places.start).filter(|&start| start < places.end)?;
        places.start = places.end.min(start + i64::from(length - wrapped(start, length)));
        Some(start..places.start)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_show_exactly_the_cells_that_places_resolve_to() {
        for edges in [PlainEdges::Torus, PlainEdges::Dead] {
            let tiling = Tiling { size: Size::clamped(3, 2), edges };
            let bounds = Rect::spanning(-4..8, -1..5);
            let mut shown: Vec<(i64, i64, Point<u32>)> = Vec::new();
            for Piece { corner, region } in tiling.pieces(bounds) {
                for (place_y, y) in (corner.y..).zip(region.rows()) {
                    let cells = (corner.x..).zip(region.columns());
                    shown.extend(cells.map(|(place_x, x)| (place_y, place_x, Point { x, y })));
                }
            }
            shown.sort();
            let places = bounds.rows().flat_map(|y| bounds.columns().map(move |x| Point { x, y }));
            let resolved =
                places.filter_map(|place| Some((place.y, place.x, tiling.resolve(place)?)));
            assert_eq!(shown, resolved.collect::<Vec<_>>(), "{edges:?}");
        }
    }

    #[test]
    fn a_corner_is_resolved_in_both_axes() {
        let resolve =
            |edges, x, y| Tiling { size: Size::clamped(3, 2), edges }.resolve(Point { x, y });
        assert_eq!(resolve(PlainEdges::Torus, -1, 2), Some(Point { x: 2, y: 0 }));
        assert_eq!(resolve(PlainEdges::Dead, 2, 1), Some(Point { x: 2, y: 1 }));
        assert_eq!([resolve(PlainEdges::Dead, -1, 1), resolve(PlainEdges::Dead, 0, 2)], [None; 2]);
    }
}
