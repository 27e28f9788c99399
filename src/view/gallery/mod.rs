//! The gallery: mutants of a rule, side by side on the same soup, to breed from.

mod lineage;
mod wall;

pub use lineage::{COLUMNS, Choice, Gallery, ROWS};
pub use wall::Wall;
#[cfg(feature = "test-hooks")]
pub use wall::source as wall_source;
