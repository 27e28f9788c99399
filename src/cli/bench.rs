//! `lifegrid bench`: every path on every class of rule, with a check that they agree.

use std::fs::File;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::args::BenchArgs;
use super::print::{self, labelled};
use super::{devices, golly};
use crate::error::{Error, Result};
use crate::format::{Format, WriteOptions};
use crate::gpu::{Gpu, adapters};
use crate::grid::threefry::threefry;
use crate::grid::{Digest, Size, Soup};
use crate::rule::{Rule, symmetry};
use crate::simulation::{
    CircuitCost, FULL_PASS, Kernel, Processor, Simulation, SimulationBuilder, World, preferred_simd,
};
use crate::sys::{AsText, text, threads};

/// A soup from 50% is still active everywhere after this many.
const GENERATIONS: u64 = 256;
/// Sampling a path stops after this long, once there are enough samples.
const SAMPLING: Duration = Duration::from_millis(1500);
const FEWEST_SAMPLES: usize = 3;
const MOST_SAMPLES: usize = 25;
/// bgolly's torus is slow, so it gets a smaller grid.
const GOLLY_SIDE: u32 = 2048;

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    cpu: String,
    adapter: Option<String>,
    software_adapter: Option<bool>,
    results: Vec<Measurement>,
    digests_agree: bool,
}

#[derive(Serialize)]
struct Measurement {
    class: &'static str,
    path: String,
    width: u32,
    height: u32,
    generations: u64,
    #[serde(flatten)]
    rates: Rates,
    /// After one full pass from the same soup. bgolly has none.
    digest: Option<AsText<Digest>>,
    /// Only the circuit kernel has these two.
    shape: Option<String>,
    instructions_per_word: Option<f64>,
}

/// Cell updates a second.
#[derive(Serialize)]
struct Rates {
    samples: usize,
    #[serde(rename = "cell_updates_per_second")]
    median: f64,
    slowest: f64,
    fastest: f64,
}

impl Measurement {
    fn as_line(&self) -> String {
        let Self { class, path, width, height, rates, .. } = self;
        let median = text::si(rates.median);
        let range = format!("{} to {}", text::si(rates.slowest), text::si(rates.fastest));
        let detail = match (&self.shape, self.instructions_per_word, self.digest) {
            (Some(shape), Some(instructions), _) => {
                format!("{instructions:.1} three-input instructions a word; {shape}")
            }
            (.., None) => format!("on {width}x{height}"),
            _ => String::new(),
        };
        format!("{class:11}{path:18}{median:>8}   {range:19}{detail}").trim_end().to_owned()
    }

    fn contradicts(&self, other: &Self) -> bool {
        self.class == other.class && self.digest.zip(other.digest).is_some_and(|(a, b)| a != b)
    }
}

/// One way to step a grid.
struct Path {
    name: String,
    builder: SimulationBuilder,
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

fn paths(base: &SimulationBuilder, gpu: Option<&Gpu>) -> Vec<Path> {
    let mut paths: Vec<Path> = Vec::new();
    let mut add =
        |name: &str, builder: SimulationBuilder| paths.push(Path { name: name.into(), builder });
    if let Some(gpu) = gpu {
        // On hardware the shapes compile and run quickly, and a long run would be tuned too.
        let on_gpu = base.clone().device(gpu).always_tuned(!gpu.profile.is_software());
        add("gpu table", on_gpu.clone().kernel(Kernel::Table));
        add("gpu circuit", on_gpu.kernel(Kernel::Circuit));
    }
    let on_cpu = base.clone().processor(Processor::Cpu);
    add("cpu, 1 thread", on_cpu.clone().threads(NonZeroUsize::MIN));
    if threads::cores().get() > 1 {
        add(&format!("cpu, {} threads", threads::cores()), on_cpu);
    }
    paths
}

pub fn run(args: &BenchArgs, base: &SimulationBuilder) -> Result<()> {
    let gpu = match adapters::choose(args.adapter.as_deref(), 0)
        .and_then(|adapter| Gpu::open(&adapter))
    {
        Err(error) if args.adapter.is_none() => {
            print::note(format!("only the CPU is measured: {error}"));
            None
        }
        gpu => Some(gpu?),
    };
    let adapter = gpu.as_ref().map(|gpu| {
        format!("{}, {}, {}", gpu.label(), gpu.profile.class, adapters::driver(&gpu.info))
    });
    let cpu = format!("{}, {}", devices::cpu_name(), preferred_simd()?.name);
    let show = |line: String| if args.json { Ok(()) } else { print::line(line) };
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
        for Path { name, builder } in paths(base, gpu.as_ref()) {
            let simulation = builder.rule(rule).size(args.size).soup(soup).build()?;
            all.push(measure(class, name, simulation, soup)?);
            show(all[all.len() - 1].as_line())?;
        }
    }
    for measurement in measure_golly(args.size, soup)? {
        show(measurement.as_line())?;
        all.push(measurement);
    }

