//! `lifegrid sweep`: a row for every combination of rule, density and seed.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::ledger::Ledger;
use super::{length, outputs};
use crate::cli::interruption::Interruption;
use crate::cli::print::{self, labelled};
use crate::cli::progress::Progress;
use crate::cli::ranges::Shard;
use crate::cli::search_args::SweepArgs;
use crate::cli::status::Status;
use crate::cli::world::resolve_rule_sets;
use crate::ensemble::{Ensemble, Measure, Member, Outcome};
use crate::error::{Error, ErrorKind, Located, Result};
use crate::grid::Soup;
use crate::rule::{Rule, RuleSet};
use crate::simulation::{Processor, SimulationBuilder};
use crate::sys::text;

/// Shares for each thread between writes.
const SHARES_A_ROUND: usize = 16;

/// Rows are numbered with the seed changing fastest, and the rule slowest.
struct Sweep<'a> {
    args: &'a SweepArgs,
    rules: RuleSet,
    densities: Vec<f64>,
    measures: Vec<Measure>,
}

#[derive(Serialize)]
struct Report {
    /// In the file, of `total_rows` that it is to have.
    rows: u64,
    total_rows: u64,
    resumed_rows: u64,
    engine: &'static str,
    adapter: String,
    seconds: f64,
    cell_updates_per_second: f64,
    interrupted: bool,
}

/// Rows that are ready to be written.
#[derive(Default)]
struct Rows {
    text: String,
    count: u64,
    generations: f64,
}

