//! Running at a speed, and going to a generation.

use std::time::{Duration, Instant};

use super::state::{TargetGeneration, Worker};
use crate::error::{ErrorKind, Result};
use crate::state::generation_after;
use crate::sys::text;
use crate::view::messages::{Notice, Time};

/// A command that comes after a goal waits this long for it, and then acts on whatever has been reached.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl Worker {
    pub(super) fn travel(&mut self, command: Time) -> Result<()> {
        let now = self.goal.map_or(self.editor.generation(), |goal| goal.generation);
        let generation = match command {
            Time::Run(running) => {
                self.running = running;
                self.goal = None;
                self.restart_clock();
                return Ok(());
            }
            Time::Speed(speed) => {
                self.pacer.speed = speed;
                return Ok(());
            }
            Time::Step => generation_after(now, 1)?,
            Time::StepBack if now == 0 => {
                self.remark("This is generation 0");
                return Ok(());
            }
            Time::StepBack => now - 1,
            Time::GoTo(generation) => generation,
        };
        // A held key must not put the picture off for ever.
        let since = self.goal.map_or_else(Instant::now, |goal| goal.since);
        self.goal = Some(TargetGeneration { generation, since });
        Ok(())
    }

    /// Reaches the goal, or gives it up.
    pub(super) fn arrive(&mut self) -> Result<()> {
        let start = Instant::now();
        while self.goal.is_some() && start.elapsed() < LONGEST_WAIT {
            self.step()?;
        }
        if self.goal.take().is_some() {
            let reached = text::grouped(self.editor.generation());
            self.remark(format!("Stopped on the way, at generation {reached}"));
        }
        Ok(())
    }

    pub(super) fn step(&mut self) -> Result<()> {
        let before = self.editor.generation();
        let outcome = match self.goal {
            Some(goal) => self.pursue(goal.generation),
            None if self.is_on_plane() => self.step_plane(before),
            None => self.step_grid(before),
        };
        match outcome {
            Err(error) if error.kind() != ErrorKind::Device => {
                self.notify(Notice::Halted(error));
                self.running = false;
                self.goal = None;
            }
            outcome => outcome?,
        }
        let has_stepped = self.editor.generation() != before;
        self.stale |= has_stepped;
        self.uncounted |= has_stepped;
        Ok(())
    }

    fn pursue(&mut self, generation: u64) -> Result<()> {
        if self.editor.generation() != generation {
            self.passing_on_notes(|editor| editor.approach(generation))?;
        }
        if self.editor.generation() == generation {
            self.goal = None;
        }
        Ok(())
    }

    fn step_grid(&mut self, generation: u64) -> Result<()> {
        let generations = self.pacer.take(Instant::now());
        if generations > 0 {
            let before = self.editor.world().effort().time;
            self.passing_on_notes(|editor| {
                editor.advance(generations, |world, most| world.advance(most))
            })?;
            let took = self.editor.world().effort().time - before;
            self.pacer.record(self.editor.generation() - generation, took, self.painting);
        }
        Ok(())
    }

    fn step_plane(&mut self, generation: u64) -> Result<()> {
        generation_after(generation, 1)?;
        let start = Instant::now();
        let target = generation.saturating_add(self.pacer.due_on_plane(start, generation));
        // Stepping gets at least as long as showing it takes.
        let deadline = start + self.painting.max(self.setup.frame / 2);
        while self.editor.generation() < target && Instant::now() < deadline {
            let left = target - self.editor.generation();
            self.passing_on_notes(|editor| {
                editor.advance(left, |world, most| world.advance_briefly(most))
            })?;
        }
        self.pacer.repay(self.editor.generation() - generation);
        Ok(())
    }
}
