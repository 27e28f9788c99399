//! What the default circuit kernel costs on each family of GPU. It needs no GPU, and times nothing.
//!
//! For AMD's families, Mesa's own compiler is run on the SPIR-V, and the instructions of the main
//! loop are counted. No other maker's compiler runs without its hardware, so for those the figure is
//! only the gates and shifts that the kernel asks for.

mod radv;

use std::error::Error;
use std::path::{Path, PathBuf};

use lifegrid::hooks::{self, CircuitShader, Profile};
use lifegrid::{Edges, Rule, Size, Soup};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// RDNA 2, RDNA 3 and GCN 4.
const AMD_FAMILIES: [&str; 3] = ["navi21", "gfx1100", "polaris10"];

fn main() -> Result<()> {
    if let Some(shader) = std::env::var_os(radv::SHADER_VARIABLE) {
        return radv::compile_in_this_process(Path::new(&shader));
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("gpu_cost");
    std::fs::create_dir_all(&folder)?;
    println!(
        "Instructions for 32 kept cell updates, in the default shape at 32768x16384 on a torus."
    );
    println!("The SPIR-V is in {}, with bindings {}.\n", folder.display(), radv::BINDINGS);
    for (maker, profile) in hooks::PROFILES {
        let families: &[&str] = if maker == "amd" { &AMD_FAMILIES } else { &[maker] };
        for family in families {
            for (name, rule) in rules()? {
                let file: PathBuf = folder.join(format!("{family}-{name}.spv"));
                let shader = write_default_shader(profile, &rule, &file)?;
                let cost = if maker == "amd" {
                    compiled_cost(family, &file, &shader)
                } else {
                    counted_cost(&shader)
                };
                println!("{family} {name} {cost}; {} gates; {}", shader.gates, shader.shape);
            }
        }
    }
    Ok(())
}

fn rules() -> Result<[(&'static str, Rule); 4]> {
    // The random table is a soup of 512 cells, which is the same in every release.
    let coins = lifegrid::Simulation::builder()
        .size(Size::new(512, 1)?)
        .soup(Soup::new(1, 0.5)?)
        .build()?
        .cells()?;
    Ok([
        ("life", Rule::life()),
        ("highlife", "B36/S23".parse()?),
        ("tlife", "B3/S2-i34q".parse()?),
        ("random", Rule::from_fn(|index| coins.get(index.into(), 0))),
    ])
}

fn counted_cost(shader: &CircuitShader) -> String {
    format!("{:.1} counted, not compiled", shader.counted_instructions)
}

fn compiled_cost(family: &str, file: &Path, shader: &CircuitShader) -> String {
    match radv::compile(family, file) {
        Ok(radv::Compiled { loop_instructions, registers, spilled, waves }) => format!(
            "{:.1} compiled: {loop_instructions} a loop for {:.2} words, {registers} registers, \
             {spilled} spilled, {waves} waves a SIMD",
            loop_instructions as f64 / shader.words_per_trip,
            shader.words_per_trip
        ),
        Err(error) => format!("not measured: {error}"),
    }
}

/// Writes the SPIR-V that wgpu would hand to a driver with robust buffer access.
fn write_default_shader(profile: Profile, rule: &Rule, file: &Path) -> Result<CircuitShader> {
    let size = Size::new(32_768, 16_384)?;
    let shader = hooks::circuit_shaders(profile, rule, size, Edges::Torus)?.swap_remove(0);
    let module = naga::front::wgsl::parse_str(&shader.source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let options = spv::Options {
        force_loop_bounding: true,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            ..BoundsCheckPolicies::default()
        },
        ..spv::Options::default()
    };
    let words: Vec<u32> = spv::write_vec(&module, &info, &options, None)?;
    std::fs::write(file, bytemuck::cast_slice(&words))?;
    std::fs::write(file.with_extension("wgsl"), &shader.source)?;
    Ok(shader)
}
