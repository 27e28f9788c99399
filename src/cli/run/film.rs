//! The frames of a `.gif`, or of `--frames`.
//!
//! A grid's are drawn as they come. How much of the plane to show may be known only at the end, and
//! then its frames wait in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use crate::cli::print;
use crate::cli::progress::Progress;
use crate::error::Result;
use crate::format::{Framing, Medium, Raster, Recording, Subject};
use crate::grid::{Layout, Rectangle, Space};
use crate::quadtree::{PlaneCells, Tree};
use crate::simulation::{Scene, World};
use crate::sys::AtomicFile;

/// A GIF with no longer side than this can hardly be seen.
const TINY: u32 = 200;

/// What a film is to be.
#[derive(Clone, Copy)]
pub struct Shot {
    pub medium: Medium,
    pub framing: Framing,
    /// Whether every frame is sure to have the first one's layout.
    pub is_layout_known: bool,
    pub may_rewind: bool,
}

pub struct Film {
    state: State,
    /// Those of its frames.
    generations: Vec<u64>,
}

enum State {
    Drawn(Recording),
    Waiting(Box<Reel>),
}

struct Reel {
    file: AtomicFile,
    medium: Medium,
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
    pub fn new(file: AtomicFile, world: &mut dyn World, shot: Shot) -> Result<Self> {
        let Shot { medium, framing, is_layout_known, may_rewind } = shot;
        let layout = world.layout();
        let state = if is_layout_known {
            let raster = medium.raster(layout, framing)?;
            tell_if_tiny(medium, &raster);
            State::Drawn(medium.create(file, raster, may_rewind)?)
        } else {
            State::Waiting(Box::new(Reel {
                file,
                medium,
                framing,
                space: world.space(),
                nominal: layout.is_grid().then_some(layout.area),
                trees: tempfile::tempfile()?,
                frames: Vec::new(),
            }))
        };
        Ok(Self { state, generations: Vec::new() })
    }

    pub fn add_frame(&mut self, world: &mut dyn World) -> Result<()> {
        let generation = world.generation();
        self.generations.push(generation);
        match (&mut self.state, world.scene()) {
            (State::Drawn(recording), Scene::Grid(cells)) => {
                recording.add_frame(generation, Subject::Grid(cells))
            }
            (State::Drawn(recording), Scene::Plane(cells)) => {
                recording.add_frame(generation, Subject::Plane(&cells))
            }
            (State::Waiting(reel), Scene::Plane(cells)) => reel.add_frame(generation, &cells),
            (State::Waiting(_), Scene::Grid(_)) => unreachable!("a grid's layout is known"),
        }
    }

    pub fn last_generation(&self) -> Option<u64> {
        self.generations.last().copied()
    }

    /// Drops the frames after `generation`.
    pub fn rewind(&mut self, generation: u64) -> Result<()> {
        self.generations.retain(|&kept| kept <= generation);
        match &mut self.state {
            State::Drawn(recording) => recording.rewind(generation)?,
            State::Waiting(reel) => reel.frames.retain(|frame| frame.generation <= generation),
        }
        Ok(())
    }

    /// Ends the film, and gives its file back to be committed.
    pub fn finish(self) -> Result<AtomicFile> {
        match self.state {
            State::Drawn(recording) => recording.finish(),
            State::Waiting(reel) => reel.draw(),
        }
    }
}

fn tell_if_tiny(medium: Medium, Raster { pixels, framing, .. }: &Raster) {
    if medium == Medium::Gif
        && framing.scale.is_none()
        && pixels.width().max(pixels.height()) < TINY
    {
        print::note(format!(
            "the animation is only {pixels} pixels, one for each cell; --scale slide enlarges it"
        ));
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
        if let Err(error) = self.medium.raster(layout, self.framing) {
            self.framing
                .scale
                .take_if(|_| self.medium == Medium::Gif)
                .ok_or_else(|| error.clone())?;
            print::note(format!("{error}, so the animation is drawn at that"));
        }
        let raster = self.medium.raster(layout, self.framing)?;
        tell_if_tiny(self.medium, &raster);
        let mut animation = self.medium.create(self.file, raster, false)?;
        let mut progress = Progress::new(self.frames.len() as u64, "frames drawn");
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
