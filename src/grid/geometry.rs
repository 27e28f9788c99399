//! Sizes of grids, and cells and rectangles on them.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::sys::text;

/// A grid's width and height in cells. Parses from `640x480`, or `512` for a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// The longest side, which is also Golly's.
    pub(crate) const MAX_SIDE: u32 = 2_000_000_000;

    /// A size whose sides are from 1 to 2,000,000,000.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::checked(width, height)
    }

    pub(crate) fn checked<T: Into<u128>>(width: T, height: T) -> Result<Self> {
        let width: u128 = width.into();
        let height: u128 = height.into();
        let valid = |side: u128| (1..=u128::from(Self::MAX_SIDE)).contains(&side);
        if valid(width) && valid(height) {
            return Ok(Self { width: width as u32, height: height as u32 });
        }
        let longest = text::grouped(Self::MAX_SIDE);
        Err(Error::argument(format!(
            "a grid's sides are from 1 to {longest} cells, not {width}x{height}"
        )))
    }

    /// The nearest valid size.
    pub(crate) fn clamped(width: u32, height: u32) -> Self {
        Self { width: width.clamp(1, Self::MAX_SIDE), height: height.clamp(1, Self::MAX_SIDE) }
    }

    /// The number of columns.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(self) -> u32 {
        self.height
    }

    /// The number of cells.
    pub fn cells(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Words in one packed row.
    pub(crate) fn row_words(self) -> usize {
        self.width.div_ceil(32) as usize
    }

    /// Words in the whole packed grid.
    pub(crate) fn words(self) -> u64 {
        self.row_words() as u64 * u64::from(self.height)
    }

    /// The bits of a row's last word that are cells.
    pub(crate) fn last_word_mask(self) -> u32 {
        u32::MAX >> (self.width.wrapping_neg() % 32)
    }

    /// The region that covers the grid.
    pub(crate) fn whole(self) -> Region {
        Region { x: 0, y: 0, size: self }
    }
}

impl Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(size: &str) -> Result<Self> {
        let (width, height) = size.split_once(['x', 'X', '×']).unwrap_or((size, size));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) => Self::checked::<u64>(width, height),
            _ => Err(Error::argument(format!(
                "{} is not a size; write WIDTHxHEIGHT, such as 640x480, or one number for a square",
                text::quoted(size)
            ))),
        }
    }
}

/// A cell of a grid. Locations sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub y: u32,
    pub x: u32,
}

/// A rectangle of cells, counted from a grid's top left corner. Parses from `X,Y,WxH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) size: Size,
}

impl Region {
    /// The rectangle of `size` whose top left cell is (x, y).
    pub fn new(x: u32, y: u32, size: Size) -> Self {
        Self { x, y, size }
    }

    /// The leftmost column.
    pub fn x(self) -> u32 {
        self.x
    }

    /// The top row.
    pub fn y(self) -> u32 {
        self.y
    }

    /// The width and height.
    pub fn size(self) -> Size {
        self.size
    }

    /// Fails unless all of it is on the grid. Until then its far edges may not fit a `u32`.
    pub(crate) fn check_within(self, grid: Size) -> Result<()> {
        if self.x.saturating_add(self.size.width) <= grid.width
            && self.y.saturating_add(self.size.height) <= grid.height
        {
            Ok(())
        } else {
            Err(Error::argument(format!("the region {self} reaches outside the {grid} grid")))
        }
    }

    pub(crate) fn columns(self) -> Range<u32> {
        self.x..self.x + self.size.width
    }

    pub(crate) fn rows(self) -> Range<u32> {
        self.y..self.y + self.size.height
    }
}

impl Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},{}", self.x, self.y, self.size)
    }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(region: &str) -> Result<Self> {
        if let [x, y, size] = region.split(',').collect::<Vec<&str>>()[..]
            && let (Ok(x), Ok(y)) = (x.trim().parse(), y.trim().parse())
        {
            return Ok(Self { x, y, size: size.parse()? });
        }
        let region = text::quoted(region);
        Err(Error::argument(format!(
            "{region} is not a region; write X,Y,WxH, such as 0,0,640x480"
        )))
    }
}
