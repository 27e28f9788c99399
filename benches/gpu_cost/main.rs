//! What the default circuit kernel costs on each family of GPU. It needs no GPU, and times nothing.
//!
//! For AMD's families, Mesa's own compiler is run on the SPIR-V, and the instructions of the main
//! loop are counted. No other maker's compiler runs without its hardware, so for those the figure is
//! only the gates and shifts that the kernel asks for.

mod radv;

use std::error::Error;
use std::path::{Path, PathBuf};

use lifegrid::hooks::{self, CircuitShader};
use lifegrid::{Edges, Rule, Size, Soup};
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WIDTH: u32 = 32_768;
const HEIGHT: u32 = 16_384;
/// RDNA 2, RDNA 3 and GCN 4.
const AMD_FAMILIES: [&str; 3] = ["navi21", "gfx1100", "polaris10"];

fn main() -> Result<()> {
    if let Some(shader) = std::env::var_os(radv::SHADER_VARIABLE) {
        return radv::compile_in_this_process(Path::new(&shader));
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("gpu_cost");
    std::fs::create_dir_all(&folder)?;
    println!(
        "Instructions for 32 kept cell updates, in the default shape at {WIDTH}x{HEIGHT} on a torus."
    );
    println!("The SPIR-V is in {}, with bindings {}.\n", folder.display(), radv::BINDINGS);
    for (maker, profile) in hooks::PROFILES {
        let families: &[&str] = if maker == "amd" { &AMD_FAMILIES } else { &[maker] };
        for family in families {
            for (name, rule) in rules()? {
                let file: PathBuf = folder.join(format!("{family}-{name}.spv"));
                let size = Size::new(WIDTH, HEIGHT)?;
                let shader =
                    hooks::circuit_shaders(profile, &rule, size, Edges::Torus)?.swap_remove(0);
                write_shader(&shader.source, &file)?;
                let cost = if maker == "amd" {
                    compiled_cost(family, &file, &shader)
                } else {
                    counted_cost(&shader)
                };
                println!("{family} {name} {cost}; {} gates; {}", shader.gates, shader.shape);
            }
        }
    }
    match repacking_cost(&folder) {
        Ok(cost) => println!(
            "\nInterleaving the rows and restoring them, once a step at most, takes {cost:.0} a word on navi21."
        ),
        Err(error) => println!("\nThe cost of interleaving was not measured: {error}"),
    }
    Ok(())
}

/// Every instruction of the two shaders that run before and after the loop, for 32 cells.
fn repacking_cost(folder: &Path) -> Result<f64> {
    let mut total: f64 = 0.0;
    for (label, source) in
        hooks::shader_sources(&Rule::life(), Size::new(WIDTH, HEIGHT)?, Edges::Torus)?
    {
        let words_an_invocation: f64 = match label {
            // A block with the widest margins holds 112 cells.
            "interleave" => 3.5,
            "deinterleave" => 1.0,
            _ => continue,
        };
        let file: PathBuf = folder.join(format!("{label}.spv"));
        write_shader(&source, &file)?;
        total += radv::compile(AMD_FAMILIES[0], &file)?.instructions as f64 / words_an_invocation;
    }
    Ok(total)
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
        Ok(radv::Compiled {
            loop_instructions: Some(loop_instructions),
            registers,
            spilled,
            waves,
            ..
        }) => format!(
            "{:.1} compiled: {loop_instructions} a loop for {:.2} words, {registers} registers, \
             {spilled} spilled, {waves} waves a SIMD",
            loop_instructions as f64 / shader.words_per_trip,
            shader.words_per_trip
        ),
        Ok(_) => "not measured: the assembly has no loop".into(),
        Err(error) => format!("not measured: {error}"),
    }
}

/// Writes the SPIR-V that wgpu would hand to a driver with robust buffer access, and the WGSL beside it.
fn write_shader(source: &str, file: &Path) -> Result<()> {
    let module = naga::front::wgsl::parse_str(source)?;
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
    Ok(std::fs::write(file.with_extension("wgsl"), source)?)
}
