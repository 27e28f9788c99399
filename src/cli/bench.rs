//! `lifegrid bench`: every path on every class of rule, with a check that they agree.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::args::BenchArgs;
use super::{devices, golly, labelled, print, tell};
use crate::engine::gpu::codegen;
use crate::engine::{FULL_PASS, Kernel, Processor};
use crate::error::{Error, Result};
use crate::gpu::{DeviceClass, Gpu, adapters};
use crate::grid::threefry::threefry;
use crate::grid::{Digest, Size, Soup};
use crate::rule::{Rule, symmetry};
use crate::simulation::{Simulation, SimulationBuilder};
use crate::text;

/// A soup from 50% is still active everywhere after this many.
const GENERATIONS: u64 = 256;
/// Sampling a path stops after this long, once there are enough samples.
const SAMPLING: Duration = Duration::from_millis(1500);
const FEWEST_SAMPLES: usize = 3;
const MOST_SAMPLES: usize = 25;
/// bgolly's torus is slow, so it gets a smaller grid.
const GOLLY_SIDE: u32 = 2048;

struct Measurement {
    class: &'static str,
    path: String,
    size: Size,
    generations: u64,
    /// Cell updates a second, slowest first.
    rates: Vec<f64>,
    /// After one full pass from the same soup. bgolly has none.
    digest: Option<Digest>,
    /// The circuit kernel's shape, and its instructions for 32 kept cell updates.
    circuit: Option<(String, f64)>,
}

impl Measurement {
    fn median(&self) -> f64 {
        self.rates[self.rates.len() / 2]
    }

    fn as_line(&self) -> String {
        let range = format!(
            "{} to {}",
            text::si(self.rates[0]),
            text::si(self.rates[self.rates.len() - 1])
        );
        let detail = match (&self.circuit, self.digest) {
            (Some((shape, instructions)), _) => {
                format!("{instructions:.1} instructions a word; {shape}")
            }
            (_, None) => format!("on {}", self.size),
            _ => String::new(),
        };
        format!(
            "{:11}{:18}{:>8}   {range:19}{detail}",
            self.class,
            self.path,
            text::si(self.median())
        )
        .trim_end()
        .to_owned()
    }

    fn as_json(&self) -> Value {
        json!({
            "class": self.class,
            "path": self.path,
            "width": self.size.width(),
            "height": self.size.height(),
            "generations": self.generations,
            "samples": self.rates.len(),
            "cell_updates_per_second": self.median(),
            "slowest": self.rates.first(),
            "fastest": self.rates.last(),
            "digest": self.digest.map(|digest| digest.to_string()),
            "shape": self.circuit.as_ref().map(|(shape, _)| shape),
            "instructions_per_word": self.circuit.as_ref().map(|(_, instructions)| instructions),
        })
    }
}

/// One rule of each class. The random ones are fixed, so that figures can be compared.
fn classes() -> Result<[(&'static str, Rule); 4]> {
    let coin = |index: u16| threefry([1, 0], [u32::from(index), 0])[0] & 1 == 1;
    Ok([
        ("life", Rule::life()),
        ("life-like", "B35678/S5678".parse()?),
        (
            "isotropic",
            Rule::from_fn(|index| coin(symmetry::images(index).into_iter().fold(index, u16::min))),
        ),
        ("random", Rule::from_fn(coin)),
    ])
}

fn paths(gpu: Option<&Gpu>) -> Vec<(String, SimulationBuilder)> {
    let mut paths: Vec<(String, SimulationBuilder)> = Vec::new();
    for (name, kernel) in [("gpu table", Kernel::Table), ("gpu circuit", Kernel::Circuit)]
        .into_iter()
        .filter(|_| gpu.is_some())
    {
        let mut builder = Simulation::builder().kernel(kernel);
        builder.engine.device = gpu.cloned();
        // On hardware the shapes compile and run quickly, and a long run would be tuned too.
        builder.engine.gpu.always_tune =
            gpu.is_some_and(|gpu| gpu.class() != DeviceClass::Software);
        paths.push((name.into(), builder));
    }
    let cpu = Simulation::builder().processor(Processor::Cpu);
    paths.push(("cpu, 1 thread".into(), cpu.clone().threads(NonZeroUsize::MIN)));
    if let Some(cores) = std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1) {
        paths.push((format!("cpu, {cores} threads"), cpu));
    }
    paths
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let gpu = match adapters::choose(args.adapter.as_deref(), 0)
        .and_then(|adapter| Gpu::open(&adapter))
    {
        Err(error) if args.adapter.is_none() => {
            tell("note", format_args!("only the CPU is measured: {error}"));
            None
        }
        gpu => Some(gpu?),
    };
    let adapter = gpu.as_ref().map(|gpu| {
        format!("{}, {}, {} {}", gpu.label(), gpu.class(), gpu.info.driver, gpu.info.driver_info)
    });
    let cpu = format!("{}, {}", devices::cpu_name(), crate::engine::cpu::simd::preferred()?.0);
    let show = |line: String| if args.json { Ok(()) } else { print(line) };
    let work = format!("a 50% soup on a {} torus; rates are cell updates a second", args.size);
    show(labelled(&[
        ("cpu", cpu.clone()),
        ("gpu", adapter.clone().unwrap_or("none".into())),
        ("work", work),
    ]))?;
    show(format!("\n{:11}{:18}{:>8}   {}", "rule", "path", "median", "range"))?;

    let soup = Soup::new(1, 0.5)?;
    let mut all: Vec<Measurement> = Vec::new();
    for (class, rule) in classes()? {
        for (path, builder) in paths(gpu.as_ref()) {
            all.push(measure(
                class,
                path,
                builder.rule(rule).size(args.size).soup(soup).build()?,
                soup,
            )?);
            show(all[all.len() - 1].as_line())?;
        }
    }
    for measurement in measure_golly(args.size, soup)? {
        show(measurement.as_line())?;
        all.push(measurement);
    }

    let differ = |a: &Measurement, b: &Measurement| {
        a.class == b.class && a.digest.zip(b.digest).is_some_and(|(a, b)| a != b)
    };
    let disagreement = all.iter().find_map(|a| Some((a, all.iter().find(|b| differ(a, b))?)));
    if args.json {
        let results: Vec<Value> = all.iter().map(Measurement::as_json).collect();
        let is_software = gpu.as_ref().map(|gpu| gpu.class() == DeviceClass::Software);
        print(
            json!({ "cpu": cpu, "adapter": adapter, "software_adapter": is_software, "results": results, "digests_agree": disagreement.is_none() }),
        )?;
    }
    match disagreement {
        Some((a, b)) => Err(Error::device(format!(
            "the digests disagree: {} and {} differ on the {} rule",
            a.path, b.path, a.class
        ))),
        None => show("\nThe digests agree on every path.".into()),
    }
}

