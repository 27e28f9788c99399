//! Birth and survival lists: `B3/S23`, `23/3`, Hensel's `B2-a/S12`, and the `V` and `H` suffixes.

use super::hensel;
use super::table::{CENTRE, ENTRIES, NEIGHBOURS, Rule};
use crate::sys::text;

pub const GENERATIONS: &str = "Generations rules have more than two states";

/// Each neighbourhood's suffix, and the neighbours that it counts.
const NEIGHBOURHOODS: [(&str, u16); 3] =
    [("V", 0b010_101_010), ("H", 0b110_101_011), ("", NEIGHBOURS)];

/// For each arrangement of neighbours, whether a list includes it.
type List = [bool; ENTRIES as usize];

/// Whether lower-case text is meant as lists, rather than as a name.
pub fn looks_like(text: &str) -> bool {
    let after_letter = text.strip_prefix(['b', 's']).unwrap_or(text);
    text == "bs"
        || after_letter.starts_with(|next: char| next.is_ascii_digit() || "/_".contains(next))
        || (text.len() <= 12
            && text.starts_with("bs")
            && text[2..].bytes().all(|byte| byte.is_ascii_digit()))
}

/// Parses lower-case text.
pub fn parse(text: &str) -> Result<Rule, String> {
    let (text, counted) = NEIGHBOURHOODS
        .iter()
        .find_map(|&(suffix, counted)| {
            Some((text.strip_suffix(&suffix.to_ascii_lowercase())?, counted))
        })
        .unwrap_or((text, NEIGHBOURS));
    let (birth, survival) = split(text)?;
    let lists = [parse_list(birth, counted)?, parse_list(survival, counted)?];
    Ok(Rule::from_fn(|index| lists[usize::from(index & CENTRE != 0)][usize::from(index & counted)]))
}

/// The birth list and the survival list, without their letters.
fn split(text: &str) -> Result<(&str, &str), String> {
    let mut parts: Vec<&str> = text.split(['/', '_']).collect();
    if parts.len() == 3 {
        match parts.pop().unwrap_or_default().trim_start_matches(['c', 'g']).parse::<u32>() {
            Ok(2) => {}
            Ok(_) => return Err(GENERATIONS.into()),
            Err(_) => return Err("it has more than two lists".into()),
        }
    }
    let (first, second) = match parts[..] {
        [first, second] => (first, second),
        [both] if both.starts_with(['b', 's']) => {
            both.split_at(both[1..].find(['b', 's']).map_or(both.len(), |at| at + 1))
        }
        [_] => return Err("it needs a birth list and a survival list, as in B3/S23".into()),
        _ => return Err("it has more than two lists".into()),
    };
    // Bare digits are survival/birth.
    let (birth, survival) = if first.starts_with('b') || second.starts_with('s') {
        (first, second)
    } else {
        (second, first)
    };
    if birth.starts_with('s') || survival.starts_with('b') {
        return Err("it names the same list twice".into());
    }
    Ok((birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)))
}

fn parse_list(mut text: &str, counted: u16) -> Result<List, String> {
    let mut list: List = [false; ENTRIES as usize];
    while let Some(digit) = text.chars().next() {
        let count = digit.to_digit(10).ok_or_else(|| {
            format!("{} stands where a count should", text::quoted(&digit.to_string()))
        })?;
        if count > counted.count_ones() {
            return Err(format!(
                "a cell has {} neighbours, so it cannot count {count}",
                counted.count_ones()
            ));
        }
        let end =
            text[1..].find(|next: char| next.is_ascii_digit()).map_or(text.len(), |at| at + 1);
        let modifier = &text[1..end];
        text = &text[end..];
        let letters = modifier.strip_prefix('-').unwrap_or(modifier);
        if !modifier.is_empty() && counted != NEIGHBOURS {
            return Err("letters after a count cannot be combined with V or H".into());
        }
        if modifier == "-" {
            return Err(format!("the `-` after {count} has no letters to exclude"));
        }
        if let Some(stray) =
            letters.chars().find(|&letter| !hensel::letters(count).contains(letter))
        {
            return Err(format!(
                "{} is not one of Hensel's letters for {count}",
                text::quoted(&stray.to_string())
            ));
        }
        let excluding = letters.len() < modifier.len() || letters.is_empty();
        for neighbours in arrangements(counted, count) {
            let listed = hensel::letter(neighbours).is_some_and(|letter| letters.contains(letter));
            list[usize::from(neighbours)] |= listed != excluding;
        }
    }
    Ok(list)
}

/// Every way for `count` of the `counted` neighbours to be alive.
fn arrangements(counted: u16, count: u32) -> impl Iterator<Item = u16> {
    (0..ENTRIES).filter(move |&index| index & !counted == 0 && index.count_ones() == count)
}

/// Each way to write `rule` as lists.
pub fn spellings(rule: &Rule) -> impl Iterator<Item = String> {
    NEIGHBOURHOODS.into_iter().rev().filter_map(|(suffix, counted)| {
        let [birth, survival] = [0, CENTRE].map(|centre| print_list(rule, centre, counted));
        let text = format!("B{birth}/S{survival}{suffix}");
        (parse(&text.to_ascii_lowercase()) == Ok(*rule)).then_some(text)
    })
}

/// The list that `rule` would have if it could be written with one.
fn print_list(rule: &Rule, centre: u16, counted: u16) -> String {
    let mut list = String::new();
    for count in 0..=counted.count_ones() {
        let alive: Vec<u16> =
            arrangements(counted, count).filter(|&index| rule.entry(index | centre)).collect();
        if alive.is_empty() {
            continue;
        }
        list += &count.to_string();
        let is_listed =
            |&letter: &char| alive.iter().any(|&index| hensel::letter(index) == Some(letter));
        let (listed, excluded): (String, String) =
            hensel::letters(count).chars().partition(is_listed);
        if counted == NEIGHBOURS && !excluded.is_empty() {
            list +=
                &if listed.len() <= excluded.len() + 1 { listed } else { format!("-{excluded}") };
        }
    }
    list
}
