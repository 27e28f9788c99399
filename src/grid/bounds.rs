//! Places and rectangles on the plane, which may lie off any grid.

use std::ops::Range;

use super::geometry::{Location, Size};

/// A place, with x to the right and y downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl From<Location> for Point {
    fn from(Location { x, y }: Location) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

impl Size {
    /// The cell at Golly's coordinates (0, 0).
    pub(crate) fn origin(self) -> Point {
        Location { x: self.width() / 2, y: self.height() / 2 }.into()
    }
}

/// A rectangle of places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub x: Range<i64>,
    pub y: Range<i64>,
}

impl Bounds {
    pub fn union(&self, other: &Self) -> Self {
        let join = |a: &Range<i64>, b: &Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        Self { x: join(&self.x, &other.x), y: join(&self.y, &other.y) }
    }

    /// The rectangle of `size` whose top left corner is `corner`.
    pub fn at(corner: Point, size: Size) -> Self {
        Self { x: 0..size.width().into(), y: 0..size.height().into() }.shifted(corner)
    }

    /// The top left corner.
    pub fn corner(&self) -> Point {
        Point { x: self.x.start, y: self.y.start }
    }

    pub fn shifted(&self, Point { x, y }: Point) -> Self {
        Self { x: self.x.start + x..self.x.end + x, y: self.y.start + y..self.y.end + y }
    }

    pub fn width(&self) -> u64 {
        self.x.start.abs_diff(self.x.end)
    }

    pub fn height(&self) -> u64 {
        self.y.start.abs_diff(self.y.end)
    }

    pub fn lies_within(&self, size: Size) -> bool {
        self.x.start >= 0
            && self.y.start >= 0
            && self.x.end <= size.width().into()
            && self.y.end <= size.height().into()
    }
}
