//! Settling a file's marks and layout, from a sample of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::dialect::{BoardLayout, CellMarks, Dialect, listed};
use super::head::{Body, find_body};
use super::sample::{Sample, SampleLine};
use super::symbols::{
    BRACKETS, PLAINTEXT_LIVE_MARKS, QUOTES, USUAL_DEAD_MARKS, digit_for, is_binary_digits, marks,
    tokens,
};
use crate::error::{Error, Result};
use crate::format::reader::{COUNTED_ROWS, KNOWN_FORMATS, SPACES_IN_DOUBT};
use crate::format::source::ByteSource;
use crate::note::Remedy;
use crate::sys::text;

const TAB_IN_DOUBT: &str =
    "in a drawing, it is unclear how many dead cells a tab stands for; use spaces or `.`";

/// `alive` is the live marks, if the user has named them.
pub fn survey(source: &ByteSource, alive: Option<&str>) -> Result<Dialect> {
    let named: BTreeSet<char> = marks(alive.unwrap_or_default()).collect();
    if alive.is_some() && (named.is_empty() || named.contains(&'!')) {
        return Err(Error::argument(
            "a live mark cannot be a space, a separator, a bracket, a quote or `!`",
        ));
    }
    let sample = Sample::read(source)?;
    let body = find_body(&sample, &named)?;
    let mut marks = choose_marks(&body, named, &sample)?;
    let layout = choose_layout(&body, &marks, &sample)?;
    if marks.dead.is_empty()
        && (matches!(layout, BoardLayout::Marked { .. }) || !sample.is_whole_file)
    {
        // Dead cells may yet turn up, past the sample.
        marks.dead.insert(if marks.live.contains(&'1') { '0' } else { '.' });
    }
    let first_row = match (layout, body.lines_of_numbers.last()) {
        // Blank lines are then rows, from the start.
        (BoardLayout::Spaces { .. } | BoardLayout::Fields { .. }, Some(above)) => above + 1,
        (BoardLayout::Fields { separator }, None) => {
            let is_blank_row =
                |line: &SampleLine<'_>| line.width() == 0 && line.text.contains(separator);
            let above: Vec<SampleLine<'_>> =
                sample.lines().take_while(|line| line.number < body.rows[0].number).collect();
            above.into_iter().rev().take_while(is_blank_row).last().unwrap_or(body.rows[0]).number
        }
        _ => body.rows[0].number,
    };
    let has = |marks: &[char]| body.rows.iter().any(|row| row.text.contains(marks));
    let note = (!marks.are_named
        && has(&['X', 'x'])
        && has(&['O', 'o', '*'])
        && !marks.has_words
        && marks.are_plaintext())
    .then(|| "it has more than one mark besides dots, and all are taken as alive".to_owned());
    let Body { lines_of_numbers, declaration, sizes, has_row_numbers, .. } = body;
    Ok(Dialect {
        first_row,
        lines_of_numbers,
        declaration,
        sizes,
        has_row_numbers,
        marks,
        layout,
        note,
    })
}

