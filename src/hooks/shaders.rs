//! The shaders and their costs, without a device.

use crate::circuit;
use crate::engine::Domain;
use crate::engine::gpu::codegen;
use crate::engine::gpu::plan::Plan;
use crate::engine::gpu::programs::{self, Fixed};
use crate::engine::gpu::shape::Shape;
use crate::error::Result;
use crate::gpu::{DeviceClass, Limits};
use crate::grid::{Edges, Size};
use crate::rule::Rule;

const CLASSES: [DeviceClass; 3] =
    [DeviceClass::Discrete, DeviceClass::Integrated, DeviceClass::Software];

fn plan(size: Size, edges: Edges) -> Result<Plan> {
    let limits = Limits {
        binding_bytes: 128 << 20,
        groups_per_dimension: 65_535,
        cells_per_dispatch: 1 << 30,
        memory_bytes: None,
    };
    Plan::new(Domain { size, edges, first_row: 0 }, &limits)
}

/// For discrete, integrated and software adapters: the shapes that tuning tries, the default
/// first, each with its instructions for 32 kept cell updates.
pub fn candidate_shapes(rule: &Rule, size: Size) -> Result<[Vec<(Shape, f64)>; 3]> {
    let circuit = circuit::compile(rule)?;
    let plan = plan(size, Edges::Torus)?;
    let with_count = |shape: Shape| (shape, codegen::instructions_per_word(&circuit, shape));
    Ok(CLASSES.map(|class| {
        Shape::candidates(class, &circuit, &plan).into_iter().map(with_count).collect()
    }))
}

/// The label and the source of every shader, as assembled for a rule and a grid.
pub fn shader_sources(
    rule: &Rule,
    size: Size,
    edges: Edges,
) -> Result<Vec<(&'static str, String)>> {
    let circuit = circuit::compile(rule)?;
    let plan = plan(size, edges)?;
    let fixed = [Fixed::Table, Fixed::Soup, Fixed::Population, Fixed::Digest]
        .map(|which| programs::fixed(&plan, which));
    let circuits = CLASSES.map(|class| {
        programs::circuit(&plan, &circuit, Shape::default_for(class, &circuit, &plan))
    });
    let sources = fixed.into_iter().chain(circuits).map(|program| (program.label, program.source));
    #[cfg(feature = "window")]
    let sources = sources.chain([
        ("count", crate::view::draw::sampler::count_source()),
        ("colour", crate::view::draw::sampler::colour_source()),
        ("canvas", crate::view::draw::canvas::source(false)),
    ]);
    Ok(sources.collect())
}
