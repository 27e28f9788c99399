//! Drawings that were replaced before they were saved.

use std::io::{self, Seek};
use std::path::Path;

use crate::error::{Located, Result};
use crate::format::Format;
use crate::grid::Size;
use crate::simulation::state::Simulation;
use crate::sys::{AtomicFile, Destination};

/// A larger grid is kept as a snapshot and not as RLE.
pub const MODEST_CELLS: u64 = 1 << 28;

/// A drawing as the file that it would be saved as. A large one waits in a temporary file.
pub struct Shelved {
    pub extension: &'static str,
    contents: tempfile::SpooledTempFile,
}

impl Shelved {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        let extension = Self::extension_for(simulation.size());
        let mut contents = tempfile::spooled_tempfile(1 << 20);
        simulation.write_to(&mut contents, extension.parse::<Format>()?)?;
        Ok(Self { extension, contents })
    }

    pub fn extension_for(grid: Size) -> &'static str {
        if grid.cells() <= MODEST_CELLS { "rle" } else { "lgrid" }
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
