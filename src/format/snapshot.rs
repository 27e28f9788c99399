//! `.lgrid` snapshots: a whole simulation, compressed and checksummed. `docs/snapshots.md` has the layout.

use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};

use super::header::Header;
use super::sink::Sink;
use super::write::Document;
use crate::error::{Error, Result};
use crate::grid::{Edges, Size, Soup, chunks_of_rows};
use crate::rule::RuleSpec;

pub const MAGIC: &[u8] = b"\x89LGRID\r\n";
const VERSION: u32 = 1;
/// Fast, since a soup does not compress and settled debris compresses at any level.
const COMPRESSION_LEVEL: i32 = 1;
const LARGEST_DESCRIPTION: usize = 64 << 20;
/// The most bytes of cells in a chunk, unless it is a single row.
const LARGEST_CHUNK: usize = 4 << 20;

fn damaged(how: &str) -> Error {
    Error::pattern(format!("the snapshot is damaged: {how}"))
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

pub fn read<S: Sink>(mut input: Box<dyn BufRead>, header: &mut Header, sink: &mut S) -> Result<()> {
    read_bytes(&mut input, MAGIC.len())?;
    let version = read_number(&mut input)?;
    if version != VERSION {
        return Err(Error::pattern(format!(
            "the snapshot has format version {version}, and this lifegrid reads version {VERSION}: it is damaged, or needs a newer lifegrid"
        )));
    }
    let mut blocks = Blocks::new(input);
    let description: Option<Value> =
        serde_json::from_slice(&blocks.read(LARGEST_DESCRIPTION)?).ok();
    let size = description.and_then(|description| read_description(&description, header));
    let size = size.ok_or_else(|| damaged("its description is invalid"))?;
    if S::MEASURES {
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

fn read_description(description: &Value, header: &mut Header) -> Option<Size> {
    let size =
        Size::checked(description["width"].as_u64()?, description["height"].as_u64()?).ok()?;
    let edges = [Edges::Torus, Edges::Dead]
        .into_iter()
        .find(|edges| description["edges"] == edges.to_string())?;
    let rule = description["rule"].as_str()?.parse().ok()?;
    header.rule = Some(Ok(RuleSpec { rule, grid: Some((size, edges)) }));
    header.frame = (size.width().into(), size.height().into());
    header.is_grid = true;
    header.generation = description["generation"].as_u64()?;
    header.provenance.plane_until = description["plane_until"].as_u64();
    if let Some(seed) = description["seed"].as_u64() {
        header.provenance.soup =
            Some(Soup::new(seed, description["density"].as_str()?.parse().ok()?).ok()?);
    }
    description["comments"]
        .as_str()?
        .lines()
        .try_for_each(|line| header.provenance.credits.add(line))
        .ok()?;
    Some(size)
}

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    let size = document.cells.size();
    let provenance = document.provenance;
    let description = json!({
        "width": size.width(),
        "height": size.height(),
        "edges": document.edges.to_string(),
        "rule": document.rule.map_string(),
        "generation": document.generation,
        "seed": provenance.soup.map(Soup::seed),
        // As text, because not every JSON reader gives back the same floating-point number.
        "density": provenance.soup.map(|soup| soup.density().to_string()),
        "plane_until": provenance.plane_until,
        "comments": provenance.credits.labelled_lines(""),
    });
    out.write_all(MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    let mut blocks = Blocks::new(out);
    blocks.write(description.to_string().as_bytes())?;
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    for rows in chunks_of_rows(0..size.height(), size.row_words()) {
        let mut words = document.cells.read_vec(rows)?;
        words.iter_mut().for_each(|word| *word = word.to_le());
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let row_bytes = size.row_words() * 4;
        for chunk in bytes.chunks((LARGEST_CHUNK / row_bytes).max(1) * row_bytes) {
            blocks.write(&compressor.compress(chunk)?)?;
        }
    }
    Ok(())
}
