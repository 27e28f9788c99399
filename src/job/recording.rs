//! Many generations of one world: in a file, or in memory.
//!
//! Every frame of a recording shares one box. A grid's is known from the start, so its frames are
//! drawn as they come. The plane's is known only at the end, so its trees wait in a temporary file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use super::common::{Event, Events};
use crate::error::{Error, Result};
use crate::format::{FrameFormat, FrameWriter, Framing, Subject};
use crate::grid::{Grid, Layout, Rectangle, Space};
use crate::quadtree::{PlaneCells, Tree};
use crate::state::generation_after;
use crate::sys::{OutputFile, PartialFile, memory};
use crate::world::World;

/// Frames that cannot be written yet, one after another. The last ones can be taken back.
struct Spool {
    file: File,
    frames: Vec<SpooledFrame>,
}

#[derive(Clone, Copy)]
struct SpooledFrame {
    generation: u64,
    /// Where its bytes end.
    end: u64,
    /// These two are for a tree.
    bounds: Option<Rectangle>,
    live_background: bool,
}

impl Spool {
    fn new(file: File) -> Self {
        Self { file, frames: Vec::new() }
    }

    fn length(&self) -> u64 {
        self.frames.last().map_or(0, |frame| frame.end)
    }

    /// Adds a frame as `writer` encodes it, or without one, as the plane's tree.
    fn add(&mut self, world: &mut World, writer: Option<&mut FrameWriter>) -> Result<()> {
        let (generation, live_background) = (world.generation(), world.has_live_background());
        self.file.seek(SeekFrom::Start(self.length()))?;
        let mut out = BufWriter::new(&mut self.file);
        let bounds = world.with_cells(|cells| match (writer, cells) {
            (Some(writer), cells) => writer.write_frame(generation, cells, &mut out).map(|()| None),
            (None, Subject::Plane(cells)) => {
                out.write_all(&cells.tree.to_bytes())?;
                Ok(cells.tree.bounds())
            }
            (None, Subject::Grid(_)) => Err(Error::argument("a grid's frames are not trees")),
        })?;
        let end = out.stream_position()?;
        self.frames.push(SpooledFrame { generation, end, bounds, live_background });
        Ok(())
    }

    /// The box that holds all its trees.
    fn layout(&self, space: Space) -> Layout {
        let bounds = self.frames.iter().filter_map(|frame| frame.bounds);
        Layout::new(space, bounds.reduce(Rectangle::union))
    }

    fn for_each_tree(
        &mut self,
        mut visit: impl FnMut(u64, &PlaneCells) -> Result<()>,
    ) -> Result<()> {
        self.file.rewind()?;
        let mut start: u64 = 0;
        for &SpooledFrame { generation, end, live_background, .. } in &self.frames {
            let mut bytes: Vec<u8> = vec![0; (end - start) as usize];
            self.file.read_exact(&mut bytes)?;
            let tree =
                Tree::from_bytes(&bytes).ok_or(io::Error::other("a temporary file has changed"))?;
            visit(generation, &PlaneCells { tree: Arc::new(tree), live_background })?;
            start = end;
        }
        Ok(())
    }
}

/// A GIF, or a file of frames, that is being written.
pub struct Recording {
    file: PartialFile,
    format: FrameFormat,
    framing: Framing,
    space: Space,
    /// None until the box is known.
    writer: Option<FrameWriter>,
    /// None if frames go straight to the file.
    spool: Option<Spool>,
}

impl Recording {
    /// Only with `may_rewind` can frames be taken back.
    pub fn new(
        output: &OutputFile,
        format: FrameFormat,
        framing: Framing,
        world: &mut World,
        may_rewind: bool,
    ) -> Result<Self> {
        let layout = Some(world.layout()).filter(|layout| layout.is_grid());
        let writer = layout.map(|layout| FrameWriter::new(format, layout, framing)).transpose()?;
        let mut file = output.create()?;
        let spool = match &writer {
            // An array's header gives the number of frames.
            Some(writer) if !may_rewind && format != FrameFormat::Npy => {
                writer.write_header(0, &mut file)?;
                None
            }
            _ => Some(Spool::new(output.temporary_file()?)),
        };
        Ok(Self { file, format, framing, space: world.space(), writer, spool })
    }

