//! Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011), behind soups and digests.
//!
//! It needs only 32-bit addition, rotation and exclusive or, so a GPU computes the same values.
//! `shaders/threefry.wgsl` is its twin. Stored seeds depend on it: it must never change.

/// Encrypts `counter` under `key`. A loop over independent calls vectorises.
#[inline(always)]
pub fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    const ODD: [u32; 4] = [13, 15, 26, 6];
    const EVEN: [u32; 4] = [17, 29, 16, 24];
    let [first, second] = key;
    let parity = first ^ second ^ 0x1bd1_1bda;
    let state = [counter[0].wrapping_add(first), counter[1].wrapping_add(second)];
    let state = four_rounds(state, ODD, [second, parity.wrapping_add(1)]);
    let state = four_rounds(state, EVEN, [parity, first.wrapping_add(2)]);
    let state = four_rounds(state, ODD, [first, second.wrapping_add(3)]);
    let state = four_rounds(state, EVEN, [second, parity.wrapping_add(4)]);
    four_rounds(state, ODD, [parity, first.wrapping_add(5)])
}

#[inline(always)]
fn four_rounds([mut a, mut b]: [u32; 2], rotations: [u32; 4], subkey: [u32; 2]) -> [u32; 2] {
    for rotation in rotations {
        a = a.wrapping_add(b);
        b = b.rotate_left(rotation) ^ a;
    }
    [a.wrapping_add(subkey[0]), b.wrapping_add(subkey[1])]
}

#[cfg(test)]
mod tests {
    use super::threefry;

    #[test]
    fn matches_the_published_test_vectors() {
        assert_eq!(threefry([0, 0], [0, 0]), [0x6b20_0159, 0x99ba_4efe]);
        assert_eq!(threefry([!0, !0], [!0, !0]), [0x1cb9_96fc, 0xbb00_2be7]);
        let pi = threefry([0x1319_8a2e, 0x0370_7344], [0x243f_6a88, 0x85a3_08d3]);
        assert_eq!(pi, [0xc492_3a9c, 0x483d_f7a0]);
    }
}
