//! A simulation that is being worked on: drawing, starting again, and undoing.

mod drawing;
mod history;
mod state;
#[cfg(test)]
mod tests;

pub use state::Editor;
