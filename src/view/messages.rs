//! What the window and the simulation's thread say to each other.

use std::path::PathBuf;

use super::camera::Camera;
use super::pacing::Speed;
use super::theme::Theme;
use crate::error::{Error, Result};
use crate::format::Count;
use crate::grid::{Grid, Place, Rectangle, Soup, Space, Topology};
use crate::note::Note;
use crate::rule::Rule;
use crate::simulation::EngineInfo;

pub enum Command {
    Look(Camera),
    Theme(Theme),
    /// The window has shown the last picture.
    Shown,
    Run(bool),
    Speed(Speed),
    Step,
    Reset,
    Clear,
    /// A soup with a fresh seed, at the last density.
    Reseed,
    Soup(Soup, Topology),
    Builtin(&'static str),
    Open(PathBuf),
    Rule(Rule),
    StrokeTo(Place),
    EndStroke,
    Stamp {
        cells: Grid,
        corner: Place,
    },
    Undo,
    FindPattern,
    Copy,
    Save,
    SaveRule,
    Screenshot,
    Quit(Unsaved),
}

/// What to do about a drawing when quitting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Ask,
    Save,
    Discard,
}

/// Which drawing the user is asked about.
#[derive(Clone, Copy)]
pub enum Question {
    Current,
    /// One that a new soup or pattern has replaced.
    Earlier,
}

pub enum Notice {
    /// There is a new picture.
    Painted(Box<Status>),
    Message(Note),
    Problem(Error),
    /// A problem that has paused the run.
    Halted(Error),
    Copied(String),
    /// Where the live cells are, if that is known.
    Found(Option<Rectangle>),
    /// Quitting would lose a drawing.
    Unsaved(Question),
    Signal,
    Finished(Result<()>),
}

#[derive(Clone)]
pub struct Status {
    /// How many commands had been carried out.
    pub commands_done: u64,
    pub space: Space,
    /// The grid that a new soup would get.
    pub soup_topology: Topology,
    pub rule: Rule,
    pub soup: Option<Soup>,
    pub name: Option<String>,
    pub generation: u64,
    /// The latest, which may be of an earlier generation.
    pub count: Count,
    /// Generations a second, as measured.
    pub rate: f64,
    pub engine: EngineInfo,
    /// What steps the plane.
    pub method: Option<String>,
}
