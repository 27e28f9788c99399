//! Boards and drawings, as people type them, spreadsheets save them and programs print them.
//!
//! There is one grammar, which `docs/boards.md` states: titles, then sizes or labels, then rows in
//! one live mark and one dead mark. A survey of the start of a file settles all that the grammar
//! leaves open. The rows are then streamed, and held to what was settled.

mod blanks;
mod comments;
mod dialect;
mod embedded;
mod hashes;
mod head;
mod marked;
mod reading;
mod rows;
mod sample;
mod survey;
mod symbols;
mod writing;

pub use reading::{READER, check};
pub use writing::write;