    let disagreement = all.iter().find_map(|a| {
        let b = all.iter().find(|b| a.contradicts(b))?;
        Some(format!(
            "the digests disagree: {} and {} differ on the {} rule",
            a.path, b.path, a.class
        ))
    });
    let mut printed = Ok(());
    if args.json {
        printed = print::line(print::as_json(&Report {
            cpu,
            adapter,
            software_adapter: gpu.map(|gpu| gpu.profile.is_software()),
            results: all,
            digests_agree: disagreement.is_none(),
        })?);
    }
    match disagreement {
        Some(disagreement) => Err(Error::device(disagreement)),
        None => printed.and(show("\nThe digests agree on every path.".into())),
    }
}

fn sample(mut rate: impl FnMut() -> Result<f64>) -> Result<Rates> {
    let start: Instant = Instant::now();
    let mut rates: Vec<f64> = Vec::new();
    while rates.len() < FEWEST_SAMPLES || (rates.len() < MOST_SAMPLES && start.elapsed() < SAMPLING)
    {
        rates.push(rate()?);
    }
    rates.sort_by(f64::total_cmp);
    let samples = rates.len();
    Ok(Rates {
        samples,
        median: rates[samples / 2],
        slowest: rates[0],
        fastest: rates[samples - 1],
    })
}

fn measure(
    class: &'static str,
    path: String,
    mut simulation: Simulation,
    soup: Soup,
) -> Result<Measurement> {
    simulation.advance(FULL_PASS)?;
    let digest = simulation.digest()?;
    let size = simulation.size();
    let generations = if simulation.engine().processor() == Processor::Gpu {
        // A GPU skips nothing, so its rate is the same over any length, and it is given about 0.4 s.
        let passes = 0.4 / simulation.effort().time.as_secs_f64().max(1e-5);
        ((passes * FULL_PASS as f64) as u64).next_multiple_of(16).max(16)
    } else {
        GENERATIONS
    };
    let rates = sample(|| {
        simulation.refill(soup, 0)?;
        let before = simulation.effort().time;
        simulation.advance(generations)?;
        let seconds = (simulation.effort().time - before).as_secs_f64().max(1e-9);
        Ok(size.cells() as f64 * generations as f64 / seconds)
    })?;
    let circuit: Option<CircuitCost> = simulation.circuit_cost();
    Ok(Measurement {
        class,
        path,
        width: size.width(),
        height: size.height(),
        generations,
        rates,
        digest: Some(AsText(digest)),
        instructions_per_word: circuit.as_ref().map(|circuit| circuit.instructions_per_word),
        shape: circuit.map(|circuit| circuit.shape),
    })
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
    simulation.write_to(File::create(&plane)?, WriteOptions::new(Format::Rle).for_plane(true))?;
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
            width: size.width(),
            height: size.height(),
            generations: GENERATIONS,
            rates,
            digest: None,
            shape: None,
            instructions_per_word: None,
        })
    };
    [("bgolly, torus", &*torus), ("bgolly, unbounded", &*plane)].into_iter().map(measure).collect()
}
