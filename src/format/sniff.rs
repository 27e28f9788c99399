//! Telling formats apart by their content.

use std::collections::HashSet;

use super::header::Header;
use super::reader::{Confidence, GLANCE, Glance, Preamble, Reader};
use super::scanner::Scanner;
use super::source::Source;
use super::table::Format;
use crate::error::{Error, Result};
use crate::sys::text;

const MOST_TITLES: usize = 50;
const KNOWN: &str = "lifegrid reads RLE, plaintext, Life 1.05 and 1.06, macrocell, 0/1 boards, PBM, PNG and snapshots";

/// A file's format, and where its cells start.
#[derive(Clone, Copy)]
pub struct Identity {
    pub format: Format,
    pub reader: Reader,
    pub preamble: Preamble,
}

/// The reader that is surest of a glance, if any is at least as sure as `least`.
fn surest(glance: Glance<'_>, least: Confidence, preamble: Preamble) -> Option<Identity> {
    let claims = Format::ALL.iter().filter_map(|&format| {
        let reader = format.codec().reader?;
        let confidence = (reader.claims)(glance).filter(|&confidence| confidence >= least)?;
        Some((confidence, Identity { format, reader, preamble }))
    });
    claims
        .min_by_key(|&(confidence, _)| std::cmp::Reverse(confidence))
        .map(|(_, identity)| identity)
}

pub fn identify(source: &Source) -> Result<Identity> {
    let mut bytes = source.bytes()?;
    let start = bytes.fill_buf()?;
    if let Some(identity) = surest(Glance::Start(start), Confidence::Signature, Preamble(0)) {
        return Ok(identity);
    }
    let foreign = match start {
        [b'P', b'2' | b'3' | b'5' | b'6', b'\r' | b'\n', ..] => "a grey or colour Netpbm picture",
        [b'P', b'K', 3, 4, ..] => "a zip archive or a spreadsheet, so unpack it or save it as CSV",
        [b'G', b'I', b'F', b'8', ..] | [0xff, 0xd8, 0xff, ..] => "a GIF or JPEG picture",
        _ => return identify_text(&mut Scanner::new(source)?),
    };
    Err(Error::pattern(format!("it is {foreign}; {KNOWN}")))
}

/// Shows the readers one line after another, until one of them claims the file.
fn identify_text(scanner: &mut Scanner) -> Result<Identity> {
    let mut titles: usize = 0;
    let mut first_title: Option<Error> = None;
    let mut tags: HashSet<String> = HashSet::new();
    // Collecting the comments applies their limit.
    let mut comments = Header::default();
    for preamble in (0..).map(Preamble) {
        if scanner.skip_whitespace()?.is_none() || titles > MOST_TITLES {
            break;
        }
        let line = String::from_utf8_lossy(scanner.peek_line(GLANCE)?).trim().to_owned();
        let text = &line.to_lowercase();
        if let Some(refusal) = refusal(text) {
            scanner.consume(1);
            return Err(scanner.error(refusal).advise(KNOWN));
        }
        let is_comment = text.starts_with(['#', '!']);
        let glance = if is_comment {
            Glance::Comment(text)
        } else {
            Glance::Line { text, is_first: preamble == Preamble(0), tags: &tags }
        };
        let least = if is_title(text) { Confidence::Cells } else { Confidence::LastResort };
        if let Some(identity) = surest(glance, least, preamble) {
            return Ok(identity);
        }
        let whole_line = scanner.take_line()?;
        comments.add_comment(scanner, &whole_line)?;
        if is_comment {
            tags.extend(text.split_whitespace().next().map(str::to_owned));
        } else {
            titles += 1;
            first_title.get_or_insert_with(|| {
                scanner.error(format!(
                    "{} does not start any known pattern format",
                    text::quoted(&line)
                ))
            });
        }
    }
    Err(first_title.map_or_else(
        || Error::pattern("there is no pattern in it: it is empty, or all comments"),
        |error| error.advise(KNOWN),
    ))
}

/// Why a file with this lower-case line cannot be read, if the line shows that.
fn refusal(line: &str) -> Option<&'static str> {
    if line.starts_with("#mcell") {
        Some("MCell files are not supported; open it in Golly and save it as RLE")
    } else if line.starts_with("@rule") {
        Some("this is a Golly @RULE file, which is not a pattern and may have more than two states")
    } else if line.starts_with(['#', '!']) {
        None
    } else if line.contains('\0') {
        Some(text::ZERO_BYTES)
    } else {
        line.bytes().any(|byte| byte < 9).then_some("this is binary data in no known format")
    }
}

/// Whether a line is words, and cannot be a row of cells with a slip in it.
fn is_title(line: &str) -> bool {
    let tokens = || line.split(|c: char| !c.is_alphanumeric()).filter(|token| !token.is_empty());
    let is_plain_letter = |c: char| c.is_alphabetic() && !"boxy".contains(c);
    let has_word = tokens().any(|token| token.chars().filter(|&c| is_plain_letter(c)).count() >= 3);
    let symbols = line.chars().filter(|&c| c.is_alphanumeric() || ".*".contains(c)).count();
    let mostly_letters = line.chars().filter(|&c| is_plain_letter(c)).count() * 2 >= symbols;
    let digits = tokens().filter(|token| matches!(*token, "0" | "1")).count();
    let is_like_a_row = line.starts_with('.')
        || (digits >= 2
            && (line.starts_with(['0', '1', '[', '{']) || digits * 2 > tokens().count()))
        || (line.contains([',', ';', '\t'])
            && line.split([',', ';', '\t']).any(|field| matches!(field.trim(), "0" | "1")));
    (has_word || mostly_letters) && !is_like_a_row && !line.contains('$')
}
