//! The commands that change the cells or the rule.

use std::path::PathBuf;

use super::following::Follower;
use super::state::Worker;
use crate::editor::Edit;
use crate::error::Result;
use crate::format::{Meter, Pattern};
use crate::grid::{Soup, Topology};
use crate::rule::Rule;
use crate::view::files::{self, Dropped};
use crate::view::messages::{Change, Notice};

impl Worker {
    pub(super) fn change(&mut self, command: Change) -> Result<()> {
        let is_spent = self.idle_detector.is_over();
        if !matches!(command, Change::NextSoup(_)) {
            self.idle_detector.keep_for_ever();
        }
        let topology = self.editor.soup_topology();
        let rule = self.editor.world().rule();
        let editor = &mut self.editor;
        match command {
            Change::Reset => editor.reset()?,
            Change::Clear => editor.clear()?,
            Change::Reseed => {
                self.start_soup(Soup::new(Soup::fresh_seed(), self.density)?, topology, rule)?
            }
            Change::Soup(soup, topology, rule) => self.start_soup(soup, topology, rule)?,
            Change::FullSize(soup, rule) => {
                self.start_soup(soup, self.editor.roomy_topology(), rule)?
            }
            Change::NextSoup(next) if is_spent => {
                let (rule, density) = next.unwrap_or((rule, self.density));
                self.start_soup(Soup::new(Soup::fresh_seed(), density)?, topology, rule)?;
                self.idle_detector.renew();
            }
            Change::NextSoup(_) => {}
            Change::Builtin(name) => {
                editor.start_pattern(Pattern::named(name)?, None)?;
                self.introduce_world()?;
            }
            Change::Open(path, meter) => match self.open(path, &meter) {
                Err(_) if meter.is_cancelled() => self.remark("The file was not opened"),
                outcome => outcome?,
            },
            Change::Reshape(space) => {
                editor.reshape(space)?;
                self.introduce_world()?;
            }
            Change::Rule(rule) => editor.set_rule(rule)?,
            // The view stays still under a stroke.
            Change::StrokeTo(place) => return editor.stroke_to(place),
            Change::EndStroke => editor.end_stroke(),
            Change::Stamp { cells, corner } => editor.stamp(&cells, corner)?,
            Change::Selection(edit) => editor.edit_selection(edit)?,
            Change::Cut => {
                self.copy()?;
                self.editor.edit_selection(Edit::ClearInside)?;
            }
            Change::Undo if editor.undo()? => {}
            Change::Undo => self.remark("There is nothing to undo"),
            Change::Redo if editor.redo()? => {}
            Change::Redo => self.remark("There is nothing to redo"),
        }
        // After a change, the engine may be far slower than it has been, and a spaceship may be gone.
        self.restart_clock();
        if let Some(follower @ Follower::Spaceship { .. }) = &mut self.follower {
            *follower = Follower::of(self.editor.world(), None)?;
        }
        Ok(())
    }

    fn start_soup(&mut self, soup: Soup, topology: Topology, rule: Rule) -> Result<()> {
        self.editor.start_soup(soup, topology, rule)?;
        self.density = soup.density();
        self.report_soup();
        Ok(())
    }

    fn open(&mut self, path: PathBuf, meter: &Meter) -> Result<()> {
        match files::open(&path, meter)? {
            Dropped::Pattern(pattern) => {
                self.editor.start_pattern(*pattern, Some(path))?;
                self.introduce_world()
            }
            Dropped::Rule(rule) => {
                self.editor.set_rule(rule)?;
                self.editor.mark_rule_kept();
                self.notify(Notice::Message(
                    format!("The rule is now {}. S starts a soup in it.", rule.label()).into(),
                ));
                Ok(())
            }
        }
    }
}
