//! The window. Its thread handles input and draws; another owns the simulation.

mod app;
pub mod camera;
mod controls;
pub mod draw;
mod files;
pub mod gallery;
mod keys;
mod messages;
mod options;
mod pacing;
mod panels;
mod saver;
mod screen;
mod shell;
mod stamp;
mod surface;
mod teardown;
pub mod theme;
mod worker;

pub use options::{ScreenSaver, WindowOptions};
pub use shell::show;
