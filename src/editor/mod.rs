//! A world that is being worked on: drawing, starting again, and undoing.

mod drawing;
mod history;
mod shelf;
mod state;
#[cfg(test)]
mod tests;

pub use shelf::{MODEST_CELLS, Shelved};
pub use state::Editor;
