//! Everything that a world can be: the plane, a strip of it, or a finite grid.

use std::fmt::{self, Display};
use std::ops::Range;

use super::rectangle::{Axis, Point, Rectangle};
use super::size::Size;
use super::tiling::{PlainEdges, Tiling};
use super::topology::{Edges, Topology};

/// Where cells can be. A grid's places count from its top left cell, and the others' from Golly's
/// origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    #[default]
    Plane,
    Strip(Strip),
    Grid(Topology),
}

/// A part of the plane that is bounded in one direction only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    /// The direction that is bounded.
    pub across: Axis,
    pub breadth: u32,
    /// Whether its two sides are joined. If not, there is only background beyond them.
    pub is_tube: bool,
}

impl Strip {
    /// The rows or columns that it covers.
    pub fn span(self) -> Range<i128> {
        let start = -i128::from(self.breadth / 2);
        start..start + i128::from(self.breadth)
    }

    pub fn name(self) -> &'static str {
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

    pub fn strip(self) -> Option<Strip> {
        match self {
            Self::Strip(strip) => Some(strip),
            Self::Plane | Self::Grid(_) => None,
        }
    }

    /// The part of `area` that is within the borders.
    pub fn clip(self, area: Rectangle) -> Option<Rectangle> {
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
    pub fn resolve(self, place: Point) -> Option<Point> {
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
    pub fn period(self) -> Option<Size> {
        let Tiling { size, edges } = self.grid()?.as_shown();
        match edges {
            PlainEdges::Torus => Some(size),
            PlainEdges::Dead => None,
        }
    }

    /// The part of `area` in which a screen shows cells, each once. It may cross a torus's seams.
    pub fn shown_part(self, area: Rectangle) -> Option<Rectangle> {
        match self.period() {
            Some(size) => area.overlap(Rectangle::at(area.start, size)),
            None => self.clip(area),
        }
    }

    /// Whether the cell that a screen shows at a place is one of those that it shows in `area`.
    pub fn is_among(self, place: Point, area: Rectangle) -> bool {
        let offset = place - area.start;
        let offset = self.period().and_then(|_| self.shown_at(offset)).unwrap_or(offset);
        area.contains(Rectangle::square(area.start + offset, 1))
    }

    /// The cell that a screen shows at a place. Only a plain torus is shown more than once.
    pub fn shown_at(self, place: Point) -> Option<Point> {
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

/// The grid that summaries and outputs describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub area: Rectangle,
    /// On the plane, this is a grid if the cells are within the one that stands for it.
    pub space: Space,
    /// Whether everything outside `area` is alive.
    pub live_background: bool,
}

impl Layout {
    /// The nominal grid, if there is one and it holds the cells, and otherwise their bounds.
    pub fn on_plane(
        space: Space,
        nominal: Option<Rectangle>,
        bounds: Option<Rectangle>,
        live_background: bool,
    ) -> Self {
        let holds_cells = |grid: &Rectangle| bounds.is_none_or(|bounds| grid.contains(bounds));
        if let Some(area) = nominal.filter(holds_cells)
            && let Ok(size) = area.size()
        {
            let space = Space::Grid(Topology::new(size, Edges::Torus));
            return Self { area, space, live_background };
        }
        Self {
            area: bounds.unwrap_or(Rectangle::square(Point::default(), 1)),
            space,
            live_background,
        }
    }

    pub fn is_grid(self) -> bool {
        self.space.grid().is_some()
    }

    /// The word for what lies beyond it.
    pub fn edges(self) -> String {
        match self.space {
            Space::Plane => "unbounded".into(),
            Space::Strip(strip) => strip.name().into(),
            Space::Grid(topology) => topology.edges.to_string(),
        }
    }
}

impl From<Topology> for Layout {
    fn from(topology: Topology) -> Self {
        let area = topology.size.whole();
        Self { area, space: Space::Grid(topology), live_background: false }
    }
}
