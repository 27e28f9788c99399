//! How the CPU engine lays a grid out: bands of tiles, each tile in one piece of memory.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::engine::interface::Domain;
use crate::grid::{Digest, Point, Soup, WordRegion, bands};

/// Words across a tile. With a halo word on each side, a row is one 512-bit vector.
pub const TILE_WORDS: usize = 14;
pub const TILE_WIDTH: u32 = TILE_WORDS as u32 * 32;
/// The most rows in a tile that, with its halos, stays in a 32 KiB L1 cache.
pub const TILE_ROWS: u32 = 384;
/// The same for a striped tile, of whose stripes only four are in use at a time.
pub const STRIPED_TILE_ROWS: u32 = 640;
/// A striped tile may be this tall if that is the grid's whole height, and no other thread wants
/// a share. It then needs no halos above and below.
pub const WHOLE_HEIGHT_ROWS: u32 = 1088;

#[derive(Clone, Copy, Debug)]
pub struct BandLayout {
    pub domain: Domain,
    /// The height of every band but the last, which may be shorter.
    pub tile_rows: u32,
    /// Tiles in a band.
    pub across: usize,
    pub bands: usize,
}

#[derive(Clone, Debug)]
pub struct Tile {
    /// The words of a grid row that it holds.
    pub words: Range<usize>,
    pub rows: Range<u32>,
    /// Where it starts in a generation's buffer.
    pub offset: usize,
}

impl BandLayout {
    pub fn new(domain: Domain, max_rows: u32) -> Self {
        let height = domain.size.height();
        let tile_rows = height.div_ceil(height.div_ceil(max_rows.max(1)));
        let across = domain.size.row_words().div_ceil(TILE_WORDS);
        Self { domain, tile_rows, across, bands: height.div_ceil(tile_rows) as usize }
    }

    pub fn count(&self) -> usize {
        self.across * self.bands
    }

    /// The tile that holds a cell.
    pub fn tile_at(&self, Point { x, y }: Point<u32>) -> Tile {
        self.tile((y / self.tile_rows) as usize * self.across + (x / TILE_WIDTH) as usize)
    }

    /// Tiles are numbered in reading order, which is also their order in memory.
    pub fn tile(&self, number: usize) -> Tile {
        let size = self.domain.size;
        let row_words = self.domain.size.row_words();
        let left = number % self.across * TILE_WORDS;
        let top = (number / self.across) as u32 * self.tile_rows;
        let rows = top..size.height().min(top + self.tile_rows);
        Tile {
            words: left..row_words.min(left + TILE_WORDS),
            offset: top as usize * row_words + left * rows.len(),
            rows,
        }
    }

    /// The numbers of the tiles that hold any of `region`.
    pub fn covering(
        &self,
        WordRegion { rows, words }: &WordRegion,
    ) -> impl Iterator<Item = usize> + use<> {
        let across = self.across;
        let columns = words.start / TILE_WORDS..words.end.div_ceil(TILE_WORDS);
        let bands =
            (rows.start / self.tile_rows) as usize..rows.end.div_ceil(self.tile_rows) as usize;
        bands.flat_map(move |band| columns.clone().map(move |column| band * across + column))
    }

    /// Cuts the tiles with these ascending `numbers` out of a generation's buffer.
    pub fn split<'a>(
        &self,
        mut buffer: &'a mut [u32],
        numbers: impl Iterator<Item = usize>,
    ) -> Vec<(Tile, &'a mut [u32])> {
        let mut consumed: usize = 0;
        let cut = |number: usize| {
            let tile = self.tile(number);
            let (cells, rest) = std::mem::take(&mut buffer)[tile.offset - consumed..]
                .split_at_mut(tile.span().len());
            buffer = rest;
            consumed = tile.span().end;
            (tile, cells)
        };
        numbers.map(cut).collect()
    }
}

/// Consecutive words that a tile and a region have in common.
pub struct SharedWords {
    /// Where they lie in a generation's buffer.
    pub in_buffer: Range<usize>,
    /// Where they lie in the region's contents.
    pub in_region: Range<usize>,
}

impl Tile {
    /// A row at a time, or all at once if the two are equally wide.
    pub fn words_within(&self, region: &WordRegion) -> impl Iterator<Item = SharedWords> {
        let words = bands::overlap(&self.words, &region.words).unwrap_or_default();
        let rows = bands::overlap(&self.rows, &region.rows).unwrap_or_default();
        let rows_at_once = if self.words == region.words { rows.len().max(1) } else { 1 };
        let length = rows_at_once * words.len();
        rows.step_by(rows_at_once).map(move |y| {
            let in_buffer = self.position(words.start, y);
            let in_region = region.span(&(y..y + 1)).start + words.start - region.words.start;
            SharedWords {
                in_buffer: in_buffer..in_buffer + length,
                in_region: in_region..in_region + length,
            }
        })
    }

    /// Where the tile lies in a generation's buffer.
    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset + self.words.len() * self.rows.len()
    }

    /// Where word `word` of grid row `y` lies in a generation's buffer.
    pub fn position(&self, word: usize, y: u32) -> usize {
        self.offset + (y - self.rows.start) as usize * self.words.len() + (word - self.words.start)
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, tile: &Tile) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| (tile.words.start + lane) as u32)
}

#[inline(always)]
pub fn fill<S: Simd>(simd: S, soup: Soup, domain: Domain, tile: &Tile, cells: &mut [u32]) {
    let words = tile.words.len();
    let columns = columns(simd, tile);
    let last_mask = if tile.words.end == domain.size.row_words() {
        domain.size.last_word_mask()
    } else {
        u32::MAX
    };
    for (y, row) in tile.rows.clone().zip(cells.chunks_exact_mut(words)) {
        let rows = u32x16::splat(simd, domain.first_row + y);
        row.copy_from_slice(&soup.words(simd, columns, rows).as_slice()[..words]);
        row[words - 1] &= last_mask;
    }
}

#[inline(always)]
pub fn digest<S: Simd>(simd: S, tile: &Tile, first_row: u32, cells: &[u32]) -> Digest {
    let words = tile.words.len();
    let columns = columns(simd, tile);
    let in_row = u32x16::from_fn(simd, |lane| if lane < words { u32::MAX } else { 0 });
    let [mut first, mut second] = [u32x16::splat(simd, 0); 2];
    for (y, start) in tile.rows.clone().zip((0..).step_by(words)) {
        // A vector runs on into the next row, which is masked off. The last rows have to be padded.
        let row = match cells.get(start..start + 16) {
            Some(row) => u32x16::from_slice(simd, row),
            None => u32x16::from_fn(simd, |lane| cells.get(start + lane).copied().unwrap_or(0)),
        };
        let terms = Digest::terms(simd, row & in_row, columns, u32x16::splat(simd, first_row + y));
        first += terms[0];
        second += terms[1];
    }
    Digest([first.reduce_sum(), second.reduce_sum()])
}
