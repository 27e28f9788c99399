//! A world that is being worked on: drawing, selecting, going back in time, and undoing.

pub mod areas;
mod clipping;
mod drawing;
mod history;
mod keeping;
mod moment;
mod replacing;
mod selection;
mod shelf;
mod state;
#[cfg(test)]
mod tests;
mod time;
mod timeline;

pub use areas::MODEST_CELLS;
pub use clipping::Clipping;
pub use history::OwnFile;
pub use selection::Edit;
pub use shelf::ReplacedDrawing;
pub use state::Editor;
pub use timeline::Reach;
