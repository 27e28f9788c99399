//! The searching commands' arguments, declared.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::ranges::{Seeds, Shard, densities, seeds, shard};
use crate::cli::values::{count, measure, memory, one_of, positive_count, threads};
use crate::ensemble::Measure;
use crate::format::Format;
use crate::grid::{Edges, Size};
use crate::objects::{SoupSymmetry, check_root};
use crate::simulation::Processor;

const SETS: &str = "\
A SET is one of:
  RULE                                         a name, a rule string or a rule file
  @FILE                                        a rule a line
  life-like                                    all 262,144 outer-totalistic rules
  random:COUNT[:isotropic][:lambda=P][:seed=S] random tables, the same every time
  near:RULE[:isotropic][:changes=2]            its mutants in one or two entries, or classes of them";

#[derive(Args)]
#[command(after_help = SETS)]
pub struct SweepArgs {
    /// The rules; may be repeated
    #[arg(long, alias = "rule", value_name = "SET", num_args = 1.., default_value = "life")]
    pub rules: Vec<String>,
    /// The soups' seeds, from A up to but not including B
    #[arg(long, value_name = "A..B", default_value = "0..1", allow_hyphen_values = true, value_parser = seeds)]
    pub seeds: Seeds,
    /// The soups' densities, such as 0.2,0.5 or FROM:TO:STEP
    #[arg(long, value_name = "LIST", default_value = "0.5", value_delimiter = ',', allow_hyphen_values = true, value_parser = densities)]
    pub densities: Vec<Vec<f64>>,
    /// Each world's width x height, or one number for a square
    #[arg(long, value_name = "WxH", allow_hyphen_values = true)]
    pub size: Size,
    /// Wrap around, or have dead cells outside
    #[arg(long, default_value = "torus", ignore_case = true)]
    #[arg(value_parser = one_of([("torus", Edges::Torus), ("dead", Edges::Dead)]))]
    pub edges: Edges,
    /// Start from a soup of this size in the middle of an empty grid [default: the whole grid]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true)]
    pub patch: Option<Size>,
    /// Generations to run each world
    #[arg(short = 'n', long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    pub generations: u64,
    /// Stop each world when it repeats, and add its period and stable_at
    #[arg(long)]
    pub until_stable: bool,
    /// Further columns, for the last generation
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = measure())]
    pub measure: Vec<Measure>,
    /// Run only part I of N, counted from 0; the parts in order are the whole
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Write the rows here, or with `-`, print them; the same command carries on an interrupted file
    #[arg(short, long, value_name = "FILE.csv")]
    pub output: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print no notes, progress or summary, unless --json asks for one; errors still show
    #[arg(short, long)]
    pub quiet: bool,
    /// What steps the worlds; auto is the CPU
    #[arg(long, default_value = "auto", help_heading = "Engine", ignore_case = true)]
    #[arg(value_parser = one_of([("auto", Processor::Auto), ("gpu", Processor::Gpu), ("cpu", Processor::Cpu)]))]
    pub engine: Processor,
    /// A number or part of a name that `lifegrid devices` lists; implies --engine gpu [default: the fastest]
    #[arg(long, value_name = "NAME", help_heading = "Engine")]
    pub adapter: Option<String>,
    /// Threads [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Engine", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// The most memory for large worlds, such as 500M or 4G [default: half of what is available]
    #[arg(long, value_name = "SIZE", help_heading = "Engine", allow_hyphen_values = true, value_parser = memory)]
    pub memory: Option<u64>,
}

impl SweepArgs {
    pub fn is_on_gpu(&self) -> bool {
        self.engine == Processor::Gpu || self.adapter.is_some()
    }
}

#[derive(Args)]
pub struct IdentifyArgs {
    /// A pattern file, `-` for standard input, a built-in name such as glider, an apgcode, or a census's soup:SYMMETRY:SEED
    #[arg(value_hint = ValueHint::FilePath)]
    pub pattern: PathBuf,
    /// A name, a rule string or a rule file [default: the pattern's, else life]
    #[arg(long, value_name = "R", value_hint = ValueHint::FilePath)]
    pub rule: Option<String>,
    /// The pattern's format [default: recognised by its content]
    #[arg(long, value_name = "F")]
    pub format: Option<Format>,
    /// The marks that are live cells in a drawing, such as X
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    pub alive: Option<String>,
    /// Give up after this many generations
    #[arg(short = 'n', long, value_name = "N", default_value = "120000", allow_negative_numbers = true, value_parser = positive_count)]
    pub generations: u64,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(after_help = SETS)]
pub struct CensusArgs {
    /// A name, a rule string or a rule file [default: life]
    #[arg(long, value_name = "R", conflicts_with = "rules", value_hint = ValueHint::FilePath)]
    pub rule: Option<String>,
    /// Take a census of each of these rules, but give up on one whose soups do not settle; may be repeated
    #[arg(long, value_name = "SET", num_args = 1..)]
    pub rules: Vec<String>,
    /// The soups for each rule
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = positive_count)]
    pub soups: u64,
    /// A soup's seed is this and then its number [default: a fresh one, which is printed]
    #[arg(long, value_name = "TEXT", value_parser = root)]
    pub root: Option<String>,
    /// The first soup's number
    #[arg(long, value_name = "I", default_value = "0", allow_negative_numbers = true, value_parser = count)]
    pub first: u64,
    /// One of apgsearch's symmetries, such as C1, C2_4, D2_+1, D8_1 or 8x32
    #[arg(long, value_name = "S", default_value = "C1")]
    pub symmetry: SoupSymmetry,
    /// Give up on a soup after this many generations
    #[arg(short = 'n', long, value_name = "N", default_value = "120000", allow_negative_numbers = true, value_parser = positive_count)]
    pub generations: u64,
    /// Run only part I of N of the soups, or with --rules, of the rules
    #[arg(long, value_name = "I/N", requires = "root", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Write a row for each kind of object; `-` prints them
    #[arg(short, long, value_name = "FILE.csv")]
    pub output: Option<PathBuf>,
    /// Write a line for each soup: its seed, then apgcode:count for what it leaves; `-` prints them
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    pub each: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print no notes, progress or report, unless --json asks for one; errors still show
    #[arg(short, long)]
    pub quiet: bool,
    /// Threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
}

fn root(text: &str) -> crate::error::Result<String> {
    check_root(text).map(|()| text.into())
}
