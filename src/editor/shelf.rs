//! Drawings that were replaced before they were saved.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::areas::{self, MODEST_CELLS};
use crate::error::Result;
use crate::format::Format;
use crate::rule::Rule;
use crate::sys::PartialFile;
use crate::world::World;

/// A pattern on the plane that has cells in more 16x16 squares is kept as macrocell.
const MODEST_LEAVES: f64 = 65_536.0;

/// Work as the file that it would be saved as. A large one waits in a temporary file.
pub struct ReplacedDrawing {
    pub extension: &'static str,
    contents: tempfile::SpooledTempFile,
}

impl ReplacedDrawing {
    pub fn of(world: &mut World) -> Result<Self> {
        let extension = Self::extension_for(world);
        let mut contents = tempfile::spooled_tempfile(1 << 20);
        world.write_to(&mut contents, extension.parse::<Format>()?)?;
        Ok(Self { extension, contents })
    }

    pub fn of_rule(rule: &Rule) -> Result<Self> {
        let mut contents = tempfile::spooled_tempfile(1 << 20);
        writeln!(contents, "# {}", rule.label())?;
        writeln!(
            contents,
            "# Entry 0 comes first. The index is weighted 256 128 64 / 32 16 8 / 4 2 1."
        )?;
        writeln!(contents, "{}", rule.digit_rows().join("\n"))?;
        Ok(Self { extension: "txt", contents })
    }

    /// The most widely read format that keeps all of a world at a modest length.
    pub fn extension_for(world: &mut World) -> &'static str {
        let suits_golly = areas::suits_golly(world);
        match world {
            World::Simulation(simulation) if simulation.size().cells() <= MODEST_CELLS => "rle",
            World::Plane(plane) if suits_golly => {
                let cells = plane.all_cells();
                let fits_a_grid = cells.tree.bounds().is_none_or(|bounds| bounds.size().is_ok());
                if fits_a_grid && cells.tree.occupied_leaves() <= MODEST_LEAVES {
                    "rle"
                } else {
                    "mc"
                }
            }
            _ => "lgrid",
        }
    }

    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        PartialFile::replace(path, |file| {
            self.contents.rewind()?;
            Ok(io::copy(&mut self.contents, file).map(drop)?)
        })
    }
}
