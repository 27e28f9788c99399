//! One rule's circuit, with a pipeline for each pass depth that has been needed.

use std::collections::BTreeMap;

use super::programs;
use super::shape::Shape;
use super::storage::{Pipeline, Storage};
use crate::circuit::Circuit;
use crate::error::Result;
use crate::rule::Rule;

pub struct CircuitKernel {
    pub rule: Rule,
    pub circuit: Circuit,
    pub shape: Shape,
    pipelines: BTreeMap<u32, Pipeline>,
}

impl CircuitKernel {
    pub fn new(rule: Rule, circuit: Circuit, shape: Shape) -> Self {
        Self { rule, circuit, shape, pipelines: BTreeMap::new() }
    }

    /// Compiles the depths that `generations` breaks into.
    pub fn prepare(&mut self, storage: &Storage, mut generations: u64) -> Result<()> {
        while generations > 0 {
            let depth = self.shape.next_depth(generations);
            if !self.pipelines.contains_key(&depth) {
                let program =
                    programs::circuit(&storage.plan, &self.circuit, Shape { depth, ..self.shape });
                self.pipelines.insert(depth, storage.compile(&program)?);
            }
            generations %= u64::from(depth);
        }
        Ok(())
    }

    /// The deepest compiled pass that does not overshoot `generations`.
    pub fn deepest(&self, generations: u64) -> Option<(u32, &Pipeline)> {
        let deepest = self.pipelines.range(..=self.shape.next_depth(generations)).next_back();
        deepest.map(|(&depth, pipeline)| (depth, pipeline))
    }
}
