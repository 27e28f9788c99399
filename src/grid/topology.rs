//! What is next to what: the one place that knows how a grid's borders are joined.
//!
//! Engines and the screen deal with two kinds of edge by themselves. Code with a fast path for each
//! matches on [`PlainEdges`] exhaustively, and never compares.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::rectangle::{Axis, Point, Rect, Region};
use super::size::Size;
use crate::error::{Error, Result};
use crate::sys::text;

/// What lies beyond a grid's border.
///
/// All but the first two are stepped a generation at a time, which is several times slower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// The opposite border: the grid wraps around.
    #[default]
    Torus,
    /// Cells that are always dead.
    Dead,
    /// The opposite border, of which one pair is shifted as far as a pattern's rule says.
    ShiftedTorus,
    /// The opposite border, of which one pair is reversed: the top and bottom, unless a pattern's
    /// rule says otherwise.
    KleinBottle,
    /// The opposite border, reversed.
    CrossSurface,
    /// The top is joined to the left, and the bottom to the right. The grid must be square.
    Sphere,
}

impl Edges {
    const ALL: [Self; 6] = [
        Self::Torus,
        Self::Dead,
        Self::ShiftedTorus,
        Self::KleinBottle,
        Self::CrossSurface,
        Self::Sphere,
    ];

    /// The words that follow a size, as in `64x48, dead edges`.
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Torus => "torus",
            Self::Dead => "dead edges",
            Self::ShiftedTorus => "shifted torus",
            Self::KleinBottle => "Klein bottle",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
        }
    }
}

impl From<PlainEdges> for Edges {
    fn from(edges: PlainEdges) -> Self {
        match edges {
            PlainEdges::Torus => Self::Torus,
            PlainEdges::Dead => Self::Dead,
        }
    }
}

impl Display for Edges {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Torus => "torus",
            Self::Dead => "dead",
            Self::ShiftedTorus => "shifted-torus",
            Self::KleinBottle => "klein-bottle",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
        })
    }
}

impl FromStr for Edges {
    type Err = Error;

    /// Parses what the edges display as, in any letter case.
    fn from_str(name: &str) -> Result<Self> {
        let names = Self::ALL.map(|edges| edges.to_string());
        let found = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        found.map(|index| Self::ALL[index]).ok_or_else(|| {
            Error::argument(format!("edges are {}, not {}", names.join(" or "), text::quoted(name)))
        })
    }
}

/// The pair of borders that a shifted torus or a Klein bottle joins in its own way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seam {
    /// The direction that they run in. X is the top and the bottom.
    pub along: Axis,
    pub shift: i64,
}

/// A grid's size, and how its borders are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    /// The width and height.
    pub size: Size,
    /// What lies beyond the border.
    pub edges: Edges,
    /// The default, for edges that have none.
    pub(crate) seam: Seam,
}

impl Topology {
    pub(crate) fn new(size: Size, edges: Edges) -> Self {
        Self { size, edges, seam: Seam::default() }
    }

    /// Fails if these edges cannot join a grid of this size.
    pub(crate) fn checked(self) -> Result<Self> {
        if matches!(self.edges, Edges::Sphere) && self.size.width() != self.size.height() {
            return Err(Error::argument(format!("a sphere's grid is square, not {}", self.size)));
        }
        Ok(self)
    }

    /// The same grid, if an engine can join its borders by itself.
    pub(crate) fn plain(self) -> Option<Tiling> {
        let edges = match self.edges {
            Edges::Torus => PlainEdges::Torus,
            Edges::Dead => PlainEdges::Dead,
            Edges::ShiftedTorus | Edges::KleinBottle | Edges::CrossSurface | Edges::Sphere => {
                return None;
            }
        };
        Some(Tiling { size: self.size, edges })
    }

    /// The grid as a screen shows it.
    pub(crate) fn as_shown(self) -> Tiling {
        self.plain().unwrap_or(Tiling { size: self.size, edges: PlainEdges::Dead })
    }

    /// The cell that is at a place on the grid or just outside it, if any is.
    ///
    /// ```text
    ///  :T4+1,3        :K4*,3         :C4,3         :S3
    /// k l i j k l    i l k j i l    a l k j i d    a a d g c
    /// d A B C D a    d A B C D a    l A B C D i    a A B C g
    /// h E F G H e    h E F G H e    h E F G H e    b D E F h
    /// l I J K L i    l I J K L i    d I J K L a    c G H I i
    /// a b c d a b    a d c b a d    i d c b a l    g c f i i
    /// ```
    pub(crate) fn resolve(self, place: Point<i64>) -> Option<Point<u32>> {
        let Point { x, y } = place;
        let width = i64::from(self.size.width());
        let height = i64::from(self.size.height());
        // How many copies of the grid the place is to the east and the south: -1, 0 or 1.
        let east = x.div_euclid(width);
        let south = y.div_euclid(height);
        let Seam { along, shift } = self.seam;
        let joined = match (self.edges, along) {
            (Edges::Torus | Edges::Dead, _) => return self.as_shown().resolve(place),
            (Edges::ShiftedTorus, Axis::X) => Point { x: x + south * shift, y },
            (Edges::ShiftedTorus, Axis::Y) => Point { x, y: y + east * shift },
            (Edges::KleinBottle, Axis::X) if south != 0 => Point { x: -1 - x - shift, y },
            (Edges::KleinBottle, Axis::Y) if east != 0 => Point { x, y: -1 - y - shift },
            (Edges::KleinBottle, _) => place,
            (Edges::CrossSurface, _) => Point {
                x: if south == 0 { x } else { -1 - x },
                y: if east == 0 { y } else { -1 - y },
            },
            (Edges::Sphere, _) => {
                let nearest = Point { x: x.clamp(0, width - 1), y: y.clamp(0, height - 1) };
                if (east == 0) == (south == 0) {
                    nearest
                } else {
                    Point { x: nearest.y, y: nearest.x }
                }
            }
        };
        Tiling { size: self.size, edges: PlainEdges::Torus }.resolve(joined)
    }
}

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
