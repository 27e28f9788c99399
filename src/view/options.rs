//! What is asked of the window.

use std::path::PathBuf;

use crate::error::Result;
use crate::format::Meter;
use crate::grid::{Size, Soup};
use crate::note::Note;
use crate::rule::RuleSpec;
use crate::simulation::SimulationBuilder;

/// Describes the first world. It is called once the window is up, which shows the meter.
pub type Start = Box<dyn FnOnce(&Meter) -> Result<SimulationBuilder> + Send>;

#[derive(Clone)]
pub struct Options {
    pub windowed: bool,
    pub paused: bool,
    pub saver: Saver,
    /// The file that the first world comes from.
    pub file: Option<PathBuf>,
    /// Part of the name of the adapter to draw with.
    pub adapter: Option<String>,
    /// Repeats on the terminal what the window says about files, so that it outlasts the window.
    pub report: fn(&Note),
    /// Says there how to have a soup of this size again.
    pub report_soup: fn(Soup, Size, RuleSpec),
}

/// What becomes of a soup that nobody has chosen or touched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saver {
    Off,
    /// When it has settled, another follows.
    Soups,
    /// The same, or after a while, and under the next named rule.
    Tour,
}
