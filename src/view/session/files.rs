//! Saving from the window, where there is no one to ask for a name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Located, Result};
use crate::format::AtomicFile;
use crate::rule::{Rule, named};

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
pub fn save_new(extension: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let here = std::env::current_dir().and_then(|folder| claim(&folder, extension));
    let path = here
        .or_else(|error| claim(&dirs::home_dir().ok_or(error)?, extension))
        .at("cannot create a file to save in")?;
    write(&path).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}

fn save_bytes(extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let write = |path: &Path| {
        let mut file = AtomicFile::create(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    save_new(extension, |path| write(path).at(format_args!("cannot write {}", path.display())))
}

pub fn save_rule(rule: &Rule) -> Result<PathBuf> {
    let comments = format!(
        "# {}\n# Entry 0 comes first. The index is weighted 256 128 64 / 32 16 8 / 4 2 1.\n",
        named::label(rule)
    );
    save_bytes("txt", (comments + &rule.digit_rows().join("\n") + "\n").as_bytes())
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
    save_bytes("png", &bytes)
}
