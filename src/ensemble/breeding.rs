//! Choosing, from many mutants of a rule, a few that are worth a look.

use rand::{Rng, RngExt};
use rustc_hash::FxHashSet;

use super::member::{Member, Outcome};
use super::state::Ensemble;
use crate::error::Result;
use crate::grid::{Digest, Size, Soup};
use crate::measure::Measure;
use crate::rule::{MutationUnit, Rule};

const CANDIDATES: usize = 600;
const SIDE: u32 = 64;
const GENERATIONS: u64 = 300;
/// With a smaller share of its cells changing, a world has died or frozen, and with a larger it boils.
const LIVELY: [f64; 2] = [0.004, 0.16];

struct Candidate {
    rule: Rule,
    /// The shares of its cells that end up alive, and that are still changing.
    density: f64,
    activity: f64,
}

/// `count` mutants that neither die at once nor boil, and that are unlike each other. Where there are
/// too few such, it adds those that come nearest.
pub fn offspring(
    parent: Rule,
    mutation_unit: MutationUnit,
    soup: Soup,
    count: usize,
    random: &mut impl Rng,
) -> Result<Vec<Rule>> {
    let max_flips: usize = match mutation_unit {
        MutationUnit::Entry => 12,
        MutationUnit::Family => 4,
    };
    let mutant = |_| parent.mutated(random.random_range(1..=max_flips), mutation_unit, random);
    let rules: Vec<Rule> = [parent].into_iter().chain((0..CANDIDATES).map(mutant)).collect();
    let members: Vec<Member> = rules.iter().map(|&rule| Member::soup(rule, soup)).collect();
    let ensemble =
        Ensemble::builder(Size::clamped(SIDE, SIDE)).measure(Measure::Activity).build()?;
    let outcomes = ensemble.run(&members, GENERATIONS)?;

    // A mutation that the soup never meets makes no difference to see.
    let mut seen: FxHashSet<Digest> = FxHashSet::from_iter([outcomes[0].digest]);
    let candidates = rules
        .iter()
        .zip(&outcomes)
        .skip(1)
        .map(|(&rule, outcome)| (Candidate::new(rule, outcome), seen.insert(outcome.digest)));
    let (mut lively, mut others): (Vec<_>, Vec<_>) =
        candidates.partition(|(candidate, is_new)| *is_new && candidate.dullness() == 0.0);

    let mut chosen: Vec<Candidate> = vec![Candidate::new(parent, &outcomes[0])];
    while chosen.len() <= count {
        let novelty = |at: usize| {
            chosen.iter().map(|other| lively[at].0.distance(other)).fold(f64::MAX, f64::min)
        };
        let Some(best) = (0..lively.len()).max_by(|&a, &b| novelty(a).total_cmp(&novelty(b)))
        else {
            break;
        };
        chosen.push(lively.swap_remove(best).0);
    }
    others.sort_by(|(a, a_is_new), (b, b_is_new)| {
        b_is_new.cmp(a_is_new).then(a.dullness().total_cmp(&b.dullness()))
    });
    chosen.extend(others.into_iter().map(|(candidate, _)| candidate));
    Ok(chosen.into_iter().skip(1).take(count).map(|candidate| candidate.rule).collect())
}

impl Candidate {
    fn new(rule: Rule, outcome: &Outcome) -> Self {
        let share = |cells: u64| cells as f64 / f64::from(SIDE * SIDE);
        Self {
            rule,
            density: share(outcome.population),
            activity: share(outcome.activity.unwrap_or(0)),
        }
    }

    /// How far it is from being lively.
    fn dullness(&self) -> f64 {
        let activity = self.activity.max(1e-4);
        (activity / activity.clamp(LIVELY[0], LIVELY[1])).ln().abs()
    }

    /// Roots spread the sparse and quiet worlds out, where the eye sees most difference.
    fn distance(&self, other: &Self) -> f64 {
        (self.density.sqrt() - other.density.sqrt())
            .hypot(self.activity.sqrt() - other.activity.sqrt())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::engine::Processor;
    use crate::simulation::Simulation;

    #[test]
    fn the_offspring_of_life_neither_die_nor_boil_and_any_rule_has_some() {
        let mut random = rand::rngs::StdRng::seed_from_u64(1);
        let soup = Soup::new(1, 0.4).unwrap();
        let rules = offspring(Rule::life(), MutationUnit::Family, soup, 23, &mut random).unwrap();
        assert_eq!(rules.iter().collect::<FxHashSet<_>>().len(), 23);
        for rule in rules {
            let builder =
                Simulation::builder().processor(Processor::Cpu).size(Size::clamped(SIDE, SIDE));
            let mut world = builder.soup(soup).rule(rule).build().unwrap();
            world.advance(GENERATIONS - 2).unwrap();
            let before = world.cells().unwrap().to_cell_bytes().unwrap();
            world.advance(2).unwrap();
            let after = world.cells().unwrap().to_cell_bytes().unwrap();
            let changed = before.iter().zip(&after).filter(|(a, b)| a != b).count();
            assert!((16..=656).contains(&changed), "{rule}: {changed}");
        }
        for parent in ["B/S", "replicator"] {
            let rules =
                offspring(parent.parse().unwrap(), MutationUnit::Entry, soup, 23, &mut random);
            assert_eq!(rules.unwrap().len(), 23);
        }
    }
}
