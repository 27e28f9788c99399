//! What has been released, and so has to keep working: the API, the command line and stored files.
//!
//! A change that needs one of them altered breaks somebody's program, and belongs in `CHANGELOG.md`.

mod api;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod stored;
