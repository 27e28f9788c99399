//! gzip, with a guard against files that expand without end.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::rc::Rc;

use flate2::bufread::MultiGzDecoder;

/// A file may expand to this, plus [`RATIO`] times its own size.
const ALLOWANCE: u64 = 64 << 20;
/// One layer of gzip cannot reach this, since deflate stops at 1032, so only nested layers can.
const RATIO: u64 = 1100;
const MAX_LAYERS: usize = 2;

pub fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b])
}

/// Counts the bytes that pass, and fails once there are too many for the bytes in `source`.
struct Metered<R> {
    inner: R,
    passed: Rc<Cell<u64>>,
    source: Option<Rc<Cell<u64>>>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let invalid = |message: String| io::Error::new(io::ErrorKind::InvalidData, message);
        let count = self.inner.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => {
                invalid(format!("the gzip data is damaged or cut short ({error})"))
            }
            _ => error,
        })?;
        self.passed.set(self.passed.get() + count as u64);
        match &self.source {
            Some(source) if self.passed.get() > ALLOWANCE + RATIO * source.get() => {
                Err(invalid(format!(
                    "the gzip data expands past the limit of 64 MiB plus {RATIO} times its size; if it is genuine, decompress it first"
                )))
            }
            _ => Ok(count),
        }
    }
}

/// The bytes of `input`, decompressed if they are compressed.
pub fn expanded(input: Box<dyn Read>) -> io::Result<Box<dyn BufRead>> {
    let buffered = |inner, passed, source| -> Box<dyn BufRead> {
        Box::new(BufReader::with_capacity(1 << 16, Metered { inner, passed, source }))
    };
    let compressed: Rc<Cell<u64>> = Rc::default();
    let mut stream = buffered(input, Rc::clone(&compressed), None);
    for _ in 0..=MAX_LAYERS {
        if !is_gzip(stream.fill_buf()?) {
            return Ok(stream);
        }
        stream = buffered(
            Box::new(MultiGzDecoder::new(stream)),
            Rc::default(),
            Some(Rc::clone(&compressed)),
        );
    }
    Err(io::Error::new(
        io::ErrorKind::InvalidData,
        format!("it is gzipped more than {MAX_LAYERS} times over"),
    ))
}

/// A writer that compresses. The level is low, since a soup hardly compresses at any.
pub fn compressor<W: Write>(output: W) -> flate2::write::GzEncoder<W> {
    flate2::write::GzEncoder::new(output, flate2::Compression::new(3))
}
