//! The rotations and reflections of a neighbourhood.

use super::{ENTRIES, Rule};

/// Moves each cell of a neighbourhood from (column, row) to `to(column, row)`.
fn moved(index: u16, to: fn(u16, u16) -> (u16, u16)) -> u16 {
    (0..9).fold(0, |image, bit| {
        let (column, row) = to(bit % 3, bit / 3);
        image | (index >> bit & 1) << (row * 3 + column)
    })
}

/// A neighbourhood's eight images. The first four are its rotations.
pub fn images(index: u16) -> [u16; 8] {
    [
        index,
        moved(index, |x, y| (2 - y, x)),
        moved(index, |x, y| (2 - x, 2 - y)),
        moved(index, |x, y| (y, 2 - x)),
        moved(index, |x, y| (2 - x, y)),
        moved(index, |x, y| (x, 2 - y)),
        moved(index, |x, y| (y, x)),
        moved(index, |x, y| (2 - y, 2 - x)),
    ]
}

/// The rule's symmetry, in words.
pub fn describe(rule: &Rule) -> &'static str {
    if rule.counts().is_some() {
        return "outer-totalistic (only the number of neighbours matters)";
    }
    let keeps = |image: usize| {
        (0..ENTRIES).all(|index| rule.entry(images(index)[image]) == rule.entry(index))
    };
    match [1, 2, 4, 5, 6, 7].map(keeps) {
        [true, _, true, ..] => "isotropic (the same under every rotation and reflection)",
        [true, ..] => "quarter turns, but no mirror",
        [_, _, true, true, ..] => "left-right and top-bottom mirrors",
        [.., true, true] => "both diagonal mirrors",
        [_, true, ..] => "a half turn",
        [_, _, true, ..] => "a left-right mirror",
        [_, _, _, true, ..] => "a top-bottom mirror",
        [.., true, _] | [.., true] => "one diagonal mirror",
        _ => "none",
    }
}
