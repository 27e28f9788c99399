//! Stepping, and going back over the generations so far.

use std::time::{Duration, Instant};

use super::history::ResetPoint;
use super::moment::WorldCopy;
use super::state::Editor;
use super::timeline::{LARGEST_RECORDED, Reach};
use crate::error::{Error, Result};
use crate::sys::text;
use crate::world::World;

/// A step back runs for about this long,
const REPLAY: Duration = Duration::from_millis(30);
/// unless that would mean spending more than one part in this many on copying.
const STEPPING_PER_COPYING: u32 = 10;

impl Editor {
    pub fn reach(&self) -> Reach {
        self.context.timeline.reach(self.generation())
    }

    /// Has `step` advance the world by at most `generations`. It is given fewer if an edit was made on
    /// the way, which is then made again.
    pub fn advance(
        &mut self,
        generations: u64,
        step: impl FnOnce(&mut World, u64) -> Result<()>,
    ) -> Result<()> {
        self.leave_generation()?;
        let now = self.generation();
        let change = self.context.timeline.changes_after(now).next().cloned();
        let generations =
            change.as_ref().map_or(generations, |change| generations.min(change.generation - now));
        let before = self.world.effort().time;
        step(self.world(), generations)?;
        self.until_keyframe = self.until_keyframe.saturating_sub(self.world.effort().time - before);
        self.context.timeline.extend_to(self.world.generation());
        if let Some(change) = change.filter(|change| change.generation == self.generation()) {
            return self.restore(&change);
        }
        if self.until_keyframe.is_zero() {
            let copying = Instant::now();
            if let Some(moment) = WorldCopy::copy(self.world(), LARGEST_RECORDED)? {
                self.context.timeline.record_shortcut(moment);
            }
            self.until_keyframe = REPLAY.max(copying.elapsed() * STEPPING_PER_COPYING);
        }
        Ok(())
    }

    /// Gets nearer to a generation, past or future, in a fraction of a second.
    pub fn approach(&mut self, generation: u64) -> Result<()> {
        let now = self.generation();
        let first = self.reach().first;
        if generation < first {
            let is_start = match &self.context.start {
                ResetPoint::Here => true,
                ResetPoint::Kept(start) => start.generation == first,
                ResetPoint::Lost => false,
            };
            let first = text::grouped(first);
            return Err(Error::argument(if is_start {
                format!("this world starts at generation {first}")
            } else {
                format!("there was no room to keep the generations before {first}")
            }));
        }
        self.leave_generation()?;
        match self.context.timeline.at_or_before(generation).cloned() {
            Some(moment) if generation < now || moment.generation > now => self.restore(&moment),
            None if generation < now => {
                Err(Error::memory("there is no room to keep earlier generations"))
            }
            _ => self.advance(generation - now, |world, most| world.advance_briefly(most)),
        }
    }

    /// Goes to the latest edit, if that is within reach. What was drawn may since have died.
    pub(super) fn go_to_drawing(&mut self) -> Result<()> {
        let drawn_at = self.context.drawn_at;
        if drawn_at == self.generation() {
            return Ok(());
        }
        self.leave_generation()?;
        let drawn = self.context.timeline.changes().find(|moment| moment.generation == drawn_at);
        drawn.cloned().map_or(Ok(()), |drawn| self.restore(&drawn))
    }

    /// Records the world, if it has been changed in this generation.
    fn leave_generation(&mut self) -> Result<()> {
        self.gesture = None;
        if self.context.timeline.is_current() {
            return Ok(());
        }
        let is_start = matches!(self.context.start, ResetPoint::Here);
        let moment =
            WorldCopy::copy(self.world(), if is_start { u64::MAX } else { LARGEST_RECORDED })?;
        if is_start {
            self.context.start =
                moment.clone().map(Box::new).map_or(ResetPoint::Lost, ResetPoint::Kept);
        }
        self.context.timeline.record_change(moment);
        Ok(())
    }
}