/// Takes samples of `rate`, and sorts them.
fn sample(mut rate: impl FnMut() -> Result<f64>) -> Result<Vec<f64>> {
    let start: Instant = Instant::now();
    let mut rates: Vec<f64> = Vec::new();
    while rates.len() < FEWEST_SAMPLES || (rates.len() < MOST_SAMPLES && start.elapsed() < SAMPLING)
    {
        rates.push(rate()?);
    }
    rates.sort_by(f64::total_cmp);
    Ok(rates)
}

fn measure(
    class: &'static str,
    path: String,
    mut simulation: Simulation,
    soup: Soup,
) -> Result<Measurement> {
    simulation.advance(FULL_PASS)?;
    let digest = Some(simulation.digest()?);
    let size = simulation.size();
    // A GPU skips nothing, so its rate is the same over any length, and it is given about 0.4 s.
    let passes = 0.4 / simulation.effort().time.as_secs_f64().max(1e-5);
    let gpu = simulation.engine.as_gpu();
    let generations = if gpu.is_some() {
        ((passes * FULL_PASS as f64) as u64).next_multiple_of(16).max(16)
    } else {
        GENERATIONS
    };
    let kernel = gpu.and_then(|gpu| gpu.circuit());
    let circuit = kernel.map(|kernel| {
        (kernel.shape.to_string(), codegen::instructions_per_word(&kernel.circuit, kernel.shape))
    });
    let rates = sample(|| {
        simulation.engine.fill(soup)?;
        let before = simulation.effort().time;
        simulation.advance(generations)?;
        Ok(size.cells() as f64 * generations as f64
            / (simulation.effort().time - before).as_secs_f64().max(1e-9))
    })?;
    Ok(Measurement { class, path, size, generations, rates, digest, circuit })
}

/// Life in bgolly's QuickLife, on the torus and on the unbounded plane, if bgolly is on the PATH.
fn measure_golly(size: Size, soup: Soup) -> Result<Vec<Measurement>> {
    let size = Size::new(size.width().min(GOLLY_SIDE), size.height().min(GOLLY_SIDE))?;
    let mut simulation =
        Simulation::builder().processor(Processor::Cpu).size(size).soup(soup).build()?;
    let folder = tempfile::tempdir()?;
    let torus = folder.path().join("torus.rle");
    let plane = folder.path().join("plane.rle");
    simulation.save(&torus)?;
    simulation.provenance.plane_until = Some(0);
    simulation.save(&plane)?;
    let Some(theirs) = golly::population(&torus, FULL_PASS) else { return Ok(Vec::new()) };
    simulation.advance(FULL_PASS)?;
    if theirs != simulation.population()? {
        return Err(Error::device("bgolly reaches a different population from the same soup"));
    }
    let measure = |(path, file): (&str, &std::path::Path)| {
        let seconds = || {
            golly::seconds(file, GENERATIONS)
                .ok_or_else(|| Error::device("bgolly stopped answering"))
        };
        let rates = sample(|| Ok(size.cells() as f64 * GENERATIONS as f64 / seconds()?))?;
        Ok(Measurement {
            class: "life",
            path: path.into(),
            size,
            generations: GENERATIONS,
            rates,
            digest: None,
            circuit: None,
        })
    };
    [("bgolly, torus", &*torus), ("bgolly, unbounded", &*plane)].into_iter().map(measure).collect()
}
