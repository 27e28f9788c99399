//! Places and rectangles anywhere on the unbounded plane.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use super::bounds::Point;
use super::geometry::{Location, Region, Size};
use crate::error::{Error, Result};
use crate::sys::text;

/// No coordinate or side that is given to us is larger, so sums of a few cannot overflow.
const FARTHEST: i128 = 1 << 120;

/// A cell of the plane, with x to the right and y downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub x: i128,
    pub y: i128,
}

/// One of the two directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axis {
    #[default]
    X,
    Y,
}

impl Place {
    /// A file or an edit may put a cell up to 2 to this power from the origin.
    pub const FARTHEST_BITS: u32 = FARTHEST.ilog2();
    /// Fails if the place is further out than the plane can hold a cell.
    pub fn checked(x: i128, y: i128) -> Result<Self> {
        let near = -FARTHEST..=FARTHEST;
        if near.contains(&x) && near.contains(&y) {
            Ok(Self { x, y })
        } else {
            Err(Error::argument(format!("({x}, {y}) is not within 2^120 cells of the origin")))
        }
    }

    pub fn along(self, axis: Axis) -> i128 {
        match axis {
            Axis::X => self.x,
            Axis::Y => self.y,
        }
    }

    /// The same place, but for its position along `axis`.
    pub fn with(self, axis: Axis, position: i128) -> Self {
        match axis {
            Axis::X => Self { x: position, ..self },
            Axis::Y => Self { y: position, ..self },
        }
    }

    /// The nearest point that a grid's arithmetic can work with.
    pub fn clamped(self) -> Point {
        let near = |position: i128| position.clamp(-1 << 61, 1 << 61) as i64;
        Point { x: near(self.x), y: near(self.y) }
    }
}

impl std::ops::Add for Place {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Place {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl From<Point> for Place {
    fn from(Point { x, y }: Point) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

impl From<Location> for Place {
    fn from(Location { x, y }: Location) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

/// A rectangle of at least one cell, anywhere on the plane. Parses from `X,Y,WxH`.
///
/// x runs to the right and y downwards, as in Golly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rectangle {
    /// The top left cell.
    pub(crate) start: Place,
    /// Just past the bottom right cell, in both directions.
    pub(crate) end: Place,
}

impl Rectangle {
    /// The rectangle whose top left cell is (x, y). Fails on a side of 0, or a number past 2^120.
    pub fn new(x: i128, y: i128, width: u128, height: u128) -> Result<Self> {
        let start = Place::checked(x, y)?;
        let sides = 1..=FARTHEST as u128;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Error::argument(format!(
                "a rectangle's sides are from 1 to 2^120 cells, not {width}x{height}"
            )));
        }
        Ok(Self { start, end: start + Place { x: width as i128, y: height as i128 } })
    }

    /// The leftmost column.
    pub fn x(self) -> i128 {
        self.start.x
    }

    /// The top row.
    pub fn y(self) -> i128 {
        self.start.y
    }

    /// The number of columns.
    pub fn width(self) -> u128 {
        self.start.x.abs_diff(self.end.x)
    }

    /// The number of rows.
    pub fn height(self) -> u128 {
        self.start.y.abs_diff(self.end.y)
    }

    pub(crate) fn at(start: Place, size: Size) -> Self {
        Self { start, end: start + Location { x: size.width(), y: size.height() }.into() }
    }

    pub(crate) fn square(start: Place, side: i128) -> Self {
        Self { start, end: start + Place { x: side, y: side } }
    }

    /// The number of cells, roughly if it is past 2^53.
    pub(crate) fn area(self) -> f64 {
        self.width() as f64 * self.height() as f64
    }

    /// Fails if no grid is as large.
    pub(crate) fn size(self) -> Result<Size> {
        Size::checked(self.width(), self.height())
    }

    /// The same cells of a grid whose top left cell is (0, 0). Fails unless all are on it.
    pub(crate) fn on_grid(self, grid: Size) -> Result<Region> {
        if Self::from(grid.whole()).contains(self) {
            Ok(Region::new(self.start.x as u32, self.start.y as u32, self.size()?))
        } else {
            Err(Error::argument(format!("the region {self} reaches outside the {grid} grid")))
        }
    }

    pub(crate) fn along(self, axis: Axis) -> Range<i128> {
        self.start.along(axis)..self.end.along(axis)
    }

    pub(crate) fn shifted(self, by: Place) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }

    /// With `margin` more cells on every side.
    pub(crate) fn grown(self, margin: i128) -> Self {
        let margin = Place { x: margin, y: margin };
        Self { start: self.start - margin, end: self.end + margin }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            start: Place { x: self.start.x.min(other.start.x), y: self.start.y.min(other.start.y) },
            end: Place { x: self.end.x.max(other.end.x), y: self.end.y.max(other.end.y) },
        }
    }

    /// The cells that are in both, if any are.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let start =
            Place { x: self.start.x.max(other.start.x), y: self.start.y.max(other.start.y) };
        let end = Place { x: self.end.x.min(other.end.x), y: self.end.y.min(other.end.y) };
        (start.x < end.x && start.y < end.y).then_some(Self { start, end })
    }

    /// The width and height, as in `640x480`.
    pub(crate) fn sides(self) -> String {
        format!("{}x{}", self.width(), self.height())
    }
}

impl From<Region> for Rectangle {
    fn from(Region { x, y, size }: Region) -> Self {
        Self::at(Location { x, y }.into(), size)
    }
}

impl Display for Rectangle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},{}", self.x(), self.y(), self.sides())
    }
}

impl FromStr for Rectangle {
    type Err = Error;

    fn from_str(rectangle: &str) -> Result<Self> {
        if let [x, y, sides] = rectangle.split(',').collect::<Vec<&str>>()[..]
            && let (width, height) = sides.split_once(['x', 'X', '×']).unwrap_or((sides, sides))
            && let (Ok(x), Ok(y)) = (x.trim().parse(), y.trim().parse())
            && let (Ok(width), Ok(height)) = (width.trim().parse(), height.trim().parse())
        {
            return Self::new(x, y, width, height);
        }
        let rectangle = text::quoted(rectangle);
        Err(Error::argument(format!(
            "{rectangle} is not a region; write X,Y,WxH, such as 0,0,640x480"
        )))
    }
}
