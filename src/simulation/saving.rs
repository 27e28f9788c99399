//! Writing a simulation out.

use std::io::Write;
use std::path::Path;

use super::state::Simulation;
use crate::error::Result;
use crate::format::{Document, Excerpt, Format, Target, WriteOptions};
use crate::grid::Region;

impl Simulation {
    /// Writes the cells to a file. The extension chooses the [`Format`], and a further `.gz`
    /// compresses it. [`notes`](Self::notes) says if the format could not keep something.
    ///
    /// The file is replaced atomically, so a failure leaves whatever was there before.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Target::new(path.as_ref())?.save(|out, options| self.write_to(out, options))
    }

    /// Writes the cells in a format, and flushes `out`. A failure may leave part of a file there.
    ///
    /// ```
    /// use lifegrid::{Format, Pattern, Simulation};
    ///
    /// let mut simulation = Simulation::builder().pattern(Pattern::named("blinker")?).build()?;
    /// let mut rle = Vec::new();
    /// simulation.write_to(&mut rle, Format::Rle)?;
    /// assert!(rle.ends_with(b"x = 3, y = 1, rule = B3/S23\n3o!\n"));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn write_to(
        &mut self,
        mut out: impl Write,
        options: impl Into<WriteOptions>,
    ) -> Result<()> {
        let options: WriteOptions = options.into();
        options.write(&mut self.document(options)?, &mut out)
    }

    /// The smallest region that holds every live cell, if any is alive.
    pub fn live_region(&mut self) -> Result<Option<Region>> {
        Ok(Excerpt::find(&mut self.document(Format::Rle.into())?, false)?.region())
    }

    fn document(&mut self, options: WriteOptions) -> Result<Document<'_>> {
        let is_within_margin = self.provenance.plane_until >= Some(self.generation);
        // Nothing of the pattern has reached the margin's corner.
        let live_background = is_within_margin.then(|| self.cell(0, 0)).transpose()?;
        Ok(Document {
            live_background,
            rule: self.rule(),
            layout: self.topology().into(),
            plane: None,
            generation: self.generation,
            is_for_plane: options.is_for_plane || is_within_margin,
            framing: options.framing,
            provenance: &self.provenance,
            cells: &mut *self.engine,
            notes: &mut self.notes,
        })
    }
}
