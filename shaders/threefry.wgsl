// Threefry-2x32 with 20 rounds, as in src/grid/threefry.rs.

fn mix_round(state: vec2<u32>, rotation: u32) -> vec2<u32> {
    let sum = state.x + state.y;
    return vec2(sum, ((state.y << rotation) | (state.y >> (32u - rotation))) ^ sum);
}

fn four_rounds(state: vec2<u32>, rotations: vec4<u32>) -> vec2<u32> {
    let halfway = mix_round(mix_round(state, rotations.x), rotations.y);
    return mix_round(mix_round(halfway, rotations.z), rotations.w);
}

fn threefry(key: vec2<u32>, counter: vec2<u32>) -> vec2<u32> {
    let odd = vec4(13u, 15u, 26u, 6u);
    let even = vec4(17u, 29u, 16u, 24u);
    let parity = key.x ^ key.y ^ 0x1bd11bdau;
    var state = counter + key;
    state = four_rounds(state, odd) + vec2(key.y, parity + 1u);
    state = four_rounds(state, even) + vec2(parity, key.x + 2u);
    state = four_rounds(state, odd) + vec2(key.x, key.y + 3u);
    state = four_rounds(state, even) + vec2(key.y, parity + 4u);
    return four_rounds(state, odd) + vec2(parity, key.x + 5u);
}
