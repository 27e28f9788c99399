//! The progress bar, which appears only on a terminal and only for work that takes a while.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::print;
use crate::sys::text;

const QUIET_START: Duration = Duration::from_millis(300);
/// Where there is no bar, work that has this long to go says so, once it has run long enough to tell.
pub const LONG: Duration = Duration::from_secs(600);
const ENOUGH_TO_TELL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    started: Instant,
    has_forecast: bool,
}

impl Progress {
    /// `things` is what is counted, in the plural.
    pub fn new(total: u64, things: &str) -> Self {
        let template =
            format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}, {{msg}}, {{eta}} left");
        let style = ProgressStyle::with_template(&template)
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = if print::is_quiet() { ProgressBar::hidden() } else { ProgressBar::new(total) };
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, started: Instant::now(), has_forecast: false }
    }

    /// Takes the bar off the terminal while `print` writes to it.
    pub fn suspended<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Shows how many are done, and how many that is a second.
    pub fn show(&mut self, done: u64) {
        if self.bar.is_hidden()
            && !self.has_forecast
            && let Some(total) = self.bar.length()
            && let Some(left) = time_left(done, total, self.started.elapsed())
        {
            print::note(format!("at this rate it will take about {} more", HumanDuration(left)));
            self.has_forecast = true;
        }
        let rate = || done as f64 / self.started.elapsed().as_secs_f64();
        self.show_with(done, || format!("{} a second", text::si(rate())));
    }

    pub fn show_with(&self, done: u64, speed: impl FnOnce() -> String) {
        if !self.bar.is_hidden() && self.started.elapsed() > QUIET_START {
            self.bar.set_message(speed());
            self.bar.set_position(done);
        }
    }
}

/// How long the rest will take, if that is known to be long.
fn time_left(done: u64, total: u64, taken: Duration) -> Option<Duration> {
    let seconds = taken.as_secs_f64() * total.saturating_sub(done) as f64 / done as f64;
    Duration::try_from_secs_f64(seconds).ok().filter(|&left| taken > ENOUGH_TO_TELL && left > LONG)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_work_is_forecast_and_not_too_soon() {
        let seconds = Duration::from_secs;
        assert_eq!(time_left(1, 101, seconds(20)), Some(seconds(2000)));
        assert_eq!(time_left(50, 101, seconds(20)), None);
        assert_eq!(time_left(1, 10_000, seconds(1)), None);
        assert_eq!(time_left(0, 101, seconds(20)), None);
    }
}
