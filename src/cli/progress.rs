//! The progress bar, which appears only on a terminal and only for work that takes a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print;
use crate::sys::text;

const QUIET_START: Duration = Duration::from_millis(300);

pub struct Progress {
    bar: ProgressBar,
    started: Instant,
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
        Self { bar, started: Instant::now() }
    }

    /// Takes the bar off the terminal while `print` writes to it.
    pub fn suspended<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Shows how many are done, and how many that is a second.
    pub fn show(&self, done: u64) {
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
