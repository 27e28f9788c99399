// What every engine shader starts with: one band of the grid, and the rows of it to work on.
//
// Cell x of a row is bit x % 32 of word x / 32, and the bits past a row's end are zero. A band's
// buffer holds its own rows, with copies of its neighbours' nearest rows above and below. A small
// grid is a single band without copies, and wraps around by itself.
//
// Declared from Rust: WIDTH, TORUS, WORKGROUP, GROUPS_ACROSS and struct Slice.

const ROW_WORDS: u32 = (WIDTH + 31u) / 32u;
// The number of cells in a row's last word, from 1 to 32.
const LAST_WORD_CELLS: u32 = WIDTH - 32u * (ROW_WORDS - 1u);

@group(0) @binding(0) var<uniform> slice: Slice;
// The two generations. The buffers swap roles after each pass.
@group(0) @binding(1) var<storage, read> current: array<u32>;
@group(0) @binding(2) var<storage, read_write> next: array<u32>;

// A dispatch is folded into two dimensions, because one holds only 65,535 workgroups.
fn invocation_number(id: vec3<u32>) -> u32 {
    return id.y * (GROUPS_ACROSS * WORKGROUP) + id.x;
}

// The bits of a row's word that are cells.
fn cells_mask(column: u32) -> u32 {
    let last = select(0u, 0xffffffffu >> (32u - LAST_WORD_CELLS), column == ROW_WORDS - 1u);
    return select(last, 0xffffffffu, column < ROW_WORDS - 1u);
}
