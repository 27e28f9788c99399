//! `lifegrid census`, of one rule or of many.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::census_report::CSV_HEADER;
use super::outputs;
use crate::cli::interruption::Interruption;
use crate::cli::print::{self, labelled};
use crate::cli::progress::Progress;
use crate::cli::ranges::Shard;
use crate::cli::search_args::CensusArgs;
use crate::cli::status::Status;
use crate::cli::world::{resolve_rule, resolve_rule_sets};
use crate::error::{Error, Located, Result};
use crate::grid::Space;
use crate::objects::{Census, Findings, RuleStatus};
use crate::rule::{Rule, RuleSet, named};
use crate::sys::{AtomicFile, Destination, text};

/// In words, the rules with the most kinds of spaceship are shown.
const MOST_RULES_SHOWN: usize = 30;

/// What `--json` prints, around what was found.
#[derive(Serialize)]
struct Report<'a, T> {
    symmetry: String,
    root: &'a str,
    first: u64,
    #[serde(flatten)]
    found: T,
    seconds: f64,
    interrupted: bool,
}

#[derive(Serialize)]
struct ManyRules {
    rules: Vec<Findings>,
}

/// A file that gets its name when it is whole.
struct Output {
    label: String,
    destination: Destination,
    file: AtomicFile,
}

struct Job<'a> {
    args: &'a CensusArgs,
    census: Census,
    table: Option<Output>,
    each: Option<Output>,
    started: Instant,
}

pub fn census(args: &CensusArgs) -> Result<Status> {
    if args.quiet {
        print::be_quiet();
    }
    let interruption = Interruption::watch()?;
    if args.first.checked_add(args.soups).is_none() {
        return Err(Error::argument("soups are numbered below 2^64 - 1"));
    }
    let sets = resolve_rule_sets(&args.rules)?;
    let spec = resolve_rule(args.rule.as_deref().unwrap_or("life"))?;
    if spec.space != Space::Plane {
        return Err(Error::argument(
            "a census is of the plane, so its rule takes no suffix such as :T",
        ));
    }
    let mut job = Job::new(args, &interruption)?;
    interruption.start();
    let report =
        if args.rules.is_empty() { job.of_one_rule(spec.rule)? } else { job.of_many_rules(&sets)? };
    let mut destinations: Vec<Destination> = Vec::new();
    for Output { label, destination, file } in [job.table, job.each].into_iter().flatten() {
        file.commit().at(label)?;
        destinations.push(destination);
    }
    if args.json || !args.quiet {
        outputs::print_beside(&destinations.iter().collect::<Vec<&Destination>>(), &report)?;
    }
    Ok(if interruption.token.is_cancelled() { Status::Interrupted } else { Status::Done })
}

fn write(output: &mut Option<Output>, text: &str) -> Result<()> {
    output
        .as_mut()
        .map_or(Ok(()), |output| output.file.write_all(text.as_bytes()).at(&output.label))
}

impl<'a> Job<'a> {
    fn new(args: &'a CensusArgs, interruption: &Interruption) -> Result<Self> {
        let inputs: Vec<String> = args.rules.iter().chain(&args.rule).cloned().collect();
        let open = |path: &PathBuf| -> Result<Output> {
            let label = outputs::label(path);
            let destination = outputs::check(path, &inputs)?;
            destination.file().into_iter().for_each(AtomicFile::remove_abandoned);
            Ok(Output { file: AtomicFile::create(&destination).at(&label)?, label, destination })
        };
        let mut table = args.output.as_ref().map(open).transpose()?;
        let each = args.each.as_ref().map(open).transpose()?;
        if table
            .as_ref()
            .zip(each.as_ref())
            .is_some_and(|(table, each)| table.destination == each.destination)
        {
            return Err(Error::argument("-o and --each cannot both be written to one place"));
        }
        write(&mut table, CSV_HEADER)?;
        let mut builder = Census::builder()
            .symmetry(args.symmetry)
            .most_generations(args.generations)
            .cancel_token(&interruption.token);
        builder.root = args.root.clone();
        builder.threads = args.threads;
        let mut census = builder.build()?;
        census.lists_each = each.is_some();
        if args.root.is_none() {
            print::note(format!("--root {} repeats these soups", census.root()));
        }
        Ok(Self { args, census, table, each, started: Instant::now() })
    }

    fn as_json(&self, first: u64, found: impl Serialize) -> Result<String> {
        print::as_json(&Report {
            symmetry: self.census.symmetry.to_string(),
            root: self.census.root(),
            first,
            found,
            seconds: self.started.elapsed().as_secs_f64(),
            interrupted: self.census.cancel.is_cancelled(),
        })
    }

