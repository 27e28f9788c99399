//! Whether `#` is a mark, or starts comments.

use std::collections::BTreeSet;

use super::sample::SampleLine;
use super::symbols::{USUAL_DEAD_MARKS, marks, tokens};
use crate::error::Result;
use crate::format::reader::is_title;

/// Removes the comments from `lines`, and says whether `#` is a mark in what is left.
pub fn cut_comments(lines: &mut Vec<SampleLine<'_>>, alive: &BTreeSet<char>) -> Result<bool> {
    let others = sure_marks(lines);
    let is_row: Vec<bool> =
        (0..lines.len()).map(|index| could_be_row(lines, index, &others, alive)).collect();
    let rows =
        || lines.iter().zip(&is_row).filter(|&(line, &is_row)| is_row && line.text.contains('#'));
    let has_other = |line: &SampleLine<'_>| marks(line.text).any(|mark| others.contains(&mark));
    let is_usual_dead = |mark: &char| USUAL_DEAD_MARKS.contains(*mark);

    let is_mark = if is_only_a_frame(lines, &is_row) {
        false
    } else if alive.contains(&'#') || others.iter().all(is_usual_dead) {
        rows().next().is_some()
    } else if others.contains(&'0') && others.contains(&'1') {
        false
    } else {
        // It may be a second mark, beside a live one. A row that is only commented out is not that.
        let has_dead = others.iter().any(is_usual_dead);
        let widths: BTreeSet<usize> =
            lines.iter().filter(|line| !line.text.contains('#')).map(SampleLine::width).collect();
        rows().any(|(line, _)| {
            if has_dead {
                has_other(line) && line.text.trim_start_matches([' ', '#']).contains('#')
            } else {
                has_other(line) || line.width() > 1 && widths.contains(&line.width())
            }
        })
    };
    if is_mark {
        check_comments_are_clear(lines, &is_row)?;
        let mut is_row = is_row.into_iter();
        lines.retain(|line| is_row.next() == Some(true) || !line.starts_with('#'));
    } else {
        lines.iter_mut().for_each(|line| line.text = before_hash(line.text));
        lines.retain(|line| !line.text.trim().is_empty());
    }
    Ok(is_mark)
}

/// Whether the only lines that could be rows with `#` are two alike, above and below comments.
fn is_only_a_frame(lines: &[SampleLine<'_>], is_row: &[bool]) -> bool {
    let rows: Vec<usize> =
        (0..lines.len()).filter(|&index| is_row[index] && lines[index].starts_with('#')).collect();
    let has_later_hash = lines
        .iter()
        .zip(is_row)
        .any(|(line, &is_row)| is_row && !line.starts_with('#') && line.text.contains('#'));
    let [top, bottom] = rows[..] else { return false };
    let between = &lines[top + 1..bottom];
    !has_later_hash
        && lines[top].text == lines[bottom].text
        && !between.is_empty()
        && between.iter().all(|line| line.starts_with('#'))
        && lines[top].distinct_marks().len() == 1
}

fn before_hash(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

/// The marks that are cells either way: those before any `#`, in lines that are not titles or sizes.
fn sure_marks(lines: &[SampleLine<'_>]) -> BTreeSet<char> {
    let is_words = |text: &str| {
        is_title(&text.trim().to_lowercase()) && marks(text).collect::<BTreeSet<char>>().len() != 1
    };
    let may_be_size = |line: &SampleLine<'_>| {
        let is_side = |token: &str| {
            token
                .split(['x', 'X'])
                .all(|side| !side.starts_with('0') && side.parse::<u16>().is_ok())
        };
        tokens(line.text).all(is_side) && tokens(line.text).count() <= 2
    };
    let lines = lines.iter().filter(|line| !is_words(before_hash(line.text)));
    let rows = lines.enumerate().filter(|&(index, line)| index >= 2 || !may_be_size(line));
    rows.flat_map(|(_, line)| marks(before_hash(line.text))).collect()
}

/// Whether a line would be a row, if `#` were a mark.
fn could_be_row(
    lines: &[SampleLine<'_>],
    index: usize,
    others: &BTreeSet<char>,
    alive: &BTreeSet<char>,
) -> bool {
    let line = lines[index];
    let is_known = |mark: char| {
        mark == '#'
            || USUAL_DEAD_MARKS.contains(mark)
            || others.contains(&mark)
            || alive.contains(&mark)
    };
    let mut neighbours =
        lines[index.saturating_sub(1)..].iter().take(3).filter(|other| other.number != line.number);
    marks(line.text).all(is_known)
        || tokens(line.text).count() == 1
            && line.distinct_marks().len() <= 3
            && neighbours.any(|other| other.width() == line.width())
}

/// Fails if a line of `#` could as well be the frame of a comment as a row.
fn check_comments_are_clear(lines: &[SampleLine<'_>], is_row: &[bool]) -> Result<()> {
    let rows = || lines.iter().zip(is_row).filter(|&(_, &is_row)| is_row).map(|(line, _)| line);
    let mut comments =
        lines.iter().zip(is_row).filter(|&(line, &is_row)| !is_row && line.starts_with('#'));
    let (Some((comment, _)), Some(first)) =
        (comments.next_back(), rows().find(|row| row.text.contains('#')))
    else {
        return Ok(());
    };
    let length = |line: &SampleLine<'_>| line.text.trim_end().chars().count();
    let is_frame = first.number == comment.number + 1
        && first.text.trim_end().chars().all(|c| c == '#')
        && rows()
            .skip_while(|row| row.number <= first.number)
            .map(length)
            .max()
            .is_some_and(|widest| widest != length(first));
    if comment.number > first.number || is_frame {
        return Err(comment.error(
            "`#` is a mark in this file, so it is unclear which of its lines are comments; start comments with `!`",
        ));
    }
    Ok(())
}
