//! What a census found in each rule.

use std::fmt::{self, Display};
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::census::{Census, Tally};
use crate::error::Result;
use crate::rule::{Rule, RuleSet};

/// Rules for each thread between reports.
const RULES_A_ROUND: usize = 32;
/// A rule is mixed if one soup in this many does not settle.
const MIXED: u64 = 10;

/// What the soups of one rule left behind. It serializes as `lifegrid census` prints JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// It serializes as its [notation](Rule::notation).
    #[serde(serialize_with = "as_notation")]
    pub rule: Rule,
    /// Whether its soups settled.
    pub status: RuleStatus,
    /// How many soups were run.
    pub soups: u64,
    /// From the commonest.
    pub objects: Vec<Sightings>,
    /// From the longest. A survey does not look for these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_lived: Option<Vec<LongLived>>,
}

fn as_notation<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&rule.notation())
}

/// How a rule's soups ended. It is displayed and serialized in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RuleStatus {
    /// Over nine in ten settled.
    Settles,
    /// Over half settled.
    Mixed,
    /// Half or more did not settle, and at least half of those exploded.
    Explosive,
    /// Half or more did not settle, and most of those grew slowly or ran out of time.
    Unsettled,
}

impl RuleStatus {
    fn of(tally: &Tally) -> Self {
        match tally.wild_soups() {
            0 => Self::Settles,
            wild if wild.saturating_mul(MIXED) < tally.soups => Self::Settles,
            wild if wild.saturating_mul(2) < tally.soups => Self::Mixed,
            _ if tally.mostly_explodes() => Self::Explosive,
            _ => Self::Unsettled,
        }
    }
}

impl Display for RuleStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How often a census saw one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sightings {
    /// Its name. One that starts with `zz_` stands for a soup that did not settle.
    pub apgcode: String,
    /// How many there were.
    pub count: u64,
    /// The first soup that left one.
    pub sample_seed: String,
}

/// A soup that took long to settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LongLived {
    /// The soup's seed.
    pub seed: String,
    /// The first generation from which its population repeats.
    pub lifespan: u64,
    /// The live cells that it leaves.
    pub final_population: u64,
}

impl Census {
    /// Runs the soups with these numbers under one rule.
    pub fn run(&self, rule: Rule, soups: Range<u64>) -> Result<Findings> {
        let tally = self.take(rule, soups, |_| Ok(()))?;
        self.cancel.check()?;
        self.findings_in_full(rule, &tally)
    }

    /// Runs the same soups under each rule, but gives up one whose first few do not settle.
    pub fn survey(&self, rules: &RuleSet, soups: Range<u64>) -> Result<Vec<Findings>> {
        let mut all: Vec<Findings> = Vec::new();
        self.survey_part(rules, 0..rules.count(), soups, |found| {
            all.push(found);
            Ok(())
        })?;
        self.cancel.check().map(|()| all)
    }

    /// Reports on the rules with these numbers, in order, until it is cancelled.
    pub(crate) fn survey_part(
        &self,
        rules: &RuleSet,
        mut numbers: Range<u64>,
        soups: Range<u64>,
        mut report: impl FnMut(Findings) -> Result<()>,
    ) -> Result<()> {
        let of_rule = |(): &mut (), number: u64| -> Result<Option<Findings>> {
            let rule = rules.rule(number);
            let tally = self.take_unless_wild(rule, soups.clone())?;
            let is_whole = tally.is_wild || tally.soups == soups.end.saturating_sub(soups.start);
            Ok(is_whole.then(|| self.findings(rule, &tally)))
        };
        while !numbers.is_empty() && !self.cancel.is_cancelled() {
            let round = numbers.by_ref().take(RULES_A_ROUND * self.workers.threads.get());
            let results = self.workers.map(round.collect(), &mut (), of_rule);
            results
                .into_iter()
                .map_while(Result::transpose)
                .try_for_each(|found| report(found?))?;
        }
        Ok(())
    }

    /// With the longest-lived soups, which are run again.
    pub(crate) fn findings_in_full(&self, rule: Rule, tally: &Tally) -> Result<Findings> {
        let longest_lived = self.longest_lived(rule, tally)?.into_iter().map(|soup| LongLived {
            seed: self.seed(soup.soup),
            lifespan: soup.lifespan,
            final_population: soup.final_population,
        });
        Ok(Findings { longest_lived: Some(longest_lived.collect()), ..self.findings(rule, tally) })
    }

    fn findings(&self, rule: Rule, tally: &Tally) -> Findings {
        let objects = tally.objects().into_iter().map(|(code, found)| Sightings {
            apgcode: code.to_owned(),
            count: found.count,
            sample_seed: self.seed(found.sample),
        });
        Findings {
            rule,
            status: RuleStatus::of(tally),
            soups: tally.soups,
            objects: objects.collect(),
            longest_lived: None,
        }
    }
}
