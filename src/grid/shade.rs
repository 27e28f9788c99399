//! Counting live cells in square blocks, for pictures of less than a pixel a cell.

use super::bits;
use super::rectangle::Region;
use super::rows::{ReadRows, WordRegion, for_each_row};
use crate::error::Result;

/// Calls `visit` for each row of `block` x `block` squares in `region`, with the live cells in
/// each square and the number of rows that the squares cover. Squares stop at the region's edge.
pub fn count_blocks(
    source: &mut dyn ReadRows,
    region: Region,
    block: u32,
    mut visit: impl FnMut(&[u64], u32) -> Result<()>,
) -> Result<()> {
    let left = region.x() % 32;
    let width = region.size().width();
    let mut counts: Vec<u64> = vec![0; width.div_ceil(block) as usize];
    let mut rows_counted: u32 = 0;
    for_each_row(source, &WordRegion::around(region), |y, row| {
        if !bits::is_empty(row) {
            for (start, count) in (0..width).step_by(block as usize).zip(&mut counts) {
                let end = width.min(start.saturating_add(block));
                *count += u64::from(bits::count(row, left + start..left + end));
            }
        }
        rows_counted += 1;
        if rows_counted == block || y + 1 == region.rows().end {
            visit(&counts, rows_counted)?;
            counts.fill(0);
            rows_counted = 0;
        }
        Ok(())
    })
}
