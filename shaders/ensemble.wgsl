// Steps small whole grids, one to each invocation, DEPTH generations at a time.
//
// A row of up to four words is one vector. Rows stream through a stage for each generation, so a
// word is loaded and stored once a pass. Grids are interleaved in groups of WORKGROUP, so that
// neighbouring invocations read neighbouring words. A grid's last word counts its passes.
//
// Declared from Rust: WORKGROUP, DEPTH, ROW_WORDS, HEIGHT, LAST_BIT, WRAPS, RULES and its values,
// and the function `stream`, which calls `advance` for each stage.

@group(0) @binding(0) var<storage, read> current: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;
// Sixteen words for each grid: its table, or in the first two, its birth and survival counts.
@group(0) @binding(2) var<storage, read> rules: array<u32>;

const IS_LAST = vec4(0u, 1u, 2u, 3u) == vec4(ROW_WORDS - 1u);
const IS_WHOLE = vec4(0u, 1u, 2u, 3u) < vec4(ROW_WORDS - 1u);
const ALL = 0xffffffffu;

struct Row {
    west: vec4<u32>,
    centre: vec4<u32>,
    east: vec4<u32>,
    // The three total `ones + 2 twos`.
    ones: vec4<u32>,
    twos: vec4<u32>,
}

struct Stage {
    above: Row,
    own: Row,
}

var<private> grid: u32;
var<private> birth: u32;
var<private> survival: u32;

fn mux(test: vec4<u32>, no: vec4<u32>, yes: vec4<u32>) -> vec4<u32> {
    return no ^ (test & (no ^ yes));
}

fn widen(centre: vec4<u32>) -> Row {
    let before = vec4(centre[ROW_WORDS - 1u] * WRAPS, centre.xyz);
    let after = select(vec4(centre.yzw, 0u), vec4(centre.x * WRAPS), IS_LAST);
    let west = (centre << vec4(1u)) | (before >> vec4(LAST_BIT, 31u, 31u, 31u));
    let east = (centre >> vec4(1u)) | (after << select(vec4(31u), vec4(LAST_BIT), IS_LAST));
    let differ = west ^ east;
    return Row(west, centre, east, differ ^ centre, mux(differ, west, centre));
}

// The next state where the nine cells total `2 pairs + ones`.
fn with_pairs(pairs: u32, ones: vec4<u32>, alive: vec4<u32>) -> vec4<u32> {
    let lists = vec4(birth, birth >> 1u, survival << 1u, survival) >> vec4(2u * pairs);
    let masks = vec4(0u) - (lists & vec4(1u));
    return mux(alive, mux(ones, masks.xxxx, masks.yyyy), mux(ones, masks.zzzz, masks.wwww));
}

fn by_counts(above: Row, own: Row, below: Row) -> vec4<u32> {
    let ones_differ = above.ones ^ own.ones;
    let ones = ones_differ ^ below.ones;
    let carry = mux(ones_differ, own.ones, below.ones);
    let twos_differ = above.twos ^ own.twos;
    let twos = twos_differ ^ below.twos;
    let fours = mux(twos_differ, own.twos, below.twos);
    let alive = own.centre;
    if RULES == LIFE {
        // The nine total 3, or 4 with a live centre.
        return (ones | alive) & ~(ones ^ carry ^ twos) & (fours ^ (carry | twos));
    }
    let odd = mux(fours, with_pairs(1u, ones, alive), with_pairs(3u, ones, alive));
    let ends = mux(fours, with_pairs(0u, ones, alive), with_pairs(4u, ones, alive));
    return mux(carry ^ twos, mux(fours ^ carry, ends, with_pairs(2u, ones, alive)), odd);
}

fn three_cells(row: Row, bit: vec4<u32>) -> vec4<u32> {
    let west = (row.west >> bit) & vec4(1u);
    let centre = (row.centre >> bit) & vec4(1u);
    return 4u * west + 2u * centre + ((row.east >> bit) & vec4(1u));
}

fn by_table(above: Row, own: Row, below: Row) -> vec4<u32> {
    var cells = vec4(0u);
    for (var bit = vec4(0u); bit.x < 32u; bit += vec4(1u)) {
        let index = 64u * three_cells(above, bit) + 8u * three_cells(own, bit) + three_cells(below, bit);
        let at = 16u * grid + index / 32u;
        let words = vec4(rules[at.x], rules[at.y], rules[at.z], rules[at.w]);
        cells |= ((words >> (index % 32u)) & vec4(1u)) << bit;
    }
    return cells;
}

// Which bits of a row are cells. A row before the first has wrapped round to a large number.
fn cells_of(y: u32) -> vec4<u32> {
    let last = select(vec4(0u), vec4(ALL >> (31u - LAST_BIT)), IS_LAST);
    return select(last, vec4(ALL), IS_WHOLE) & vec4(select(0u, ALL, WRAPS == 1u || y < HEIGHT));
}

// Takes a row of one generation, and gives row `y`, the one above it, of the next.
fn advance(stage: ptr<function, Stage>, cells: vec4<u32>, y: u32) -> vec4<u32> {
    let above = (*stage).above;
    let own = (*stage).own;
    let below = widen(cells);
    *stage = Stage(own, below);
    var stepped: vec4<u32>;
    if RULES == TABLES {
        stepped = by_table(above, own, below);
    } else {
        stepped = by_counts(above, own, below);
    }
    return stepped & cells_of(y);
}

fn address(word: u32) -> u32 {
    let group = grid / WORKGROUP;
    return (group * (HEIGHT * ROW_WORDS + 1u) + word) * WORKGROUP + grid % WORKGROUP;
}

fn load_row(y: u32) -> vec4<u32> {
    var cells = vec4(current[address(y * ROW_WORDS)], 0u, 0u, 0u);
    if ROW_WORDS > 1u { cells.y = current[address(y * ROW_WORDS + 1u)]; }
    if ROW_WORDS > 2u { cells.z = current[address(y * ROW_WORDS + 2u)]; }
    if ROW_WORDS > 3u { cells.w = current[address(y * ROW_WORDS + 3u)]; }
    return cells;
}

fn store_row(y: u32, cells: vec4<u32>) {
    next[address(y * ROW_WORDS)] = cells.x;
    if ROW_WORDS > 1u { next[address(y * ROW_WORDS + 1u)] = cells.y; }
    if ROW_WORDS > 2u { next[address(y * ROW_WORDS + 2u)] = cells.z; }
    if ROW_WORDS > 3u { next[address(y * ROW_WORDS + 3u)] = cells.w; }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) invocation: vec3<u32>) {
    grid = invocation.x;
    birth = rules[16u * grid];
    survival = rules[16u * grid + 1u];
    var stages: Stages;
    // Each stage spoils a row at either end, so DEPTH more are read above and below.
    var source = (HEIGHT - 1u) * DEPTH % HEIGHT;
    for (var count = 0u; count < HEIGHT + 2u * DEPTH; count++) {
        let y = count - DEPTH;
        let cells = stream(&stages, load_row(source) & cells_of(y), y);
        source = select(source + 1u, 0u, source + 1u == HEIGHT);
        if count >= 2u * DEPTH {
            store_row(y - DEPTH, cells);
        }
    }
    let passes = address(HEIGHT * ROW_WORDS);
    next[passes] = current[passes] + 1u;
}
