//! Pattern files. Readers tell formats apart by content, and writers by the file's extension.
//!
//! Everything streams. A file is decoded once to measure it, since headers cannot be trusted, and
//! once more into the grid that was sized from the measurement.

mod animation;
mod apgcode;
mod atomic;
mod board;
pub mod builtin;
mod credits;
mod gzip;
mod header;
mod life10;
mod macrocell;
mod pattern;
mod pbm;
mod plaintext;
mod png;
mod raster;
mod rle;
mod scanner;
mod sink;
mod snapshot;
mod sniff;
mod source;
mod write;

pub use animation::Animation;
pub use atomic::AtomicFile;
pub use credits::Credits;
pub use header::Provenance;
pub use pattern::Pattern;
pub use raster::{Framing, Scale};
pub use sink::Bounds;
pub use write::{Document, Format, Target};
