//! Counting what many soups leave behind.

use std::cmp::Reverse;
use std::fmt::{self, Debug, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::fate::{Care, Ending, Fate, Runner};
use super::separation::Code;
use super::soups::SoupSymmetry;
use crate::engine::cpu::Workers;
use crate::error::Result;
use crate::rule::Rule;
use crate::simulation::CancelToken;

/// Soups for one thread at a time.
const SHARE: u64 = 64;
/// Shares for each thread between reports.
const SHARES_A_ROUND: u64 = 32;
/// A rule is wild if half of this many first soups do not settle.
const TRIAL_SOUPS: u64 = 8;
const LONGEST_LIVED: usize = 5;
/// Lifespans are known only roughly until the end, so this many are kept.
const CANDIDATES: usize = 2 * LONGEST_LIVED;

/// What a soup that does not settle counts as.
const GROWS: &str = "zz_LINEAR";
const EXPLODES: &str = "zz_EXPLOSIVE";
const UNSETTLED: &str = "zz_UNSETTLED";

/// Runs apgsearch's soups on the plane until they settle, and counts the objects that they leave.
///
/// ```
/// use lifegrid::{Census, Rule};
///
/// let found = Census::builder().root("k_test").build()?.run(Rule::life(), 0..200)?;
/// assert_eq!(found.objects[0].apgcode, "xs4_33");
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Census {
    pub(crate) symmetry: SoupSymmetry,
    pub(super) root: String,
    pub(super) most_generations: u64,
    /// Whether a [`Tally`] has a line for each soup.
    pub(crate) lists_each: bool,
    pub(super) workers: Workers,
    pub(crate) cancel: CancelToken,
}

impl Debug for Census {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Census({}, {})", self.symmetry, self.root)
    }
}

/// How often an object has been seen.
#[derive(Clone, Copy)]
pub struct Count {
    pub count: u64,
    /// The first soup that left one.
    pub sample: u64,
}

/// The results of consecutive soups. They do not depend on the number of threads.
#[derive(Default)]
pub struct Tally {
    pub soups: u64,
    /// Whether the census stopped early, since the rule's soups do not settle.
    pub is_wild: bool,
    /// For each soup, its seed and then `apgcode:count` for each kind of object.
    pub lines: String,
    counts: FxHashMap<Code, Count>,
    /// The soups that settled last, from the latest.
    candidates: Vec<(u64, Ending)>,
}

pub struct Methuselah {
    pub soup: u64,
    /// The first generation from which its population repeats.
    pub lifespan: u64,
    pub final_population: u64,
}

impl Tally {
    /// From the commonest.
    pub fn objects(&self) -> Vec<(&str, Count)> {
        let mut objects: Vec<(&str, Count)> =
            self.counts.iter().map(|(code, &count)| (&**code, count)).collect();
        objects.sort_unstable_by_key(|&(code, Count { count, .. })| (Reverse(count), code));
        objects
    }

    /// How many soups did not settle.
    pub fn wild_soups(&self) -> u64 {
        [EXPLODES, UNSETTLED, GROWS]
            .iter()
            .filter_map(|&code| self.counts.get(code))
            .map(|wild| wild.count)
            .sum()
    }

    /// Whether exploding is what most of the soups that did not settle did.
    pub fn mostly_explodes(&self) -> bool {
        self.counts.get(EXPLODES).is_some_and(|exploded| 2 * exploded.count >= self.wild_soups())
    }

    fn add_objects(&mut self, code: &Code, more: Count) {
        match self.counts.get_mut(code) {
            Some(known) => known.count += more.count,
            None => drop(self.counts.insert(Code::clone(code), more)),
        }
    }

    fn add_candidate(&mut self, soup: u64, ending: Ending) {
        let place =
            self.candidates.partition_point(|(_, other)| other.calm_since >= ending.calm_since);
        if place < CANDIDATES {
            self.candidates.insert(place, (soup, ending));
            self.candidates.truncate(CANDIDATES);
        }
    }

    /// Adds the soups that come next.
    fn absorb(&mut self, later: Self) {
        self.soups += later.soups;
        self.lines += &later.lines;
        later.counts.iter().for_each(|(code, &count)| self.add_objects(code, count));
        later.candidates.into_iter().for_each(|(soup, ending)| self.add_candidate(soup, ending));
    }
}

impl Census {
    /// What each soup's seed starts with, even if it was a fresh one.
    pub fn root(&self) -> &str {
        &self.root
    }

