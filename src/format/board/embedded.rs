//! Boards inside something else: a JSON object, or a text that goes on below its drawing.

use std::collections::BTreeSet;
use std::io::Read;

use serde_json::Value;

use super::sample::{Sample, SampleLine};
use super::symbols::{marks, tokens};
use crate::error::{Error, Result};
use crate::format::header::Header;
use crate::format::reader::is_title;
use crate::format::source::ByteSource;
use crate::sys::text;

const MAX_JSON_BYTES: u64 = 16 << 20;

/// The board alone, if the file holds more. What else is worth keeping goes to the header.
pub fn extract(source: &ByteSource, header: &mut Header) -> Result<Option<ByteSource>> {
    let sample = Sample::read(source)?;
    let mut start =
        sample.lines().flat_map(|line| line.text.chars()).filter(|c| !c.is_whitespace());
    let mut board: Option<String> = None;
    if (start.next(), start.next()) == (Some('{'), Some('"')) {
        board = of_json(source)?;
    }
    if board.is_none() && sample.is_whole_file {
        board = above_prose(&sample, header)?;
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
    let mut boards: Vec<(&str, &Value)> = Vec::new();
    find_boards("", &object, &mut boards);
    let [(_, board)] = boards[..] else {
        let keys: Vec<String> = boards.iter().take(4).map(|(key, _)| text::quoted(key)).collect();
        return Err(Error::pattern(match keys.is_empty() {
            true => "the JSON object holds no list of rows".into(),
            false => format!(
                "the JSON object holds several boards, under {}; keep one",
                keys.join(" and ")
            ),
        }));
    };
    let rule = match object.get("rule") {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(rule)) => format!("!Rule: {}\n", text::printable(rule)),
        Some(_) => {
            return Err(Error::pattern("its `rule` is not a rule string, such as \"B3/S23\""));
        }
    };
    Ok(Some(format!("{rule}{board}")))
}

/// Lists the arrays of rows, each with its key. A row is an array of cells, or a string of two marks.
fn find_boards<'a>(key: &'a str, value: &'a Value, boards: &mut Vec<(&'a str, &'a Value)>) {
    let is_row = |row: &Value| match row {
        Value::Array(cells) => !cells.iter().any(|cell| cell.is_array() || cell.is_object()),
        Value::String(cells) => marks(cells).collect::<BTreeSet<char>>().len() <= 2,
        _ => false,
    };
    match value {
        Value::Array(rows) if !rows.is_empty() && rows.iter().all(is_row) => {
            boards.push((key, value))
        }
        Value::Array(items) => items.iter().for_each(|item| find_boards(key, item, boards)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| find_boards(key, field, boards))
        }
        _ => {}
    }
}

/// The text as far as the first sentence below a drawing. The rest is comment, unless it has another.
fn above_prose(sample: &Sample, header: &mut Header) -> Result<Option<String>> {
    let is_row = |line: &SampleLine<'_>| {
        !line.starts_with('!') && line.width() > 1 && line.distinct_marks().len() <= 2
    };
    let is_sentence = |line: &SampleLine<'_>| {
        let is_word = |token: &&str| {
            token.chars().filter(|c| c.is_alphabetic()).collect::<BTreeSet<char>>().len() > 2
        };
        !line.starts_with('!')
            && !line.starts_with('#')
            && !line.text.contains(['=', '[', '{'])
            && tokens(line.text).filter(is_word).count() > 1
            && is_title(&line.text.trim().to_lowercase())
    };
    let lines: Vec<SampleLine<'_>> = sample.lines().collect();
    // A line of one mark may only underline a title.
    let is_sure_row = |line: &SampleLine<'_>| {
        is_row(line)
            && line.distinct_marks().len() == 2
            && line
                .numbers()
                .is_none_or(|numbers| numbers.iter().all(|number| matches!(number, 0 | 1)))
    };
    let Some(first) = lines.iter().position(|line| is_sure_row(line) && !line.starts_with('#'))
    else {
        return Ok(None);
    };
    let Some(end) = (first..lines.len()).find(|&at| is_sentence(&lines[at])) else {
        return Ok(None);
    };
    let known: BTreeSet<char> = lines[first..end]
        .iter()
        .filter(|line| is_row(line))
        .flat_map(|line| marks(line.text))
        .collect();
    for line in &lines[end..] {
        if is_row(line) && line.distinct_marks().is_subset(&known) {
            return Err(line.error("a second drawing starts here; keep one in a file"));
        }
        header.provenance.credits.add(line.text.trim())?;
    }
    Ok(Some(sample.above(lines[end].number)))
}
