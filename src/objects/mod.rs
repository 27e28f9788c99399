//! What patterns are, and what soups leave behind, under any rule.

mod apgcode;
mod census;
mod escapes;
mod fate;
mod identity;
mod orbit;
mod parts;
mod separation;
mod shape;
mod soups;
mod unions;
mod words;

pub use census::{Census, Tally};
pub use identity::{Identity, identify};
pub use orbit::Motion;
pub use soups::SoupSymmetry;
