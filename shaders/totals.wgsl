// Adds up the population, or with DIGEST set, the digest of src/grid/digest.rs.
// The sums are the population's low and high halves, or the digest's two words.
// Declared from Rust: DIGEST and WORDS_EACH.

fn work(invocation: u32) {
    // Invocations take turns through their workgroup's words, so that neighbours read together.
    let first = (invocation / WORKGROUP) * WORKGROUP * WORDS_EACH + invocation % WORKGROUP;
    let end = min(first + WORKGROUP * WORDS_EACH, slice.rows * ROW_WORDS);

    var sum = vec2(0u);
    for (var word = first; word < end; word += WORKGROUP) {
        let cells = current[slice.first_row * ROW_WORDS + word];
        if !DIGEST {
            sum.x += countOneBits(cells);
        } else if cells != 0u {
            sum += threefry(vec2(cells, 0u), vec2(word % ROW_WORDS, slice.grid_row + word / ROW_WORDS));
        }
    }
    if any(sum != vec2(0u)) {
        let before = atomicAdd(&totals.sums[0], sum.x);
        let carry = u32(!DIGEST && before + sum.x < before);
        atomicAdd(&totals.sums[1], sum.y + carry);
    }
}
