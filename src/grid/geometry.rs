//! Sizes, edges and rectangles.

use std::fmt::{self, Display};
use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::text;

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
        Self::checked(width.into(), height.into())
    }

    pub(crate) fn checked(width: u64, height: u64) -> Result<Self> {
        let valid = |side: u64| (1..=u64::from(Self::MAX_SIDE)).contains(&side);
        if valid(width) && valid(height) {
            return Ok(Self { width: width as u32, height: height as u32 });
        }
        let longest = text::grouped(Self::MAX_SIDE.into());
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

    /// The cell at Golly's coordinates (0, 0).
    pub(crate) fn origin(self) -> (i64, i64) {
        (i64::from(self.width / 2), i64::from(self.height / 2))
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
            (Ok(width), Ok(height)) => Self::checked(width, height),
            _ => Err(Error::argument(format!(
                "{} is not a size; write WIDTHxHEIGHT, such as 640x480, or one number for a square",
                text::quoted(size)
            ))),
        }
    }
}

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// The opposite border: the grid wraps around.
    #[default]
    Torus,
    /// Cells that are always dead.
    Dead,
}

impl Edges {
    /// The cell that `position` refers to on an axis of `length` cells, if there is one.
    pub(crate) fn resolve(self, position: i64, length: u32) -> Option<u32> {
        match self {
            _ if (0..i64::from(length)).contains(&position) => Some(position as u32),
            Self::Torus => Some(position.rem_euclid(length.into()) as u32),
            Self::Dead => None,
        }
    }
}

impl Display for Edges {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Torus => "torus",
            Self::Dead => "dead",
        })
    }
}

/// A rectangle of cells, counted from the grid's top left corner. Parses from `X,Y,WxH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub size: Size,
}

impl Region {
    pub fn columns(self) -> Range<u32> {
        self.x..self.x + self.size.width
    }

    pub fn rows(self) -> Range<u32> {
        self.y..self.y + self.size.height
    }

    /// The words of a row that hold the region's cells.
    pub fn words(self) -> Range<usize> {
        (self.x / 32) as usize..self.columns().end.div_ceil(32) as usize
    }

    pub fn lies_within(self, grid: Size) -> bool {
        self.x.saturating_add(self.size.width) <= grid.width
            && self.y.saturating_add(self.size.height) <= grid.height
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
