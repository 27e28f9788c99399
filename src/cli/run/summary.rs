//! What a run prints when it ends.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::cli::labelled;
use crate::error::Result;
use crate::format::{Format, Framing};
use crate::rule::named;
use crate::simulation::Simulation;
use crate::simulation::stability::Cycle;
use crate::text;

pub struct Summary {
    /// Present with `--until-stable`, and holding a cycle if there was one.
    pub cycle: Option<Option<Cycle>>,
    pub verified_regions: Option<u64>,
    pub finished: bool,
}

/// Cell updates a second, over the stepping alone.
pub fn rate(simulation: &Simulation) -> f64 {
    let effort = simulation.effort();
    simulation.size().cells() as f64 * effort.generations as f64
        / effort.time.as_secs_f64().max(1e-9)
}

impl Summary {
    /// With a board on standard output, the summary moves to standard error.
    pub fn print(&self, simulation: &mut Simulation, json: bool, with_board: bool) -> Result<()> {
        let summary =
            if json { self.as_json(simulation)?.to_string() } else { self.as_text(simulation)? };
        if with_board {
            simulation
                .document(Framing::default())
                .write(Format::Board(b' '), &mut io::stdout().lock())?;
            Ok(writeln!(io::stderr(), "{summary}")?)
        } else {
            Ok(writeln!(io::stdout(), "{summary}")?)
        }
    }

    fn as_json(&self, simulation: &mut Simulation) -> Result<Value> {
        let engine = simulation.engine.describe();
        let mut summary = json!({
            "width": simulation.size().width(),
            "height": simulation.size().height(),
            "rule": simulation.rule().to_string(),
            "edges": simulation.edges().to_string(),
            "generation": simulation.generation(),
            "population": simulation.population()?,
            "digest": simulation.digest()?.to_string(),
            "engine": engine.engine,
            "kernel": engine.kernel,
            "adapter": engine.hardware,
            "software_adapter": engine.is_software_adapter,
            "seconds": simulation.effort().time.as_secs_f64(),
            "cell_updates_per_second": rate(simulation),
            "interrupted": !self.finished,
        });
        if let Some(soup) = simulation.provenance.soup {
            summary["seed"] = soup.seed().into();
            summary["density"] = soup.density().into();
        }
        if let Some(cycle) = self.cycle {
            summary["period"] = cycle.map(|cycle| cycle.period).into();
            summary["stable_at"] = cycle.map(|cycle| cycle.stable_at).into();
        }
        if let Some(regions) = self.verified_regions {
            summary["verified_regions"] = regions.into();
        }
        Ok(summary)
    }

    fn as_text(&self, simulation: &mut Simulation) -> Result<String> {
        let size = simulation.size();
        let population = simulation.population()?;
        let effort = simulation.effort();
        let provenance = &simulation.provenance;
        let mut fields: Vec<(&str, String)> = Vec::new();
        fields.extend(provenance.credits.name.clone().map(|name| ("pattern", name)));
        fields.extend(
            provenance
                .soup
                .map(|soup| ("soup", format!("seed {}, density {}", soup.seed(), soup.density()))),
        );
        let density = population as f64 / size.cells() as f64;
        let density = if population == 0 || density >= 1e-3 {
            format!("{density:.4}")
        } else {
            format!("{density:.2e}")
        };
        fields.extend([
            ("rule", named::label(&simulation.rule())),
            (
                "grid",
                format!(
                    "{size}, {}",
                    if simulation.edges() == crate::Edges::Torus { "torus" } else { "dead edges" }
                ),
            ),
            ("generation", text::grouped(simulation.generation())),
            ("population", format!("{} (density {density})", text::grouped(population))),
        ]);
        fields.extend(self.cycle.map(|cycle| match cycle {
            Some(Cycle { stable_at, period }) => (
                "stable",
                format!(
                    "period {} from generation {}",
                    text::grouped(period),
                    text::grouped(stable_at)
                ),
            ),
            None => ("stable", "no: the grid has not repeated".into()),
        }));
        fields.extend([
            ("digest", simulation.digest()?.to_string()),
            ("engine", simulation.engine.describe().to_string()),
        ]);
        fields.extend(self.verified_regions.map(|regions| {
            ("verified", format!("no difference in the regions recomputed ({regions})"))
        }));
        if effort.generations > 0 {
            fields.push((
                "stepping",
                format!(
                    "{:.3?}, {} cell updates a second",
                    effort.time,
                    text::si(rate(simulation))
                ),
            ));
        }
        Ok(labelled(&fields))
    }
}
