//! Moving rows between engines, files and memory, a bounded chunk at a time.

use std::ops::Range;

use super::Size;
use crate::error::Result;

/// The most words that move at once, unless a single row is longer.
const CHUNK_WORDS: usize = 1 << 20;

/// Anything whose packed rows can be read.
pub trait ReadRows {
    fn size(&self) -> Size;

    /// Fills `out` with `words` of each of `rows`, one row after another.
    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()>;

    /// Whole `rows`, in a new vector.
    fn read_vec(&mut self, rows: Range<u32>) -> Result<Vec<u32>> {
        let row_words = self.size().row_words();
        let mut out = vec![0; rows.len() * row_words];
        self.read(rows, 0..row_words, &mut out)?;
        Ok(out)
    }
}

/// Anything whose packed rows can be replaced.
pub trait WriteRows: ReadRows {
    /// Replaces whole rows, starting at `first_row`.
    fn write(&mut self, first_row: u32, words: &[u32]) -> Result<()>;
}

/// Cuts `rows` of `row_words` words each into pieces that are small enough to move at once.
pub fn chunks_of_rows(rows: Range<u32>, row_words: usize) -> impl Iterator<Item = Range<u32>> {
    let step = (CHUNK_WORDS / row_words).max(1);
    rows.clone().step_by(step).map(move |start| start..rows.end.min(start + step as u32))
}

/// Calls `visit` with the number and the `words` of each of `rows`, from the top.
pub fn for_each_row(
    source: &mut dyn ReadRows,
    rows: Range<u32>,
    words: Range<usize>,
    mut visit: impl FnMut(u32, &[u32]) -> Result<()>,
) -> Result<()> {
    let mut buffer: Vec<u32> = Vec::new();
    for chunk in chunks_of_rows(rows, words.len()) {
        buffer.resize(chunk.len() * words.len(), 0);
        source.read(chunk.clone(), words.clone(), &mut buffer)?;
        for (y, row) in chunk.zip(buffer.chunks_exact(words.len())) {
            visit(y, row)?;
        }
    }
    Ok(())
}

/// Copies every cell between two grids of one size.
pub fn copy_rows(source: &mut dyn ReadRows, target: &mut dyn WriteRows) -> Result<()> {
    let size = source.size();
    for chunk in chunks_of_rows(0..size.height(), size.row_words()) {
        target.write(chunk.start, &source.read_vec(chunk)?)?;
    }
    Ok(())
}