    pub(crate) fn seed(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    /// Runs soups, and calls `report` now and then. If it is cancelled, the tally has fewer of them.
    pub(crate) fn take(
        &self,
        rule: Rule,
        soups: Range<u64>,
        report: impl FnMut(&mut Tally) -> Result<()>,
    ) -> Result<Tally> {
        self.carry_on(rule, Tally::default(), soups, Vec::new(), report)
    }

    /// As [`Self::take`], but gives up on a rule whose first few soups do not settle.
    pub(crate) fn take_unless_wild(&self, rule: Rule, mut soups: Range<u64>) -> Result<Tally> {
        let mut runner = Runner::new(rule)?;
        let mut tally = Tally::default();
        let trials = TRIAL_SOUPS.min(soups.end.saturating_sub(soups.start));
        for soup in soups.by_ref().take(trials as usize) {
            tally.absorb(self.run_soups(&mut runner, soup..soup + 1));
            if 2 * tally.wild_soups() >= trials {
                return Ok(Tally { is_wild: true, ..tally });
            }
        }
        self.carry_on(rule, tally, soups, vec![runner], |_| Ok(()))
    }

    fn carry_on(
        &self,
        rule: Rule,
        mut tally: Tally,
        mut soups: Range<u64>,
        runners: Vec<Runner>,
        mut report: impl FnMut(&mut Tally) -> Result<()>,
    ) -> Result<Tally> {
        // Runners outlast a round, since they have learnt the common objects.
        let idle = Mutex::new(runners);
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let run_share = |_: &mut (), share: Range<u64>| -> Result<(Range<u64>, Tally)> {
            let runner = idle().pop();
            let mut runner = runner.map_or_else(|| Runner::new(rule), Ok)?;
            let tally = self.run_soups(&mut runner, share.clone());
            idle().push(runner);
            Ok((share, tally))
        };
        // Rounds start small, so that a slow rule reports soon.
        let mut shares_each: u64 = 1;
        while !soups.is_empty() && !self.cancel.is_cancelled() {
            let round = soups.start
                ..soups
                    .start
                    .saturating_add(SHARE * shares_each * self.workers.threads.get() as u64)
                    .min(soups.end);
            let shares = round
                .clone()
                .step_by(SHARE as usize)
                .map(|first| first..first.saturating_add(SHARE).min(round.end));
            for result in self.workers.map(shares.collect(), &mut (), run_share) {
                let (share, done) = result?;
                let is_whole = done.soups == share.end - share.start;
                tally.absorb(done);
                if !is_whole {
                    break;
                }
            }
            report(&mut tally)?;
            soups.start = round.end;
            shares_each = (2 * shares_each).min(SHARES_A_ROUND);
        }
        Ok(tally)
    }

    /// Stops early if it is cancelled.
    fn run_soups(&self, runner: &mut Runner, soups: Range<u64>) -> Tally {
        let mut tally = Tally::default();
        for soup in soups {
            let seed = self.seed(soup);
            let start = self.symmetry.shape(&seed);
            let Ok(mut ending) =
                runner.run(&start, self.most_generations, Care::Brisk, &self.cancel)
            else {
                break;
            };
            let mut objects = match &mut ending.fate {
                Fate::Settled(ash) => std::mem::take(&mut ash.objects),
                Fate::Grows => vec![GROWS.into()],
                Fate::Explodes => vec![EXPLODES.into()],
                Fate::Unsettled => vec![UNSETTLED.into()],
            };
            tally.soups += 1;
            objects
                .iter()
                .for_each(|code| tally.add_objects(code, Count { count: 1, sample: soup }));
            if matches!(ending.fate, Fate::Settled(_)) {
                tally.add_candidate(soup, ending);
            }
            if self.lists_each {
                objects.sort_unstable();
                tally.lines += &seed;
                for same in objects.chunk_by(PartialEq::eq) {
                    _ = write!(tally.lines, " {}:{}", same[0], same.len());
                }
                tally.lines.push('\n');
            }
        }
        tally
    }

    /// The soups that took longest to settle, from the longest.
    pub(crate) fn longest_lived(&self, rule: Rule, tally: &Tally) -> Result<Vec<Methuselah>> {
        let mut runner = Runner::new(rule)?;
        let measure = |(soup, ending): &(u64, Ending)| Methuselah {
            soup: *soup,
            lifespan: runner.lifespan(&self.symmetry.shape(&self.seed(*soup)), ending),
            final_population: ending.population,
        };
        let mut soups: Vec<Methuselah> = tally.candidates.iter().map(measure).collect();
        soups.sort_by_key(|found| (Reverse(found.lifespan), found.soup));
        soups.truncate(LONGEST_LIVED);
        Ok(soups)
    }
}
