//! Writing a whole grid as 0 and 1.

use std::io::Write;

use crate::error::Result;
use crate::format::document::Document;
use crate::grid::{WordRegion, bits, for_each_row};

pub fn write<const SEPARATOR: u8>(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    const PIECE: u32 = 1 << 15;
    let size = document.whole_grid(1 << 31)?;
    match SEPARATOR {
        _ if document.is_bare => {}
        b' ' => out.write_all(document.labels('#', true, document.layout.area.start).as_bytes())?,
        // A spreadsheet has no comments.
        _ => document.note_what_is_left_out(),
    }
    let mut text: Vec<u8> = Vec::new();
    for_each_row(document.cells, &WordRegion::whole(size), |_, row| {
        for start in (0..size.width()).step_by(PIECE as usize) {
            let end = size.width().min(start + PIECE);
            text.clear();
            text.extend((start..end).flat_map(|x| {
                [
                    b'0' + u8::from(bits::get(row, x)),
                    if x + 1 == size.width() { b'\n' } else { SEPARATOR },
                ]
            }));
            out.write_all(&text)?;
        }
        Ok(())
    })
}
