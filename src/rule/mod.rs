//! A rule is a table of 512 bits. Every notation parses to one, and every kernel applies one.

mod counts;
mod digits;
mod file;
mod hensel;
mod map;
pub mod named;
mod notation;
mod suffix;
pub mod symmetry;
mod table;

pub use notation::{RuleSpec, without_history};
pub use symmetry::Symmetry;
pub use table::{CENTRE, Counts, ENTRIES, NEIGHBOURS, Rule};
