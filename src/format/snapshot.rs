//! `.lgrid` snapshots: a whole simulation, compressed and checksummed. `docs/snapshots.md` has the layout.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};

use super::document::Document;
use super::header::{Header, Landmark};
use super::reader::{Confidence, Glance, Hints, Reader};
use super::sink::Sink;
use super::source::Source;
use crate::error::{Error, Result};
use crate::grid::{Edges, Size, Soup, Topology, WordRegion};
use crate::rule::RuleSpec;
use crate::sys::AsText;

const MAGIC: &[u8] = b"\x89LGRID\r\n";
const VERSION: u32 = 1;
/// Fast, since a soup does not compress and settled debris compresses at any level.
const COMPRESSION_LEVEL: i32 = 1;
const LARGEST_DESCRIPTION: usize = 64 << 20;
/// The most bytes of cells in a chunk, unless it is a single row.
const LARGEST_CHUNK: usize = 4 << 20;

fn damaged(how: &str) -> Error {
    Error::pattern(format!("the snapshot is damaged: {how}"))
}

/// The first block, as JSON.
#[derive(Serialize, Deserialize)]
struct Description {
    width: u32,
    height: u32,
    edges: AsText<Edges>,
    /// A full MAP string.
    rule: String,
    generation: u64,
    seed: Option<u64>,
    /// As text, because not every JSON reader gives back the same floating-point number.
    density: Option<AsText<f64>>,
    plane_until: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landmark: Option<Landmark>,
    comments: String,
}

/// A stream of blocks. Each ends with the CRC-32 of the whole file so far, earlier CRCs left out.
struct Blocks<T> {
    stream: T,
    checksum: crc32fast::Hasher,
}

impl<T> Blocks<T> {
    /// The stream must be just past the magic number and the version.
    fn new(stream: T) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(MAGIC);
        checksum.update(&VERSION.to_le_bytes());
        Self { stream, checksum }
    }

    fn checksum_with(&mut self, contents: &[u8]) -> u32 {
        self.checksum.update(&(contents.len() as u32).to_le_bytes());
        self.checksum.update(contents);
        self.checksum.clone().finalize()
    }
}

impl<W: Write> Blocks<W> {
    fn write(&mut self, contents: &[u8]) -> Result<()> {
        let checksum = self.checksum_with(contents);
        let parts: [&[u8]; 3] =
            [&(contents.len() as u32).to_le_bytes(), contents, &checksum.to_le_bytes()];
        Ok(parts.iter().try_for_each(|part| self.stream.write_all(part))?)
    }
}

impl<R: Read> Blocks<R> {
    fn read(&mut self, longest: usize) -> Result<Vec<u8>> {
        let length = read_number(&mut self.stream)? as usize;
        if length > longest {
            return Err(damaged("a block is impossibly long"));
        }
        let contents = read_bytes(&mut self.stream, length)?;
        if read_number(&mut self.stream)? != self.checksum_with(&contents) {
            return Err(damaged("a checksum does not match"));
        }
        Ok(contents)
    }
}

fn read_bytes(input: &mut impl Read, count: usize) -> Result<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    if input.take(count as u64).read_to_end(&mut bytes)? < count {
        Err(damaged("it is cut short"))
    } else {
        Ok(bytes)
    }
}

fn read_number(input: &mut impl Read) -> Result<u32> {
    Ok(read_bytes(input, 4)?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
}

pub const READER: Reader = Reader { claims, read };

fn claims(glance: Glance<'_>) -> Option<Confidence> {
    matches!(glance, Glance::Start(bytes) if bytes.starts_with(MAGIC))
        .then_some(Confidence::Signature)
}

fn read(source: &Source, _: Hints<'_>, header: &mut Header, sink: &mut Sink<'_>) -> Result<()> {
    let mut input = source.bytes()?;
    read_bytes(&mut input, MAGIC.len())?;
    let version = read_number(&mut input)?;
    if version != VERSION {
        return Err(Error::pattern(format!(
            "the snapshot has format version {version}, and this lifegrid reads version {VERSION}: it is damaged, or needs a newer lifegrid"
        )));
    }
    let mut blocks = Blocks::new(input);
    let size = read_description(&blocks.read(LARGEST_DESCRIPTION)?, header)
        .map_err(|error| damaged("its description is invalid").caused_by(error))?;
    if sink.only_measures() {
        return Ok(());
    }
    let row_bytes = size.row_words() * 4;
    let largest = LARGEST_CHUNK.max(row_bytes);
    let mut y: u32 = 0;
    let mut words: Vec<u32> = Vec::new();
    while y < size.height() {
        let compressed = blocks.read(zstd::zstd_safe::compress_bound(largest))?;
        let chunk = zstd::bulk::decompress(&compressed, largest)
            .map_err(|_| damaged("a chunk does not decompress"))?;
        if chunk.is_empty()
            || !chunk.len().is_multiple_of(row_bytes)
            || chunk.len() / row_bytes > (size.height() - y) as usize
        {
            return Err(damaged("a chunk does not hold whole rows of the grid"));
        }
        for row in chunk.chunks_exact(row_bytes) {
            words.clear();
            words.extend(row.as_chunks::<4>().0.iter().map(|&word| u32::from_le_bytes(word)));
            words[size.row_words() - 1] &= size.last_word_mask();
            sink.row(y.into(), &words)?;
            y += 1;
        }
    }
    if blocks.stream.fill_buf()?.is_empty() {
        Ok(())
    } else {
        Err(damaged("there are bytes after its end"))
    }
}

fn read_description(json: &[u8], header: &mut Header) -> Result<Size> {
    let description: Description = serde_json::from_slice(json).map_err(io::Error::from)?;
    let size = Size::new(description.width, description.height)?;
    let grid = Some(Topology { size, edges: description.edges.0 });
    header.rule = Some(Ok(RuleSpec { rule: description.rule.parse()?, grid }));
    header.set_grid(size.into());
    header.generation = description.generation;
    header.provenance.plane_until = description.plane_until;
    header.provenance.landmark = description.landmark;
    header.provenance.soup = match (description.seed, description.density) {
        (Some(seed), Some(AsText(density))) => Some(Soup::new(seed, density)?),
        (Some(_), None) => return Err(Error::pattern("there is a seed without a density")),
        (None, _) => None,
    };
    description.comments.lines().try_for_each(|line| header.provenance.credits.add(line))?;
    Ok(size)
}

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    let size = document.cells.size();
    let provenance = document.provenance;
    let description = Description {
        width: size.width(),
        height: size.height(),
        edges: AsText(document.edges),
        rule: document.rule.map_string(),
        generation: document.generation,
        seed: provenance.soup.map(Soup::seed),
        density: provenance.soup.map(|soup| AsText(soup.density())),
        plane_until: provenance.plane_until,
        landmark: provenance.landmark,
        comments: provenance.credits.labelled_lines(""),
    };
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    let mut blocks = Blocks::new(out);
    blocks.write(&serde_json::to_vec(&description).map_err(io::Error::from)?)?;
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    for rows in WordRegion::whole(size).chunks() {
        let mut words = document.cells.read_vec(&rows)?;
        words.iter_mut().for_each(|word| *word = word.to_le());
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let row_bytes = size.row_words() * 4;
        for chunk in bytes.chunks((LARGEST_CHUNK / row_bytes).max(1) * row_bytes) {
            blocks.write(&compressor.compress(chunk)?)?;
        }
    }
    Ok(())
}
