//! The commands that copy, save and quit.

use std::path::{Path, PathBuf};

use super::state::Worker;
use crate::editor::{Clipping, MODEST_CELLS, OwnFile, ReplacedDrawing, areas};
use crate::error::{Error, Result};
use crate::format::{Format, WriteOptions};
use crate::view::draw::Canvas;
use crate::view::files;
use crate::view::keys::COMMAND;
use crate::view::messages::{Export, Loss, Notice, Unsaved};
use crate::world::World;

impl Worker {
    /// Says whether to quit.
    pub(super) fn keep(&mut self, command: Export) -> Result<bool> {
        match command {
            Export::Copy => self.copy()?,
            Export::Save => match self.editor.file().cloned() {
                Some(OwnFile { path, may_be_replaced: true }) => self.save_as(path)?,
                Some(_) => self.notify(Notice::NeedsName),
                None => {
                    let path = files::save_cells(&mut self.editor)?;
                    self.tell_saved(&path);
                    self.remark(format!(
                        "Saved {}. {COMMAND}+Shift+S chooses a name.",
                        path.display()
                    ));
                }
            },
            Export::SaveAs(path) => self.save_as(path)?,
            Export::SaveRule(rule) => {
                let path = files::save_rule(&mut self.editor, rule)?;
                self.tell_saved(&path);
            }
            Export::Screenshot => {
                self.paint()?;
                let camera = &self.setup.camera;
                let pixels = Canvas::capture(&self.setup.gpu, self.setup.picture.clone(), camera)?;
                self.tell_saved(&files::save_screenshot(&pixels, camera.viewport)?);
            }
            Export::Quit(Unsaved::Ask) => match self.loss() {
                Some(loss) => self.notify(Notice::Unsaved(loss)),
                None => return Ok(true),
            },
            Export::Quit(Unsaved::Save) => {
                let notify = &self.setup.notify;
                files::save_all_work(&mut self.editor, |path| notify(saved(&path)))?;
                return Ok(true);
            }
            Export::Quit(Unsaved::Discard) => return Ok(true),
        }
        Ok(false)
    }

    fn loss(&self) -> Option<Loss> {
        let loss = Loss {
            drawing: self.editor.has_unsaved_drawing(),
            earlier_drawings: self.editor.replaced_count(),
            rule: self.editor.unsaved_rule(),
        };
        (loss.drawing || loss.earlier_drawings > 0 || loss.rule.is_some()).then_some(loss)
    }

    fn save_as(&mut self, mut path: PathBuf) -> Result<()> {
        if path.extension().is_none() {
            path.set_extension(ReplacedDrawing::extension_for(self.editor.world()));
            // Nobody has been asked about replacing a file of that name.
            if path.exists() {
                return Err(Error::argument(
                    "it is there already; give its whole name to replace it",
                )
                .at(path.display()));
            }
        }
        self.idle_detector.keep_for_ever();
        let notify = self.setup.notify.clone();
        self.passing_on_notes(|editor| editor.save_as(&path).inspect(|()| notify(saved(&path))))
    }

    fn tell_saved(&self, path: &Path) {
        self.notify(saved(path));
    }

    /// Copies the selection, or the whole pattern.
    pub(super) fn copy(&mut self) -> Result<()> {
        let selection = self.editor.selection();
        let world = self.editor.world();
        let area =
            selection.map_or_else(|| areas::find_pattern_if_small(world), |area| Ok(Some(area)))?;
        let is_across_seam = area.is_some_and(|area| world.space().clip(area) != Some(area));
        let is_cut_out = selection.is_some() || is_across_seam || !areas::suits_golly(world);
        let rle = match area.filter(|_| is_cut_out) {
            Some(area) => as_rle(&mut areas::excerpt(world, area)?)?,
            None => as_rle(world)?,
        };
        let clipping = area.and_then(|area| Clipping::of_area(world, area).ok());
        self.notify(Notice::Copied(rle, clipping));
        Ok(())
    }
}

fn saved(path: &Path) -> Notice {
    Notice::Message(format!("Saved {}", path.display()).into())
}

/// Without its grid, so that it can be pasted anywhere.
fn as_rle(world: &mut World) -> Result<String> {
    if world.count()?.population > (MODEST_CELLS / 16).into() {
        return Err(Error::argument("the pattern is too large for the clipboard; save it instead"));
    }
    let mut rle: Vec<u8> = Vec::new();
    world.write_to(&mut rle, WriteOptions::new(Format::Rle).for_plane(true))?;
    Ok(String::from_utf8_lossy(&rle).into_owned())
}
