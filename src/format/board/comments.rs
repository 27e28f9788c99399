//! Comments in boards and drawings, some of which are more than comments.

use super::symbols::tokens;
use crate::error::Result;
use crate::format::header::{Header, refuse_spreadsheet_error, refuse_xlife};
use crate::format::scanner::Scanner;

/// Takes the rest of a line whose `start` has been taken, and reads it as a comment.
pub fn read_comment_line(scanner: &mut Scanner, header: &mut Header, start: char) -> Result<()> {
    let is_spaced = scanner.peek()? == Some(b' ');
    let rest = scanner.take_line()?;
    if start == '#' && !is_spaced && matches!(tokens(&rest).next(), Some("P" | "p")) {
        return Err(scanner.error("`#P` places a block of Life 1.05, whose rows are `.` and `*`"));
    }
    read_comment(scanner, header, &format!("{start}{}{rest}", if is_spaced { " " } else { "" }))
}

/// Reads a line that starts with `!` or `#`, or closes a Markdown block.
pub fn read_comment(scanner: &Scanner, header: &mut Header, line: &str) -> Result<()> {
    let comment = &line[1..];
    if line.starts_with('`') {
        return if line == "```" {
            Ok(())
        } else {
            Err(scanner.error("a backquote is not a cell"))
        };
    }
    refuse_spreadsheet_error(scanner, line)?;
    refuse_xlife(scanner, line)?;
    if header.takes_label(|| scanner.line(), comment)? {
        Ok(())
    } else if line.starts_with('#') {
        header.add_tagged_comment(scanner, comment)
    } else {
        header.add_comment(scanner, comment.strip_prefix(' ').unwrap_or(comment))
    }
}
