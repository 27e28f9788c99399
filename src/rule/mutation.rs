//! Small changes to a rule.

use rand::Rng;

use super::symmetry;
use super::table::{CENTRE, ENTRIES, Rule};

/// Which entries change together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutationUnit {
    Entry,
    /// An entry, with its rotations and reflections.
    Family,
}

impl MutationUnit {
    /// The entries that change with this one, some perhaps twice.
    pub fn around(self, index: u16) -> [u16; 8] {
        match self {
            Self::Entry => [index; 8],
            Self::Family => symmetry::images(index),
        }
    }
}

impl Rule {
    /// With one entry flipped, and those that change with it set to match.
    pub(crate) fn flipped(self, index: u16, mutation_unit: MutationUnit) -> Self {
        let family = mutation_unit.around(index);
        Self::from_fn(
            |other| if family.contains(&other) { !self.entry(index) } else { self.entry(other) },
        )
    }

    /// With `count` different flips. Births from fewer than two neighbours are left alone, since they
    /// flood any grid at once.
    pub(crate) fn mutated(
        self,
        count: usize,
        mutation_unit: MutationUnit,
        random: &mut impl Rng,
    ) -> Self {
        let is_candidate = |&index: &u16| {
            (index & CENTRE != 0 || index.count_ones() >= 2)
                && mutation_unit.around(index).into_iter().min() == Some(index)
        };
        let candidates: Vec<u16> = (0..ENTRIES).filter(is_candidate).collect();
        let chosen = rand::seq::index::sample(random, candidates.len(), count);
        chosen
            .into_iter()
            .fold(self, |rule, choice| rule.flipped(candidates[choice], mutation_unit))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_symmetric_flip_changes_one_of_hensels_letters() {
        assert_eq!(
            Rule::life().flipped(0b000_000_011, MutationUnit::Family).to_string(),
            "B2a3/S23"
        );
        assert!(
            Rule::life().flipped(0b000_000_011, MutationUnit::Entry).to_string().starts_with("MAP")
        );
    }

    #[test]
    fn mutating_flips_a_few_entries_and_can_keep_symmetry() {
        let mut random = rand::rngs::StdRng::seed_from_u64(1);
        for _ in 0..20 {
            let free = Rule::life().mutated(3, MutationUnit::Entry, &mut random);
            assert_eq!(free.differences(&Rule::life()).len(), 3);
            let symmetric = Rule::life().mutated(3, MutationUnit::Family, &mut random);
            assert!(symmetric != Rule::life() && symmetric.to_string().starts_with('B'));
        }
    }
}