fn choose_marks(body: &Body<'_>, named: BTreeSet<char>, sample: &Sample) -> Result<CellMarks> {
    let all_tokens = || body.rows.iter().flat_map(|row| tokens(row.text));
    let words = || all_tokens().filter(|token| !is_binary_digits(token));
    let is_spelled_out = words().next().is_some() && words().all(|word| digit_for(word).is_some());
    let found: BTreeSet<char> = if is_spelled_out {
        all_tokens().filter_map(digit_for).collect()
    } else {
        all_tokens().flat_map(str::chars).collect()
    };
    let (usual_dead, others): (BTreeSet<char>, BTreeSet<char>) =
        found.iter().partition(|&&mark| USUAL_DEAD_MARKS.contains(mark));
    let mut marks = CellMarks {
        live: others,
        dead: usual_dead,
        are_named: !named.is_empty(),
        has_words: is_spelled_out,
        includes_hash: body.hash_is_mark,
    };
    if let Some(&odd) = found
        .iter()
        .find(|&&mark| mark == char::REPLACEMENT_CHARACTER || mark == '!' || mark.is_control())
    {
        let cause = if odd == '!' {
            "`!` is not a cell"
        } else {
            "the marks are not text in UTF-8; save the file as that"
        };
        return Err(first_with(&body.rows, odd).error(cause));
    }
    if marks.are_named {
        if sample.is_whole_file && found.len() > 1 && found.is_disjoint(&named) {
            return Err(Error::pattern(format!(
                "no mark is {}; the marks are {}",
                listed(&named),
                listed(&found)
            )));
        }
        marks.dead = found.difference(&named).copied().collect();
        marks.live = named;
    } else if found.contains(&'0') && (found.contains(&'1') || found.len() == 1) {
        // Anything else is a slip, which the reader will name.
        marks.live = ['1'].into();
        marks.dead = ['0'].into();
        marks.has_words = words().next().is_some();
    } else if marks.are_plaintext() {
        marks.live.extend(PLAINTEXT_LIVE_MARKS.chars());
    } else if marks.dead.len() > 1
        || marks.live.len() > 1 && !(marks.dead.len() == 1 && marks.live.iter().eq(&['X', 'x']))
    {
        return Err(too_many_marks(&body.rows, &found));
    }
    if !sample.is_whole_file && found.iter().all(|&mark| ".-_".contains(mark)) {
        // The live mark is yet to turn up. If no `#` has been a comment, it may be that.
        marks.includes_hash = !sample.lines().any(|line| line.starts_with('#'));
        marks.live.extend(PLAINTEXT_LIVE_MARKS.chars().chain(marks.includes_hash.then_some('#')));
    }
    Ok(marks)
}

fn first_with<'a>(rows: &[SampleLine<'a>], mark: char) -> SampleLine<'a> {
    *rows.iter().find(|row| row.text.contains(mark)).unwrap_or(&rows[0])
}

fn too_many_marks(rows: &[SampleLine<'_>], found: &BTreeSet<char>) -> Error {
    let is_counted = |row: &SampleLine<'_>| {
        row.text
            .as_bytes()
            .windows(2)
            .any(|pair| (b'2'..=b'9').contains(&pair[0]) && b".oO*".contains(&pair[1]))
    };
    if let Some(row) = rows.iter().find(|row| is_counted(row))
        && found.iter().all(|&mark| mark.is_ascii_digit() || ".oO*".contains(mark))
        && rows.iter().all(|row| tokens(row.text).count() <= 1)
    {
        return row.error(COUNTED_ROWS);
    }
    if found.len() == 2 {
        let cause = format!("the marks are {}, and either could be the live one", listed(found));
        return rows[0].error(cause).with_remedy(Remedy::NameLiveMarks);
    }
    let mut counts: BTreeMap<char, usize> = BTreeMap::new();
    rows.iter()
        .flat_map(|row| marks(row.text))
        .for_each(|mark| *counts.entry(mark).or_default() += 1);
    let mut by_use: Vec<char> = counts.keys().copied().collect();
    by_use.sort_by_key(|mark| {
        (!USUAL_DEAD_MARKS.contains(*mark), Reverse(counts[mark]), !"1O*#".contains(*mark))
    });
    let (commonest, strays) = by_use.split_at(2);
    let row = rows.iter().find(|row| row.text.contains(strays)).unwrap_or(&rows[0]);
    let stray: String = row.text.matches(strays).take(1).collect();
    let error = row.error(format!(
        "{} is not a cell: a drawing has one live mark and one dead one, and this seems to be in {}",
        text::quoted(&stray),
        listed(commonest)
    ));
    // Naming the live marks makes cells of anything, so it is advised only for what is a drawing.
    let starts_with_title =
        rows[0].distinct_marks().iter().filter(|mark| strays.contains(mark)).count() > 1;
    let is_drawing = rows.len() > 1
        && !starts_with_title
        && found.len() <= 4
        && rows.iter().all(|row| row.width() == rows[0].width());
    if is_drawing && !found.iter().all(char::is_ascii_digit) {
        error.with_remedy(Remedy::NameLiveMarks)
    } else {
        error.advise(KNOWN_FORMATS)
    }
}