    pub fn add_frame(&mut self, world: &mut World) -> Result<()> {
        let generation = world.generation();
        match (&mut self.spool, &mut self.writer) {
            (Some(spool), writer) => spool.add(world, writer.as_mut())?,
            (None, Some(writer)) => {
                world.with_cells(|cells| writer.write_frame(generation, cells, &mut self.file))?
            }
            (None, None) => {}
        }
        Ok(self.file.flush()?)
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) {
        if let Some(spool) = &mut self.spool {
            spool.frames.retain(|frame| frame.generation <= generation);
        }
    }

    /// Writes whatever has been waiting, and gives the file back to be committed.
    pub fn finish(mut self, events: Events<'_>) -> Result<PartialFile> {
        let has_trees = self.writer.is_none();
        let mut writer = match self.writer.take() {
            Some(writer) => writer,
            None => self.writer_for_trees()?,
        };
        if let Some(mut spool) = self.spool {
            let total = spool.frames.len() as u64;
            writer.write_header(total, &mut self.file)?;
            if has_trees {
                let mut done: u64 = 0;
                spool.for_each_tree(|generation, cells| {
                    events(Event::Progress { unit: "frames drawn", done, total });
                    done += 1;
                    writer.write_frame(generation, Subject::Plane(cells), &mut self.file)
                })?;
            } else {
                spool.file.rewind()?;
                io::copy(&mut (&spool.file).take(spool.length()), &mut self.file)?;
            }
        }
        writer.write_trailer(&mut self.file)?;
        Ok(self.file)
    }

    /// Fails if the frames have turned out too large for their scale or their format.
    pub fn check_size(&self) -> Result<()> {
        if self.writer.is_some() { Ok(()) } else { self.writer_for_trees().map(drop) }
    }

    /// The same frames of the plane, as a GIF in another file, at a scale that fits.
    pub fn shrunk_into(self, output: &OutputFile) -> Result<Self> {
        let framing = Framing { scale: None, ..self.framing };
        Ok(Self { file: output.create()?, format: FrameFormat::Gif, framing, ..self })
    }

    fn writer_for_trees(&self) -> Result<FrameWriter> {
        let layout = self.spool.as_ref().map(|spool| spool.layout(self.space));
        FrameWriter::new(self.format, layout.unwrap_or(Layout::new(self.space, None)), self.framing)
    }
}

impl World {
    /// Runs some generations, and returns the cells of this one and of every `every`-th after it.
    ///
    /// They are those of `area`, or else of the whole grid, or of all that a pattern on the plane
    /// covers in any frame. That area is returned with them.
    ///
    /// ```
    /// use lifegrid::{EngineOptions, Pattern, Start, World};
    ///
    /// let mut glider = World::new(&Start::pattern(Pattern::named("glider")?), &EngineOptions::default())?;
    /// let (area, frames) = glider.record(8, 4.try_into().unwrap(), None)?;
    /// assert_eq!((area.to_string(), frames.len()), ("-1,-1,5x5".into(), 3));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn record(
        &mut self,
        generations: u64,
        every: std::num::NonZeroU64,
        area: Option<Rectangle>,
    ) -> Result<(Rectangle, Vec<Grid>)> {
        generation_after(self.generation(), generations)?;
        let later_frames = generations / every;
        let check_room = |area: Rectangle| {
            let bytes = (area.size()?.words() * 4).saturating_mul(later_frames.saturating_add(1));
            memory::require(bytes, "the recording").map(|()| area)
        };
        let run = |take_frame: &mut dyn FnMut(&mut Self) -> Result<()>, world: &mut Self| {
            take_frame(world)?;
            for _ in 0..later_frames {
                world.advance(every.get())?;
                take_frame(world)?;
            }
            world.advance(generations % every)
        };
        let mut frames: Vec<Grid> = Vec::new();
        if let Some(area) = area.or(self.space().grid().map(|grid| grid.size.whole())) {
            check_room(area)?;
            run(&mut |world| world.cells_in(area).map(|cells| frames.push(cells)), self)?;
            return Ok((area, frames));
        }
        let mut spool = Spool::new(tempfile::tempfile()?);
        run(&mut |world| spool.add(world, None), self)?;
        let area = check_room(spool.layout(self.space()).area)?;
        spool.for_each_tree(|_, cells| cells.read(area).map(|cells| frames.push(cells)))?;
        Ok((area, frames))
    }
}
