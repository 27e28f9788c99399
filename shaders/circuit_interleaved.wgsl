// Strips of interleaved rows, for circuit.wgsl. A Row is one block, with its neighbours' nearest
// cells in its spare bits. Each generation spoils one more of those on each side.

alias Row = vec4<u32>;

const STRIPS_ACROSS: u32 = BLOCKS;
const ROW_LENGTH: u32 = BLOCKS;
// Where a torus ends inside a quad, cells change words as they cross the seam.
const SEAM_TURN: u32 = select(0u, ODD_CELLS, TORUS);

// A strip's block and those beside it. With dead edges, what comes round the seam is cleared.
struct Column {
    block: u32,
    west: u32,
    east: u32,
}

fn column_of(block: u32) -> Column {
    return Column(block, (block + BLOCKS - 1u) % BLOCKS, (block + 1u) % BLOCKS);
}

// The words in turn from word `first` on, if `crosses_seam`.
fn turned(words: Row, first: u32, crosses_seam: bool) -> Row {
    let order = (LANES + first) % 4u;
    return select(words, Row(words[order.x], words[order.y], words[order.z], words[order.w]), crosses_seam);
}

fn load_row(start: u32, column: Column) -> Row {
    let west = current[start + column.west] >> cell_counts(column.west);
    let east = turned(current[start + column.east], 4u - SEAM_TURN, column.east == 0u);
    let with_west = current[start + column.block] | turned(west, SEAM_TURN, column.block == 0u);
    return (east << cell_counts(column.block)) | with_west;
}

fn store_row(start: u32, column: Column, row: Row) {
    next[start + column.block] = row & own_bits(column.block);
}

// The bits of a Row that lie within dead edges.
fn inside(column: Column) -> Row {
    let west = select((1u << MARGIN) - 1u, 0u, column.block == 0u);
    let east = vec4(~((1u << MARGIN) - 1u)) << cell_counts(column.block);
    return own_bits(column.block) | vec4(west) | select(east, vec4(0u), column.east == 0u);
}
