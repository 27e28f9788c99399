//! Portable bitmaps, as text (P1) or packed (P4). Black is alive.

use std::io::{BufRead, Read, Write};

use super::document::Document;
use super::header::{DeclaredSize, Header};
use super::raster::{self, check_pixels};
use super::reader::{Confidence, Hints, Probe, Reader};
use super::scanner::{Scanner, is_space};
use super::sink::Sink;
use super::source::ByteSource;
use crate::error::{Error, Result};
use crate::grid::{Size, WordRegion, for_each_row};
use crate::sys::text;

pub const READER: Reader = Reader { claims, read };

fn claims(probe: Probe<'_>) -> Option<Confidence> {
    let is_ours = match probe {
        Probe::Start([b'P', b'4', gap, next, ..]) => {
            b" \t\r\n#".contains(gap) && (next.is_ascii_digit() || b"#\n ".contains(next))
        }
        Probe::Line { text, is_first: true, .. } => {
            let mut words = text.split_whitespace();
            let continues = |word: &str| word.starts_with(|c: char| c == '#' || c.is_ascii_digit());
            words.next() == Some("p1") && words.next().is_none_or(continues)
        }
        _ => false,
    };
    is_ours.then_some(Confidence::Signature)
}

fn read(source: &ByteSource, _: Hints<'_>, header: &mut Header, sink: &mut Sink<'_>) -> Result<()> {
    let mut input = source.bytes()?;
    if input.fill_buf()?.starts_with(b"P4") {
        let size = read_header(header, || Ok(input.by_ref().bytes().next().transpose()?))?;
        return if sink.only_measures() { Ok(()) } else { read_packed(input, size, sink) };
    }
    let mut scanner = Scanner::new(source)?;
    scanner.skip_whitespace()?;
    let size =
        read_header(header, || scanner.next()).map_err(|error| scanner.error(error.to_string()))?;
    read_text(&mut scanner, size, sink)
}

/// The magic number, the width and the height, and the one space that follows them.
fn read_header(header: &mut Header, mut next: impl FnMut() -> Result<Option<u8>>) -> Result<Size> {
    let mut fields: Vec<String> = vec![String::new()];
    let mut comment: Option<Vec<u8>> = None;
    let mut line_number: u64 = 1;
    while fields.len() <= 3 {
        let byte = next()?.ok_or_else(|| Error::pattern("the picture ends inside its header"))?;
        let field = fields.len() - 1;
        match (&mut comment, byte) {
            (Some(line), _) if byte != b'\n' && byte != b'\r' && line.len() < 1 << 20 => {
                line.push(byte)
            }
            (None, b'#') => comment = Some(Vec::new()),
            _ if is_space(byte) || byte == b'\r' => {
                if let Some(line) = comment.take() {
                    let line = String::from_utf8_lossy(&line);
                    if !header.takes_label(|| line_number, line.trim_end())? {
                        header.provenance.credits.add(line.trim())?;
                    }
                }
                line_number += u64::from(byte == b'\n');
                fields.extend((!fields[field].is_empty()).then(String::new));
            }
            (None, _) if fields[field].len() < 20 => fields[field].push(byte.into()),
            _ => return Err(Error::pattern("the picture's header is malformed")),
        }
    }
    let (Ok(width), Ok(height)) = (fields[1].parse(), fields[2].parse()) else {
        return Err(Error::pattern(format!(
            "{} is not a width and a height",
            text::quoted(&fields[1..3].join(" "))
        )));
    };
    header.set_grid(DeclaredSize { width, height });
    check_pixels(width, height)
}

fn read_packed(mut input: impl BufRead, size: Size, sink: &mut Sink<'_>) -> Result<()> {
    let row_bytes = size.width().div_ceil(8) as usize;
    let mut bytes: Vec<u8> = Vec::new();
    let mut words: Vec<u32> = Vec::new();
    for y in 0..size.height() {
        bytes.clear();
        if input.by_ref().take(row_bytes as u64).read_to_end(&mut bytes)? < row_bytes {
            return Err(Error::pattern(format!(
                "the picture ends after {y} of its {} rows",
                size.height()
            )));
        }
        bytes.resize(size.row_words() * 4, 0);
        words.clear();
        words.extend(
            bytes.as_chunks::<4>().0.iter().map(|&word| u32::from_be_bytes(word).reverse_bits()),
        );
        words[size.row_words() - 1] &= size.last_word_mask();
        sink.row(y.into(), &words)?;
    }
    match input
        .bytes()
        .find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace))
        .transpose()?
    {
        Some(_) => Err(Error::pattern(format!("there is more data than a {size} picture holds"))),
        None => Ok(()),
    }
}

fn read_text(scanner: &mut Scanner, size: Size, sink: &mut Sink<'_>) -> Result<()> {
    let width: u64 = size.width().into();
    let mut pixels: u64 = 0;
    while let Some(byte) = scanner.next()? {
        match byte {
            b'0' | b'1' if pixels == size.cells() => {
                return Err(
                    scanner.error(format!("there are more pixels than a {size} picture holds"))
                );
            }
            b'0' => pixels += 1,
            b'1' => {
                sink.run((pixels % width) as i64, (pixels / width) as i64, 1)?;
                pixels += 1;
            }
            b'#' => _ = scanner.take_line()?,
            _ if is_space(byte) => {}
            _ => {
                return Err(scanner.error(format!(
                    "{} is not a pixel; a PBM picture holds 0 and 1",
                    text::quoted_byte(byte)
                )));
            }
        }
    }
    if pixels < size.cells() {
        return Err(scanner
            .error(format!("the picture ends after {pixels} of its {} pixels", size.cells())));
    }
    Ok(())
}

/// Writes P4.
pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    let size = document.whole_grid(1 << 35)?;
    write!(
        out,
        "P4\n{}{}{} {}\n",
        document.provenance.credits.labelled_lines("# "),
        document.labels('#', true, document.layout.area.start),
        size.width(),
        size.height()
    )?;
    for_each_row(document.cells, &WordRegion::whole(size), |_, row| {
        Ok(out.write_all(&raster::packed(row, size.width()))?)
    })
}
