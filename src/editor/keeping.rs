//! Saving, and knowing what would be lost without it.

use std::path::Path;

use super::history::{Drawing, OwnFile, Savepoint};
use super::shelf::ReplacedDrawing;
use super::state::Editor;
use crate::error::Result;
use crate::format::{Format, WriteOptions};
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
        self.made_rule.filter(|rule| !self.kept_rules.contains(rule))
    }

    /// Records that the world's rule is in a file.
    pub fn mark_rule_kept(&mut self) {
        self.kept_rules.insert(self.world.rule());
    }

    /// The latest work that was replaced without being saved.
    pub fn replaced(&self) -> Option<&ReplacedDrawing> {
        self.replaced_drawings.last()
    }

    pub fn replaced_count(&self) -> usize {
        self.replaced_drawings.len()
    }

    /// Saves this generation.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        self.world.save(path)?;
        if self.context.drawn_at <= self.generation() {
            self.context.drawing = Drawing::Saved;
        }
        if matches!(
            WriteOptions::for_path(path)?.format,
            Format::Rle | Format::Macrocell | Format::Snapshot
        ) {
            self.mark_rule_kept();
        }
        Ok(())
    }

    /// Saves this generation, and makes that the world's own file.
    pub fn save_as(&mut self, path: &Path) -> Result<()> {
        self.save(path)?;
        self.context.file = Some(OwnFile { path: path.to_owned(), may_be_replaced: true });
        // Undoing an edit keeps the file, and gives cells that are not the ones in it.
        for Savepoint { context, moment, .. } in self.history.savepoints() {
            if context.number == self.context.number {
                context.file.clone_from(&self.context.file);
                if context.drawing == Drawing::Saved {
                    context.mark_unsaved(moment.generation);
                }
            }
        }
        Ok(())
    }

    /// Goes to the generation of the latest edit, and saves it.
    pub fn save_drawing(&mut self, path: &Path) -> Result<()> {
        self.go_to_drawing()?;
        self.save(path)
    }

    /// Saves any rule, which need not be the world's.
    pub fn save_rule(&mut self, rule: Rule, path: &Path) -> Result<()> {
        ReplacedDrawing::of_rule(&rule)?.save(path)?;
        self.kept_rules.insert(rule);
        Ok(())
    }

    /// Saves what [`Self::replaced`] gives, and forgets it.
    pub fn save_replaced(&mut self, path: &Path) -> Result<()> {
        self.replaced_drawings.last_mut().map_or(Ok(()), |replaced| replaced.save(path))?;
        self.replaced_drawings.pop();
        Ok(())
    }
}
