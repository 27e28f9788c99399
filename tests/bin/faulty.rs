//! The `lifegrid` command on an engine that goes wrong, for the tests of what it does then.
//!
//! `FAULT` is `X,Y` to flip a cell, `lose-device` or `fail`. It begins after `FAULT_AFTER`
//! generations. In an MPI job, `FAULT_RANK` limits it to one rank.

#[path = "../../src/cli/mod.rs"]
mod cli;

use std::env::var;
use std::process::ExitCode;

use lifegrid::EngineOptions;
use lifegrid::hooks::{Fault, Forced};

fn main() -> ExitCode {
    let fault = match var("FAULT").expect("FAULT is set").as_str() {
        "lose-device" => Fault::LoseDevice,
        "fail" => Fault::Fail,
        cell => {
            let (x, y) = cell.split_once(',').expect("FAULT is known");
            Fault::FlipCell { x: x.parse().unwrap(), y: y.parse().unwrap() }
        }
    };
    let after = var("FAULT_AFTER").map_or(0, |after| after.parse().unwrap());
    let is_spared = var("FAULT_RANK").is_ok_and(|rank| var("OMPI_COMM_WORLD_RANK") != Ok(rank));
    let sound = EngineOptions::default();
    cli::main(if is_spared { sound } else { sound.faulty(fault, after) })
}
