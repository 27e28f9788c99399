//! The lists and ranges that a search goes over.

use std::ops::Range;

use super::values::{count, density};

const MOST_DENSITIES: f64 = 1e6;
/// Steps are rounded to this many parts, so that 0.1:0.3:0.1 ends with the 0.3 that a user would type.
const FINEST: f64 = 1e12;

/// `A..B`, or one seed. As a first seed and a count, it can hold the very last.
#[derive(Clone, Copy, Debug)]
pub struct Seeds {
    pub first: u64,
    pub count: u64,
}

pub fn seeds(text: &str) -> Result<Seeds, String> {
    let Some((first, end)) = text.split_once("..") else {
        return count(text).map(|first| Seeds { first, count: 1 });
    };
    match (count(first), count(end)) {
        (Ok(first), Ok(end)) if first < end => Ok(Seeds { first, count: end - first }),
        _ => Err("expected A..B, from A up to but not including B, such as 0..100".into()),
    }
}

/// `FROM:TO:STEP`, with both ends, or one density.
pub fn densities(text: &str) -> Result<Vec<f64>, String> {
    let parts = text.split(':').map(|part| density(part.trim()));
    match parts.collect::<Result<Vec<f64>, String>>()?[..] {
        [only] => Ok(vec![only]),
        [from, to, step] if from <= to && step * MOST_DENSITIES >= to - from && step > 0.0 => {
            let steps = ((to - from) / step + 1e-9) as u64;
            let at = |number: u64| ((from + number as f64 * step) * FINEST).round() / FINEST;
            Ok((0..=steps).map(|number| at(number).min(1.0)).collect())
        }
        _ => {
            Err("expected FROM:TO:STEP, rising in at most a million steps, such as 0.1:0.9:0.1"
                .into())
        }
    }
}

/// One of some equal, consecutive parts.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    part: u64,
    parts: u64,
}

impl Shard {
    /// Its share of the numbers below `total`, or all of them.
    pub fn of(shard: Option<Self>, total: u64) -> Range<u64> {
        let Self { part, parts } = shard.unwrap_or(Self { part: 0, parts: 1 });
        let start = |part: u64| (u128::from(total) * u128::from(part) / u128::from(parts)) as u64;
        start(part)..start(part + 1)
    }
}

pub fn shard(text: &str) -> Result<Shard, String> {
    match text.split_once('/').map(|(part, parts)| (count(part), count(parts))) {
        Some((Ok(part), Ok(parts))) if part < parts => Ok(Shard { part, parts }),
        _ => Err("expected I/N, where I is from 0 to N - 1, such as 0/10".into()),
    }
}
