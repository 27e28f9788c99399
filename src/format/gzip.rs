//! gzip, with a guard against files that expand without end.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::rc::Rc;

use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

/// A file may expand to this, plus [`RATIO`] times its own size.
const ALLOWANCE: u64 = 64 << 20;
const RATIO: u64 = 250;
const MOST_LAYERS: usize = 2;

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
    for _ in 0..=MOST_LAYERS {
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
        format!("it is gzipped more than {MOST_LAYERS} times over"),
    ))
}

/// Compresses, but never so well that [`expanded`] would refuse the result.
pub struct Compressor<W: Write> {
    encoder: GzEncoder<Tally<W>>,
    taken: u64,
}

struct Tally<W>(W, u64);

impl<W: Write> Write for Tally<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1 += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<W: Write> Compressor<W> {
    pub fn new(output: W) -> Self {
        Self { encoder: GzEncoder::new(Tally(output, 0), flate2::Compression::new(3)), taken: 0 }
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.finish().map(drop)
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Ending a block costs at least 10 bytes, so short blocks hold the ratio down.
        let too_good = self.taken > ALLOWANCE / 2 + RATIO * self.encoder.get_ref().1;
        let count =
            self.encoder.write(&bytes[..bytes.len().min(if too_good { 2048 } else { 1 << 16 })])?;
        self.taken += count as u64;
        if too_good {
            self.encoder.flush()?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
