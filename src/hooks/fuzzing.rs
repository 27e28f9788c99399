//! One entry point for a fuzzer.

use std::num::NonZeroUsize;

use crate::engine::Processor;
use crate::format::{Format, Pattern, ReadOptions};
use crate::grid::Size;
use crate::plane::Plane;
use crate::rule::RuleSpec;
use crate::simulation::Simulation;

/// Reads bytes as a rule and as a pattern. Panics if a rule does not round-trip.
pub fn parse_everything(bytes: &[u8]) {
    if let Ok(spec) = RuleSpec::parse_file(&String::from_utf8_lossy(bytes)) {
        assert_eq!(RuleSpec::parse(&spec.to_string()).ok(), Some(spec));
    }
    let plain = ReadOptions::new();
    let pairs = [Format::Xy, Format::SizedRowColumn].map(|format| plain.clone().format(format));
    for options in pairs.into_iter().chain([plain.clone().alive("X#2"), plain]) {
        options.read(bytes).into_iter().for_each(load);
    }
}

fn load(pattern: Pattern) {
    _ = Plane::builder().pattern(pattern.clone()).memory_limit(1 << 20).build();
    if pattern.size().width().max(pattern.size().height()) > 2048 {
        return;
    }
    let mut builder = Simulation::builder().processor(Processor::Cpu).threads(NonZeroUsize::MIN);
    let has_own_grid = pattern.edges().is_some();
    if has_own_grid || pattern.header().position.is_some() {
        builder = builder.size(Size::clamped(99, 99));
    }
    _ = builder.pattern(pattern).room_for(0).build();
}
