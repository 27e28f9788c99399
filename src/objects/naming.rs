//! What a user means by a pattern's name.

use std::path::Path;

use super::soups::SoupSymmetry;
use crate::error::{Error, Result};
use crate::format::{Pattern, ReadOptions, is_apgcode};

impl ReadOptions {
    /// Reads what a user has typed: the path of a file, a [name](Pattern::named), or a census's
    /// soup, such as `soup:C1:k_test5`. A file comes before a name.
    pub fn resolve(&self, argument: impl AsRef<Path>) -> Result<Pattern> {
        let path = argument.as_ref();
        match path.to_str().filter(|_| self.suit_a_name()) {
            Some(name) if !path.is_file() && Pattern::named(name).is_ok() => Pattern::named(name),
            Some(name) if !path.exists() && is_apgcode(name) => Pattern::named(name),
            Some(name) if !path.exists() && name.starts_with("soup:") => census_soup(name),
            Some(name) if !path.exists() && !name.contains(['.', '/', '\\']) => {
                Pattern::named(name)
                    .map_err(|error| error.advise("nor is there a file of that name"))
            }
            _ => self.open(path),
        }
    }
}

/// `soup:SYMMETRY:SEED`.
fn census_soup(name: &str) -> Result<Pattern> {
    let [_, symmetry, seed] = name.splitn(3, ':').collect::<Vec<&str>>()[..] else {
        return Err(Error::argument(
            "a census's soup is soup:SYMMETRY:SEED, such as soup:C1:k_test5",
        ));
    };
    Pattern::from_true_cells(name, &symmetry.parse::<SoupSymmetry>()?.cells(seed)?)
}
