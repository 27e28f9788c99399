//! The commands that look at the cells.

use super::following::Follower;
use super::state::Worker;
use crate::editor::areas;
use crate::error::{Error, Result};
use crate::grid::Rectangle;
use crate::objects;
use crate::sys::CancelToken;
use crate::sys::text;
use crate::view::messages::{Facts, Notice, View};

const GENERATIONS_TO_IDENTIFY: u64 = 120_000;

impl Worker {
    pub(super) fn view(&mut self, command: View) -> Result<()> {
        match command {
            View::Look(camera) => self.setup.camera = camera,
            View::Theme(theme) => self.theme = theme,
            View::Shown => self.unshown = false,
            View::Inspect(place) => self.inspected = place,
            View::Follow(false) => self.follower = None,
            View::Follow(true) => {
                self.arrive()?;
                let selection = self.editor.selection();
                let follower = Follower::of(self.editor.world(), selection)?;
                self.editor.select(None);
                self.remark(follower.in_words());
                self.follower = Some(follower);
            }
            View::FindPattern => {
                let area = self.subject()?;
                self.notify(Notice::Found(self.editor.space(), area));
            }
            View::Select(area) => self.editor.select(area),
            View::SelectAll => {
                self.editor.select(None);
                let area = self.subject()?;
                if area.is_none() {
                    self.remark("There are no cells to select");
                }
                self.editor.select(area);
            }
            View::Identify => {
                if let Err(error) = self.identify() {
                    self.notify(Notice::Identified(vec![("", error.to_string())]));
                }
            }
        }
        Ok(())
    }

    /// The selection, or else the pattern, or else a grid that is too large to search.
    fn subject(&mut self) -> Result<Option<Rectangle>> {
        self.arrive()?;
        if let Some(selection) = self.editor.selection() {
            return Ok(Some(selection));
        }
        let world = self.editor.world();
        match (areas::find_pattern_if_small(world)?, world.space().grid()) {
            (None, Some(grid)) if world.count()?.population != 0 => Ok(Some(grid.size.whole())),
            (pattern, _) => Ok(pattern),
        }
    }

    /// It may take seconds, so it is done on a thread of its own.
    fn identify(&mut self) -> Result<()> {
        self.identifying.cancel();
        self.identifying = CancelToken::new();
        let area = self.subject()?;
        let subject =
            if self.editor.selection().is_some() { "the selection" } else { "the whole pattern" };
        let world = self.editor.world();
        let cells = area.map(|area| areas::isolated(world, area)).transpose()?;
        let cells = cells.filter(|cells| cells.tree.bounds().is_some());
        let cells = cells.ok_or_else(|| Error::pattern("there are no cells to identify"))?;
        let rule = world.rule();
        let subject = format!(
            "{subject} of generation {}, alone on the plane",
            text::grouped(world.generation())
        );
        let cancel = self.identifying.clone();
        let notify = self.setup.notify.clone();
        std::thread::spawn(move || {
            let mut facts: Facts = vec![("subject", subject)];
            match objects::identify(&cells, rule, GENERATIONS_TO_IDENTIFY, &cancel) {
                Ok(identity) => {
                    facts.extend(identity.in_words("`lifegrid identify` can give it longer"))
                }
                Err(error) => facts.push(("", error.to_string())),
            }
            if !cancel.is_cancelled() {
                notify(Notice::Identified(facts));
            }
        });
        Ok(())
    }
}
