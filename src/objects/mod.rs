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

pub use census::{Census, Tally};
pub use fate::Fate;
pub use identity::{Identity, Object, identify};
pub use orbit::Motion;
pub use soups::SoupSymmetry;
