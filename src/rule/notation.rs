//! Telling the notations apart, and choosing one to print.

use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use super::table::{CENTRE, Rule};
use super::{counts, digits, map, named, suffix};
use crate::error::{Error, Result};
use crate::grid::Topology;
use crate::sys::text;

impl Rule {
    /// The shortest notation that a person can read, such as `B36/S23`, or else the shortest MAP
    /// string. It is what the rule displays as, and it parses back to the same rule.
    pub fn notation(&self) -> String {
        let readable = counts::spellings(self).chain(print_wolfram(self));
        readable.min_by_key(String::len).unwrap_or_else(|| map::print_shortest(self))
    }

    /// The whole table in Golly's notation: `MAP` and 86 characters.
    pub fn map_string(&self) -> String {
        map::print_full(self)
    }

    /// The name of the built-in rule with this table, such as `highlife`, if there is one.
    pub fn name(&self) -> Option<&'static str> {
        named::identify(self).map(|named| named.name)
    }
}

impl Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.notation())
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

/// A rule as a user or a file gives it, with the grid that its `:T` or `:P` suffix names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Option<Topology>,
}

impl RuleSpec {
    /// A name or a rule string.
    pub fn parse(text: &str) -> Result<Self> {
        parse(text)
    }

    pub(super) fn without_grid(self) -> Result<Rule> {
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
        write!(formatter, "{}{}", self.rule, self.grid.map(suffix::print).unwrap_or_default())
    }
}

/// For a name such as LifeHistory, whose patterns have extra states that mark cells: the rule.
pub fn without_history(text: &str) -> Option<&str> {
    let name = text.split(':').next()?.trim();
    let (rule, suffix) = name.split_at_checked(name.len().checked_sub("History".len())?)?;
    suffix.eq_ignore_ascii_case("History").then_some(rule)
}

fn parse(text: &str) -> Result<RuleSpec> {
    let compact: String = text.split_whitespace().collect();
    let (body, grid) =
        compact.split_once(':').map_or((&*compact, None), |(body, grid)| (body, Some(grid)));
    let spec = parse_body(without_history(body).unwrap_or(body))
        .and_then(|rule| Ok(RuleSpec { rule, grid: grid.map_or(Ok(None), suffix::parse)? }));
    spec.map_err(|cause| {
        Error::rule(format!("cannot use the rule {}: {cause}", text::quoted(text.trim())))
    })
}

fn parse_body(body: &str) -> Result<Rule, String> {
    if body.is_empty() {
        return Err("it is empty".into());
    }
    if let Some(named) = named::find(body) {
        return Ok(named.rule);
    }
    let lower = body.to_ascii_lowercase();
    let number_after = |letter: char| {
        lower.strip_prefix(letter).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if lower.starts_with("map") {
        map::parse(&body[3..])
    } else if let Some(number) = number_after('w') {
        parse_wolfram(number)
    } else if number_after('r').is_some() || lower.split(',').count() == 5 {
        Err("Larger than Life rules have a wider neighbourhood or more states; lifegrid runs two states on 3x3".into())
    } else if number_after('g').is_some() {
        Err(counts::GENERATIONS.into())
    } else if body.len() > 18 && body.bytes().all(|byte| matches!(byte, b'0' | b'1')) {
        digits::table_from_digits(body, &[])
    } else if counts::looks_like(&lower) {
        counts::parse(&lower)
    } else {
        Err("it is neither a two-state rule string, such as B3/S23, nor a name that `lifegrid rule` lists; \
             rules with more states, such as WireWorld or any @RULE table, are not supported"
            .into())
    }
}

fn parse_wolfram(number: &str) -> Result<Rule, String> {
    match number.parse::<u8>() {
        Ok(number) if number % 2 == 0 => Ok(wolfram(number)),
        _ => Err("a W rule's number is even, from 0 to 254".into()),
    }
}

/// Live cells stay, and a dead cell follows the three cells above it.
fn wolfram(number: u8) -> Rule {
    Rule::from_fn(|index| index & CENTRE != 0 || number >> (index >> 6) & 1 == 1)
}

fn print_wolfram(rule: &Rule) -> Option<String> {
    let number: u8 = (1..8).map(|above| u8::from(rule.entry(above << 6)) << above).sum();
    (wolfram(number) == *rule).then(|| format!("W{number}"))
}
