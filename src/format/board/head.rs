//! Where the rows start: below any comments, titles, sizes and labels.

use std::collections::BTreeSet;

use super::dialect::Sizes;
use super::hashes;
use super::sample::{Sample, SampleLine};
use super::symbols::{
    BRACKETS, QUOTES, USUAL_DEAD_MARKS, digit_for, is_binary_digits, is_layout, marks, tokens,
};
use crate::error::{Error, Result};
use crate::format::header::holds_pairs;
use crate::format::reader::{KNOWN_FORMATS, is_title};
use crate::note::Remedy;
use crate::sys::text;

/// The lines of a sample that hold cells, and what stands above them.
pub struct Body<'a> {
    /// Never empty. Comments are cut off, and blank lines are left out.
    pub rows: Vec<SampleLine<'a>>,
    pub lines_of_numbers: Vec<u64>,
    pub declaration: usize,
    pub sizes: Option<Sizes>,
    pub has_row_numbers: bool,
    pub hash_is_mark: bool,
}

pub fn find_body<'a>(sample: &'a Sample, alive: &BTreeSet<char>) -> Result<Body<'a>> {
    let is_content =
        |line: &SampleLine<'_>| !line.starts_with('!') && !line.text.trim().starts_with("```");
    let mut lines: Vec<SampleLine<'a>> =
        sample.lines().filter(is_content).filter(|line| !line.text.trim().is_empty()).collect();
    let hash_is_mark = hashes::cut_comments(&mut lines, alive)?;
    let mut body = Body {
        rows: Vec::new(),
        lines_of_numbers: Vec::new(),
        declaration: 0,
        sizes: None,
        has_row_numbers: false,
        hash_is_mark,
    };

    let titles = count_titles(&lines);
    let (above, below) = lines.split_at(titles);
    let mut rest: &[SampleLine<'a>] = &lines;
    if let Some(has_row_numbers) = labels(below) {
        body.has_row_numbers = has_row_numbers;
        body.lines_of_numbers.push(below[0].number);
        rest = &below[1..];
    } else if are_pairs(above.last(), below) {
        let cause = "these are pairs of numbers, which may be x and y or row and column, and the first may be a size";
        let mut error = below[0].error(cause);
        if below.iter().any(|line| tokens(line.text).count() == 1) {
            error =
                error.advise("remove any number that stands alone, unless two such are the size");
        }
        return Err(error.with_remedy(Remedy::NamePairs));
    } else if let Some((count, sizes)) = sizes(below) {
        body.sizes = Some(sizes);
        body.lines_of_numbers.extend(below[..count].iter().map(|line| line.number));
        rest = &below[count..];
    } else {
        body.has_row_numbers =
            above.last().is_some_and(|heading| heads_row_numbers(heading, below));
        if let Some(heading) = above.last().filter(|_| !body.has_row_numbers) {
            check_columns_are_cells(heading, below)?;
        }
    }

    let start = first_row(rest, !alive.is_empty());
    body.rows = rest[start..].to_vec();
    let Some(first) = body.rows.first_mut() else { return Err(no_rows(rest)) };
    let (declaration, cells) = first.text.split_at(declaration_length(first.text));
    body.declaration = declaration.chars().count();
    first.text = cells;
    for row in &mut body.rows {
        row.text =
            &row.text[..row.text.to_ascii_lowercase().find("dtype=").unwrap_or(row.text.len())];
        if body.has_row_numbers {
            row.text = row
                .text
                .trim_start_matches(is_layout)
                .trim_start_matches(|c: char| c.is_ascii_digit());
        }
    }
    Ok(body)
}

fn no_rows(titles: &[SampleLine<'_>]) -> Error {
    match titles.first() {
        Some(line) => {
            let cause = format!(
                "{} does not start any known pattern format",
                text::quoted(line.text.trim())
            );
            line.error(cause).advise(KNOWN_FORMATS)
        }
        None => Error::pattern("there is no pattern in it: it is empty, or all comments"),
    }
}

fn count_titles(lines: &[SampleLine<'_>]) -> usize {
    let is_words = |line: &&SampleLine<'_>| {
        is_title(&line.text.trim().to_lowercase())
            && declaration_length(line.text) == 0
            && !holds_numbers(line)
    };
    // A sentence may wrap just before its last word, such as `1969.`.
    let ends_sentence = |line: &SampleLine<'_>| {
        let number = line.text.trim().strip_suffix('.').unwrap_or_default();
        number.parse::<u32>().is_ok() && !is_binary_digits(number)
    };
    let is_above = |(index, line): &(usize, &SampleLine<'_>)| {
        is_words(line) || *index > 0 && ends_sentence(line)
    };
    lines.iter().enumerate().take_while(is_above).count()
}

