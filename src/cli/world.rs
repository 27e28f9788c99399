//! Turning the options that `view` and `run` share into a description of a simulation.

use std::path::Path;

use super::args::WorldArgs;
use super::tell;
use crate::engine::{Kernel, Processor};
use crate::error::{Error, Result};
use crate::format::Pattern;
use crate::grid::Soup;
use crate::rule::RuleSpec;
use crate::simulation::{Simulation, SimulationBuilder};

impl WorldArgs {
    /// Everything but the cells. A cluster's other ranks need no more than this.
    pub fn engine_builder(&self) -> Result<SimulationBuilder> {
        if self.engine == Processor::Cpu && (self.kernel != Kernel::Auto || self.adapter.is_some())
        {
            return Err(Error::argument(
                "--kernel and --adapter choose within the GPU engine, so they conflict with --engine cpu",
            ));
        }
        let mut builder = Simulation::builder().processor(self.engine).kernel(self.kernel);
        builder.size = self.size;
        builder.edges = self.edges;
        builder.engine.adapter = self.adapter.clone();
        builder.engine.cpu.threads = self.threads;
        Ok(builder)
    }

    pub fn builder(&self) -> Result<SimulationBuilder> {
        let mut builder = self.engine_builder()?;
        builder.rule = self.rule.as_deref().map(resolve_rule).transpose()?;
        let Some(path) = &self.pattern else {
            let seed = self.seed.unwrap_or_else(Soup::fresh_seed);
            if self.seed.is_none() {
                tell("note", format_args!("--seed {seed} repeats this soup"));
            }
            return Ok(builder.soup(Soup::new(seed, self.density.unwrap_or(0.5))?));
        };
        let pattern = Pattern::resolve(path)?;
        // A restarted job may repeat the options that made its snapshot.
        let soup = pattern.header.provenance.soup;
        let differs = self.seed.is_some_and(|seed| Some(seed) != soup.map(Soup::seed))
            || self.density.is_some_and(|density| Some(density) != soup.map(Soup::density));
        if differs {
            return Err(Error::argument(format!(
                "--seed and --density make a soup, so they cannot be used with {}",
                pattern.label()
            )));
        }
        Ok(builder.pattern(pattern))
    }
}

/// A bad rule string is wrong usage. A bad file is a failure.
pub fn resolve_rule(argument: &str) -> Result<RuleSpec> {
    RuleSpec::resolve(argument).map_err(|error| match error.kind() {
        crate::ErrorKind::Rule if !Path::new(argument).exists() => {
            Error::argument(error.to_string())
        }
        _ => error,
    })
}
