//! What steps some of an ensemble's worlds together.

use crate::error::Result;
use crate::rule::Rule;
use crate::state::Cycle;

/// Worlds are numbered as they were loaded. Cells are packed as in a [`Grid`](crate::Grid).
pub trait BatchStepper {
    /// Starts afresh, with a world for each rule. `cells` has them one after another.
    fn load(&mut self, rules: &[Rule], cells: &[u32]) -> Result<()>;

    /// It may be cancelled.
    fn step(&mut self, generations: u64) -> Result<()>;

    fn read(&mut self, world: usize, cells: &mut [u32]) -> Result<()>;

    /// Each world's cycle, if its first repeat is within `max_generations`. The cells are left
    /// at any generation.
    fn find_cycles(&mut self, max_generations: u64) -> Result<Vec<Option<Cycle>>>;
}
