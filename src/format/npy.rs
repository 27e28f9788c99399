//! NumPy's arrays, whose last two axes are rows and columns.

use std::io::{self, BufRead, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};

use super::document::Document;
use super::header::Header;
use super::raster::check_pixels;
use super::reader::{Confidence, Hints, Probe, Reader};
use super::sink::Sink;
use super::source::ByteSource;
use crate::error::{Error, Result};
use crate::grid::{Size, WordRegion, bits, for_each_row};
use crate::sys::text;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit. The header's parser takes memory for whatever length is claimed.
const LONGEST_HEADER: u32 = 10_000;
/// An array of numbers has two. The parser's time multiplies with each one that is nested.
const MAX_BRACKETS: usize = 6;
/// Cells that are converted together.
const AT_ONCE: usize = 1 << 15;

pub const READER: Reader = Reader { claims, read };

fn claims(probe: Probe<'_>) -> Option<Confidence> {
    matches!(probe, Probe::Start(bytes) if bytes.starts_with(MAGIC))
        .then_some(Confidence::Signature)
}

/// How one cell is stored.
#[derive(Clone, Copy)]
struct Item {
    kind: TypeChar,
    bytes: usize,
    is_big_endian: bool,
}

impl Item {
    fn of(dtype: &DType) -> Result<Self> {
        use TypeChar::{Bool, Float, Int, Uint};
        if let DType::Plain(plain) = dtype
            && let (Bool | Int | Uint, 1 | 2 | 4 | 8) | (Float, 4 | 8) =
                (plain.type_char(), plain.size_field())
        {
            return Ok(Self {
                kind: plain.type_char(),
                bytes: plain.size_field() as usize,
                is_big_endian: plain.endianness() == Endianness::Big,
            });
        }
        Err(Error::pattern(format!(
            "the array's dtype is {}; cells are bool, integers, float32 or float64",
            text::printable(&dtype.descr())
        )))
    }

    fn value(self, stored: &[u8]) -> f64 {
        let append = |raw: u64, &byte: &u8| raw << 8 | u64::from(byte);
        let raw = if self.is_big_endian {
            stored.iter().fold(0, append)
        } else {
            stored.iter().rfold(0, append)
        };
        let spare_bits = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (TypeChar::Float, 4) => f32::from_bits(raw as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(raw),
            // Any byte but 0 is true, and Pillow's is 255.
            (TypeChar::Bool, _) => u8::from(raw != 0).into(),
            (TypeChar::Int, _) => ((raw << spare_bits) as i64 >> spare_bits) as f64,
            _ => raw as f64,
        }
    }
}

fn read(source: &ByteSource, _: Hints<'_>, header: &mut Header, sink: &mut Sink<'_>) -> Result<()> {
    let mut input = source.bytes()?;
    let array = read_header(&mut input)?;
    let &[rows, columns] = array.shape() else {
        return Err(Error::pattern(format!(
            "the array's shape is {:?}, and a grid has two axes: rows and columns",
            array.shape()
        )));
    };
    let size = check_pixels(columns, rows)?;
    let item = Item::of(&array.dtype())?;
    header.set_grid(size.into());
    match array.order() {
        Order::C if sink.only_measures() => Ok(()),
        order => read_cells(&mut input, size, item, order, sink),
    }
}

fn read_header(input: &mut impl BufRead) -> Result<NpyHeader> {
    let (start, length) = match input.fill_buf()?.get(MAGIC.len()..) {
        Some(&[1, _, low, high, ..]) => (10, u16::from_le_bytes([low, high]).into()),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        _ => (0, 0),
    };
    let mut bytes: Vec<u8> = Vec::new();
    input.take(u64::from(length.min(LONGEST_HEADER)) + start).read_to_end(&mut bytes)?;
    let brackets = bytes.iter().skip(start as usize).filter(|byte| b"([{".contains(byte)).count();
    let array = (length <= LONGEST_HEADER && brackets <= MAX_BRACKETS)
        .then(|| NpyHeader::from_reader(&bytes[..]).ok());
    array.flatten().ok_or_else(|| {
        Error::pattern("the array's header is damaged, or it is not an array of numbers")
    })
}

/// The file has one row after another, or in Fortran's order, one column after another.
fn read_cells(
    input: &mut impl BufRead,
    size: Size,
    item: Item,
    order: Order,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let is_by_rows = order == Order::C;
    let sides = [size.height(), size.width()].map(|side| side as usize);
    let [lines, length] = if is_by_rows { sides } else { [sides[1], sides[0]] };
    let mut buffer: Vec<u8> = vec![0; AT_ONCE.min(length) * item.bytes];
    let mut words: Vec<u32> = Vec::new();
    for line in 0..lines {
        words.clear();
        for first in (0..length).step_by(AT_ONCE) {
            let stored = &mut buffer[..AT_ONCE.min(length - first) * item.bytes];
            input.read_exact(stored).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => {
                    Error::pattern(format!("the array ends before its {} cells do", size.cells()))
                }
                _ => error.into(),
            })?;
            words.resize((first + stored.len() / item.bytes).div_ceil(32), 0);
            if item.bytes == 1 && bits::pack(stored, &mut words[first / 32..]) {
                continue;
            }
            for (along, stored) in (first..).zip(stored.chunks_exact(item.bytes)) {
                let value = item.value(stored);
                if value != 0.0 && value != 1.0 {
                    let place = if is_by_rows { [line, along] } else { [along, line] };
                    return Err(Error::pattern(format!(
                        "a cell is 0 or 1, and {place:?} is {value}"
                    )));
                }
                bits::set(&mut words, along as u32, value == 1.0);
            }
        }
        if is_by_rows {
            sink.row(line as i64, &words)?;
        } else {
            bits::runs(&words).flatten().try_for_each(|y| sink.run(line as i64, y.into(), 1))?;
        }
    }
    if input.fill_buf()?.is_empty() {
        Ok(())
    } else {
        Err(Error::pattern("there is more data after the array; a file holds one grid"))
    }
}

/// Writes `uint8`.
pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    let size = document.whole_grid(1 << 32)?;
    document.note_what_is_left_out();
    let mut writer = begin(out, &[size.height().into(), size.width().into()])?;
    let mut bytes: Vec<u8> = vec![0; size.width() as usize];
    for_each_row(document.cells, &WordRegion::whole(size), |_, row| {
        bits::unpack(row, &mut bytes);
        Ok(writer.extend(bytes.iter().copied())?)
    })?;
    Ok(writer.finish()?)
}

/// Writes the header of an array of `uint8`, whose bytes the caller adds.
pub fn write_header(out: &mut dyn Write, shape: &[u64]) -> Result<()> {
    Ok(begin(out, shape).map(drop)?)
}

fn begin<W: Write>(out: W, shape: &[u64]) -> io::Result<npyz::NpyWriter<u8, W>> {
    npyz::WriteOptions::<u8>::new().default_dtype().shape(shape).writer(out).begin_nd()
}
