//! What patterns are, and what soups leave behind, under any rule.

mod apgcode;
mod escapes;
mod fate;
mod identity;
mod naming;
mod orbit;
mod parts;
mod separation;
mod shape;
mod soups;
mod tally;
mod union_find;
mod verdict;
mod words;

pub use fate::Runner;
pub use identity::Identity;
pub use orbit::Motion;
pub use soups::SoupSymmetry;
pub use tally::{Findings, LongLived, RuleStatus, Sightings, SoupSeries, Tally};
pub use verdict::{PatternKind, Verdict, identify};
