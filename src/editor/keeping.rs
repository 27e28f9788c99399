//! Saving, and knowing what would be lost without it.

use std::path::Path;

use super::history::{Drawing, OwnFile};
use super::shelf::Shelved;
use super::state::Editor;
use crate::error::Result;
use crate::format::{Format, Target};
use crate::rule::Rule;

impl Editor {
    pub fn file(&self) -> Option<&OwnFile> {
        self.context.file.as_ref()
    }

    /// Whether the world holds drawing that has not been saved.
    pub fn has_unsaved_drawing(&self) -> bool {
        self.context.drawing != Drawing::Saved
    }

    /// The latest rule, if it is in no file and has no name.
    pub fn unsaved_rule(&self) -> Option<Rule> {
        let later = self.context.timeline.changes_after(self.generation()).next_back();
        let rule = later.map_or(self.world.rule(), |moment| moment.rule);
        (!self.kept_rules.contains(&rule) && !rule.is_known()).then_some(rule)
    }

    /// Records that the world's rule is in a file.
    pub fn mark_rule_kept(&mut self) {
        self.kept_rules.insert(self.world.rule());
    }

    /// The latest work that was replaced without being saved.
    pub fn shelved(&self) -> Option<&Shelved> {
        self.shelf.last()
    }

    /// Saves this generation.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let target = Target::new(path)?;
        target.save(|out, options| self.world.write(out, options))?;
        if self.context.timeline.changes_after(self.generation()).next().is_none() {
            self.context.drawing = Drawing::Saved;
        }
        if matches!(target.options.format, Format::Rle | Format::Macrocell | Format::Snapshot) {
            self.mark_rule_kept();
        }
        Ok(())
    }

    /// Saves this generation, and makes that the world's own file.
    pub fn save_as(&mut self, path: &Path) -> Result<()> {
        self.save(path)?;
        self.context.file = Some(OwnFile { path: path.to_owned(), may_be_replaced: true });
        Ok(())
    }

    /// Saves a generation that has every edit.
    pub fn save_drawing(&mut self, path: &Path) -> Result<()> {
        self.go_to_last_change()?;
        self.save(path)
    }

    /// Saves any rule, which need not be the world's.
    pub fn save_rule(&mut self, rule: Rule, path: &Path) -> Result<()> {
        Shelved::of_rule(&rule)?.save(path)?;
        self.kept_rules.insert(rule);
        Ok(())
    }

    /// Saves what [`Self::shelved`] gives, and takes it off the shelf.
    pub fn save_shelved(&mut self, path: &Path) -> Result<()> {
        self.shelf.last_mut().map_or(Ok(()), |shelved| shelved.save(path))?;
        self.shelf.pop();
        Ok(())
    }
}