pub fn sweep(args: &SweepArgs, base: SimulationBuilder) -> Result<Status> {
    if args.quiet {
        print::be_quiet();
    }
    let interruption = Interruption::watch()?;
    let sweep = Sweep::new(args)?;
    let ensemble = sweep.ensemble(base.cancel_token(&interruption.token))?;
    let all = Shard::of(args.shard, sweep.count()?);
    length::judge(args, all.end - all.start, ensemble.workers.threads.get())?;
    let destination = outputs::check(&args.output, &args.rules)?;
    let name = outputs::label(&args.output);
    let mut ledger =
        Ledger::open(&destination, &sweep.identity(&all), &sweep.header()).at(&name)?;
    let resumed_rows = ledger.earlier_rows.min(all.end - all.start);
    if resumed_rows > 0 {
        print::note(format!(
            "carrying on after the {} rows of {name}",
            text::grouped(resumed_rows)
        ));
    }
    interruption.start();

    let started = Instant::now();
    let first = all.start + resumed_rows;
    let mut progress = Progress::new(all.end - first, "worlds");
    let share = ensemble.share(args.generations);
    let mut next = first;
    let mut generations: f64 = 0.0;
    // Rounds stay short, so that slow worlds are written soon.
    let mut shares_each: usize = 1;
    while next < all.end && !interruption.token.is_cancelled() {
        let round_started = Instant::now();
        let starts =
            (next..all.end).step_by(share).take(shares_each * ensemble.workers.threads.get());
        let shares = starts.map(|start| start..start.saturating_add(share as u64).min(all.end));
        for rows in
            ensemble.workers.map(shares.collect(), &mut (), |(), rows| sweep.run(&ensemble, rows))
        {
            let rows = match rows {
                Err(error) if error.kind() == ErrorKind::Cancelled => break,
                rows => rows?,
            };
            ledger.add(&rows.text).at(&name)?;
            next += rows.count;
            generations += rows.generations;
        }
        progress.show(next - first);
        if round_started.elapsed() < Duration::from_secs(1) {
            shares_each = (2 * shares_each).min(SHARES_A_ROUND);
        }
    }
    drop(progress);
    let interrupted = next < all.end;
    if !interrupted {
        ledger.finish().at(&name)?;
    } else if destination.file().is_some() {
        print::note(format!("interrupted; the same command carries {name} on"));
        if let Some(previous) = ledger.previous.as_deref().and_then(Path::file_name) {
            print::note(format!("what it held before is kept as {}", previous.display()));
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    let report = Report {
        rows: next - all.start,
        total_rows: all.end - all.start,
        resumed_rows,
        engine: if args.is_on_gpu() { "gpu" } else { "cpu" },
        adapter: ensemble.device_name()?,
        seconds,
        cell_updates_per_second: generations * args.size.cells() as f64 / seconds,
        interrupted,
    };
    let summary = if args.json { print::as_json(&report)? } else { sweep.summary(&report) };
    if args.json || !args.quiet {
        outputs::print_beside(&[&destination], &summary)?;
    }
    Ok(if interrupted { Status::Interrupted } else { Status::Done })
}

impl<'a> Sweep<'a> {
    fn new(args: &'a SweepArgs) -> Result<Self> {
        Ok(Self {
            args,
            rules: resolve_rule_sets(&args.rules)?,
            densities: args.densities.concat(),
            measures: Measure::distinct(&args.measure),
        })
    }

    fn ensemble(&self, base: SimulationBuilder) -> Result<Ensemble> {
        let args = self.args;
        if args.engine == Processor::Cpu && args.adapter.is_some() {
            return Err(Error::argument(
                "--adapter chooses a GPU, so it conflicts with --engine cpu",
            ));
        }
        let mut builder =
            Ensemble::builder(args.size).edges(args.edges).until_stable(args.until_stable);
        builder.base = base.processor(args.engine);
        builder.base.memory = args.memory;
        builder.base.engine.adapter = args.adapter.clone();
        builder.base.engine.cpu.threads = args.threads;
        if let Some(patch) = args.patch {
            builder = builder.patch(patch);
        }
        self.measures.iter().fold(builder, |builder, &measure| builder.measure(measure)).build()
    }

    fn count(&self) -> Result<u64> {
        let soups = self.args.seeds.count.checked_mul(self.densities.len() as u64);
        let count = soups.and_then(|soups| soups.checked_mul(self.rules.count()));
        count.ok_or_else(|| {
            Error::argument("this sweep is too large to finish: it has over 2^64 worlds")
        })
    }

    /// A checksum of everything that the rows depend on.
    fn identity(&self, rows: &Range<u64>) -> String {
        let SweepArgs { seeds, size, edges, patch, generations, .. } = self.args;
        let mut hash = Sha256::new();
        self.rules.fingerprint(|bytes| hash.update(bytes));
        hash.update(format!(
            "{seeds:?} {:?} {size} {edges} {patch:?} {generations} {rows:?} {}",
            self.densities,
            self.header()
        ));
        let checksum: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        format!("lifegrid sweep {checksum}\n")
    }

    fn header(&self) -> String {
        let mut header = String::from(
            "rule,seed,initial_density,initial_population,generation,population,final_density,digest",
        );
        if self.args.until_stable {
            header += ",period,stable_at";
        }
        for measure in &self.measures {
            header = header + "," + measure.columns();
        }
        header + "\n"
    }

    fn run(&self, ensemble: &Ensemble, rows: Range<u64>) -> Result<Rows> {
        let seeds = self.args.seeds;
        let each_rule = seeds.count * self.densities.len() as u64;
        let first_rule = rows.start / each_rule;
        let rules: Vec<Rule> = (first_rule..rows.end.div_ceil(each_rule))
            .map(|number| self.rules.rule(number))
            .collect();
        let names: Vec<String> = rules.iter().map(Rule::notation).collect();
        let rule_of = |row: u64| (row / each_rule - first_rule) as usize;
        let soup_of = |row: u64| {
            Soup::new(
                seeds.first + row % seeds.count,
                self.densities[(row % each_rule / seeds.count) as usize],
            )
        };
        let members = rows.clone().map(|row| Ok(Member::soup(rules[rule_of(row)], soup_of(row)?)));
        let outcomes = ensemble
            .run_share(&members.collect::<Result<Vec<Member>>>()?, self.args.generations)?;
        let mut done = Rows::default();
        for (row, outcome) in rows.zip(outcomes) {
            self.write_row(&mut done.text, &names[rule_of(row)], soup_of(row)?, &outcome);
            done.count += 1;
            done.generations += outcome.generation as f64;
        }
        Ok(done)
    }

    /// No rule's notation has a comma or a quote, or starts a formula.
    fn write_row(&self, text: &mut String, rule: &str, soup: Soup, outcome: &Outcome) {
        fn add(text: &mut String, value: Option<impl Display>) {
            text.push(',');
            _ = value.map(|value| write!(text, "{value}"));
        }
        let Outcome { initial_population, generation, population, digest, cycle, bounds, .. } =
            *outcome;
        let density = population as f64 / self.args.size.cells() as f64;
        _ = write!(
            text,
            "{rule},{},{},{initial_population},{generation},{population},{density},{digest}",
            soup.seed(),
            soup.density()
        );
        if self.args.until_stable {
            add(text, cycle.map(|cycle| cycle.period));
            add(text, cycle.map(|cycle| cycle.stable_at));
        }
        for measure in &self.measures {
            match measure {
                Measure::Births => add(text, outcome.births),
                Measure::Deaths => add(text, outcome.deaths),
                Measure::Activity => add(text, outcome.activity),
                Measure::Bounds => {
                    add(text, bounds.map(|bounds| bounds.x()));
                    add(text, bounds.map(|bounds| bounds.y()));
                    add(text, Some(bounds.map_or(0, |bounds| bounds.size().width())));
                    add(text, Some(bounds.map_or(0, |bounds| bounds.size().height())));
                }
                Measure::Cells => {}
            }
        }
        text.push('\n');
    }

    fn summary(&self, report: &Report) -> String {
        let factors = [self.rules.count(), self.densities.len() as u64, self.args.seeds.count]
            .map(text::grouped);
        let rows = if report.interrupted {
            format!("{} of {}", text::grouped(report.rows), text::grouped(report.total_rows))
        } else {
            text::grouped(report.rows)
        };
        labelled(&[
            ("sweep", format!("{} (rules x densities x seeds)", factors.join(" x "))),
            ("grid", format!("{}, {}", self.args.size, self.args.edges)),
            ("rows", rows),
            ("engine", format!("{}, {}", report.engine.to_uppercase(), report.adapter)),
            (
                "time",
                format!(
                    "{:.3?}, {} cell updates a second",
                    Duration::from_secs_f64(report.seconds),
                    text::si(report.cell_updates_per_second)
                ),
            ),
        ])
    }
}
