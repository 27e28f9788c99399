//! One world at a time, as a simulation: for those that are large, or have Golly's other edges.

use super::stepper::BatchStepper;
use crate::error::Result;
use crate::grid::Grid;
use crate::rule::Rule;
use crate::simulation::Simulation;
use crate::state::Cycle;

pub struct SingleStepper(pub Simulation);

impl BatchStepper for SingleStepper {
    fn load(&mut self, rules: &[Rule], cells: &[u32]) -> Result<()> {
        if self.0.rule() != rules[0] {
            self.0.set_rule(rules[0])?;
        }
        self.0.restore(&Grid::from_packed(self.0.size(), cells.to_vec())?, 0)
    }

    fn step(&mut self, generations: u64) -> Result<()> {
        self.0.advance(generations)
    }

    fn read(&mut self, _: usize, cells: &mut [u32]) -> Result<()> {
        cells.copy_from_slice(self.0.cells()?.as_packed());
        Ok(())
    }

    fn find_cycles(&mut self, max_generations: u64) -> Result<Vec<Option<Cycle>>> {
        Ok(vec![self.0.advance_until_stable(max_generations)?])
    }
}
