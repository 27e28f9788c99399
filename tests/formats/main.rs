//! Rules and pattern files, through the library.

mod boards;
#[path = "../common/mod.rs"]
mod common;
mod doubtful;
mod hostile;
mod reading;
mod rules;
mod writing;

use common::reference::Board;
use lifegrid::{Pattern, Processor, Result, Simulation, SimulationBuilder};

fn on_cpu() -> SimulationBuilder {
    Simulation::builder().processor(Processor::Cpu).threads(std::num::NonZeroUsize::MIN).room_for(0)
}

fn open(bytes: impl AsRef<[u8]>) -> Result<Simulation> {
    on_cpu().pattern(Pattern::from_bytes(bytes)?).build()
}

fn board_of(simulation: &mut Simulation) -> Board {
    common::to_board(&simulation.cells().unwrap())
}

/// The bytes that a simulation writes for an extension.
fn saved(simulation: &mut Simulation, extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("pattern.{extension}"));
    simulation.save(&path).unwrap();
    std::fs::read(path).unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

const EXTENSIONS: [&str; 13] = [
    "rle", "cells", "lif", "mc", "txt", "csv", "tsv", "pbm", "png", "npy", "lgrid", "rle.gz",
    "png.gz",
];

/// Seeded, so that a failure repeats.
fn property_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