fn choose_layout(body: &Body<'_>, marks: &CellMarks, sample: &Sample) -> Result<BoardLayout> {
    let rows: Vec<SampleLine<'_>> =
        body.rows.iter().filter(|row| row.width() > 0).copied().collect();
    let least_indentation =
        |rows: &[SampleLine<'_>]| rows.iter().map(SampleLine::indentation).min().unwrap_or(0);
    // Lines of spaces around rows of 1 are dead cells.
    let is_blank_row = |line: SampleLine<'_>| {
        let covers = |row: &SampleLine<'_>| line.text.len() >= row.text.trim_end().len();
        line.text.trim_matches(' ').is_empty() && rows.first().is_some_and(covers)
    };
    if !marks.dead.is_empty() || is_solid_block(body, marks) && !sample.lines().any(is_blank_row) {
        let has_dead = |row: &&SampleLine<'_>| row.text.contains(|mark| marks.dead.contains(&mark));
        return Ok(BoardLayout::Marked {
            // Pasting often loses the first row's.
            indentation: least_indentation(rows.get(1..).unwrap_or_default()),
            is_spaced: rows.iter().filter(has_dead).any(|row| tokens(row.text).count() > 1),
        });
    }
    let indentation = least_indentation(&rows);
    let past_indentation =
        |row: &SampleLine<'_>| row.text.trim_end().chars().skip(indentation).collect::<String>();
    let separator = [',', ';', '\t']
        .into_iter()
        .find(|&separator| body.rows.iter().any(|row| past_indentation(row).contains(separator)));
    let margin = |row: &SampleLine<'_>| row.text.chars().take(indentation).collect::<String>();
    if let Some(row) = rows.iter().find(|row| margin(row) != margin(&rows[0])) {
        return Err(row.error(TAB_IN_DOUBT));
    }
    if separator == Some('\t')
        && let Some(row) = rows.iter().find(|row| {
            tokens(row.text).any(|cell| cell.chars().count() > 1 && !marks.has_words)
                || row.text.starts_with(' ')
        })
    {
        return Err(row.error(TAB_IN_DOUBT));
    }
    let is_enclosed = |row: &&SampleLine<'_>| {
        row.text.contains(BRACKETS)
            || row.text.contains('|')
            || separator.is_none() && row.text.contains(QUOTES)
    };
    if let Some(row) = rows.iter().find(is_enclosed) {
        return Err(row.error(SPACES_IN_DOUBT));
    }
    if let Some(separator) = separator {
        return Ok(BoardLayout::Fields { separator });
    }
    // With a space after each cell as well, every mark would be in an even column.
    let columns: BTreeSet<usize> = rows
        .iter()
        .flat_map(|row| {
            row.text.chars().enumerate().filter(|(_, c)| !c.is_whitespace()).map(|(x, _)| x)
        })
        .collect();
    let is_alternate =
        columns.len() > 1 && columns.iter().all(|x| (x - indentation).is_multiple_of(2));
    if is_alternate && !marks.are_named {
        return Err(rows[0].error(SPACES_IN_DOUBT));
    }
    Ok(BoardLayout::Spaces { indentation: if body.sizes.is_some() { 0 } else { indentation } })
}

/// Whether rows of nothing but live marks are all alike, with no gap that could be a dead cell.
fn is_solid_block(body: &Body<'_>, marks: &CellMarks) -> bool {
    let bare = |row: &SampleLine<'_>| -> String {
        let text = if row.text.contains(BRACKETS) { row.text.trim() } else { row.text };
        text.replace(BRACKETS, "").trim_end().trim_end_matches([',', ';']).to_owned()
    };
    let mut rows =
        body.rows.iter().filter(|row| row.width() > 0 || !row.text.contains(BRACKETS)).map(bare);
    let first = rows.next().unwrap_or_default();
    let has_empty_field = first.split([',', ';']).any(|field| tokens(field).next().is_none())
        || first.trim().contains("\t\t");
    let is_separated = marks.live.contains(&'1') || first.contains([',', ';']);
    is_separated && !has_empty_field && rows.all(|row| row == first)
}
