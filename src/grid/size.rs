//! The size of a grid.

use std::fmt::{self, Display};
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

    pub(crate) const fn constant(width: u32, height: u32) -> Self {
        Self { width, height }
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