/// Whether a line has cells in it, spelled out or in a list, so that it must not be skipped as words.
fn holds_numbers(line: &SampleLine<'_>) -> bool {
    let cells = tokens(line.text).filter(|token| digit_for(token).is_some()).count();
    cells > 0 && cells == tokens(line.text).count() || cells > 1 && line.text.contains(['[', '{'])
}

/// The index of the first row. A row in letters or blocks can look like a title, so titles are
/// taken back from the bottom up, for as long as they go with the rows below them.
fn first_row(lines: &[SampleLine<'_>], marks_are_named: bool) -> usize {
    let mut start = count_titles(lines);
    let mut known: BTreeSet<char> =
        lines[start..].iter().flat_map(|line| marks(line.text)).collect();
    while let Some(line) = start.checked_sub(1).map(|above| lines[above]) {
        let own = line.distinct_marks();
        let shared = marks(line.text).filter(|mark| known.contains(mark)).count();
        let is_as_wide = lines.get(start).is_none_or(|next| next.width() == line.width());
        let has_dead = known.iter().any(|&mark| USUAL_DEAD_MARKS.contains(mark));
        let is_underline =
            own.iter().eq(&['=']) && !known.is_empty() || own.iter().eq(&['-']) && has_dead;
        let is_first_live = known.iter().all(|&mark| USUAL_DEAD_MARKS.contains(mark));
        let fits_two_marks = own.union(&known).count() <= 2
            && (shared > 0 || (is_as_wide || is_first_live) && !is_underline);
        // These may hold a slip, which has to be reported and not skipped.
        let is_mostly_known = is_as_wide && shared * 2 >= line.width()
            || shared > 0 && !own.iter().any(|mark| mark.is_alphanumeric());
        if !(shared == line.width()
            || fits_two_marks
            || is_mostly_known
            || marks_are_named && known.is_empty())
        {
            break;
        }
        known.extend(own);
        start -= 1;
    }
    start
}

/// The length of the `board = np.array(` that a program puts before its brackets.
fn declaration_length(line: &str) -> usize {
    let before_call = line.split('(').next().unwrap_or_default();
    let value = before_call.find('=').map_or(0, |at| at + 1);
    let rest =
        line[value..].trim_start_matches(|c: char| c.is_ascii_alphabetic() || " \t._".contains(c));
    let opens_list = rest.starts_with(['[', '{'])
        || rest.starts_with("([")
        || value > 0 && rest.starts_with('(');
    let holds_cells = rest.contains(QUOTES)
        || tokens(rest).take(3).all(|token| is_binary_digits(token) || digit_for(token).is_some());
    let has_name = line.trim_start().starts_with(|c: char| c.is_ascii_alphabetic());
    if has_name && opens_list && holds_cells { line.len() - rest.len() } else { 0 }
}

/// Whether numbers count up from 0 or from 1.
fn count_up(mut numbers: impl Iterator<Item = Option<i64>>) -> bool {
    match numbers.next() {
        Some(Some(first @ (0 | 1))) => {
            numbers.zip(first + 1..).all(|(found, expected)| found == Some(expected))
        }
        _ => false,
    }
}

/// Whether each row is its own number and then `columns` tokens.
fn are_numbered(rows: &[SampleLine<'_>], columns: usize) -> bool {
    let rows = || rows.iter().filter(|row| row.width() > 0);
    count_up(rows().map(|row| tokens(row.text).next()?.parse().ok()))
        && rows().all(|row| tokens(row.text).count() == columns + 1)
}

/// If the first line numbers the columns, as a data frame's does: whether rows are numbered too.
fn labels(lines: &[SampleLine<'_>]) -> Option<bool> {
    let (first, rows) = lines.split_first()?;
    let columns =
        first.numbers().filter(|labels| count_up(labels.iter().copied().map(Some)))?.len();
    if first.text.contains(BRACKETS) {
        None
    } else if are_numbered(rows, columns)
        && (rows.len() > 2 || first.text.starts_with(is_layout) || columns > 2)
    {
        Some(true)
    } else {
        // Two labels alone are also a row of cells.
        (columns > 2 && tokens(rows.first()?.text).count() == columns).then_some(false)
    }
}

/// Whether a line of names, with none over the first column, stands over numbered rows.
fn heads_row_numbers(heading: &SampleLine<'_>, rows: &[SampleLine<'_>]) -> bool {
    let has_unnamed_column = heading.text.trim_start_matches('"').starts_with([',', ';', '\t']);
    (has_unnamed_column || rows.len() > 2) && are_numbered(rows, tokens(heading.text).count())
}

/// Fails under names such as `id,cell_0,cell_1`, of which only some are a numbered series.
fn check_columns_are_cells(heading: &SampleLine<'_>, rows: &[SampleLine<'_>]) -> Result<()> {
    let names: Vec<&str> = tokens(heading.text).collect();
    let is_numbered = |name: &str| name.ends_with(|c: char| c.is_ascii_digit());
    let is_series = names.iter().filter(|name| is_numbered(name)).count() > 2
        && rows.first().is_some_and(|row| tokens(row.text).count() == names.len());
    match names.iter().find(|name| is_series && !is_numbered(name)) {
        Some(name) => Err(heading.error(format!(
            "the column {} does not seem to hold cells; remove it, and give each row of the board a line",
            text::quoted(name)
        ))),
        None => Ok(()),
    }
}

/// Whether lines are coordinates. Pairs of nothing but 0 and 1 are a board, unless `title` says not.
fn are_pairs(title: Option<&SampleLine<'_>>, lines: &[SampleLine<'_>]) -> bool {
    let Some(numbers) = lines.iter().map(SampleLine::numbers).collect::<Option<Vec<Vec<i64>>>>()
    else {
        return false;
    };
    let is_pairs = |(line, numbers): &(&SampleLine<'_>, &Vec<i64>)| {
        !numbers.is_empty() && holds_pairs(line.text, numbers.len())
    };
    if lines.is_empty() || lines.iter().zip(&numbers).filter(is_pairs).count() * 2 <= lines.len() {
        return false;
    }
    if lines.iter().all(|line| marks(line.text).all(|mark| mark == '1')) {
        // It is a drawing in 1 and spaces.
        return false;
    }
    let names: Vec<String> =
        title.iter().flat_map(|title| tokens(title.text)).map(str::to_lowercase).collect();
    let names_axes = names.len() == 2
        && names.iter().all(|name| ["x", "y", "row", "col", "column"].contains(&&**name));
    let sizes = sizes(lines).filter(|(count, sizes)| {
        let height = (lines.len() - count) as u64;
        sizes.sides == [2, height] || sizes.sides == [height, 2]
    });
    let cells = &numbers[sizes.map_or(0, |(count, _)| count)..];
    names_axes || cells.iter().flatten().any(|number| !matches!(number, 0 | 1))
}

