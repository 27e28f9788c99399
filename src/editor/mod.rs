//! A world that is being worked on: drawing, selecting, going back in time, and undoing.

pub mod areas;
mod edits;
mod history;
mod replacing;
mod state;
#[cfg(test)]
mod tests;
mod timeline;

pub use areas::{Clipping, MODEST_CELLS};
pub use edits::Edit;
pub use history::{OwnFile, ReplacedDrawing};
pub use state::Editor;
pub use timeline::Reach;
