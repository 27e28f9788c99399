//! What any program needs of its system. Nothing here knows of cells or rules.

mod as_text;
mod atomic;
pub mod memory;
pub mod panics;
mod recent;
pub mod signals;
pub mod text;
pub mod threads;

pub use as_text::AsText;
pub use atomic::AtomicFile;
pub use recent::Recent;
