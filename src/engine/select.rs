//! Making the engine that some options ask for.

use super::interface::{Domain, Engine};
use super::local;
use super::options::EngineOptions;
use crate::error::Result;
use crate::note::Notes;
use crate::rule::Rule;

/// An empty engine. `notes` gains the reason when `Auto` falls back to the CPU.
pub fn create(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<Box<dyn Engine>> {
    #[cfg(feature = "mpi")]
    if options.cluster {
        return Ok(Box::new(super::cluster::ClusterEngine::new(domain, rule, options, notes)?));
    }
    local::create(domain, rule, options, notes)
}
