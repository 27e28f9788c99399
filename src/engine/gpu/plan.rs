//! How a grid is cut into bands and dispatches: plain data, from its size and the device's limits.

use std::ops::Range;

use crate::engine::interface::Domain;
use crate::error::{Error, Result};
use crate::gpu::Limits;
use crate::gpu::shader::uniform_struct;
use crate::grid::bands::{self, Adjacent};
use crate::sys::text;

/// The circuit kernel's halo word covers this many generations.
const MAX_DEPTH: u32 = 16;
/// Larger buffers gain nothing, and are harder for a driver to place.
const LARGEST_BUFFER: u64 = 512 << 20;

uniform_struct! {
    /// The rows of a band that one dispatch works on.
    Slice {
        /// Rows in the band's buffer, halos included.
        stored_rows,
        /// The slice's first row in the buffer.
        first_row,
        rows,
        /// The slice's first row in the whole grid.
        grid_row,
    }
}

#[derive(Clone, Debug)]
pub struct Band {
    /// The rows that the band owns.
    pub rows: Range<u32>,
    /// The bands whose rows it holds copies of, above and below its own.
    pub adjacent: Adjacent,
    /// Where its own rows start in its buffers.
    pub first_row: u32,
    /// Its own rows and its halos.
    pub stored_rows: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    pub band: usize,
    pub slice: Slice,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub domain: Domain,
    pub bands: Vec<Band>,
    /// What one pass takes, from the top of the grid down.
    pub dispatches: Vec<Dispatch>,
    /// The rows in a halo, and so the most generations in a pass.
    pub depth: u32,
    pub groups_across: u32,
}

impl Plan {
    pub fn new(domain: Domain, limits: &Limits) -> Result<Self> {
        let size = domain.size;

        let row_bytes = size.row_words() as u64 * 4;
        let buffer_bytes = limits.binding_bytes.min(LARGEST_BUFFER);
        let rows_per_buffer = (buffer_bytes / row_bytes) as u32;
        let (count, depth) = if size.height() <= rows_per_buffer {
            (1, MAX_DEPTH)
        } else if rows_per_buffer >= 3 {
            // Halos take at most half a buffer, and each comes from a single neighbour.
            let depth = (rows_per_buffer / 4).clamp(1, MAX_DEPTH);
            let count = size.height().div_ceil(rows_per_buffer - 2 * depth);
            (count, depth.min(size.height() / count))
        } else {
            let needed = text::bytes(row_bytes * 3);
            let available = text::bytes(buffer_bytes);
            return Err(Error::memory(format!(
                "three rows of a {size} grid need {needed} in one GPU buffer, and a buffer holds {available}"
            )));
        };

        let band = |(number, rows): (usize, Range<u32>)| {
            let adjacent = bands::adjacent(number, count as usize, domain.edges);
            let first_row = adjacent.above.map_or(0, |_| depth);
            let stored_rows = first_row + rows.len() as u32 + adjacent.below.map_or(0, |_| depth);
            Band { rows, adjacent, first_row, stored_rows }
        };
        let bands: Vec<Band> =
            bands::split(0..size.height(), count).enumerate().map(band).collect();

        let rows_per_slice =
            (limits.cells_per_dispatch / (row_bytes * 8)).clamp(1, u32::MAX.into()) as u32;
        let mut dispatches: Vec<Dispatch> = Vec::new();
        for (number, band) in bands.iter().enumerate() {
            let count = (band.rows.len() as u32).div_ceil(rows_per_slice);
            dispatches.extend(bands::split(band.rows.clone(), count).map(|rows| {
                let first_row = band.first_row + (rows.start - band.rows.start);
                let grid_row = domain.first_row + rows.start;
                let slice = Slice {
                    stored_rows: band.stored_rows,
                    first_row,
                    rows: rows.len() as u32,
                    grid_row,
                };
                Dispatch { band: number, slice }
            }));
        }
        Ok(Self {
            domain,
            bands,
            dispatches,
            depth,
            groups_across: limits.groups_per_dimension.min(4096),
        })
    }

    pub fn row_bytes(&self) -> u64 {
        self.domain.size.row_words() as u64 * 4
    }

    /// The memory for both generations.
    pub fn bytes(&self) -> u64 {
        self.bands.iter().map(|band| 2 * u64::from(band.stored_rows) * self.row_bytes()).sum()
    }

    /// The two dimensions of a dispatch of at least `groups` workgroups.
    pub fn fold(&self, groups: u32) -> [u32; 2] {
        [groups.min(self.groups_across), groups.div_ceil(self.groups_across)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Edges;
    use crate::grid::Size;

    #[test]
    fn bands_cover_the_grid_fit_their_buffers_and_can_fill_each_others_halos() {
        for (height, rows_per_buffer) in
            (1..150).flat_map(|height| (3..80).map(move |rows| (height, rows)))
        {
            let domain =
                Domain { size: Size::new(33, height).unwrap(), edges: Edges::Torus, first_row: 0 };
            let limits = Limits {
                binding_bytes: rows_per_buffer * 8,
                groups_per_dimension: 9,
                cells_per_dispatch: 500,
                memory_bytes: None,
            };
            let plan = Plan::new(domain, &limits).unwrap();
            let covered: Vec<u32> = plan
                .dispatches
                .iter()
                .flat_map(|Dispatch { slice, .. }| slice.grid_row..slice.grid_row + slice.rows)
                .collect();
            assert_eq!(covered, (0..height).collect::<Vec<_>>());
            for band in &plan.bands {
                assert!(u64::from(band.stored_rows) <= rows_per_buffer);
                assert!(
                    plan.depth >= 1
                        && (plan.bands.len() == 1 || band.rows.len() as u32 >= plan.depth)
                );
            }
        }
    }
}
