//! What any program needs of its system. Nothing here knows of cells or rules.

pub mod as_number;
mod as_text;
mod cancel;
mod destination;
pub mod gzip;
pub mod memory;
mod output;
pub mod panics;
mod recent;
mod rounds;
pub mod signals;
mod slab;
mod table;
pub mod text;
pub mod threads;

pub use as_text::AsText;
pub use cancel::CancelToken;
pub use destination::{has_extension, is_standard_output};
pub use output::{OutputFile, OutputOpener, PartialFile, exit_at_once};
pub use recent::Recent;
pub use rounds::Rounds;
pub use slab::{Slab, prefetch};
pub use table::{Rows, Table, TableReader};
