//! Isotropic hexagonal letters: ortho, meta and para, as in `B2o/S2m34H`.

/// The six neighbours in order around the cell: NW, N, E, SE, S and W.
const RING: [u16; 6] = [256, 128, 8, 1, 2, 32];

/// The letters that may follow `count`.
pub fn letters(count: u32) -> &'static str {
    if (2..=4).contains(&count) { "mop" } else { "" }
}

/// The letter of an arrangement. Four neighbours have the letter of the two gaps.
pub fn letter(neighbours: u16) -> Option<char> {
    let alive = RING.map(|cell| neighbours & cell != 0);
    let pairs = |apart: usize| (0..6).filter(|&at| alive[at] && alive[(at + apart) % 6]).count();
    match (neighbours.count_ones(), pairs(1)) {
        (4, _) => letter(RING.iter().sum::<u16>() ^ neighbours),
        (2, 1) | (3, 2) => Some('o'),
        (2, 0) if pairs(2) == 1 => Some('m'),
        (2 | 3, 0) => Some('p'),
        (3, 1) => Some('m'),
        _ => None,
    }
}
