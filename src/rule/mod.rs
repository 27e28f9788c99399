//! A rule is a table of 512 bits. Every notation parses to one, and every kernel applies one.

mod counts;
mod digits;
mod file;
mod hensel;
mod hexagonal;
mod larger_than_life;
mod map;
pub mod named;
mod notation;
pub mod other_names;
mod sets;
pub mod suffix;
pub mod symmetry;
mod table;

pub use notation::{RuleSpec, is_larger_than_life, marked_states};
pub use sets::{RuleSet, RuleSets};
pub use symmetry::Symmetry;
pub use table::{CENTRE, Counts, ENTRIES, NEIGHBOURS, Rule};
