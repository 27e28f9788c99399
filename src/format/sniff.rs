//! Telling formats apart by their content.

use super::header::Header;
use super::scanner::Scanner;
use super::source::Source;
use super::{apgcode, board, png, rle, snapshot};
use crate::error::{Error, Result};
use crate::text;

/// How much of a line is enough to recognise it.
pub const GLANCE: usize = 4096;
const MOST_TITLES: usize = 50;
const KNOWN: &str = "lifegrid reads RLE, plaintext, Life 1.05 and 1.06, macrocell, 0/1 boards, PBM, PNG and snapshots";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rle,
    Plaintext,
    Life10,
    Macrocell,
    Apgcode,
    Board,
    Pbm,
    Png,
    Snapshot,
}

/// A file's format, and how many lines that are not blank come before its cells.
#[derive(Clone, Copy, Debug)]
pub struct Identity {
    pub kind: Kind,
    preamble: usize,
}

impl Identity {
    /// Takes the lines before the cells. Comments go to `comment`, and titles to the header.
    pub fn read_preamble(
        self,
        scanner: &mut Scanner,
        header: &mut Header,
        mut comment: impl FnMut(&Scanner, &mut Header, &str) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..self.preamble {
            let line = scanner.next_line()?.unwrap_or_default();
            if line.starts_with(['#', '!']) {
                comment(scanner, header, &line)?;
            } else if let Some((_, rule)) = line
                .split_once(['=', ':'])
                .filter(|(label, _)| label.trim().eq_ignore_ascii_case("rule"))
            {
                header.set_rule(scanner, rule)?;
            } else if !line.starts_with("```") {
                header.notes.push(format!(
                    "line {} is taken as a title: {}",
                    scanner.line(),
                    text::quoted(&line)
                ));
                header.add_comment(scanner, &line)?;
            }
        }
        Ok(())
    }
}

pub fn identify(source: &Source) -> Result<Identity> {
    let unsupported = |what: &str| Err(Error::pattern(format!("it is {what}; {KNOWN}")));
    let kind = match source.bytes()?.fill_buf()? {
        start if start.starts_with(png::MAGIC) => Kind::Png,
        start if start.starts_with(snapshot::MAGIC) => Kind::Snapshot,
        [
            b'P',
            b'4',
            b' ' | b'\t' | b'\r' | b'\n' | b'#',
            b'0'..=b'9' | b'#' | b'\n' | b' ',
            ..,
        ] => Kind::Pbm,
        [b'P', b'2' | b'3' | b'5' | b'6', b'\r' | b'\n', ..] => {
            return unsupported("a grey or colour Netpbm picture");
        }
        [b'P', b'K', 3, 4, ..] => {
            return unsupported("a zip archive or a spreadsheet, so unpack it or save it as CSV");
        }
        [b'G', b'I', b'F', b'8', ..] | [0xff, 0xd8, 0xff, ..] => {
            return unsupported("a GIF or JPEG picture");
        }
        _ => return identify_text(&mut Scanner::new(source)?),
    };
    Ok(Identity { kind, preamble: 0 })
}

fn identify_text(scanner: &mut Scanner) -> Result<Identity> {
    let mut titles: usize = 0;
    let mut has_blocks: bool = false;
    let mut first_title: Option<Error> = None;
    // Collecting the comments applies their limit.
    let mut comments = Header::default();
    for preamble in 0.. {
        if scanner.skip_whitespace()?.is_none() {
            break;
        }
        let line = text::decode(scanner.peek_line(GLANCE)?).trim().to_owned();
        let lower = line.to_lowercase();
        let words: Vec<&str> = lower.split_whitespace().take(3).collect();
        let refusal = match lower.as_bytes() {
            _ if lower.starts_with("#mcell") => {
                Some("MCell files are not supported; open it in Golly and save it as RLE")
            }
            _ if lower.starts_with("@rule") => Some(
                "this is a Golly @RULE file, which is not a pattern and may have more than two states",
            ),
            [b'#' | b'!', ..] => None,
            bytes if bytes.iter().any(|&byte| byte < 9) => {
                Some("this is binary data in no known format")
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            scanner.consume(1);
            return Err(scanner.error(refusal).advise(KNOWN));
        }
        let kind = match words[..] {
            ["#life", version, ..] if version.starts_with("1.0") => Some(Kind::Life10),
            _ if lower.starts_with("[m2]") => Some(Kind::Macrocell),
            _ if lower.starts_with(['#', '!']) => None,
            ["p1", ref rest @ ..]
                if preamble == 0
                    && rest.first().is_none_or(|next| {
                        next.starts_with(|c: char| c == '#' || c.is_ascii_digit())
                    }) =>
            {
                Some(Kind::Pbm)
            }
            _ => classify(&lower).map(|kind| {
                if kind == Kind::Plaintext && has_blocks { Kind::Life10 } else { kind }
            }),
        };
        if let Some(kind) = kind {
            return Ok(Identity { kind, preamble });
        }
        has_blocks |= words.first() == Some(&"#p");
        let whole_line = scanner.take_line()?;
        comments.add_comment(scanner, &whole_line)?;
        if !lower.starts_with(['#', '!']) {
            first_title.get_or_insert_with(|| {
                scanner.error(format!(
                    "{} does not start any known pattern format",
                    text::quoted(&line)
                ))
            });
            titles += 1;
            if titles > MOST_TITLES {
                break;
            }
        }
    }
    Err(first_title.map_or_else(
        || Error::pattern("there is no pattern in it: it is empty, or all comments"),
        |error| error.advise(KNOWN),
    ))
}

/// The format that a lower-case line of cells belongs to, or none for a title.
fn classify(line: &str) -> Option<Kind> {
    let only =
        |text: &str, allowed: &str| text.chars().all(|c| c.is_whitespace() || allowed.contains(c));
    let before_end = line.split('!').next().unwrap_or_default();
    if rle::find_header(line.as_bytes()).is_some() {
        Some(Kind::Rle)
    } else if apgcode::looks_like(line) {
        Some(Kind::Apgcode)
    } else if board::looks_like_row(line) {
        Some(Kind::Board)
    } else if only(line, ".o*x,;") && line.contains(['.', 'o', '*', 'x']) {
        Some(Kind::Plaintext)
    } else if only(before_end, "0123456789bo$")
        && before_end.contains(['b', 'o', '$'])
        && !line.contains(' ')
    {
        Some(Kind::Rle)
    } else if is_title(line) {
        None
    } else if before_end.contains('$') || line.ends_with('!') {
        // The line is damaged. The likeliest reader will say how.
        Some(Kind::Rle)
    } else if line.contains(|c: char| c.is_ascii_digit()) {
        Some(Kind::Board)
    } else {
        Some(Kind::Plaintext)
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
