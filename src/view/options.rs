//! What is asked of the window, apart from its simulation.

use crate::note::Note;

pub struct Options {
    pub windowed: bool,
    pub paused: bool,
    /// Part of the name of the adapter to draw with.
    pub adapter: Option<String>,
    /// Repeats on the terminal what the window says about files, so that it outlasts the window.
    pub report: fn(&Note),
}
