//! Larger than Life's notations, at range 1: `R1,C0,M0,S2..3,B3..3,NM` and `R1,C2,S2-3,B3,6`.

use std::collections::HashMap;

use super::counts::{HEXAGONAL, MOORE, VON_NEUMANN};
use super::table::{CENTRE, Rule};

const TOO_WIDE: &str = "Larger than Life rules past range 1 have a wider neighbourhood; lifegrid runs two states on 3x3";
const MALFORMED: &str =
    "Larger than Life is written as in R1,C0,M0,S2..3,B3..3,NM or R1,C2,S2-3,B3";

/// Parses lower-case text.
pub fn parse(text: &str) -> Result<Rule, String> {
    // Each field starts with its letter, and a list runs on over the commas after it.
    let mut fields: HashMap<char, Vec<&str>> = HashMap::new();
    let mut letter = 'r';
    for item in text.split(',') {
        let mut value = item;
        if let Some(first) = item.chars().next().filter(char::is_ascii_alphabetic) {
            letter = first;
            value = &item[1..];
            if !"rcmsbn".contains(letter) || fields.contains_key(&letter) {
                return Err(MALFORMED.into());
            }
        }
        fields.entry(letter).or_default().push(value);
    }
    let field = |letter: char| fields.get(&letter).map(Vec::as_slice);
    if field('r') != Some(&["1"]) {
        return Err(TOO_WIDE.into());
    }
    if !matches!(field('c'), None | Some(["0" | "1" | "2"])) {
        return Err("this Larger than Life rule has more than two states".into());
    }
    let centre = match field('m') {
        None | Some(["0"]) => 0,
        Some(["1"]) => CENTRE,
        Some(_) => return Err(MALFORMED.into()),
    };
    let counted = centre
        | match field('n') {
            // At range 1, a circle takes in the corners.
            None | Some(["m" | "c"]) => MOORE.cells,
            Some(["n" | "+"]) => VON_NEUMANN.cells,
            Some(["h"]) => HEXAGONAL.cells,
            Some(_) => {
                return Err(
                    "of Larger than Life's neighbourhoods, lifegrid has NM, NN, NC and NH".into()
                );
            }
        };
    let birth = parse_list(field('b').ok_or(MALFORMED)?, counted.count_ones())?;
    let survival = parse_list(field('s').ok_or(MALFORMED)?, counted.count_ones())?;
    Ok(Rule::from_fn(|index| {
        let list = if index & CENTRE == 0 { birth } else { survival };
        list >> (index & counted).count_ones() & 1 == 1
    }))
}

/// Counts and ranges, as a bit for each count.
fn parse_list(items: &[&str], most: u32) -> Result<u16, String> {
    let mut list: u16 = 0;
    for item in items.iter().filter(|item| !item.is_empty()) {
        let (first, last) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (_, Ok(last)) if last > most => {
                return Err(format!("{most} cells are counted, so a count cannot be {last}"));
            }
            (Ok(first), Ok(last)) if first <= last => list |= (2 << last) - (1 << first),
            _ => return Err(MALFORMED.into()),
        }
    }
    Ok(list)
}
