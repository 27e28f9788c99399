// One generation of any rule, by table look-up. An invocation updates the 32 cells of one word.
//
// A cell's index is its neighbourhood in reading order:    256 128  64
//                                                           32  16   8
//                                                            4   2   1

// 512 entries, each 0 or 1. They come in fours because a uniform array's stride is 16 bytes.
@group(0) @binding(3) var<uniform> table: array<vec4<u32>, 128>;

// The cells from (x, y) to the end of their word, starting at bit 0.
// Coordinates may be one past either edge. They are unsigned, so -1 is 0xffffffff.
fn cells_from(x: u32, y: u32) -> u32 {
    let size = vec2(WIDTH, slice.stored_rows);
    let outside = vec2(x, y) >= size;
    let opposite = select(size - 1u, vec2(0u), vec2(x, y) == size);
    let wrapped = select(vec2(x, y), opposite, outside);
    let cells = current[wrapped.y * ROW_WORDS + wrapped.x / 32u] >> (wrapped.x % 32u);
    return select(cells, 0u, !TORUS && any(outside));
}

// The same for three rows: above, at and below y.
fn rows_from(x: u32, y: u32) -> vec3<u32> {
    return vec3(cells_from(x, y - 1u), cells_from(x, y), cells_from(x, y + 1u));
}

// Moves a neighbourhood one cell east. Its new east column is bit 0 of each row.
fn slide(index: u32, rows: vec3<u32>) -> u32 {
    let column = (rows & vec3(1u)) << vec3(6u, 3u, 0u);
    return ((index << 1u) & 0x1b6u) | column.x | column.y | column.z;
}

// Slides on to the cell at `bit`, and returns that bit of the next generation.
fn one_cell(index: ptr<function, u32>, east: vec3<u32>, bit: u32) -> u32 {
    *index = slide(*index, east >> vec3(bit));
    return table[*index >> 2u][*index & 3u] << bit;
}

// Spelled out, because a loop is not always unrolled, and is then a third slower.
fn four_cells(index: ptr<function, u32>, east: vec3<u32>, bit: u32) -> u32 {
    return one_cell(index, east, bit) | one_cell(index, east, bit + 1u)
        | one_cell(index, east, bit + 2u) | one_cell(index, east, bit + 3u);
}

fn sixteen_cells(index: ptr<function, u32>, east: vec3<u32>, bit: u32) -> u32 {
    return four_cells(index, east, bit) | four_cells(index, east, bit + 4u)
        | four_cells(index, east, bit + 8u) | four_cells(index, east, bit + 12u);
}

fn work(word: u32) {
    if word >= slice.rows * ROW_WORDS {
        return;
    }
    let column = word % ROW_WORDS;
    let x = column * 32u;
    let y = slice.first_row + word / ROW_WORDS;
    let count = min(32u, WIDTH - x);

    let own = rows_from(x, y);
    let east = (own >> vec3(1u)) | (rows_from(x + count, y) << vec3(count - 1u));
    var index = slide(slide(0u, rows_from(x - 1u, y)), own);
    let updated = sixteen_cells(&index, east, 0u) | sixteen_cells(&index, east, 16u);
    next[y * ROW_WORDS + column] = updated & cells_mask(column);
}
