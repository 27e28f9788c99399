//! Alan Hensel's letters, which name arrangements of neighbours up to rotation and reflection.

use std::sync::LazyLock;

use super::symmetry;
use super::table::{CENTRE, ENTRIES, NEIGHBOURS, Rule};

/// For 0 to 4 neighbours: the letters, and one arrangement for each.
const CLASSES: [(&str, &[u16]); 5] = [
    ("", &[]),
    ("ce", &[1, 2]),
    ("aceikn", &[3, 5, 10, 40, 12, 68]),
    ("aceijknqry", &[11, 69, 42, 7, 14, 98, 13, 70, 41, 97]),
    ("aceijknqrtwyz", &[15, 325, 170, 45, 106, 99, 71, 102, 43, 105, 78, 101, 108]),
];

/// The letters that may follow `count`, in alphabetical order.
pub fn letters(count: u32) -> &'static str {
    CLASSES[count.min(8 - count) as usize].0
}

/// The letter of an arrangement. No neighbours and all eight have none.
pub fn letter(neighbours: u16) -> Option<char> {
    static LETTERS: LazyLock<[Option<char>; ENTRIES as usize]> = LazyLock::new(|| {
        let mut table = [None; ENTRIES as usize];
        for (letter, &example) in
            CLASSES.iter().flat_map(|(letters, examples)| letters.chars().zip(*examples))
        {
            for image in symmetry::images(example) {
                table[usize::from(image)] = Some(letter);
                if image.count_ones() < 4 {
                    table[usize::from(image ^ NEIGHBOURS)] = Some(letter);
                }
            }
        }
        table
    });
    LETTERS[usize::from(neighbours & NEIGHBOURS)]
}

impl Rule {
    /// What the neighbourhood with this index is called in a rule string, such as `B3j` or `S8`.
    pub fn condition(index: u16) -> String {
        let list = if index & CENTRE == 0 { 'B' } else { 'S' };
        let letter = letter(index).map(String::from).unwrap_or_default();
        format!("{list}{}{letter}", (index & NEIGHBOURS).count_ones())
    }
}
