//! Where decoders send live cells: to be measured, or into a grid.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::grid::{Size, WriteRows, bands, bits};

pub trait Sink {
    /// Whether only the bounds matter, so that a decoder which knows them may skip the cells.
    const MEASURES: bool = false;

    /// `length` live cells, from (x, y) eastwards.
    fn run(&mut self, x: i64, y: i64, length: u64) -> Result<()>;

    /// A packed row that starts at x = 0.
    fn row(&mut self, y: i64, words: &[u32]) -> Result<()> {
        bits::runs(words).try_for_each(|run| self.run(run.start.into(), y, run.len() as u64))
    }
}

/// A rectangle in a decoder's coordinates.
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

    pub fn shifted(&self, (x, y): (i64, i64)) -> Self {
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

/// Finds the bounds of the live cells, and whether they come from the top down.
pub struct Measure {
    /// Inside out until there is a cell.
    bounds: Bounds,
    pub in_order: bool,
}

impl Measure {
    pub fn new() -> Self {
        let nothing = Range { start: i64::MAX, end: i64::MIN };
        Self { bounds: Bounds { x: nothing.clone(), y: nothing }, in_order: true }
    }

    pub fn bounds(self) -> Option<Bounds> {
        (!self.bounds.x.is_empty()).then_some(self.bounds)
    }
}

impl Sink for Measure {
    const MEASURES: bool = true;

    #[inline]
    fn run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        self.in_order &= y + 1 >= self.bounds.y.end;
        self.bounds = self.bounds.union(&Bounds { x: x..x + length as i64, y: y..y + 1 });
        Ok(())
    }

    fn row(&mut self, y: i64, words: &[u32]) -> Result<()> {
        bits::extent(words)
            .map_or(Ok(()), |cells| self.run(cells.start.into(), y, cells.len() as u64))
    }
}

/// Gathers cells in a window of rows, and writes the window to a grid.
pub struct Loader<'a> {
    target: &'a mut dyn WriteRows,
    size: Size,
    /// Added to the decoder's coordinates.
    offset: (i64, i64),
    inverted: bool,
    /// Whether the window follows the cells down. If not, cells outside it wait for another pass.
    sliding: bool,
    window: Range<u32>,
    touched: Option<Range<u32>>,
    words: Vec<u32>,
}

impl<'a> Loader<'a> {
    /// Rows without cells are not written: `target` must hold the background already.
    pub fn new(
        target: &'a mut dyn WriteRows,
        offset: (i64, i64),
        inverted: bool,
        sliding: bool,
    ) -> Self {
        let size = target.size();
        let window_words: usize = if sliding { 1 << 18 } else { 1 << 25 };
        let rows = (window_words / size.row_words()).clamp(1, size.height() as usize);
        let words = vec![0; rows * size.row_words()];
        Self {
            target,
            size,
            offset,
            inverted,
            sliding,
            window: 0..rows as u32,
            touched: None,
            words,
        }
    }

    pub fn window_rows(&self) -> usize {
        self.window.len()
    }

    /// Writes out what the window holds, and moves it to start at row `top`.
    pub fn move_to(&mut self, top: u32) -> Result<()> {
        if let Some(touched) = self.touched.take() {
            let words =
                &mut self.words[bands::span(&touched, self.window.start, self.size.row_words())];
            if self.inverted {
                words
                    .chunks_exact_mut(self.size.row_words())
                    .for_each(|row| bits::invert(row, self.size.last_word_mask()));
            }
            self.target.write(touched.start, words)?;
            words.fill(0);
        }
        self.window = top..top + self.window.len() as u32;
        Ok(())
    }

    /// The window's row for `cells` of the decoder's row `y`, and the cells' place in it.
    #[inline]
    fn locate(&mut self, cells: Range<i64>, y: i64) -> Result<Option<(&mut [u32], Range<u32>)>> {
        let place = Bounds { x: cells, y: y..y + 1 }.shifted(self.offset);
        if !place.lies_within(self.size) {
            return Err(Error::pattern("the file changed while it was being read"));
        }
        let y = place.y.start as u32;
        if !self.window.contains(&y) {
            if !self.sliding {
                return Ok(None);
            }
            self.move_to(y)?;
        }
        self.touched = Some(
            self.touched.take().map_or(y..y + 1, |rows| rows.start.min(y)..rows.end.max(y + 1)),
        );
        let row =
            &mut self.words[bands::span(&(y..y + 1), self.window.start, self.size.row_words())];
        Ok(Some((row, place.x.start as u32..place.x.end as u32)))
    }
}

impl Sink for Loader<'_> {
    #[inline]
    fn run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        if let Some((row, cells)) = self.locate(x..x + length as i64, y)? {
            bits::fill(row, cells);
        }
        Ok(())
    }

    fn row(&mut self, y: i64, words: &[u32]) -> Result<()> {
        let Some(extent) = bits::extent(words) else { return Ok(()) };
        let Ok(left) = u32::try_from(self.offset.0) else {
            return bits::runs(words)
                .try_for_each(|run| self.run(run.start.into(), y, run.len() as u64));
        };
        if let Some((row, _)) = self.locate(extent.start.into()..extent.end.into(), y)? {
            bits::merge(row, left, words);
        }
        Ok(())
    }
}
