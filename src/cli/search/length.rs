//! Saying at the start that a sweep is long, or too long.

use std::time::Duration;

use crate::cli::print;
use crate::cli::progress::LONG;
use crate::cli::search_args::SweepArgs;
use crate::error::{Error, Result};
use crate::sys::text;

/// No thread or GPU makes more cell updates or worlds a second than these.
const FASTEST_THREAD: f64 = 4e11;
const FASTEST_GPU: f64 = 2e13;
const MOST_WORLDS_A_THREAD: f64 = 2e6;
/// What a world is taken to need, if it may stop early.
const GENERATIONS_TO_SETTLE: u64 = 1000;
const YEAR: f64 = 365.25 * 86_400.0;
const BYTES_A_ROW: u64 = 64;

/// Refuses a sweep that could not end within a year, and warns of a long one.
pub fn judge(args: &SweepArgs, worlds: u64, threads: usize) -> Result<()> {
    let threads = threads as f64;
    let generations = if args.until_stable {
        args.generations.min(GENERATIONS_TO_SETTLE)
    } else {
        args.generations
    };
    let rate = if args.is_on_gpu() { FASTEST_GPU } else { FASTEST_THREAD * threads };
    let each = generations as f64 * args.size.words() as f64 * 32.0 / rate
        + 1.0 / MOST_WORLDS_A_THREAD / threads;
    let seconds = worlds as f64 * each;
    let subject = format!("{} worlds of {}", text::grouped(worlds), args.size);
    if seconds > YEAR {
        return Err(Error::argument(format!(
            "this sweep is too large to finish: {subject} would take at least {:.1e} years; make it smaller, or spread it with --shard",
            seconds / YEAR
        )));
    } else if seconds > LONG.as_secs_f64() {
        print::note(format!(
            "{subject} will take at least {}, and about {} of rows; --shard spreads them over machines",
            indicatif::HumanDuration(Duration::from_secs_f64(seconds)),
            text::bytes(worlds.saturating_mul(BYTES_A_ROW))
        ));
    }
    Ok(())
}
