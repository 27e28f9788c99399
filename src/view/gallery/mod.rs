//! The gallery: mutants of a rule, side by side on the same soup, to breed from.

mod lineage;
mod mutant_grid;

pub use lineage::{COLUMNS, Choice, Gallery, ROWS};
pub use mutant_grid::MutantGrid;
#[cfg(feature = "test-hooks")]
pub use mutant_grid::source as shader_source;
