//! Boards inside something else: a JSON object, or a text that goes on below its drawing. Each is
//! rewritten as a plain board, which the one grammar then reads.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::Value;

use super::sample::{Sample, SampleLine};
use super::symbols::{digit_for, marks, tokens};
use crate::error::{Error, Result};
use crate::format::reader::is_title;
use crate::format::source::ByteSource;
use crate::sys::text;

const MAX_JSON_BYTES: u64 = 16 << 20;
/// Keys that would change how the board runs, each program in its own way.
const UNREAD_KEYS: [&str; 10] = [
    "birth", "born", "survive", "survival", "rules", "wrap", "edges", "torus", "toroidal",
    "boundary",
];
/// What programs print for a cell that has no value.
const MISSING_CELLS: [&str; 5] = ["none", "null", "nil", "nan", "na"];

/// The plain board, if the file is not one already.
pub fn extract(source: &ByteSource) -> Result<Option<ByteSource>> {
    let sample = Sample::read(source)?;
    let mut start =
        sample.lines().flat_map(|line| line.text.chars()).filter(|c| !c.is_whitespace());
    let mut board: Option<String> = None;
    if (start.next(), start.next()) == (Some('{'), Some('"')) {
        board = of_json(source)?;
    }
    if board.is_none() && sample.is_whole_file {
        board = with_prose_as_comments(&sample);
    }
    Ok(board.map(|board| ByteSource::Memory(board.into_bytes().into())))
}

/// None if it is not JSON, as a program's `{"010", "001"}` is not.
fn of_json(source: &ByteSource) -> Result<Option<String>> {
    let mut bytes: Vec<u8> = Vec::new();
    if text::decoded(source.bytes()?).take(MAX_JSON_BYTES).read_to_end(&mut bytes)? as u64
        == MAX_JSON_BYTES
    {
        return Err(Error::pattern("it is past the limit of 16 MiB for a JSON object"));
    }
    let Ok(object) = serde_json::from_slice::<Value>(&bytes) else { return Ok(None) };
    let mut fields: Vec<(String, &Value)> = Vec::new();
    list_fields("", &object, &mut fields);

    let (mut board, mut sizes) = (String::new(), String::new());
    for (key, value) in &fields {
        let name = || text::quoted(key);
        match (key.as_str(), value) {
            (_, Value::Null) => {}
            ("rule" | "rulestring" | "rule_string", Value::String(rule)) if board.is_empty() => {
                board = format!("!Rule: {}\n", text::printable(rule))
            }
            ("width" | "height", Value::Number(side)) => sizes += &format!("{side} "),
            (key, _) if key.starts_with("rule") || UNREAD_KEYS.contains(&key) => {
                return Err(Error::pattern(format!(
                    "its {} cannot be read; give one `rule` in its place, such as \"B3/S23\", or for dead edges \"B3/S23:P40,30\"",
                    name()
                )));
            }
            _ => {}
        }
    }
    if sizes.matches(' ').count() == 2 {
        board += &format!("{}\n", sizes.trim().replace(' ', "x"));
    }
    for row in only_board(&fields)? {
        board += &row.as_str().map_or_else(|| row.to_string(), str::to_owned);
        board.push('\n');
    }
    Ok(Some(board))
}

/// Lists the values at any depth, each with its key in lower case. A list of rows is one value.
fn list_fields<'a>(key: &str, value: &'a Value, fields: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Object(inner) => {
            inner.iter().for_each(|(key, value)| list_fields(key, value, fields))
        }
        Value::Array(items) if as_rows(value).is_none() && items.iter().any(is_nested) => {
            items.iter().for_each(|item| list_fields(key, item, fields))
        }
        _ => fields.push((key.to_lowercase(), value)),
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// A row is an array of cells, or a string of two marks.
fn as_rows(value: &Value) -> Option<&[Value]> {
    let is_row = |row: &Value| match row {
        Value::Array(cells) => !cells.iter().any(is_nested),
        Value::String(cells) => marks(cells).collect::<BTreeSet<char>>().len() <= 2,
        _ => false,
    };
    value.as_array().filter(|rows| !rows.is_empty() && rows.iter().all(is_row)).map(Vec::as_slice)
}

fn only_board<'a>(fields: &[(String, &'a Value)]) -> Result<&'a [Value]> {
    let boards =
        fields.iter().filter_map(|(key, value)| Some((text::quoted(key), as_rows(value)?)));
    let is_pair = |row: &Value| {
        matches!(row.as_array().map(Vec::as_slice), Some([Value::Number(_), Value::Number(_)]))
    };
    Err(Error::pattern(match &boards.take(2).collect::<Vec<(String, &[Value])>>()[..] {
        [] => "the JSON object holds no list of rows".into(),
        [(key, rows)] if rows.iter().all(is_pair) => {
            format!("its {key} may be pairs of coordinates; save that list by itself")
        }
        &[(_, rows)] => return Ok(rows),
        [(first, _), (second, _), ..] => {
            format!("the JSON object holds several boards, under {first} and {second}; keep one")
        }
    }))
}

/// The text, with `!` before each line of words below the last line that could be a row. Anything
/// doubtful is left as it is, for the grammar to refuse.
fn with_prose_as_comments(sample: &Sample) -> Option<String> {
    let lines: Vec<SampleLine<'_>> =
        sample.lines().filter(|line| !line.text.trim().is_empty()).collect();
    let is_comment = |line: &SampleLine<'_>| {
        line.starts_with('!') || line.starts_with('#') && line.distinct_marks().len() > 2
    };
    let last_row =
        lines.iter().rposition(|line| !is_comment(line) && line.distinct_marks().len() <= 2)?;
    let first = lines[last_row + 1..].iter().find(|line| !is_comment(line))?;

    let known: BTreeSet<char> = lines[last_row].distinct_marks();
    let is_cell = |token: &str| {
        let is_mostly_known =
            2 * token.chars().filter(|mark| known.contains(mark) || *mark == '.').count()
                > token.chars().count();
        is_mostly_known
            || digit_for(token).is_some()
            || MISSING_CELLS.contains(&&*token.to_lowercase())
    };
    // One word straight below the rows may be a row with slips in it.
    let stands_apart = tokens(first.text).count() > 1 || first.number > lines[last_row].number + 1;
    let is_prose = stands_apart
        && is_title(&first.text.trim().to_lowercase())
        && !first.text.contains(['[', '{', '='])
        && !tokens(first.text).next().is_some_and(is_cell);
    let rewrite = |line: &SampleLine<'_>| match is_comment(line) {
        true => format!("{}\n", line.text),
        false => format!("! {}\n", line.text.trim()),
    };
    let below = lines.iter().filter(|line| line.number >= first.number);
    is_prose.then(|| sample.above(first.number) + &below.map(rewrite).collect::<String>())
}
