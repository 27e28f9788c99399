//! Making the engine that some options ask for.

use super::bordered::Bordered;
use super::chooser::ProcessorChooser;
use super::info::Processor;
use super::interface::{Domain, Engine};
use super::local;
use super::options::EngineOptions;
use crate::error::{ErrorKind, Result};
use crate::grid::Topology;
use crate::note::Notes;
use crate::rule::Rule;
use crate::sys::memory;

/// An empty engine, and the chooser that may move it later. One for `Auto` starts on the CPU.
pub fn create(
    topology: Topology,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<(Box<dyn Engine>, ProcessorChooser)> {
    options.check()?;
    let Topology { size, .. } = topology.checked()?;
    let budget = options.budget();
    if options.memory.is_some() && !budget.allows(size.words() * 8) {
        return Err(budget.exceeded(&format!("a {size} grid")));
    }
    if let Some(tiling) = topology.plain() {
        let engine = create_plain(tiling.into(), rule, options, notes)?;
        let chooser = ProcessorChooser::new(options, engine.info().processor());
        return Ok((engine, chooser));
    }
    // The border passes through the host in every generation, which a GPU is slow at.
    let options = options.on(if options.needs_gpu() { Processor::Gpu } else { Processor::Cpu });
    let engine =
        Bordered::new(topology, rule, |domain| create_plain(domain, rule, &options, notes))?;
    Ok((Box::new(engine), ProcessorChooser::new(&options, options.processor)))
}

fn create_plain(
    domain: Domain,
    rule: &Rule,
    options: &EngineOptions,
    notes: &mut Notes,
) -> Result<Box<dyn Engine>> {
    // Moving to a GPU that shares the host's memory takes room for the grid twice over.
    let could_move = || memory::require(2 * domain.size.words() * 8, "two grids").is_ok();
    let engine = match options {
        #[cfg(feature = "mpi")]
        EngineOptions { is_on_cluster: true, .. } => {
            super::cluster::ClusterEngine::new(domain, rule, options, notes)
                .map(|engine| Box::new(engine) as _)
        }
        _ if ProcessorChooser::applies_to(options) && could_move() => {
            local::create(domain, rule, &options.on(Processor::Cpu), notes)
        }
        _ => local::create(domain, rule, options, notes),
    };
    engine.map_err(|error| match error.kind() {
        ErrorKind::Memory if options.needs_gpu() => {
            error.advise("try a smaller grid, or the CPU engine")
        }
        _ => error,
    })
}
