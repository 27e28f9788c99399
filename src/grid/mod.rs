//! Packed cells, and the geometry and topology of the grids that hold them.
//!
//! A row is a run of 32-bit words. Cell `x` is bit `x % 32` of word `x / 32`, and the bits past
//! the row's last cell are zero.

pub mod bands;
pub mod bits;
mod bounds;
mod cells;
mod digest;
mod geometry;
mod rows;
pub mod shade;
mod soup;
pub mod threefry;
mod topology;
mod transform;

pub use bounds::{Bounds, Point};
pub use cells::Grid;
pub use digest::Digest;
pub use geometry::{Location, Region, Size};
pub use rows::{ReadRows, WordRegion, WriteRows, copy_rows, for_each_row};
pub use soup::Soup;
pub use topology::{Edges, Piece, Topology};
pub use transform::Transform;
