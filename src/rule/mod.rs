//! A rule is a table of 512 bits. Every notation parses to one, and every kernel applies one.

mod counts;
mod file;
mod hensel;
mod map;
pub mod named;
mod notation;
mod suffix;
pub mod symmetry;

use std::fmt::{self, Debug, Display};
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::grid::{Edges, Size};

/// The number of neighbourhoods, and so of entries in a table.
pub const ENTRIES: u16 = 512;
/// The bit of an index that is the cell itself.
pub const CENTRE: u16 = 16;
/// The bits of an index that are the eight neighbours.
pub const NEIGHBOURS: u16 = (ENTRIES - 1) & !CENTRE;

/// A two-state rule on the 3x3 neighbourhood: a table of 512 next states.
///
/// The table's index is the neighbourhood in reading order, as in Golly's MAP strings:
///
/// ```text
/// 256 128  64
///  32  16   8
///   4   2   1
/// ```
///
/// A rule parses from a name or any standard notation, and displays in the shortest one.
///
/// ```
/// let rule: lifegrid::Rule = "23/36".parse()?;
/// assert_eq!(rule, "HighLife".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert!(rule.entry(0b111_000_000));
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Entry `i` is bit `i % 64` of word `i / 64`.
    table: [u64; 8],
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub fn life() -> Self {
        Self::from_counts(Counts { birth: 1 << 3, survival: 1 << 2 | 1 << 3 })
    }

    /// The rule whose entry for each index from 0 to 511 is `alive_next(index)`.
    pub fn from_fn(mut alive_next: impl FnMut(u16) -> bool) -> Self {
        let mut table = [0; 8];
        for index in 0..ENTRIES {
            table[usize::from(index / 64)] |= u64::from(alive_next(index)) << (index % 64);
        }
        Self { table }
    }

    /// Reads a rule file: `#` comments, then a rule string or 512 digits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        file::open(path.as_ref())?.without_grid()
    }

    /// Whether a cell with this neighbourhood is alive in the next generation.
    /// Only the low nine bits of `index` count.
    pub fn entry(&self, index: u16) -> bool {
        self.table[usize::from(index % ENTRIES / 64)] >> (index % 64) & 1 == 1
    }

    pub(crate) fn from_counts(counts: Counts) -> Self {
        Self::from_fn(|index| {
            let list = if index & CENTRE == 0 { counts.birth } else { counts.survival };
            list >> (index & NEIGHBOURS).count_ones() & 1 == 1
        })
    }

    /// The birth and survival counts, if they say everything about this rule.
    pub(crate) fn counts(&self) -> Option<Counts> {
        let mut counts = Counts { birth: 0, survival: 0 };
        for index in (0..ENTRIES).filter(|&index| self.entry(index)) {
            let list = if index & CENTRE == 0 { &mut counts.birth } else { &mut counts.survival };
            *list |= 1 << (index & NEIGHBOURS).count_ones();
        }
        (Self::from_counts(counts) == *self).then_some(counts)
    }

    pub(crate) fn words(&self) -> [u64; 8] {
        self.table
    }

    /// The table as 512 digits, entry 0 first.
    pub(crate) fn digits(&self) -> String {
        (0..ENTRIES).map(|index| if self.entry(index) { '1' } else { '0' }).collect()
    }

    /// The table as 8 rows of 64 digits.
    pub(crate) fn digit_rows(&self) -> Vec<String> {
        let digits = self.digits();
        (0..8).map(|row| digits[row * 64..][..64].to_owned()).collect()
    }

    /// The 86-character MAP string.
    pub(crate) fn map_string(&self) -> String {
        map::print_full(self)
    }

    /// Whether Golly holds the complement of the true cells in this generation, as it does to keep
    /// the background of a B0 rule empty.
    pub(crate) fn golly_inverts(&self, generation: u64) -> bool {
        self.entry(0) && (self.entry(ENTRIES - 1) || generation % 2 == 1)
    }
}

impl Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&notation::print(self))
    }
}

impl Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Rule({self})")
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleSpec::parse(text)?.without_grid()
    }
}

/// An outer-totalistic rule. Bit `n` of a list stands for `n` live neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub birth: u16,
    pub survival: u16,
}

/// A rule as a user or a file gives it, with the grid that its `:T` or `:P` suffix names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Option<(Size, Edges)>,
}

impl RuleSpec {
    /// A name or a rule string.
    pub fn parse(text: &str) -> Result<Self> {
        notation::parse(text)
    }

    /// A name, a rule string or the path of a rule file.
    pub fn resolve(argument: &str) -> Result<Self> {
        let path = Path::new(argument);
        Self::parse(argument).or_else(|error| {
            let named_like_a_file = path.extension().is_some() && !argument.contains(',');
            if path.exists() || named_like_a_file { file::open(path) } else { Err(error) }
        })
    }

    /// The contents of a rule file.
    pub fn parse_file(text: &str) -> Result<Self> {
        file::parse(text)
    }

    fn without_grid(self) -> Result<Rule> {
        match self.grid {
            None => Ok(self.rule),
            Some(_) => Err(Error::rule(
                "a rule alone takes no :T or :P suffix; give the size and edges separately",
            )),
        }
    }
}

impl Display for RuleSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.rule, suffix::print(self.grid))
    }
}

/// For a name such as LifeHistory, whose patterns have extra states that mark cells: the rule.
pub fn without_history(text: &str) -> Option<&str> {
    let name = text.split(':').next()?.trim();
    let (rule, suffix) = name.split_at_checked(name.len().checked_sub("History".len())?)?;
    suffix.eq_ignore_ascii_case("History").then_some(rule)
}
