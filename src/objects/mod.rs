//! What patterns are, and what soups leave behind, under any rule.

mod apgcode;
mod builder;
mod census;
mod escapes;
mod fate;
mod findings;
mod identity;
mod naming;
mod orbit;
mod parts;
mod separation;
mod shape;
mod soups;
mod unions;
mod verdict;
mod words;

pub use builder::{CensusBuilder, check_root};
pub use census::Census;
pub use findings::{Findings, LongLived, RuleStatus, Sightings};
pub use identity::Identity;
pub use orbit::Motion;
pub use soups::SoupSymmetry;
pub use verdict::{PatternKind, Verdict, identify};
