//! Seeding a tile and taking its digest, a row to a vector.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::tiles::Tile;
use crate::engine::interface::Domain;
use crate::grid::{Digest, Soup};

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
