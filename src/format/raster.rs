//! Turning cells into pixels, for pictures and animations.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::grid::{ReadRows, Region, Size, shade};
use crate::sys::text;

/// The most pixels in a picture that is read or written: 2^38, or 32 GiB of cells.
const MOST_PIXELS: u64 = 1 << 38;

pub fn check_pixels(width: u64, height: u64) -> Result<Size> {
    if width.saturating_mul(height) > MOST_PIXELS {
        return Err(Error::pattern(format!(
            "a picture of {width}x{height} is past the limit of 2^38 pixels"
        )));
    }
    Size::checked(width, height).map_err(|error| Error::pattern(error.to_string()))
}

/// A row of cells with the first in the top bit of the first byte, as picture formats have them.
pub fn packed(row: &[u32], width: u32) -> Vec<u8> {
    let mut bytes: Vec<u8> =
        row.iter().flat_map(|word| word.reverse_bits().to_be_bytes()).collect();
    bytes.truncate(width.div_ceil(8) as usize);
    bytes
}

/// Pixels to cells, in whole numbers. One of the two is 1. Parses from `4`, `1/8` or `0.125`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub pixels: u32,
    pub cells: u32,
}

impl Scale {
    pub const ONE: Self = Self { pixels: 1, cells: 1 };

    /// The largest scale, up to one pixel a cell, at which `size` fits a square of `side` pixels.
    pub fn shrinking(size: Size, side: u32) -> Self {
        Self { pixels: 1, cells: size.width().max(size.height()).div_ceil(side) }
    }
}

impl Display for Scale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cells == 1 {
            write!(formatter, "{}", self.pixels)
        } else {
            write!(formatter, "1/{}", self.cells)
        }
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(scale: &str) -> Result<Self> {
        let (above, below) = scale.split_once(['/', ':']).unwrap_or((scale, "1"));
        let ratio = above.trim().parse::<f64>().unwrap_or(f64::NAN)
            / below.trim().parse::<f64>().unwrap_or(f64::NAN);
        let whole = |value: f64| {
            ((1.0..=1e9).contains(&value) && (value - value.round()).abs() < 1e-6)
                .then_some(value.round() as u32)
        };
        match (whole(ratio), whole(1.0 / ratio)) {
            (Some(pixels), _) => Ok(Self { pixels, cells: 1 }),
            (_, Some(cells)) => Ok(Self { pixels: 1, cells }),
            _ => Err(Error::argument(format!(
                "{} is not a scale; write pixels a cell, such as 4, or 1/8 for eight cells a pixel",
                text::quoted(scale)
            ))),
        }
    }
}

/// What a user has asked of pictures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub region: Option<Region>,
    pub scale: Option<Scale>,
}

/// A part of the grid at a scale.
#[derive(Clone, Copy, Debug)]
pub struct Raster {
    pub region: Region,
    pub scale: Scale,
    pub pixels: Size,
}

impl Framing {
    /// The raster for a grid. `default_scale` chooses for a region's size, if the user has not.
    pub(super) fn raster(
        self,
        grid: Size,
        longest_side: u32,
        default_scale: impl Fn(Size) -> Scale,
    ) -> Result<Raster> {
        let region = self.region.unwrap_or(grid.whole());
        region.check_within(grid)?;
        let scale = self.scale.unwrap_or_else(|| default_scale(region.size));
        let [width, height] = [region.size.width(), region.size.height()]
            .map(|cells| u64::from(cells.div_ceil(scale.cells)) * u64::from(scale.pixels));
        match check_pixels(width, height) {
            Ok(pixels) if width.max(height) <= longest_side.into() => {
                Ok(Raster { region, scale, pixels })
            }
            _ => Err(Error::argument(format!(
                "at a scale of {scale} the picture would be {width}x{height} pixels, which is too large"
            ))),
        }
    }
}

impl Raster {
    /// Calls `visit` with each row of grey levels, where 0 is all alive and 255 all dead.
    pub fn for_each_row(
        &self,
        cells: &mut dyn ReadRows,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Scale { pixels, cells: block } = self.scale;
        let width = self.region.size.width();
        let mut greys: Vec<u8> = Vec::new();
        shade::count_blocks(cells, self.region, block, |counts, rows| {
            greys.clear();
            for (left, &count) in (0..width).step_by(block as usize).zip(counts) {
                let area = u64::from(block.min(width - left)) * u64::from(rows);
                // The square root keeps thin debris visible, and one live cell never rounds away.
                let darkness = ((count as f32 / area as f32).sqrt() * 255.0).ceil() as u8;
                greys.extend(std::iter::repeat_n(255 - darkness, pixels as usize));
            }
            (0..pixels).try_for_each(|_| visit(&greys))
        })
    }
}
