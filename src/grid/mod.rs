//! Packed cells, and the geometry of the grids that hold them.
//!
//! A row is a run of 32-bit words. Cell `x` is bit `x % 32` of word `x / 32`, and the bits past
//! the row's last cell are zero.

pub mod bands;
pub mod bits;
mod cells;
pub mod digest;
mod geometry;
mod rows;
pub mod shade;
mod soup;
pub mod threefry;

pub use cells::Grid;
pub use digest::Digest;
pub use geometry::{Edges, Region, Size};
pub use rows::{ReadRows, WriteRows, chunks_of_rows, copy_rows, for_each_row};
pub use soup::Soup;
