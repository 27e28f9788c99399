// DEPTH generations of one rule in a single pass, 32 cells to an instruction.
//
// An invocation owns a strip of STRIP_WORDS words by STRIP_ROWS rows, and walks down it. Each row
// that it loads goes through DEPTH stages, one a generation, and a stage remembers only what it
// needs of the two rows before. So everything stays in registers, with no barriers.
//
// A Row is the strip's words and then one halo word, read as a ring. The halo's low half is the 16
// cells east of the strip, and its high half the 16 cells to the west. The false seam in its
// middle spoils one more cell on each side with every generation, which is why DEPTH is at most 16.
//
// Generated from the rule and the shape: those three constants, GROUP_ROWS, REPEAT, and the
// functions load_rows, advance, store_rows and store_row.

alias Row = array<u32, STRIP_WORDS + 1u>;
// Rows go through a stage a few at a time, so that its memory is touched less often.
alias RowGroup = array<Row, GROUP_ROWS>;

struct Strip {
    column: u32,
    top: u32,
    rows: u32,
}

const STRIPS_ACROSS: u32 = (ROW_WORDS + STRIP_WORDS - 1u) / STRIP_WORDS;
// A torus whose rows end inside a word has to be stitched together bit by bit.
const STITCHED: bool = TORUS && LAST_WORD_CELLS < 32u;
const TAIL: u32 = LAST_WORD_CELLS % 32u;
const SPARE: u32 = 32u - LAST_WORD_CELLS;

// Each cell's neighbour, given the word beside it. Hardware does either as one funnel shift.
fn west_of(before: u32, word: u32) -> u32 {
    return (word << 1u) | (before >> 31u);
}

fn east_of(word: u32, after: u32) -> u32 {
    return (word >> 1u) | (after << 31u);
}

// The 32 cells that follow a row's end on a torus. REPEAT tiles a row that is narrower than that.
fn first_cells(start: u32) -> u32 {
    return current[start] * REPEAT;
}

// A word of the row at `start`. On a torus, the row goes on for 16 cells past its end.
fn load_word(start: u32, column: u32) -> u32 {
    let word = current[start + select(column, 0u, column >= ROW_WORDS)];
    if STITCHED {
        let joined = word | select(0u, first_cells(start) << TAIL, column == ROW_WORDS - 1u);
        return select(joined, first_cells(start) >> SPARE, column >= ROW_WORDS);
    }
    return word;
}

// A word whose high half is the 16 cells before word `column`.
fn load_west(start: u32, column: u32) -> u32 {
    let word = current[start + select(column, ROW_WORDS, column == 0u) - 1u];
    if STITCHED && ROW_WORDS == 1u {
        return (first_cells(start) >> ((WIDTH - 16u % WIDTH) % WIDTH % 32u)) << 16u;
    } else if STITCHED {
        let earlier = current[start + (max(ROW_WORDS, 2u) - 2u)];
        return select(word, (word << SPARE) | (earlier >> TAIL), column == 0u);
    }
    return word;
}

fn halo(west: u32, east: u32) -> u32 {
    return (west & 0xffff0000u) | (east & 0xffffu);
}

fn load_halo(start: u32, column: u32) -> u32 {
    return halo(load_west(start, column), load_word(start, column + STRIP_WORDS));
}

// With dead edges, every stage clears what lies outside the grid, using these and cells_mask.
fn halo_mask(column: u32) -> u32 {
    return halo(select(0xffffffffu, 0u, column == 0u), cells_mask(column + STRIP_WORDS));
}

fn row_mask(y: u32) -> u32 {
    return select(0u, 0xffffffffu, y < slice.stored_rows);
}

fn store_word(start: u32, column: u32, word: u32) {
    if ROW_WORDS % STRIP_WORDS == 0u || column < ROW_WORDS {
        next[start + column] = word & cells_mask(column);
    }
}

// Where row y starts, after which y moves down. Past a dead edge any row will do, as it is cleared.
fn take_row(y: ptr<function, u32>) -> u32 {
    let row = *y;
    *y = select(row + 1u, 0u, TORUS && row + 1u == slice.stored_rows);
    return min(row, slice.stored_rows - 1u) * ROW_WORDS;
}

// Stores what came out of the last stage at a step. Each stage needs two rows to get going.
fn keep(row: Row, strip: Strip, step: u32) {
    let rows_done = step - 2u * DEPTH;
    if rows_done < strip.rows {
        store_row((strip.top + rows_done) * ROW_WORDS, strip.column, row);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let number = invocation_number(id);
    let rows_above = (number / STRIPS_ACROSS) * STRIP_ROWS;
    if rows_above >= slice.rows {
        return;
    }
    let column = (number % STRIPS_ACROSS) * STRIP_WORDS;
    let strip = Strip(column, slice.first_row + rows_above, min(STRIP_ROWS, slice.rows - rows_above));

    // Above a dead edge, y underflows and row_mask rejects it.
    var y = strip.top - DEPTH;
    if TORUS {
        y = (strip.top + slice.stored_rows - DEPTH % slice.stored_rows) % slice.stored_rows;
    }
    for (var step = 0u; step < strip.rows + 2u * DEPTH; step += GROUP_ROWS) {
        let first = y;
        store_rows(advance(load_rows(column, &y), column, first), strip, step);
    }
}
