//! The outcome of a search for a repeat.

/// How a world repeats. See [`Simulation::advance_until_stable`](crate::Simulation::advance_until_stable).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cycle {
    /// The first generation of the cycle.
    pub stable_at: u64,
    /// The smallest period. It is 1 for a world that has stopped changing.
    pub period: u64,
}
