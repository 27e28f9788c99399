// Counts the live cells of one band in each visible texel, straight from the engine's buffer.
//
// A texel is a square of `block` cells a side. Squares are fixed to the grid and not to the screen,
// and every cell is counted, so nothing shimmers as the view moves.

@group(0) @binding(0) var<uniform> sampling: Sampling;
@group(0) @binding(1) var<uniform> band: BandRows;
@group(0) @binding(2) var<storage, read> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= extent()) {
        return;
    }
    let start = texel_at(id.xy) * sampling.block;
    let end = min(start + sampling.block, vec2(sampling.width, band.end_row));
    let first_word = start.x / 32u;
    let last_word = (end.x - 1u) / 32u;

    var count = 0u;
    for (var y = max(start.y, band.start_row); y < end.y; y++) {
        let row = (y - band.start_row + band.rows_before) * band.row_words;
        for (var word = first_word; word <= last_word; word++) {
            let skipped = select(0u, start.x % 32u, word == first_word);
            let unwanted = select(0u, 31u - (end.x - 1u) % 32u, word == last_word);
            count += countOneBits((cells[row + word] << unwanted) >> (unwanted + skipped));
        }
    }
    // A square may lie across two bands, which are counted one after the other.
    if count > 0u {
        counts[id.y * sampling.extent_x + id.x] += count;
    }
}
