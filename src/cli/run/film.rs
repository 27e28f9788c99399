//! The frames of a `.gif`.
//!
//! A grid's are drawn as they come. How much of the plane to show is known only at the end, so its
//! frames wait in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use crate::cli::print;
use crate::cli::progress::Progress;
use crate::error::Result;
use crate::format::{Animation, Framing, Subject};
use crate::grid::{Layout, Rectangle, Space};
use crate::quadtree::{PlaneCells, Tree};
use crate::simulation::{Scene, World};
use crate::sys::AtomicFile;

pub enum Film {
    Drawn(Animation),
    Waiting(Reel),
}

pub struct Reel {
    file: AtomicFile,
    framing: Framing,
    space: Space,
    /// The first frame's grid, if it had one.
    nominal: Option<Rectangle>,
    /// One tree after another.
    trees: File,
    frames: Vec<Frame>,
}

struct Frame {
    generation: u64,
    bounds: Option<Rectangle>,
    live_background: bool,
    /// Where its tree ends.
    end: u64,
}

impl Film {
    pub fn new(file: AtomicFile, world: &mut dyn World, framing: Framing) -> Result<Self> {
        let layout = world.layout();
        let space = world.space();
        if space.grid().is_some() {
            return Ok(Self::Drawn(Animation::create(file, layout, framing)?));
        }
        let nominal = layout.is_grid().then_some(layout.area);
        Ok(Self::Waiting(Reel {
            file,
            framing,
            space,
            nominal,
            trees: tempfile::tempfile()?,
            frames: Vec::new(),
        }))
    }

    pub fn last_generation(&self) -> Option<u64> {
        match self {
            Self::Drawn(animation) => animation.last_generation(),
            Self::Waiting(reel) => reel.frames.last().map(|frame| frame.generation),
        }
    }

    pub fn add_frame(&mut self, world: &mut dyn World) -> Result<()> {
        let generation = world.generation();
        match (self, world.scene()) {
            (Self::Drawn(animation), Scene::Grid(cells)) => {
                animation.add_frame(generation, Subject::Grid(cells))
            }
            (Self::Waiting(reel), Scene::Plane(cells)) => reel.add_frame(generation, &cells),
            _ => unreachable!("a run's world stays of one kind"),
        }
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        match self {
            Self::Drawn(animation) => animation.rewind(generation),
            Self::Waiting(reel) => {
                reel.frames.retain(|frame| frame.generation <= generation);
                Ok(())
            }
        }
    }

    /// Ends the animation, and gives its file back to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        match self {
            Self::Drawn(animation) => animation.finish(),
            Self::Waiting(reel) => reel.draw(),
        }
    }
}

impl Reel {
    fn add_frame(&mut self, generation: u64, cells: &PlaneCells) -> Result<()> {
        let start = self.frames.last().map_or(0, |frame| frame.end);
        let bytes = cells.tree.to_bytes();
        self.trees.seek(SeekFrom::Start(start))?;
        self.trees.write_all(&bytes)?;
        self.frames.push(Frame {
            generation,
            bounds: cells.tree.bounds(),
            live_background: cells.live_background,
            end: start + bytes.len() as u64,
        });
        Ok(())
    }

    fn draw(mut self) -> Result<AtomicFile> {
        let bounds = self.frames.iter().filter_map(|frame| frame.bounds).reduce(Rectangle::union);
        let layout = Layout::on_plane(self.space, self.nominal, bounds, false);
        // The pattern may have outgrown the scale, and the run cannot be had again for the asking.
        if let Err(error) = Animation::raster(layout, self.framing) {
            self.framing.scale.take().ok_or_else(|| error.clone())?;
            print::note(format!("{error}, so the animation is drawn at that"));
        }
        let mut animation = Animation::create(self.file, layout, self.framing)?;
        let progress = Progress::new(self.frames.len() as u64, "frames drawn");
        self.trees.rewind()?;
        let mut trees = BufReader::new(self.trees);
        let mut start: u64 = 0;
        for (done, Frame { generation, live_background, end, .. }) in (0..).zip(self.frames) {
            progress.show(done);
            let mut bytes: Vec<u8> = vec![0; (end - std::mem::replace(&mut start, end)) as usize];
            trees.read_exact(&mut bytes)?;
            let tree =
                Tree::from_bytes(&bytes).ok_or(io::Error::other("a temporary file has changed"))?;
            let cells = PlaneCells { tree: Arc::new(tree), live_background };
            animation.add_frame(generation, Subject::Plane(&cells))?;
        }
        animation.finish()
    }
}
