//! Making the engine that some options ask for.

use super::contest::Contest;
use super::info::Processor;
use super::interface::{Domain, Engine};
use super::local;
use super::options::EngineOptions;
use crate::error::{ErrorKind, Result};
use crate::note::Notes;
use crate::rule::Rule;

/// An empty engine. One for `Auto` starts on the CPU, and a [`Contest`] may move it later.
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
    if Contest::applies_to(options) {
        let on_cpu = EngineOptions { processor: Processor::Cpu, ..options.clone() };
        match local::create(domain, rule, &on_cpu, notes) {
            // A card may have more memory than its host.
            Err(error) if error.kind() == ErrorKind::Memory => {}
            outcome => return outcome,
        }
    }
    local::create(domain, rule, options, notes)
}
