//! What is next to what: the one place that knows how a grid's borders are joined.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::rectangle::{Axis, Point};
use super::size::Size;
use super::tiling::{PlainEdges, Tiling};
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
