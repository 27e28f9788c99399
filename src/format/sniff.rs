//! Telling formats apart by their content.

use std::collections::HashSet;

use super::header::{Header, MAX_TITLES, parse_point};
use super::reader::{Confidence, KNOWN_FORMATS, PROBE_BYTES, Probe, is_title};
use super::scanner::Scanner;
use super::source::ByteSource;
use super::table::Format;
use crate::error::{Error, Result};
use crate::sys::text;

/// How many comments' first words are remembered.
const MAX_TAGS: usize = 1000;

/// A file's format, and where its cells start.
#[derive(Clone, Copy)]
pub struct DetectedFormat {
    pub format: Format,
    pub confidence: Confidence,
    /// How many lines that are not blank come before the one that was claimed.
    pub preamble: usize,
}

/// The format that is surest of a probe, if any is at least as sure as `least`.
fn surest(
    formats: &[Format],
    probe: Probe<'_>,
    least: Confidence,
    preamble: usize,
) -> Option<DetectedFormat> {
    let claims = formats.iter().filter_map(|&format| {
        let confidence = (format.codec().reader.claims)(probe).filter(|&found| found >= least)?;
        Some(DetectedFormat { format, confidence, preamble })
    });
    claims.min_by_key(|detected| std::cmp::Reverse(detected.confidence))
}

/// Recognises a file, or if its format is `named`, finds where its cells start.
pub fn identify(source: &ByteSource, named: Option<Format>) -> Result<DetectedFormat> {
    let formats = if named.is_some() { named.as_slice() } else { Format::ALL };
    let mut bytes = source.bytes()?;
    let start = bytes.fill_buf()?;
    if let Some(detected) = surest(formats, Probe::Start(start), Confidence::Signature, 0) {
        return Ok(detected);
    }
    let foreign = match start {
        [b'P', b'2' | b'3' | b'5' | b'6', b'\r' | b'\n', ..] => "a grey or colour Netpbm picture",
        [b'P', b'K', 3, 4, ..] => {
            "a zip archive, such as a spreadsheet or a .npz, so unpack it or save it as CSV"
        }
        [b'G', b'I', b'F', b'8', ..] | [0xff, 0xd8, 0xff, ..] => "a GIF or JPEG picture",
        _ => {
            let detected = identify_text(&mut Scanner::new(source)?, formats)?;
            return detected
                .ok_or_else(|| Error::pattern(format!("it is not in the format {}", formats[0])));
        }
    };
    Err(Error::pattern(format!("it is {foreign}; {KNOWN_FORMATS}")))
}

/// Shows the readers one line after another, until one of them claims the file.
fn identify_text(scanner: &mut Scanner, formats: &[Format]) -> Result<Option<DetectedFormat>> {
    let weakest = if formats.len() == 1 { Confidence::IfNamed } else { Confidence::LastResort };
    let mut titles: usize = 0;
    let mut preamble: usize = 0;
    let mut tags: HashSet<String> = HashSet::new();
    // Collecting the comments applies their limit.
    let mut comments = Header::default();
    while scanner.skip_whitespace()?.is_some() && titles < MAX_TITLES {
        let text = &String::from_utf8_lossy(scanner.peek_line(PROBE_BYTES)?).trim().to_lowercase();
        if let Some(refusal) = refusal(text) {
            scanner.consume(1);
            return Err(scanner.error(refusal).advise(KNOWN_FORMATS));
        }
        let is_comment = text.starts_with(['#', '!']);
        let probe = if is_comment {
            Probe::Comment(text)
        } else {
            Probe::Line { text, is_first: preamble == 0, tags: &tags }
        };
        let least = if !is_comment && is_title(text) { Confidence::Cells } else { weakest };
        if let Some(detected) = surest(formats, probe, least, preamble) {
            return Ok(Some(detected));
        }
        let whole_line = scanner.take_line()?;
        comments.add_comment(scanner, &whole_line)?;
        if is_comment && tags.len() < MAX_TAGS {
            let (tag, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            let is_place = !rest.contains('/') && parse_point(rest).is_some();
            tags.extend((rest.is_empty() || is_place).then(|| tag.to_owned()));
        }
        titles += usize::from(!is_comment);
        preamble += 1;
    }
    Ok(surest(formats, Probe::End, weakest, preamble))
}

/// Why a file with this lower-case line cannot be read, if the line shows that.
fn refusal(line: &str) -> Option<&'static str> {
    if line.starts_with("@rule") {
        Some("this is a Golly @RULE file, which is a rule and not a pattern")
    } else if line.starts_with(['#', '!']) {
        None
    } else if line.contains('\0') {
        Some(text::ZERO_BYTES)
    } else {
        line.bytes().any(|byte| byte < 9).then_some("this is binary data in no known format")
    }
}
