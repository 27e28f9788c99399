//! What the window and the simulation's thread say to each other.

use std::path::PathBuf;

use super::camera::Camera;
use super::pacing::Speed;
use super::theme::Theme;
use crate::engine::Description;
use crate::engine::gpu::CircuitKernel;
use crate::error::{Error, Result};
use crate::grid::{Edges, Grid, Region, Size, Soup};
use crate::rule::Rule;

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
    Soup(Soup, Size, Edges),
    Builtin(&'static str),
    Open(PathBuf),
    Rule(Rule),
    StrokeTo([i64; 2]),
    EndStroke,
    Stamp(Grid, [i64; 2]),
    Undo,
    FindPattern,
    Copy,
    Save,
    SaveRule,
    Screenshot,
    Quit(Unsaved),
    /// A circuit that has been compiled for the world with this number.
    Circuit(u64, Box<Result<CircuitKernel>>),
}

/// What to do about a drawing when quitting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Ask,
    Save,
    Discard,
}

pub enum Notice {
    /// There is a new picture.
    Painted(Box<Status>),
    Message(String),
    Problem(Error),
    Copied(String),
    /// Where the live cells are, if that is known.
    Found(Option<Region>),
    /// Quitting would lose a drawing.
    Unsaved,
    Signal,
    Finished(Result<()>),
}

#[derive(Clone)]
pub struct Status {
    /// How many commands had been carried out.
    pub commands_done: u64,
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
    pub soup: Option<Soup>,
    pub name: Option<String>,
    pub generation: u64,
    /// The latest count, and its generation.
    pub population: (u64, u64),
    /// Generations a second, as measured.
    pub rate: f64,
    pub engine: Description,
}
