//! Points and rectangles, on a grid or anywhere on the plane.
//!
//! Coordinates are `i128`, with x to the right and y downwards. Inner loops narrow them: to `u32`
//! for cells that are known to be on a grid, and to `i64` for files and tiles. Narrowing is checked.

use std::fmt::{self, Display};
use std::ops::{Add, Range, Sub};
use std::str::FromStr;

use super::size::Size;
use crate::error::{Error, Result};
use crate::sys::text;

/// A file or an edit may put a cell up to 2 to this power from the origin, and no side that is given
/// to us is longer. So sums of a few cannot overflow.
pub const COORDINATE_BITS: u32 = 120;
const MAX_COORDINATE: i128 = 1 << COORDINATE_BITS;

/// A type of number that holds any cell of a grid.
pub trait Coordinate: Copy + Ord + From<u32> + Add<Output = Self> + Sub<Output = Self> {}

impl Coordinate for u32 {}
impl Coordinate for i64 {}
impl Coordinate for i128 {}

/// One of the two directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axis {
    #[default]
    X,
    Y,
}

/// A cell's position. Points sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point<T = i128> {
    pub y: T,
    pub x: T,
}

impl Point {
    /// Fails if it is further out than the plane can hold a cell.
    pub fn checked(x: i128, y: i128) -> Result<Self> {
        let near = -MAX_COORDINATE..=MAX_COORDINATE;
        if near.contains(&x) && near.contains(&y) {
            Ok(Self { x, y })
        } else {
            Err(Error::argument(format!("({x}, {y}) is not within 2^120 cells of the origin")))
        }
    }
}

impl<T: Coordinate> Point<T> {
    pub fn along(self, axis: Axis) -> T {
        match axis {
            Axis::X => self.x,
            Axis::Y => self.y,
        }
    }

    /// The same point, but for its position along `axis`.
    pub fn with(self, axis: Axis, position: T) -> Self {
        match axis {
            Axis::X => Self { x: position, ..self },
            Axis::Y => Self { y: position, ..self },
        }
    }

    pub fn widened<Wide: From<T>>(self) -> Point<Wide> {
        Point { x: self.x.into(), y: self.y.into() }
    }

    /// The same point, if the narrower type holds it.
    pub fn narrowed<Narrow: TryFrom<T>>(self) -> Option<Point<Narrow>> {
        Some(Point { x: self.x.try_into().ok()?, y: self.y.try_into().ok()? })
    }
}

impl<T: Coordinate> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<T: Coordinate> Sub for Point<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Size {
    /// The cell at Golly's coordinates (0, 0).
    pub(crate) fn origin<T: Coordinate>(self) -> Point<T> {
        Point { x: self.width() / 2, y: self.height() / 2 }.widened()
    }

    /// The rectangle that covers the grid.
    pub(crate) fn whole<T: Coordinate>(self) -> Rect<T> {
        Rect::at(Point { x: 0, y: 0 }.widened(), self)
    }
}

/// A rectangle of cells. It is used as a [`Rectangle`] or a [`Region`], and parses from `X,Y,WxH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect<T> {
    /// The top left cell.
    pub(crate) start: Point<T>,
    /// Just past the bottom right cell, in both directions.
    pub(crate) end: Point<T>,
}

/// A rectangle of at least one cell, in any world. x runs to the right and y downwards, as in Golly.
pub type Rectangle = Rect<i128>;

/// A rectangle in a grid's range of coordinates, which count from its top left corner.
pub type Region = Rect<u32>;

impl<T: Coordinate> Rect<T> {
    /// The leftmost column.
    pub fn x(self) -> T {
        self.start.x
    }

    /// The top row.
    pub fn y(self) -> T {
        self.start.y
    }

    pub(crate) fn at(start: Point<T>, size: Size) -> Self {
        Self { start, end: start + Point { x: size.width(), y: size.height() }.widened() }
    }

    pub(crate) fn square(start: Point<T>, side: T) -> Self {
        Self { start, end: start + Point { x: side, y: side } }
    }

    pub(crate) fn spanning(columns: Range<T>, rows: Range<T>) -> Self {
        let start = Point { x: columns.start, y: rows.start };
        Self { start, end: Point { x: columns.end, y: rows.end } }
    }

    pub(crate) fn along(self, axis: Axis) -> Range<T> {
        self.start.along(axis)..self.end.along(axis)
    }

    pub(crate) fn columns(self) -> Range<T> {
        self.along(Axis::X)
    }

    pub(crate) fn rows(self) -> Range<T> {
        self.along(Axis::Y)
    }

    /// The width and the height.
    pub(crate) fn extent(self) -> Point<T> {
        self.end - self.start
    }

