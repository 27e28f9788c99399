//! Drawings that were replaced before they were saved.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::areas::{self, MODEST_CELLS};
use crate::error::{Located, Result};
use crate::format::Format;
use crate::rule::{Rule, named};
use crate::simulation::{Scene, World};
use crate::sys::{AtomicFile, Destination};

/// A pattern on the plane that has cells in more 16x16 squares is kept as macrocell.
const MODEST_LEAVES: f64 = 65_536.0;

/// Work as the file that it would be saved as. A large one waits in a temporary file.
pub struct Shelved {
    pub extension: &'static str,
    contents: tempfile::SpooledTempFile,
}

impl Shelved {
    pub fn of(world: &mut dyn World) -> Result<Self> {
        let extension = Self::extension_for(world);
        let mut contents = tempfile::spooled_tempfile(1 << 20);
        world.write(&mut contents, extension.parse::<Format>()?.into())?;
        Ok(Self { extension, contents })
    }

    pub fn of_rule(rule: &Rule) -> Result<Self> {
        let mut contents = tempfile::spooled_tempfile(1 << 20);
        writeln!(contents, "# {}", named::label(rule))?;
        writeln!(
            contents,
            "# Entry 0 comes first. The index is weighted 256 128 64 / 32 16 8 / 4 2 1."
        )?;
        writeln!(contents, "{}", rule.digit_rows().join("\n"))?;
        Ok(Self { extension: "txt", contents })
    }

    /// The most widely read format that keeps all of a world at a modest length.
    pub fn extension_for(world: &mut dyn World) -> &'static str {
        let suits_golly = areas::suits_golly(world);
        match world.scene() {
            Scene::Grid(simulation) if simulation.size().cells() <= MODEST_CELLS => "rle",
            Scene::Plane(cells) if suits_golly => {
                let fits_a_grid = cells.tree.bounds().is_none_or(|bounds| bounds.size().is_ok());
                if fits_a_grid && cells.tree.occupied_leaves() <= MODEST_LEAVES {
                    "rle"
                } else {
                    "mc"
                }
            }
            Scene::Grid(_) | Scene::Plane(_) => "lgrid",
        }
    }

    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        let mut save = || -> io::Result<()> {
            let mut file = AtomicFile::create(&Destination::of(path)?)?;
            self.contents.rewind()?;
            io::copy(&mut self.contents, &mut file)?;
            file.commit()
        };
        save().at(format_args!("cannot write {}", path.display()))
    }
}
