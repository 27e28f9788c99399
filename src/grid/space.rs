//! Everything that a world can be: the plane, a strip of it, or a finite grid.

use std::fmt::{self, Display};
use std::ops::Range;

use super::rectangle::{Axis, Point, Rectangle};
use super::size::Size;
use super::topology::{PlainEdges, Tiling, Topology};

/// Where cells can be. It displays in words, such as `64x48, torus` or `unbounded`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The unbounded plane.
    #[default]
    Plane,
    /// A tube or a strip.
    Strip(Strip),
    /// A finite grid.
    Grid(Topology),
}

/// A part of the plane that is bounded in one direction only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    /// The direction that is bounded.
    pub(crate) across: Axis,
    pub(crate) breadth: u32,
    /// Whether its two sides are joined. If not, there is only background beyond them.
    pub(crate) is_tube: bool,
}

impl Strip {
    /// The rows or columns that it covers.
    pub(crate) fn span(self) -> Range<i128> {
        let start = -i128::from(self.breadth / 2);
        start..start + i128::from(self.breadth)
    }

    pub(crate) fn name(self) -> &'static str {
        if self.is_tube { "tube" } else { "strip" }
    }
}

impl Display for Strip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.across {
            Axis::X => "wide",
            Axis::Y => "high",
        };
        write!(formatter, "{}, {} {direction}", self.name(), self.breadth)
    }
}

impl Space {
    /// The grid, if it is a finite one.
    pub fn grid(self) -> Option<Topology> {
        match self {
            Self::Grid(topology) => Some(topology),
            Self::Plane | Self::Strip(_) => None,
        }
    }

    /// One word for what lies beyond the cells: a grid's [`Edges`](crate::Edges), `unbounded`, `tube` or `strip`.
    pub fn edges_name(self) -> String {
        match self {
            Self::Plane => "unbounded".into(),
            Self::Strip(strip) => strip.name().into(),
            Self::Grid(topology) => topology.edges.to_string(),
        }
    }

    pub(crate) fn strip(self) -> Option<Strip> {
        match self {
            Self::Strip(strip) => Some(strip),
            Self::Plane | Self::Grid(_) => None,
        }
    }

    /// The part of `area` that is within the borders.
    pub(crate) fn clip(self, area: Rectangle) -> Option<Rectangle> {
        match self {
            Self::Plane => Some(area),
            Self::Strip(strip) => area.overlap(Rectangle {
                start: area.start.with(strip.across, strip.span().start),
                end: area.end.with(strip.across, strip.span().end),
            }),
            Self::Grid(topology) => area.overlap(topology.size.whole()),
        }
    }

    /// The cell that is at a place, or that a border joins to it.
    pub(crate) fn resolve(self, place: Point) -> Option<Point> {
        match self {
            Self::Plane => Some(place),
            Self::Strip(strip) => {
                let first = strip.span().start;
                let position = place.along(strip.across);
                let wrapped = first + (position - first).rem_euclid(strip.breadth.into());
                (strip.is_tube || wrapped == position).then(|| place.with(strip.across, wrapped))
            }
            Self::Grid(topology) => topology.resolve(place.narrowed()?).map(Point::widened),
        }
    }

    /// The size of the grid, if a screen shows it over and over.
    pub(crate) fn period(self) -> Option<Size> {
        let Tiling { size, edges } = self.grid()?.as_shown();
        match edges {
            PlainEdges::Torus => Some(size),
            PlainEdges::Dead => None,
        }
    }

    /// The part of `area` in which a screen shows cells, each once. It may cross a torus's seams.
    pub(crate) fn shown_part(self, area: Rectangle) -> Option<Rectangle> {
        match self.period() {
            Some(size) => area.overlap(Rectangle::at(area.start, size)),
            None => self.clip(area),
        }
    }

    /// Whether the cell that a screen shows at a place is one of those that it shows in `area`.
    pub(crate) fn is_among(self, place: Point, area: Rectangle) -> bool {
        let offset = place - area.start;
        let offset = self.period().and_then(|_| self.shown_at(offset)).unwrap_or(offset);
        area.contains(Rectangle::square(area.start + offset, 1))
    }

    /// The cell that a screen shows at a place. Only a plain torus is shown more than once.
    pub(crate) fn shown_at(self, place: Point) -> Option<Point> {
        match self {
            Self::Grid(topology) => {
                topology.as_shown().resolve(place.narrowed()?).map(Point::widened)
            }
            Self::Plane | Self::Strip(_) => self.clip(Rectangle::square(place, 1)).map(|_| place),
        }
    }
}

impl Display for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plane => formatter.write_str("unbounded"),
            Self::Strip(strip) => strip.fmt(formatter),
            Self::Grid(Topology { size, edges, .. }) => {
                write!(formatter, "{size}, {}", edges.phrase())
            }
        }
    }
}

/// What summaries and outputs describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub area: Rectangle,
    pub space: Space,
}

impl Layout {
    /// The whole of a grid. Elsewhere, `bounds`, or without any, the one cell at the origin.
    pub fn new(space: Space, bounds: Option<Rectangle>) -> Self {
        let area = space.grid().map(|grid| grid.size.whole()).or(bounds);
        Self { area: area.unwrap_or(Rectangle::square(Point::default(), 1)), space }
    }

    pub fn is_grid(self) -> bool {
        self.space.grid().is_some()
    }
}
