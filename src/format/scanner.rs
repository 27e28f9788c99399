//! Reads a text file by bytes or lines, with any line ends.

use std::io::Read;

use super::source::ByteSource;
use crate::error::{Error, Result};
use crate::sys::text;

const BLOCK: u64 = 1 << 16;
/// The longest line that is read whole. Rows of cells are streamed, and have no limit.
const LONGEST_LINE: usize = 1 << 20;

/// Every line end arrives as `\n`.
pub struct Scanner {
    input: Box<dyn Read>,
    buffer: Vec<u8>,
    position: usize,
    /// Line ends in the bytes that have left the buffer.
    lines_before: u64,
    after_carriage_return: bool,
}

impl Scanner {
    pub fn new(source: &ByteSource) -> Result<Self> {
        let input = Box::new(text::decoded(source.bytes()?));
        Ok(Self {
            input,
            buffer: Vec::new(),
            position: 0,
            lines_before: 0,
            after_carriage_return: false,
        })
    }

    /// Reads another block, and says whether there was one.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        // The last byte that was taken stays, for `line`.
        let done = self.position.saturating_sub(1);
        self.lines_before += count_lines(&self.buffer[..done]);
        self.buffer.drain(..done);
        self.position -= done;
        let start = self.buffer.len();
        let count = self.input.by_ref().take(BLOCK).read_to_end(&mut self.buffer)?;
        if self.after_carriage_return || self.buffer[start..].contains(&b'\r') {
            let mut end = start;
            for index in start..self.buffer.len() {
                let byte = self.buffer[index];
                if byte != b'\n' || !self.after_carriage_return {
                    self.buffer[end] = if byte == b'\r' { b'\n' } else { byte };
                    end += 1;
                }
                self.after_carriage_return = byte == b'\r';
            }
            self.buffer.truncate(end);
        }
        Ok(count > 0)
    }

    /// The bytes at hand, which are empty only at the end of the file.
    #[inline]
    pub fn available(&mut self) -> Result<&[u8]> {
        while self.position == self.buffer.len() && self.refill()? {}
        Ok(&self.buffer[self.position..])
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.position += count;
    }

    /// Puts back the last byte that was taken.
    pub fn back(&mut self) {
        self.position -= 1;
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.available()?.first().copied())
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<u8>> {
        let byte = self.peek()?;
        self.position += usize::from(byte.is_some());
        Ok(byte)
    }

    /// Takes bytes while they match, and counts them.
    pub fn skip_while(&mut self, matches: impl Fn(u8) -> bool) -> Result<u64> {
        let mut skipped: u64 = 0;
        loop {
            let bytes = self.available()?;
            let count = bytes.iter().position(|&byte| !matches(byte)).unwrap_or(bytes.len());
            let stopped = count < bytes.len() || bytes.is_empty();
            self.position += count;
            skipped += count as u64;
            if stopped {
                return Ok(skipped);
            }
        }
    }

    /// Skips blank lines and indentation, and shows the next byte.
    pub fn skip_whitespace(&mut self) -> Result<Option<u8>> {
        self.skip_while(is_space)?;
        self.peek()
    }

    /// Up to `limit` bytes of the rest of the line, without taking them.
    pub fn peek_line(&mut self, limit: usize) -> Result<&[u8]> {
        let mut length: usize = 0;
        loop {
            let rest = &self.buffer[self.position..];
            let rest = &rest[..rest.len().min(limit)];
            let end = rest[length..].iter().position(|&byte| byte == b'\n').map(|at| length + at);
            length = end.unwrap_or(rest.len());
            if end.is_some() || length == limit || !self.refill()? {
                return Ok(&self.buffer[self.position..][..length]);
            }
        }
    }

    /// Takes the rest of the line, up to but not including its end, and trims it.
    pub fn take_line(&mut self) -> Result<String> {
        let line = self.peek_line(LONGEST_LINE + 1)?;
        let length = line.len();
        let line = String::from_utf8_lossy(line.trim_ascii()).into_owned();
        self.position += length;
        if length > LONGEST_LINE {
            return Err(
                self.error("the line is longer than the limit of 1 MiB for anything but cells")
            );
        }
        Ok(line
            .trim_matches(|c: char| c.is_whitespace() || c == char::from(END_OF_FILE))
            .to_owned())
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        self.skip_whitespace()?.map(|_| self.take_line()).transpose()
    }

    /// Reads to the end, so that a compressed file's checksum is checked.
    pub fn finish(&mut self) -> Result<()> {
        self.skip_while(|_| true).map(drop)
    }

    /// The line of the last byte that was taken. It counts, so it is not for inner loops.
    pub fn line(&self) -> u64 {
        self.lines_before + count_lines(&self.buffer[..self.position.saturating_sub(1)]) + 1
    }

    /// An error on the current line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::pattern(cause).at(format_args!("line {}", self.line()))
    }
}

/// What DOS editors put after the last line.
const END_OF_FILE: u8 = 0x1a;

/// White space, counting the two bytes of the no-break space that web pages indent with.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | 0x0c | END_OF_FILE | 0xc2 | 0xa0)
}

fn count_lines(bytes: &[u8]) -> u64 {
    bytes
        .chunks(255)
        .map(|chunk| u64::from(chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>()))
        .sum()
}