/// The sizes at the start of `lines`, and how many lines they take.
fn sizes(lines: &[SampleLine<'_>]) -> Option<(usize, Sizes)> {
    [2, 1].into_iter().find_map(|count| {
        let next = lines.get(count)?;
        let below: BTreeSet<char> =
            lines[count..].iter().flat_map(|line| marks(line.text)).collect();
        if could_be_row(&lines[count - 1], next, &below) {
            return None;
        }
        let sides: Vec<Vec<u64>> = lines[..count].iter().map(sides).collect::<Option<_>>()?;
        let sides = match sides.concat()[..] {
            [side] => [side; 2],
            [first, second] => [first, second],
            _ => return None,
        };
        let is_evident = !below.contains(&'0') && !below.contains(&'1')
            || sides.iter().any(|&side| side > 1 && side == next.width() as u64)
            || lines[..count].iter().any(|line| !tokens(line.text).all(is_binary_digits))
            || tokens(lines[0].text).count() == 2 && lines[0].width() > 2;
        is_evident.then_some((count, Sizes { line: lines[0].number, sides }))
    })
}

/// Whether a line could be the row above `next`, in a board with the marks `below`.
fn could_be_row(line: &SampleLine<'_>, next: &SampleLine<'_>, below: &BTreeSet<char>) -> bool {
    let own = line.distinct_marks();
    let marks = own.union(below).count();
    marks == 1 || marks == 2 && !own.is_disjoint(below) && line.width() == next.width()
}

/// The numbers of a line such as `3 4` or `3x4`.
fn sides(line: &SampleLine<'_>) -> Option<Vec<u64>> {
    let numbers = line
        .text
        .split(|c: char| is_layout(c) || "xX×".contains(c))
        .filter(|part| !part.is_empty());
    let sides: Option<Vec<u64>> =
        numbers.map(|part| part.parse().ok().filter(|_| !part.starts_with(['0', '+']))).collect();
    sides.filter(|sides| !sides.is_empty())
}
