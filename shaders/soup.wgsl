// Fills the grid with a soup, a word to an invocation. src/grid/soup.rs explains the method.

@group(0) @binding(4) var<uniform> soup: SoupRecipe;

fn work(word: u32) {
    if word >= slice.rows * ROW_WORDS {
        return;
    }
    let column = word % ROW_WORDS;
    let y = slice.grid_row + word / ROW_WORDS;

    var alive = soup.certain;
    var tied = 0xffffffffu;
    var threshold = soup.threshold;
    for (var draw = 0u; threshold != 0u && tied != 0u; draw++) {
        let random = threefry(vec2(soup.key_low, soup.key_high), vec2(column | (draw << 28u), y));
        let limits = vec2(0u) - ((vec2(threshold) >> vec2(31u, 30u)) & vec2(1u));
        let below = limits & ~random;
        let equal = ~(limits ^ random);
        alive |= tied & (below.x | (equal.x & below.y));
        tied &= equal.x & equal.y;
        threshold <<= 2u;
    }
    next[slice.first_row * ROW_WORDS + word] = alive & cells_mask(column);
}
