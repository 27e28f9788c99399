//! What a run prints when it ends.

use serde::Serialize;

use super::measures::{Measured, bounds_in_words};
use crate::cli::print::{self, labelled};
use crate::error::Result;
use crate::grid::{Digest, Layout, Population};
use crate::rule::{Rule, named};
use crate::simulation::{Cycle, Ending, World};
use crate::sys::{AsText, as_number, text};

pub struct Summary {
    pub ending: Ending,
    pub until_stable: bool,
    pub measured: Measured,
    pub verified_regions: Option<u64>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report<'a> {
    width: u128,
    height: u128,
    rule: AsText<Rule>,
    edges: String,
    #[serde(flatten)]
    plane: Option<PlaneReport>,
    generation: u64,
    #[serde(with = "as_number")]
    population: Population,
    #[serde(flatten)]
    measured: &'a Measured,
    digest: Option<AsText<Digest>>,
    engine: &'static str,
    kernel: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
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

/// Where the bounding box is, and what is around it.
#[derive(Serialize)]
struct PlaneReport {
    x: i128,
    y: i128,
    live_background: bool,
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

impl Summary {
    pub fn text(&self, world: &mut dyn World, json: bool) -> Result<String> {
        if json { print::as_json(&self.report(world)?) } else { self.as_text(world) }
    }

    fn cycle(&self) -> Option<Cycle> {
        match self.ending {
            Ending::Repeated(cycle) => Some(cycle),
            Ending::Finished | Ending::Cancelled => None,
        }
    }

    fn report(&self, world: &mut dyn World) -> Result<Report<'_>> {
        let engine = world.engine();
        let layout @ Layout { area, live_background, .. } = world.layout();
        Ok(Report {
            width: area.width(),
            height: area.height(),
            rule: AsText(world.rule()),
            edges: layout.edges(),
            plane: (!layout.is_grid()).then_some(PlaneReport {
                x: area.x(),
                y: area.y(),
                live_background,
            }),
            generation: world.generation(),
            population: world.count()?.population,
            measured: &self.measured,
            digest: world.affordable_digest()?.map(AsText),
            engine: engine.processor_name(),
            kernel: engine.kernel_name(),
            method: world.method(),
            adapter: engine.device_name().to_owned(),
            software_adapter: engine.is_software_adapter(),
            seconds: world.effort().time.as_secs_f64(),
            cell_updates_per_second: world.effort().rate() * area.area(),
            interrupted: self.ending == Ending::Cancelled,
            soup: world
                .soup()
                .map(|soup| SoupReport { seed: soup.seed(), density: soup.density() }),
            stability: self.until_stable.then(|| StabilityReport {
                period: self.cycle().map(|cycle| cycle.period),
                stable_at: self.cycle().map(|cycle| cycle.stable_at),
            }),
            verified_regions: self.verified_regions,
        })
    }

    fn as_text(&self, world: &mut dyn World) -> Result<String> {
        let mut fields: Vec<(&str, String)> = Vec::new();
        if let Some(name) = world.name() {
            fields.push(("pattern", name.to_owned()));
        }
        if let Some(soup) = world.soup() {
            fields.push(("soup", format!("seed {}, density {}", soup.seed(), soup.density())));
        }
        fields.push(("rule", named::label(&world.rule())));
        let layout = world.layout();
        let population = world.count()?.population;
        fields.push(("grid", layout.space.to_string()));
        if !layout.is_grid() && population != 0 {
            fields.push(("bounds", bounds_in_words(layout.area)));
        }
        fields.push(("generation", text::grouped(world.generation())));
        fields.push(("population", with_density(population, layout)));
        for field in self.measured.as_fields() {
            fields.extend((!fields.contains(&field)).then_some(field));
        }
        if self.until_stable {
            fields.push(("stable", stability(self.cycle())));
        }
        fields.extend(world.affordable_digest()?.map(|digest| ("digest", digest.to_string())));
        let method = world.method().map(|method| format!("; {method} on the plane"));
        fields.push(("engine", format!("{}{}", world.engine(), method.unwrap_or_default())));
        if let Some(regions) = self.verified_regions {
            fields
                .push(("verified", format!("no difference in the regions recomputed ({regions})")));
        }
        let effort = world.effort();
        if effort.generations > 0 {
            let rate = match world.space().grid() {
                Some(grid) => {
                    format!("{} cell updates", text::si(effort.rate() * grid.size.cells() as f64))
                }
                None => format!("{} generations", text::si(effort.rate())),
            };
            fields.push(("stepping", format!("{:.3?}, {rate} a second", effort.time)));
        }
        Ok(labelled(&fields))
    }
}

fn with_density(population: Population, layout: Layout) -> String {
    let density = population.to_f64() / layout.area.area();
    if layout.live_background && !layout.is_grid() {
        format!("{} dead cells, on a live background", text::grouped(population))
    } else if population == 0 || density >= 1e-3 {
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
        None => "no: it has not repeated".into(),
    }
}
