//! Golly's MAP strings: a table in base64.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::table::{ENTRIES, Rule};
use crate::sys::text;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// For each length of string, the cells that index its table, most significant first.
const LAYOUTS: [(usize, &[u16]); 3] = [
    (6, &[128, 32, 16, 8, 2]),
    (22, &[2, 1, 32, 16, 8, 256, 128]),
    (86, &[256, 128, 64, 32, 16, 8, 4, 2, 1]),
];

fn position(index: u16, cells: &[u16]) -> usize {
    cells.iter().fold(0, |position, cell| position << 1 | usize::from(index & cell != 0))
}

/// Parses what follows `MAP`.
pub fn parse(encoded: &str) -> Result<Rule, String> {
    let encoded = encoded.trim_end_matches('=');
    if encoded.rsplit_once('/').is_some_and(has_state_count) {
        return Err(super::counts::GENERATIONS.into());
    }
    if let Some(stray) =
        encoded.chars().find(|&c| !c.is_ascii_alphanumeric() && c != '+' && c != '/')
    {
        return Err(format!("{} is not a base64 digit", text::quoted(&stray.to_string())));
    }
    let Some((_, cells)) = LAYOUTS.iter().find(|(length, _)| *length == encoded.len()) else {
        return Err(format!("MAP is followed by 86, 22 or 6 characters, not {}", encoded.len()));
    };
    let bytes = BASE64.decode(encoded).map_err(|error| error.to_string())?;
    Ok(Rule::from_fn(|index| {
        let position = position(index, cells);
        bytes[position / 8] << (position % 8) & 0x80 != 0
    }))
}

/// Whether a whole table is followed by a number of states. `/` is also a base64 digit.
fn has_state_count((table, states): (&str, &str)) -> bool {
    let is_whole = |length: usize| LAYOUTS.iter().any(|layout| layout.0 == length);
    is_whole(table.trim_end_matches('=').len())
        && states.len() <= 3
        && states.parse::<u16>().is_ok()
}

fn print(rule: &Rule, cells: &[u16]) -> String {
    let mut bytes: Vec<u8> = vec![0; (1 << cells.len()) / 8];
    for index in (0..ENTRIES).filter(|&index| rule.entry(index)) {
        let position = position(index, cells);
        bytes[position / 8] |= 0x80 >> (position % 8);
    }
    format!("MAP{}", BASE64.encode(bytes))
}

pub fn print_full(rule: &Rule) -> String {
    // A sweep names millions of rules, and this layout is the table's own.
    let bytes = rule.words().map(|word| word.reverse_bits().to_be_bytes());
    format!("MAP{}", BASE64.encode(bytes.as_flattened()))
}

pub fn print_shortest(rule: &Rule) -> String {
    let mut candidates = LAYOUTS.iter().map(|(_, cells)| print(rule, cells));
    candidates.find(|text| parse(&text[3..]) == Ok(*rule)).unwrap_or_else(|| print_full(rule))
}