    fn soups_field(&self, soups: Range<u64>) -> (&'static str, String) {
        let count = text::grouped(soups.end - soups.start);
        (
            "soups",
            format!(
                "{count} of symmetry {}, from {}",
                self.census.symmetry,
                self.census.seed(soups.start)
            ),
        )
    }

    fn time_field(&self, soups: u64) -> (&'static str, String) {
        let time: Duration = self.started.elapsed();
        (
            "time",
            format!("{time:.3?}, {} soups a second", text::si(soups as f64 / time.as_secs_f64())),
        )
    }

    fn of_one_rule(&mut self, rule: Rule) -> Result<String> {
        let part = Shard::of(self.args.shard, self.args.soups);
        let soups = self.args.first + part.start..self.args.first + part.end;
        let mut progress = Progress::new(part.end - part.start, "soups");
        let tally = self.census.take(rule, soups.clone(), |tally| {
            progress.show(tally.soups);
            write(&mut self.each, &std::mem::take(&mut tally.lines))
        })?;
        drop(progress);
        let done = soups.start..soups.start + tally.soups;
        if done != soups {
            let left = soups.end - done.end;
            print::note(format!(
                "interrupted; --root {} --first {} --soups {left} does the rest, with no --shard and with new names for its files",
                self.census.root(),
                done.end
            ));
        }
        let found = self.census.findings_in_full(rule, &tally)?;
        write(&mut self.table, &found.csv_rows(&self.census))?;
        if self.args.json {
            return self.as_json(soups.start, found);
        }
        let head = labelled(&[
            ("rule", named::label(&rule)),
            self.soups_field(done),
            self.time_field(tally.soups),
        ]);
        Ok(format!(
            "{head}\n\n{}\nAny seed opens in the window, like this:\n  {}",
            found.as_tables(),
            found.command(&self.census)
        ))
    }

    fn of_many_rules(&mut self, sets: &RuleSet) -> Result<String> {
        let soups = self.args.first..self.args.first + self.args.soups;
        let numbers = Shard::of(self.args.shard, sets.count());
        let mut progress = Progress::new(numbers.end - numbers.start, "rules");
        let census = &self.census;
        let mut totals = Totals::default();
        let mut kept: Vec<Findings> = Vec::new();
        census.survey_part(sets, numbers, soups.clone(), |found| {
            write(&mut self.table, &found.csv_rows(census))?;
            totals.add(&found);
            progress.show(totals.rules);
            if self.args.json {
                kept.push(found);
            } else if found.as_line().is_some() {
                kept.push(found);
                kept.sort_by_cached_key(|found| {
                    std::cmp::Reverse(['q', 'p'].map(|kind| found.of_kind(kind).count()))
                });
                kept.truncate(MOST_RULES_SHOWN);
            }
            Ok(())
        })?;
        drop(progress);
        if census.cancel.is_cancelled() {
            print::note(format!("interrupted after {} rules", text::grouped(totals.rules)));
        }
        if self.args.json {
            return self.as_json(soups.start, ManyRules { rules: kept });
        }
        let mut report = labelled(&[
            ("rules", totals.in_words()),
            self.soups_field(soups),
            self.time_field(totals.soups),
        ]);
        if let Some(best) = kept.first() {
            let lines: Vec<String> = kept.iter().filter_map(Findings::as_line).collect();
            report += &format!(
                "\n\nThe rules with the most kinds of each; -o and --json list them all:\nspaceships oscillators  rule, and an example\n{}\n\nAny seed opens in the window, like this:\n  {}",
                lines.join("\n"),
                best.command(census)
            );
        }
        Ok(report)
    }
}

/// Counts of rules, and of all their soups.
#[derive(Default)]
struct Totals {
    rules: u64,
    explosive: u64,
    unsettled: u64,
    with_spaceships: u64,
    with_oscillators: u64,
    soups: u64,
}

impl Totals {
    fn add(&mut self, found: &Findings) {
        self.rules += 1;
        self.explosive += u64::from(found.status == RuleStatus::Explosive);
        self.unsettled += u64::from(found.status == RuleStatus::Unsettled);
        self.with_spaceships += u64::from(found.of_kind('q').next().is_some());
        self.with_oscillators += u64::from(found.of_kind('p').next().is_some());
        self.soups += found.soups;
    }

    fn in_words(&self) -> String {
        let [rules, explosive, unsettled, ships, oscillators] = [
            self.rules,
            self.explosive,
            self.unsettled,
            self.with_spaceships,
            self.with_oscillators,
        ]
        .map(text::grouped);
        format!(
            "{rules}: {ships} with spaceships, {oscillators} with oscillators, {explosive} explosive, {unsettled} unsettled"
        )
    }
}
