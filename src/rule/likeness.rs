//! Recognising a table as a known rule that has been mistyped, or written in another order.

use std::array;

use super::named;
use super::named::OTHER_NAMES;
use super::table::{ENTRIES, Rule};
use crate::grid::{Point, Size, Transform};

/// A table with more wrong entries than this is a rule of its own.
const MAX_SLIPS: usize = 16;
/// The cells of a neighbourhood, in reading order.
const CELLS: [&str; 9] = ["NW", "N", "NE", "W", "centre", "E", "SW", "S", "SE"];
const MIDDLE: usize = 4;

/// A known rule that a table resembles, as if it had been mistyped or written in another order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Likeness {
    /// The known rule's name.
    pub name: &'static str,
    /// Its table.
    pub known: Rule,
    /// How the table seems to have been written, if not as lifegrid reads it.
    pub order: Option<String>,
    /// The entries that are wrong even in that order.
    pub slips: Vec<u16>,
}

/// A way to lay a rule out as a table.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Order {
    /// The cell that each bit of the index stands for, from the highest.
    cells: [usize; 9],
    /// Whether entry 511 comes first.
    is_reversed: bool,
}

const READING_ORDER: [usize; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

impl Rule {
    /// The further names that rules can be asked for by, each with its notation.
    pub const OTHER_NAMES: &[(&str, &str)] = OTHER_NAMES;

    /// The entries in which two rules differ, in ascending order.
    pub fn differences(&self, other: &Self) -> Vec<u16> {
        (0..ENTRIES).filter(|&index| self.entry(index) != other.entry(index)).collect()
    }

    /// Whether `lifegrid rule` lists it.
    pub(crate) fn is_known(&self) -> bool {
        known_rules().any(|(_, known)| known == *self)
    }
}

fn known_rules() -> impl Iterator<Item = (&'static str, Rule)> {
    let others =
        OTHER_NAMES.iter().filter_map(|&(name, notation)| Some((name, notation.parse().ok()?)));
    named::all().iter().map(|named| (named.name, named.rule)).chain(others)
}

impl Likeness {
    /// The known rule that is most like one that is not known itself.
    pub fn of(rule: &Rule) -> Option<Self> {
        if rule.is_known() {
            return None;
        }
        let known: Vec<(&str, Rule)> = known_rules().collect();
        let mut candidates: Vec<Self> = Vec::new();
        for order in Order::all() {
            for &(name, known) in &known {
                let slips = rule.differences(&order.table_of(&known));
                if slips.len() <= MAX_SLIPS {
                    candidates.push(Self { name, known, order: order.in_words(&known), slips });
                }
            }
        }
        // A mistyped Life is more likely than a rare rule that happens to be nearer.
        let rarity =
            |likeness: &Self| if likeness.known == Rule::life() { 0 } else { MAX_SLIPS / 2 };
        candidates.into_iter().min_by_key(|likeness| match likeness.slips.len() {
            0 => 0,
            slips => slips + rarity(likeness),
        })
    }
}

impl Order {
    /// Lifegrid's own comes first.
    fn all() -> impl Iterator<Item = Self> {
        let turned = Transform::ALL.map(|transform| {
            array::from_fn(|cell| {
                let place = Point { x: cell as u32 % 3, y: cell as u32 / 3 };
                let Point { x, y } = transform.moved(place, Size::clamped(3, 3));
                (3 * y + x) as usize
            })
        });
        // The neighbours in reading order, or round the ring from the north or its corner.
        let rings = [[0, 1, 2, 3, 5, 6, 7, 8], [1, 2, 5, 8, 7, 6, 3, 0], [0, 1, 2, 5, 8, 7, 6, 3]];
        let with_centre = rings.into_iter().flat_map(|ring: [usize; 8]| {
            (0..9).map(move |centre: usize| {
                array::from_fn(|bit| {
                    if bit == centre { MIDDLE } else { ring[bit - usize::from(bit > centre)] }
                })
            })
        });
        let layouts: Vec<[usize; 9]> = turned.into_iter().chain(with_centre).collect();
        [false, true].into_iter().flat_map(move |is_reversed| {
            layouts.clone().into_iter().map(move |cells| Self { cells, is_reversed })
        })
    }

    fn table_of(self, rule: &Rule) -> Rule {
        Rule::from_fn(|position| {
            let index = if self.is_reversed { ENTRIES - 1 - position } else { position };
            let alive = (0..9).filter(|bit| index & 256 >> bit != 0);
            rule.entry(alive.map(|bit| 256_u16 >> self.cells[bit]).sum())
        })
    }

    fn in_words(self, rule: &Rule) -> Option<String> {
        let reversed = self.is_reversed.then(|| "reversed, with entry 511 first".to_owned());
        let bits = (self.cells != READING_ORDER).then(|| {
            let centre = self.cells.iter().position(|&cell| cell == MIDDLE).unwrap_or(MIDDLE);
            match rule.counts() {
                Some(_) => format!(
                    "in another bit order, where the centre is {} and not 16",
                    256 >> centre
                ),
                None => {
                    let cells = self.cells.map(|cell| CELLS[cell]).join(", ");
                    format!("in another bit order, which from the highest is {cells}")
                }
            }
        });
        reversed.into_iter().chain(bits).reduce(|first, second| format!("{first}, and {second}"))
    }
}
