// One generation of the gallery: a grid of small tori, each under its own table.
// Declared from Rust: struct Tiling and TILES.

@group(0) @binding(0) var<uniform> tiling: Tiling;
// Four vectors of 128 entries for each tile.
@group(0) @binding(1) var<uniform> tables: array<vec4<u32>, 4u * TILES>;
// Each cell's age, which is 0 if it is dead. Tiles are stacked from top to bottom.
@group(0) @binding(2) var<storage, read> old_ages: array<u32>;
@group(0) @binding(3) var<storage, read_write> ages: array<u32>;
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;

fn palette() -> vec3<u32> {
    return vec3(tiling.young, tiling.middle, tiling.old);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= tiling.width || id.y >= tiling.height {
        return;
    }
    let tile = id.z;
    let top = tile * tiling.height;
    var index = 0u;
    for (var row = 0u; row < 3u; row++) {
        let start = (top + (id.y + tiling.height + row - 1u) % tiling.height) * tiling.width;
        for (var column = 0u; column < 3u; column++) {
            let x = (id.x + tiling.width + column - 1u) % tiling.width;
            index = (index << 1u) | u32(old_ages[start + x] > 0u);
        }
    }
    let word = tables[4u * tile + index / 128u][index / 32u % 4u];
    let is_alive = ((word >> (index % 32u)) & 1u) == 1u;

    let cell = (top + id.y) * tiling.width + id.x;
    let age = select(0u, min(old_ages[cell] + 1u, OLDEST), is_alive);
    ages[cell] = age;
    let corner = vec2(tile % tiling.columns * tiling.width, tile / tiling.columns * tiling.height);
    textureStore(picture, corner + id.xy, select(unpack4x8unorm(tiling.background), colour_of_age(age), is_alive));
}
