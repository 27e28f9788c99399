//! Running Golly's command-line program, for `lifegrid bench` to compare with.
//! Each function returns nothing if there is no bgolly that answers as expected.

use std::path::Path;
use std::process::{Command, Stdio};

/// The population of a file's pattern after `generations`.
pub fn population(pattern: &Path, generations: u64) -> Option<u64> {
    last_population(&run(pattern, generations, &[])?)
}

/// The seconds that `generations` take by bgolly's own clock, without loading or counting cells.
pub fn seconds(pattern: &Path, generations: u64) -> Option<f64> {
    stepping_time(&run(pattern, generations, &["-b", "-q"])?)
}

fn run(pattern: &Path, generations: u64, flags: &[&str]) -> Option<String> {
    let count = generations.to_string();
    let mut command = Command::new("bgolly");
    command.args(flags).args(["-m", &count, "-i", &count]).arg(pattern).stdin(Stdio::null());
    String::from_utf8(command.output().ok()?.stdout).ok()
}

/// Each step prints `GENERATION: POPULATION`.
fn last_population(output: &str) -> Option<u64> {
    output.lines().last()?.split_once(": ")?.1.trim().replace(',', "").parse().ok()
}

/// With `-b -q`, each step prints `SECONDS GENERATION`.
fn stepping_time(output: &str) -> Option<f64> {
    let mut times = output.lines().filter_map(|line| line.split_once(' ')?.0.parse::<f64>().ok());
    let start = times.next()?;
    Some((times.next_back()? - start).max(1e-6))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bgolly_is_understood() {
        let banner = "This is bgolly 3.3\n- bgolly -m 2 a.rle\nWarning: Step size must be 1\n";
        assert_eq!(last_population(&format!("{banner}0: 2,029\n1: 1,144\n")), Some(1144));
        assert_eq!(stepping_time(&format!("{banner}0.25 0\n0.5 1\n1.75 2\n")), Some(1.5));
        assert_eq!((last_population(banner), stepping_time(banner)), (None, None));
    }
}
