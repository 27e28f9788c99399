//! A count of cells that cannot overflow.

use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use ethnum::U256;

use crate::error::{Error, Result};
use crate::sys::text;

/// An exact number of cells on the plane, where even a `u128` can be too small.
///
/// ```
/// use lifegrid::Population;
///
/// let population = Population::from(1623);
/// assert!(population == 1623 && population.to_u128() == Some(1623));
/// assert_eq!(population.to_string(), "1623");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Population(pub(crate) U256);

impl Population {
    /// The number, if it fits.
    pub fn to_u128(self) -> Option<u128> {
        self.0.try_into().ok()
    }

    /// The number, rounded if it is past 2^53.
    pub fn to_f64(self) -> f64 {
        self.0.as_f64()
    }
}

impl std::ops::Add for Population {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl From<u64> for Population {
    fn from(count: u64) -> Self {
        Self(count.into())
    }
}

impl PartialEq<u64> for Population {
    fn eq(&self, count: &u64) -> bool {
        *self == Self::from(*count)
    }
}

impl Display for Population {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, formatter)
    }
}

impl Debug for Population {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl FromStr for Population {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        let problem = |_| Error::argument(format!("{} is not a population", text::quoted(digits)));
        digits.parse().map(Self).map_err(problem)
    }
}
