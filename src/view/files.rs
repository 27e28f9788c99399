//! Opening a file that may hold a pattern or a rule, and saving where there is no one to ask for a name.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::editor::{Editor, ReplacedDrawing};
use crate::error::{Located, Result};
use crate::format::{Meter, Pattern, ReadOptions};
use crate::rule::Rule;
use crate::sys::PartialFile;

/// What a file holds.
pub enum Dropped {
    Pattern(Box<Pattern>),
    Rule(Rule),
}

pub fn open(path: &Path, meter: &Meter) -> Result<Dropped> {
    // A table laid out as 8 rows of 64 is also a board, but is surely meant as a rule.
    let is_table = |pattern: &Pattern| matches!(pattern.header().declared.height, 1 | 8);
    let is_text = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    match (ReadOptions::new().metered(meter).open(path), Rule::open(path)) {
        (Ok(pattern), rule) if rule.is_err() || !is_table(&pattern) => {
            Ok(Dropped::Pattern(Box::new(pattern)))
        }
        (Err(as_pattern), Err(as_rule)) if is_text => {
            Err(as_pattern.advise(format_args!("nor is it a rule file ({as_rule})")))
        }
        (Err(as_pattern), Err(_)) => Err(as_pattern),
        (_, rule) => rule.map(Dropped::Rule),
    }
}

/// Claims the first free name of the form `lifegrid-001.EXTENSION`.
fn claim(folder: &Path, extension: &str) -> io::Result<PathBuf> {
    let mut number: u64 = 0;
    loop {
        number += 1;
        let path = folder.join(format!("lifegrid-{number:03}.{extension}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|_| path),
        }
    }
}

/// Has `write` fill a new file in the current folder, or in the home folder if that is read-only.
fn save_new(extension: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let here = std::env::current_dir().and_then(|folder| claim(&folder, extension));
    let path = here
        .or_else(|error| claim(&dirs::home_dir().ok_or(error)?, extension))
        .at("cannot create a file to save in")?;
    write(&path).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}

pub fn save_cells(editor: &mut Editor) -> Result<PathBuf> {
    save_new(ReplacedDrawing::extension_for(editor.world()), |path| editor.save(path))
}

/// Saves every drawing and rule that would otherwise be lost, and tells `saved` of each file.
pub fn save_all_work(editor: &mut Editor, mut saved: impl FnMut(PathBuf)) -> Result<()> {
    // Replaced drawings need no device, so they come first.
    while let Some(replaced) = editor.replaced() {
        saved(save_new(replaced.extension, |path| editor.save_replaced(path))?);
    }
    if editor.has_unsaved_drawing() {
        saved(save_new(ReplacedDrawing::extension_for(editor.world()), |path| {
            editor.save_drawing(path)
        })?);
    }
    if let Some(rule) = editor.unsaved_rule() {
        saved(save_rule(editor, rule)?);
    }
    Ok(())
}

pub fn save_rule(editor: &mut Editor, rule: Rule) -> Result<PathBuf> {
    save_new("txt", |path| editor.save_rule(rule, path))
}

pub fn save_screenshot(rgba: &[u8], [width, height]: [u32; 2]) -> Result<PathBuf> {
    let mut bytes: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(rgba))
        .map_err(io::Error::other)?;
    save_new("png", |path| {
        PartialFile::replace(path, |file| Ok(io::Write::write_all(file, &bytes)?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_file_is_a_pattern_or_a_rule() {
        let folder = tempfile::tempdir().unwrap();
        let dropped = |contents: &str| {
            let path = folder.path().join("dropped.txt");
            fs::write(&path, contents).unwrap();
            open(&path, &Meter::default())
        };
        assert!(matches!(dropped("x = 3, y = 1, rule = B36/S23\n3o!"), Ok(Dropped::Pattern(_))));
        assert!(
            dropped("1 0\n1\n").is_err_and(|error| error.to_string().contains("nor is it a rule"))
        );
        let table = Rule::life().digit_rows().join("\n");
        assert!(matches!(dropped(&table), Ok(Dropped::Rule(rule)) if rule == Rule::life()));
    }
}
