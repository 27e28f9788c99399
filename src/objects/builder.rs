//! Settling which soups a census takes, and on what.

use std::num::NonZeroUsize;

use rand::distr::{Alphanumeric, SampleString};

use super::census::Census;
use super::soups::SoupSymmetry;
use crate::engine::Hardware;
use crate::engine::cpu::Workers;
use crate::error::{Error, Result};
use crate::simulation::CancelToken;
use crate::sys::{text, threads};

const DEFAULT_GENERATIONS: u64 = 120_000;
/// Beyond this, a cell could travel further than the census can follow.
const MOST_GENERATIONS: u64 = 1 << 30;
const LONGEST_ROOT: usize = 100;

/// Describes a [`Census`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CensusBuilder {
    pub(crate) root: Option<String>,
    pub(crate) threads: Option<NonZeroUsize>,
    symmetry: SoupSymmetry,
    most_generations: Option<u64>,
    cancel: CancelToken,
}

impl Census {
    /// Starts describing a census.
    pub fn builder() -> CensusBuilder {
        CensusBuilder::default()
    }
}

impl CensusBuilder {
    /// A soup's seed is this and then its number. The default is a fresh one.
    pub fn root(self, root: impl Into<String>) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// The soups' symmetry. The default is `C1`, which is none.
    pub fn symmetry(self, symmetry: SoupSymmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Gives up on a soup after this many generations: at most 2^30, and by default 120,000.
    pub fn most_generations(self, generations: u64) -> Self {
        Self { most_generations: Some(generations), ..self }
    }

    /// The threads. The default is one for each core. Results do not depend on them.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Lets `token` stop the census while it runs.
    pub fn cancel_token(self, token: &CancelToken) -> Self {
        Self { cancel: token.clone(), ..self }
    }

    /// Checks the description, and starts the threads.
    pub fn build(self) -> Result<Census> {
        let most_generations = self.most_generations.unwrap_or(DEFAULT_GENERATIONS);
        if !(1..=MOST_GENERATIONS).contains(&most_generations) {
            return Err(Error::argument("a soup has at least 1 and at most 2^30 generations"));
        }
        let fresh_root = || format!("k_{}_", Alphanumeric.sample_string(&mut rand::rng(), 8));
        let root = self.root.unwrap_or_else(fresh_root);
        check_root(&root)
            .map_err(|error| error.at(format_args!("the root {}", text::quoted(&root))))?;
        let threads = self.threads.unwrap_or_else(threads::cores);
        Ok(Census {
            symmetry: self.symmetry,
            root,
            most_generations,
            lists_each: false,
            workers: Workers::new(threads, usize::MAX, &Hardware::new())?,
            cancel: self.cancel,
        })
    }
}

/// Seeds go into CSV files and shell commands, where these characters mean nothing.
pub fn check_root(root: &str) -> Result<()> {
    let is_plain = root.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    if is_plain && !root.starts_with('-') && root.len() <= LONGEST_ROOT {
        Ok(())
    } else {
        Err(Error::argument(
            "expected up to 100 ASCII letters, digits, `_`, `.` or `-`, not starting with `-`, such as k_test",
        ))
    }
}
