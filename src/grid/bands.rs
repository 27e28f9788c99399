//! Cutting a grid into horizontal bands, for buffers, dispatches and cluster ranks.

use std::ops::Range;

/// Cuts `rows` into `count` consecutive bands whose heights differ by at most one.
pub fn split(rows: Range<u32>, count: u32) -> impl Iterator<Item = Range<u32>> {
    let first = rows.start;
    let height = rows.len() as u64;
    let boundary = move |band: u32| first + (height * u64::from(band) / u64::from(count)) as u32;
    (0..count).map(move |band| boundary(band)..boundary(band + 1))
}

/// What two ranges share, if anything.
pub fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Option<Range<T>> {
    let shared = a.start.max(b.start)..a.end.min(b.end);
    (shared.start < shared.end).then_some(shared)
}

/// Where `part` lies in a buffer of rows that starts at `first_row`.
pub fn span(part: &Range<u32>, first_row: u32, row_words: usize) -> Range<usize> {
    (part.start - first_row) as usize * row_words..(part.end - first_row) as usize * row_words
}
