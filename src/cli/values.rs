//! Parsers for the values of options.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::ensemble::Measure;
use crate::error::Error;
use crate::format::Scale;
use crate::grid::Soup;
use crate::sys::text;

/// Parses one of a few words, so that the library's types need know nothing of clap.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let chosen = move |word: String| {
        choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).unwrap_or(&choices[0]).1
    };
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(chosen)
}

/// A whole number, which may be written `1_000_000` or `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    text::whole_number(text).ok_or_else(|| {
        "expected a whole number from 0 to 2^64 - 1, such as 1000, 1_000 or 1e3".into()
    })
}

pub fn positive_count(text: &str) -> Result<u64, String> {
    count(text)
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| "expected a whole number, 1 or more".into())
}

pub fn threads(text: &str) -> Result<NonZeroUsize, String> {
    text.parse()
        .ok()
        .filter(|threads: &NonZeroUsize| threads.get() <= 4096)
        .ok_or_else(|| "expected a number from 1 to 4096".into())
}

/// Bytes. `4G` is 4 GiB, as it is to Slurm and Docker, and `4GB` is 4,000,000,000.
pub fn memory(text: &str) -> Result<u64, String> {
    let is_bare_prefix = text.to_ascii_uppercase().ends_with(['K', 'M', 'G', 'T']);
    let spelled_out = if is_bare_prefix { format!("{text}iB") } else { text.to_owned() };
    let bytes = spelled_out.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64());
    bytes
        .filter(|&bytes| bytes >= 1 << 18)
        .ok_or_else(|| "expected a size with its unit, from 256K up, such as 500M or 4G".into())
}

pub fn density(text: &str) -> Result<f64, String> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let soup = number.parse::<f64>().ok().and_then(|number| Soup::new(0, number / scale).ok());
    soup.map(Soup::density).ok_or_else(|| {
        "expected a number from 0 to 1, such as 0.35, or a percentage, such as 35%".into()
    })
}

pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|error| format!("{error}; write a time such as 30s, 10m or 1h30m"))
}

pub fn measure() -> impl TypedValueParser<Value = Measure> {
    let measures = [Measure::Births, Measure::Deaths, Measure::Activity, Measure::Bounds];
    one_of(measures.map(|measure| (measure.name(), measure)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScaleChoice {
    Exact(Scale),
    Slide,
}

pub fn scale(text: &str) -> Result<ScaleChoice, Error> {
    if text.eq_ignore_ascii_case("slide") {
        Ok(ScaleChoice::Slide)
    } else {
        text.parse().map(ScaleChoice::Exact)
    }
}

/// Viewers slow a GIF down if it asks for more than 50.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| crate::format::FRAME_RATES.contains(rate));
    rate.ok_or_else(|| "expected frames a second, from 0.01 to 50".into())
}
