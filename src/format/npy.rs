//! NumPy's arrays.

use std::io::Write;

use npyz::WriterBuilder;

use crate::error::Result;
use crate::grid::Grid;

/// Writes an array of `uint8` whose last two axes are the rows and columns of each grid.
pub fn write_grids(
    out: &mut dyn Write,
    shape: &[u64],
    grids: impl Iterator<Item = Result<Grid>>,
) -> Result<()> {
    let options = npyz::WriteOptions::<u8>::new().default_dtype().shape(shape);
    let mut writer = options.writer(out).begin_nd()?;
    for grid in grids {
        writer.extend(grid?.to_cell_bytes()?)?;
    }
    Ok(writer.finish()?)
}
