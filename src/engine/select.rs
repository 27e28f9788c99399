//! Making the engine that some options ask for.

use super::bordered::Bordered;
use super::contest::Contest;
use super::info::Processor;
use super::interface::{Domain, Engine};
use super::local;
use super::options::EngineOptions;
use crate::error::{ErrorKind, Result};
use crate::grid::Topology;
use crate::note::Notes;
use crate::rule::Rule;
use crate::sys::memory;

/// An empty engine, and the contest that may move it later. One for `Auto` starts on the CPU.
pub fn create(
    topology: Topology,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<(Box<dyn Engine>, Contest)> {
    if let Some(tiling) = topology.plain() {
        let engine = create_plain(Domain::whole(tiling), rule, options, notes)?;
        let contest = Contest::new(options, &*engine);
        return Ok((engine, contest));
    }
    // The border passes through the host in every generation, which a GPU is slow at.
    let mut options = options.clone();
    if !options.needs_gpu() {
        options.processor = Processor::Cpu;
    }
    let engine =
        Bordered::new(topology, rule, |domain| create_plain(domain, rule, &options, notes))?;
    let contest = Contest::new(&options, &engine);
    Ok((Box::new(engine), contest))
}

fn create_plain(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<Box<dyn Engine>> {
    create_anywhere(domain, rule, options, notes).map_err(|error| match error.kind() {
        ErrorKind::Memory if options.needs_gpu() => {
            error.advise("try a smaller grid, or the CPU engine")
        }
        _ => error,
    })
}

fn create_anywhere(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<Box<dyn Engine>> {
    #[cfg(feature = "mpi")]
    if options.cluster {
        return Ok(Box::new(super::cluster::ClusterEngine::new(domain, rule, options, notes)?));
    }
    // Moving to a GPU that shares the host's memory takes room for the grid twice over.
    let could_move = || memory::require(2 * domain.size.words() * 8, "two grids").is_ok();
    if Contest::applies_to(options) && could_move() {
        let on_cpu = EngineOptions { processor: Processor::Cpu, ..options.clone() };
        return local::create(domain, rule, &on_cpu, notes);
    }
    local::create(domain, rule, options, notes)
}
