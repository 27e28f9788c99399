//! Packed cells, and the geometry and topology of the grids that hold them.
//!
//! A row is a run of 32-bit words. Cell `x` is bit `x % 32` of word `x / 32`, and the bits past
//! the row's last cell are zero.

pub mod bands;
pub mod bits;
mod cells;
mod digest;
mod population;
mod rectangle;
mod rows;
pub mod shade;
mod size;
mod soup;
mod space;
pub mod threefry;
mod topology;
mod transform;

pub use cells::Grid;
pub use digest::Digest;
pub use population::Population;
pub use rectangle::{Axis, COORDINATE_BITS, Point, Rect, Rectangle, Region};
pub use rows::{
    ReadRows, WordRegion, WriteRows, copy_rows, for_each_row, for_each_row_against, live_region,
};
pub use size::Size;
pub use soup::Soup;
pub use space::{Layout, Space, Strip};
pub use topology::{Edges, Piece, PlainEdges, Seam, Tiling, Topology};
pub use transform::Transform;