    pub(crate) fn shifted(self, by: Point<T>) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }

    /// With `margin` more cells on every side.
    pub(crate) fn grown(self, margin: T) -> Self {
        let margin = Point { x: margin, y: margin };
        Self { start: self.start - margin, end: self.end + margin }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::spanning(
            self.start.x.min(other.start.x)..self.end.x.max(other.end.x),
            self.start.y.min(other.start.y)..self.end.y.max(other.end.y),
        )
    }

    /// The cells that are in both, if any are.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let columns = self.start.x.max(other.start.x)..self.end.x.min(other.end.x);
        let rows = self.start.y.max(other.start.y)..self.end.y.min(other.end.y);
        (!columns.is_empty() && !rows.is_empty()).then(|| Self::spanning(columns, rows))
    }

    /// The fewest cells between `inner` and a side of this one. It is negative if `inner` reaches out.
    pub(crate) fn margin_around(self, inner: Self) -> T {
        let before = inner.start - self.start;
        let beyond = self.end - inner.end;
        before.x.min(before.y).min(beyond.x).min(beyond.y)
    }

    pub(crate) fn widened<Wide: From<T>>(self) -> Rect<Wide> {
        Rect { start: self.start.widened(), end: self.end.widened() }
    }

    /// The same rectangle, if the narrower type holds it.
    pub(crate) fn narrowed<Narrow: TryFrom<T>>(self) -> Option<Rect<Narrow>> {
        Some(Rect { start: self.start.narrowed()?, end: self.end.narrowed()? })
    }
}

impl Rectangle {
    /// The rectangle whose top left cell is (x, y). Fails on a side of 0, or a number past 2^120.
    pub fn new(x: i128, y: i128, width: u128, height: u128) -> Result<Self> {
        let start = Point::checked(x, y)?;
        let sides = 1..=MAX_COORDINATE as u128;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Error::argument(format!(
                "a rectangle's sides are from 1 to 2^120 cells, not {width}x{height}"
            )));
        }
        Ok(Self { start, end: start + Point { x: width as i128, y: height as i128 } })
    }

    /// The number of columns.
    pub fn width(self) -> u128 {
        self.start.x.abs_diff(self.end.x)
    }

    /// The number of rows.
    pub fn height(self) -> u128 {
        self.start.y.abs_diff(self.end.y)
    }

    /// The number of cells, roughly if it is past 2^53.
    pub fn area(self) -> f64 {
        self.width() as f64 * self.height() as f64
    }

    /// Fails if no grid is as large.
    pub(crate) fn size(self) -> Result<Size> {
        Size::checked(self.width(), self.height())
    }

    /// The same cells of a grid whose top left cell is (0, 0). Fails unless all are on it.
    pub(crate) fn on_grid(self, grid: Size) -> Result<Region> {
        self.narrowed().filter(|&region| grid.whole().contains(region)).ok_or_else(|| {
            Error::argument(format!("the region {self} reaches outside the {grid} grid"))
        })
    }

    /// The width and height, as in `640x480`.
    pub(crate) fn sides(self) -> String {
        format!("{}x{}", self.width(), self.height())
    }
}

impl Region {
    /// The rectangle of `size` whose top left cell is (x, y). It stops at 2^32 - 1, which is far
    /// outside every grid.
    pub fn new(x: u32, y: u32, size: Size) -> Self {
        Self::spanning(x..x.saturating_add(size.width()), y..y.saturating_add(size.height()))
    }

    /// The width and height.
    pub fn size(self) -> Size {
        Size::clamped(self.extent().x, self.extent().y)
    }
}

impl From<Region> for Rectangle {
    fn from(region: Region) -> Self {
        region.widened()
    }
}

impl<T: Coordinate + Display> Display for Rect<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Point { x: width, y: height } = self.extent();
        write!(formatter, "{},{},{width}x{height}", self.x(), self.y())
    }
}

impl<T: TryFrom<i128>> FromStr for Rect<T> {
    type Err = Error;

    fn from_str(rectangle: &str) -> Result<Self> {
        if let [x, y, sides] = rectangle.split(',').collect::<Vec<&str>>()[..]
            && let (width, height) = sides.split_once(['x', 'X', '×']).unwrap_or((sides, sides))
            && let (Ok(x), Ok(y)) = (x.trim().parse(), y.trim().parse())
            && let (Ok(width), Ok(height)) = (width.trim().parse(), height.trim().parse())
            && let Some(parsed) = Rectangle::new(x, y, width, height)?.narrowed()
        {
            return Ok(parsed);
        }
        let rectangle = text::quoted(rectangle);
        Err(Error::argument(format!(
            "{rectangle} is not a region; write X,Y,WxH, such as 0,0,640x480"
        )))
    }
}
