//! The progress bar, which appears only on a terminal and only for a run that takes a while.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::simulation::World;
use crate::sys::text;

const TEMPLATE: &str = "{wide_bar} {human_pos}/{human_len} generations, {msg}, {eta} left";
const QUIET_START: Duration = Duration::from_millis(300);

pub struct Progress {
    bar: ProgressBar,
    first_generation: u64,
    started: Instant,
}

impl Progress {
    pub fn new(world: &dyn World, generations: u64) -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            ProgressBar::new(generations).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, first_generation: world.generation(), started: Instant::now() }
    }

    /// Takes the bar off the terminal while `print` writes to it.
    pub fn suspended<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn show(&self, world: &mut dyn World) {
        if !self.bar.is_hidden() && self.started.elapsed() > QUIET_START {
            let effort = world.effort();
            self.bar.set_message(match world.space().grid() {
                Some(grid) => {
                    format!("{} cells/s", text::si(effort.rate() * grid.size.cells() as f64))
                }
                None => format!("{} a second", text::si(effort.rate())),
            });
            self.bar.set_position(world.generation() - self.first_generation);
        }
    }
}
