//! What it costs to build a small simulation, with and without shared hardware.

use std::hint::black_box;
use std::time::{Duration, Instant};

use lifegrid::{Hardware, Processor, Result, Simulation, SimulationBuilder, Size, Soup};

const SAMPLING: Duration = Duration::from_secs(1);

/// The median time to build a 64x64 soup and drop it.
fn median_time(builder: impl Fn() -> SimulationBuilder) -> Result<Duration> {
    let mut times: Vec<Duration> = Vec::new();
    let started = Instant::now();
    while times.len() < 9 || started.elapsed() < SAMPLING {
        let start = Instant::now();
        let soup = Soup::new(times.len() as u64, 0.5)?;
        black_box(builder().size(Size::new(64, 64)?).soup(soup).build()?);
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}

fn main() {
    println!("{:10}{:>12}{:>12}", "processor", "alone", "shared");
    for processor in [Processor::Cpu, Processor::Auto, Processor::Gpu] {
        let hardware = Hardware::new();
        let alone = || Simulation::builder().processor(processor);
        let name = format!("{processor:?}");
        match (median_time(alone), median_time(|| alone().hardware(&hardware))) {
            (Ok(alone), Ok(shared)) => println!("{name:10}{alone:>12.1?}{shared:>12.1?}"),
            (Err(error), _) | (_, Err(error)) => println!("{name:10}not measured: {error}"),
        }
    }
}
