//! The library as of commit 9377204. A changed signature or a lost trait fails to compile.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;

use lifegrid::{
    Digest, Edges, Error, ErrorKind, Grid, Kernel, Pattern, Processor, Result, Rule, Simulation,
    SimulationBuilder, Size, Soup,
};

use crate::common::command::Folder;

trait Data: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Data for T {}

macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$type>();
        };
    };
}

implements!(Digest: Data + Copy + Default + Display + Eq + Hash);
implements!(Edges: Data + Copy + Default + Display + Eq + Hash);
implements!(Error: Data + std::error::Error + From<std::io::Error>);
implements!(ErrorKind: Data + Copy + Eq + Hash);
implements!(Grid: Data + Eq);
implements!(Kernel: Data + Copy + Default + Eq + Hash);
implements!(Pattern: Data);
implements!(Processor: Data + Copy + Default + Eq + Hash);
implements!(Rule: Data + Copy + Display + Eq + Hash + FromStr<Err = Error>);
implements!(Simulation: Debug + Send + Unpin + 'static);
implements!(SimulationBuilder: Clone + Debug + Default + Send + Sync + Unpin + 'static);
implements!(Size: Data + Copy + Display + Eq + Hash + FromStr<Err = Error>);
implements!(Soup: Data + Copy + PartialEq);

type Builder = SimulationBuilder;
type Picture = fn(u32, u32) -> bool;

const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(Result<u8, String>) -> std::result::Result<u8, String> = |same| same;

const _: fn(Size) -> Result<Grid> = Grid::new;
const _: fn(Size, Picture) -> Result<Grid> = Grid::from_fn;
const _: fn(&Grid) -> Size = Grid::size;
const _: fn(&Grid, u32, u32) -> bool = Grid::get;
const _: fn(&mut Grid, u32, u32, bool) = Grid::set;
const _: fn(&Grid) -> u64 = Grid::population;
const _: fn(&Grid) -> Vec<(u32, u32)> = |grid| grid.live_cells().collect();

const _: fn(PathBuf) -> Result<Pattern> = Pattern::open;
const _: fn(Vec<u8>) -> Result<Pattern> = Pattern::from_bytes;
const _: fn(&str) -> Result<Pattern> = Pattern::named;
const _: fn(&Pattern) -> Option<&str> = Pattern::name;

const _: fn() -> Rule = Rule::life;
const _: fn(fn(u16) -> bool) -> Rule = Rule::from_fn;
const _: fn(PathBuf) -> Result<Rule> = Rule::open;
const _: fn(&Rule, u16) -> bool = Rule::entry;

const _: fn() -> Builder = Simulation::builder;
const _: fn(&mut Simulation, u64) -> Result<()> = Simulation::advance;
const _: fn(&Simulation) -> u64 = Simulation::generation;
const _: fn(&Simulation) -> Rule = Simulation::rule;
const _: fn(&mut Simulation, Rule) -> Result<()> = Simulation::set_rule;
const _: fn(&Simulation) -> Size = Simulation::size;
const _: fn(&Simulation) -> Edges = Simulation::edges;
const _: fn(&mut Simulation) -> Result<u64> = Simulation::population;
const _: fn(&mut Simulation) -> Result<Digest> = Simulation::digest;
const _: fn(&mut Simulation) -> Result<Grid> = Simulation::cells;
const _: fn(&mut Simulation, PathBuf) -> Result<()> = Simulation::save;
const _: fn(&Simulation) -> &[String] = Simulation::notes;

const _: fn(Builder, Pattern) -> Builder = Builder::pattern;
const _: fn(Builder, Soup) -> Builder = Builder::soup;
const _: fn(Builder, Grid) -> Builder = Builder::cells;
const _: fn(Builder, Rule) -> Builder = Builder::rule;
const _: fn(Builder, Size) -> Builder = Builder::size;
const _: fn(Builder, Edges) -> Builder = Builder::edges;
const _: fn(Builder, u64) -> Builder = Builder::room_for;
const _: fn(Builder, Processor) -> Builder = Builder::processor;
const _: fn(Builder, Kernel) -> Builder = Builder::kernel;
const _: fn(Builder, String) -> Builder = Builder::adapter;
const _: fn(Builder, &'static str) -> Builder = Builder::adapter;
const _: fn(Builder, NonZeroUsize) -> Builder = Builder::threads;
const _: fn(Builder) -> Result<Simulation> = Builder::build;

const _: fn(u32, u32) -> Result<Size> = Size::new;
const _: fn(Size) -> u32 = Size::width;
const _: fn(Size) -> u32 = Size::height;
const _: fn(Size) -> u64 = Size::cells;

const _: fn(u64, f64) -> Result<Soup> = Soup::new;
const _: fn(Soup) -> u64 = Soup::seed;
const _: fn(Soup) -> f64 = Soup::density;

fn on_cpu() -> Builder {
    Simulation::builder().processor(Processor::Cpu)
}

#[test]
fn variants_keep_their_numbers_and_defaults() {
    use ErrorKind::{Argument, Device, Io, Memory, Pattern, Rule};

    let kinds = [Rule, Pattern, Argument, Io, Memory, Device];
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4, 5]);
    assert_eq!([Edges::Torus, Edges::Dead].map(|edges| edges as u8), [0, 1]);
    assert_eq!([Kernel::Auto, Kernel::Table, Kernel::Circuit].map(|it| it as u8), [0, 1, 2]);
    assert_eq!([Processor::Auto, Processor::Gpu, Processor::Cpu].map(|it| it as u8), [0, 1, 2]);
    assert_eq!(Edges::default(), Edges::Torus);
    assert_eq!(Kernel::default(), Kernel::Auto);
    assert_eq!(Processor::default(), Processor::Auto);
}

#[test]
fn values_display_as_they_did() {
    assert_eq!(format!("{} {}", Edges::Torus, Edges::Dead), "torus dead");
    assert_eq!("640X480".parse::<Size>().unwrap().to_string(), "640x480");
    assert_eq!(format!("{:>8}", Rule::life()), "  B3/S23");
    assert_eq!(Digest::default().to_string(), "0000000000000000");
}

#[test]
fn a_builder_keeps_its_defaults() {
    let soup = on_cpu().build().unwrap();
    assert_eq!(soup.size().to_string(), "1024x1024");
    assert_eq!(soup.rule(), Rule::life());
    assert_eq!(soup.edges(), Edges::Torus);
    assert_eq!(soup.generation(), 0);

    let glider = on_cpu().pattern(Pattern::named("glider").unwrap()).build().unwrap();
    assert_eq!(glider.size().to_string(), "2051x2051");
}

#[test]
fn failures_keep_their_kinds() {
    let folder = Folder::new();
    let small = Size::new(2, 2).unwrap();
    let huge = Size::new(2_000_000_000, 2_000_000_000).unwrap();
    let glider = Pattern::named("glider").unwrap();
    let cells = Grid::new(small).unwrap();
    let mut simulation = on_cpu().size(small).build().unwrap();
    for (error, kind) in [
        ("B39/S23".parse::<Rule>().err(), ErrorKind::Rule),
        ("B3/S23:T9".parse::<Rule>().err(), ErrorKind::Rule),
        (Pattern::named("glyder").err(), ErrorKind::Pattern),
        (Pattern::from_bytes("x = 1, y = 1\n?").err(), ErrorKind::Pattern),
        (on_cpu().pattern(glider).size(small).build().err(), ErrorKind::Pattern),
        (Size::new(0, 1).err(), ErrorKind::Argument),
        (Soup::new(1, 1.5).err(), ErrorKind::Argument),
        (on_cpu().kernel(Kernel::Table).build().err(), ErrorKind::Argument),
        (on_cpu().cells(cells).size(huge).build().err(), ErrorKind::Argument),
        (simulation.save(folder.path("a.bmp")).err(), ErrorKind::Argument),
        (simulation.save(folder.path("absent/a.rle")).err(), ErrorKind::Io),
        (Pattern::open(folder.path("absent.rle")).err(), ErrorKind::Io),
        (Rule::open(folder.path("absent.txt")).err(), ErrorKind::Io),
        (Grid::new(huge).err(), ErrorKind::Memory),
        (on_cpu().size(huge).build().err(), ErrorKind::Memory),
        (Simulation::builder().adapter("no such card").build().err(), ErrorKind::Device),
    ] {
        assert_eq!(error.as_ref().map(Error::kind), Some(kind), "{error:?}");
    }
}
