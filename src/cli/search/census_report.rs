//! What a census found in one rule, as words and CSV.

use std::fmt::Write;

use crate::objects::{Census, Findings, LongLived, Sightings};
use crate::sys::text;

pub const CSV_HEADER: &str = "rule,symmetry,status,soups,apgcode,count,sample_seed\n";
/// In words, this many of the commonest objects are shown, and as many of the rarest that move or oscillate.
const MOST_SHOWN: usize = 20;
/// A longer code would push the other columns aside.
const CODE_WIDTH: usize = 28;

impl Findings {
    /// A rule that leaves nothing still has a row.
    pub(super) fn csv_rows(&self, census: &Census) -> String {
        let start = format!("{},{},{},{}", self.rule, census.symmetry, self.status, self.soups);
        let row = |found: &Sightings| {
            format!("{start},{},{},{}\n", found.apgcode, found.count, found.sample_seed)
        };
        if self.objects.is_empty() {
            format!("{start},,0,\n")
        } else {
            self.objects.iter().map(row).collect()
        }
    }

    /// `kind` is the letter of an apgcode.
    pub(super) fn of_kind(&self, kind: char) -> impl Iterator<Item = &Sightings> {
        self.objects.iter().filter(move |found| {
            found.apgcode.trim_start_matches("ov_").trim_start_matches('x').starts_with(kind)
        })
    }

    /// One line, for a rule that has spaceships or oscillators.
    pub(super) fn as_line(&self) -> Option<String> {
        let ships = self.of_kind('q').count();
        let oscillators = self.of_kind('p').count();
        let example = self.of_kind('q').chain(self.of_kind('p')).next()?;
        Some(format!(
            "{ships:>10} {oscillators:>11}  {}  {} in {}",
            self.rule, example.apgcode, example.sample_seed
        ))
    }

    pub(super) fn as_tables(&self) -> String {
        let total: u64 = self.objects.iter().map(|found| found.count).sum();
        let (common, rare) = self.objects.split_at(self.objects.len().min(MOST_SHOWN));
        let is_lively = |found: &&Sightings| !found.apgcode.starts_with("xs");
        let mut lively: Vec<&Sightings> =
            rare.iter().rev().filter(is_lively).take(MOST_SHOWN).collect();
        lively.reverse();
        let mut tables =
            format!("{:CODE_WIDTH$} {:>13} {:>9}  sample\n", "object", "count", "share");
        for found in common.iter().chain(lively.iter().copied()) {
            let share = 100.0 * found.count as f64 / total as f64;
            _ = writeln!(
                tables,
                "{:CODE_WIDTH$} {:>13} {share:>8.4}%  {}",
                found.apgcode,
                text::grouped(found.count),
                found.sample_seed
            );
        }
        if rare.len() > lively.len() {
            _ = writeln!(
                tables,
                "and {} more, which -o and --json list",
                text::grouped(rare.len() - lively.len())
            );
        }
        let longest_lived = self.longest_lived.as_deref().unwrap_or_default();
        if !longest_lived.is_empty() {
            _ = writeln!(
                tables,
                "\n{:CODE_WIDTH$} {:>13} {:>9}",
                "longest-lived soup", "generations", "cells"
            );
        }
        for LongLived { seed, lifespan, final_population } in longest_lived {
            _ = writeln!(
                tables,
                "{seed:CODE_WIDTH$} {:>13} {:>9}",
                text::grouped(lifespan),
                text::grouped(final_population)
            );
        }
        tables
    }

    /// The command that opens its most interesting soup in the window.
    pub(super) fn command(&self, census: &Census) -> String {
        let longest = self.longest_lived.iter().flatten().next().map(|soup| &soup.seed);
        let sample = self
            .of_kind('q')
            .chain(self.of_kind('p'))
            .chain(&self.objects)
            .next()
            .map(|found| &found.sample_seed);
        let seed = longest.or(sample).cloned().unwrap_or_else(|| census.seed(0));
        format!("lifegrid soup:{}:{seed} --rule {}", census.symmetry, self.rule)
    }
}
