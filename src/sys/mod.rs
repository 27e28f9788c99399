//! What any program needs of its system. Nothing here knows of cells or rules.

pub mod as_number;
mod as_text;
mod atomic;
mod claim;
mod destination;
pub mod memory;
pub mod panics;
mod recent;
pub mod scraps;
pub mod signals;
mod slab;
pub mod text;
pub mod threads;

pub use as_text::AsText;
pub use atomic::{AtomicFile, rename};
pub use claim::Claim;
pub use destination::{Destination, free_name_beside};
pub use recent::Recent;
pub use slab::{Slab, prefetch};
