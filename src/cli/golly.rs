//! Timing Golly's command-line program, for `lifegrid bench` to compare with.

use std::path::Path;
use std::process::{Command, Stdio};

/// Runs a file for `generations`. Returns the seconds of stepping by bgolly's own clock, and the
/// final population; or nothing, if there is no bgolly that answers as expected.
pub fn run(pattern: &Path, generations: u64) -> Option<(f64, u64)> {
    let count = generations.to_string();
    let output = Command::new("bgolly")
        .args(["-b", "-m", &count, "-i", &count])
        .arg(pattern)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    // With -b, each step prints `SECONDS GENERATION: POPULATION`.
    let parse = |line: &str| -> Option<(f64, u64)> {
        let (before, population) = line.split_once(": ")?;
        Some((
            before.split_once(' ')?.0.parse().ok()?,
            population.trim().replace(',', "").parse().ok()?,
        ))
    };
    let steps: Vec<(f64, u64)> =
        String::from_utf8_lossy(&output.stdout).lines().filter_map(parse).collect();
    match steps[..] {
        [(start, _), .., (end, population)] => Some(((end - start).max(1e-6), population)),
        _ => None,
    }
}
