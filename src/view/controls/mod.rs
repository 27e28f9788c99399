//! The window's own state, and how keys, the pointer and the panels change it.

mod actions;
mod pointer;
mod state;

pub use state::{Answer, Controls, Dialog, Drag, Request, WindowTask, file_name};
