//! What a run prints when it ends.

use serde::Serialize;

use crate::cli::print::{self, labelled};
use crate::error::Result;
use crate::grid::{Digest, Edges, Size};
use crate::rule::{Rule, named};
use crate::simulation::{Cycle, Ending, Simulation};
use crate::sys::{AsText, text};

pub struct Summary {
    pub ending: Ending,
    pub until_stable: bool,
    pub verified_regions: Option<u64>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    width: u32,
    height: u32,
    rule: AsText<Rule>,
    edges: AsText<Edges>,
    generation: u64,
    population: u64,
    digest: AsText<Digest>,
    engine: &'static str,
    kernel: &'static str,
    adapter: String,
    software_adapter: bool,
    seconds: f64,
    cell_updates_per_second: f64,
    interrupted: bool,
    #[serde(flatten)]
    soup: Option<SoupReport>,
    #[serde(flatten)]
    stability: Option<StabilityReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified_regions: Option<u64>,
}

#[derive(Serialize)]
struct SoupReport {
    seed: u64,
    density: f64,
}

/// Both are null if the grid has not repeated.
#[derive(Serialize)]
struct StabilityReport {
    period: Option<u64>,
    stable_at: Option<u64>,
}

/// Cell updates a second, over the stepping alone.
pub fn rate(simulation: &Simulation) -> f64 {
    let effort = simulation.effort();
    simulation.size().cells() as f64 * effort.generations as f64
        / effort.time.as_secs_f64().max(1e-9)
}

impl Summary {
    pub fn text(&self, simulation: &mut Simulation, json: bool) -> Result<String> {
        if json { print::as_json(&self.report(simulation)?) } else { self.as_text(simulation) }
    }

    fn cycle(&self) -> Option<Cycle> {
        match self.ending {
            Ending::Repeated(cycle) => Some(cycle),
            Ending::Finished | Ending::Cancelled => None,
        }
    }

    fn report(&self, simulation: &mut Simulation) -> Result<Report> {
        let engine = simulation.engine();
        Ok(Report {
            width: simulation.size().width(),
            height: simulation.size().height(),
            rule: AsText(simulation.rule()),
            edges: AsText(simulation.edges()),
            generation: simulation.generation(),
            population: simulation.population()?,
            digest: AsText(simulation.digest()?),
            engine: engine.processor_name(),
            kernel: engine.kernel_name(),
            adapter: engine.device_name().to_owned(),
            software_adapter: engine.is_software_adapter(),
            seconds: simulation.effort().time.as_secs_f64(),
            cell_updates_per_second: rate(simulation),
            interrupted: self.ending == Ending::Cancelled,
            soup: simulation
                .soup()
                .map(|soup| SoupReport { seed: soup.seed(), density: soup.density() }),
            stability: self.until_stable.then(|| StabilityReport {
                period: self.cycle().map(|cycle| cycle.period),
                stable_at: self.cycle().map(|cycle| cycle.stable_at),
            }),
            verified_regions: self.verified_regions,
        })
    }

    fn as_text(&self, simulation: &mut Simulation) -> Result<String> {
        let mut fields: Vec<(&str, String)> = Vec::new();
        if let Some(name) = simulation.name() {
            fields.push(("pattern", name.to_owned()));
        }
        if let Some(soup) = simulation.soup() {
            fields.push(("soup", format!("seed {}, density {}", soup.seed(), soup.density())));
        }
        fields.push(("rule", named::label(&simulation.rule())));
        fields.push(("grid", format!("{}, {}", simulation.size(), simulation.edges().phrase())));
        fields.push(("generation", text::grouped(simulation.generation())));
        fields.push(("population", with_density(simulation.population()?, simulation.size())));
        if self.until_stable {
            fields.push(("stable", stability(self.cycle())));
        }
        fields.push(("digest", simulation.digest()?.to_string()));
        fields.push(("engine", simulation.engine().to_string()));
        if let Some(regions) = self.verified_regions {
            fields
                .push(("verified", format!("no difference in the regions recomputed ({regions})")));
        }
        let effort = simulation.effort();
        if effort.generations > 0 {
            let rate = text::si(rate(simulation));
            fields.push(("stepping", format!("{:.3?}, {rate} cell updates a second", effort.time)));
        }
        Ok(labelled(&fields))
    }
}

fn with_density(population: u64, size: Size) -> String {
    let density = population as f64 / size.cells() as f64;
    if population == 0 || density >= 1e-3 {
        format!("{} (density {density:.4})", text::grouped(population))
    } else {
        format!("{} (density {density:.2e})", text::grouped(population))
    }
}

fn stability(cycle: Option<Cycle>) -> String {
    match cycle {
        Some(Cycle { stable_at, period }) => {
            format!("period {} from generation {}", text::grouped(period), text::grouped(stable_at))
        }
        None => "no: the grid has not repeated".into(),
    }
}
