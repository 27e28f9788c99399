//! Settling what an ensemble's worlds have in common.

use std::num::NonZeroUsize;

use super::member::Measure;
use crate::grid::{Edges, Size};
use crate::simulation::{CancelToken, Hardware, Processor, Simulation, SimulationBuilder};

/// Describes an [`Ensemble`](crate::Ensemble).
#[derive(Clone, Debug)]
#[must_use]
pub struct EnsembleBuilder {
    /// The engine and the cancel token.
    pub(crate) base: SimulationBuilder,
    pub(super) size: Size,
    pub(super) edges: Edges,
    pub(super) patch: Option<Size>,
    pub(super) until_stable: bool,
    pub(super) measures: Vec<Measure>,
}

impl EnsembleBuilder {
    pub(super) fn new(size: Size) -> Self {
        Self {
            base: Simulation::builder(),
            size,
            edges: Edges::Torus,
            patch: None,
            until_stable: false,
            measures: Vec::new(),
        }
    }

    /// The edges. The default is a torus.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Makes each soup this small, in the middle of an empty grid. It is the soup that a grid of
    /// this size would have, placed as a pattern would be.
    pub fn patch(self, size: Size) -> Self {
        Self { patch: Some(size), ..self }
    }

    /// Whether each world stops at its first repeat, as in [`Simulation::advance_until_stable`].
    pub fn until_stable(self, until_stable: bool) -> Self {
        Self { until_stable, ..self }
    }

    /// Adds something to every [`Outcome`](crate::Outcome).
    pub fn measure(mut self, measure: Measure) -> Self {
        self.measures.push(measure);
        self
    }

    /// The processor that steps the worlds. [`Processor::Auto`] is the CPU.
    pub fn processor(self, processor: Processor) -> Self {
        Self { base: self.base.processor(processor), ..self }
    }

    /// As [`SimulationBuilder::adapter`].
    pub fn adapter(self, name: impl Into<String>) -> Self {
        Self { base: self.base.adapter(name), ..self }
    }

    /// The threads. The default is one for each core.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { base: self.base.threads(threads), ..self }
    }

    /// Takes threads and a device from `hardware`. The default is to start them afresh.
    pub fn hardware(self, hardware: &Hardware) -> Self {
        Self { base: self.base.hardware(hardware), ..self }
    }

    /// Lets `token` stop the ensemble while it runs.
    pub fn cancel_token(self, token: &CancelToken) -> Self {
        Self { base: self.base.cancel_token(token), ..self }
    }
}
