//! What the project's own tests need beyond the API. Built only with the `test-hooks` feature.

use crate::circuit::Circuit;
use crate::engine::Domain;
use crate::engine::cpu::simd;
use crate::engine::gpu::plan::Plan;
pub use crate::engine::gpu::shape::Shape;
use crate::engine::gpu::{codegen, programs};
pub use crate::gpu::Limits;
use crate::gpu::{DeviceClass, Gpu, adapters};
use crate::grid::bits;
use crate::view::camera::Camera;
use crate::view::draw::{self, Canvas, Sampler, SharedPicture};
use crate::view::theme::THEMES;
use crate::{Edges, Result, Rule, Simulation, SimulationBuilder, Size};

const CLASSES: [DeviceClass; 3] =
    [DeviceClass::Discrete, DeviceClass::Integrated, DeviceClass::Software];

/// A device that many tests share, since opening one is slow.
#[derive(Clone)]
pub struct Device(pub(crate) Gpu);

impl Device {
    pub fn open() -> Result<Self> {
        Gpu::open(&adapters::choose(None, 0)?).map(Self)
    }

    /// The same device, made to seem smaller.
    pub fn limited(&self, change: impl FnOnce(&mut Limits)) -> Self {
        let mut device = self.clone();
        change(&mut device.0.limits);
        device
    }

    /// Loses the device, as a driver reset would.
    pub fn destroy(&self) {
        self.0.device.destroy();
    }
}

/// Settings that users do not have.
pub trait Forced {
    fn on_device(self, device: &Device) -> Self;
    fn shape(self, shape: Shape) -> Self;
    fn simd_level(self, name: &str) -> Self;
    fn three_input_gates(self, three: bool) -> Self;
    fn tile_rows(self, rows: u32) -> Self;
    fn never_skip(self) -> Self;
}

impl Forced for SimulationBuilder {
    fn on_device(mut self, device: &Device) -> Self {
        self.engine.device = Some(device.0.clone());
        self
    }

    fn shape(mut self, shape: Shape) -> Self {
        self.engine.gpu.shape = Some(shape);
        self
    }

    fn simd_level(mut self, name: &str) -> Self {
        self.engine.cpu.simd = simd::levels().into_iter().find(|level| level.0 == name);
        self
    }

    fn three_input_gates(mut self, three: bool) -> Self {
        self.engine.cpu.three_input_gates = Some(three);
        self
    }

    fn tile_rows(mut self, rows: u32) -> Self {
        self.engine.cpu.tile_rows = Some(rows);
        self
    }

    fn never_skip(mut self) -> Self {
        self.engine.cpu.never_skip = true;
        self
    }
}

pub fn simd_levels() -> Vec<&'static str> {
    simd::levels().into_iter().map(|(name, _)| name).collect()
}

pub fn band_count(simulation: &Simulation) -> usize {
    simulation.engine.seams().len() + 1
}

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
    let circuit = Circuit::compile(rule)?;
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
    let circuit = Circuit::compile(rule)?;
    let plan = plan(size, edges)?;
    let fixed = [
        programs::table(&plan),
        programs::soup(&plan),
        programs::census(&plan, false),
        programs::census(&plan, true),
    ];
    let circuits = CLASSES.map(|class| {
        programs::circuit(&plan, &circuit, Shape::default_for(class, &circuit, &plan))
    });
    let engine = fixed.into_iter().chain(circuits).map(|program| (program.label, program.source));
    Ok(engine.chain(draw::shader_sources()).collect())
}

/// Reads bytes as a rule and as a pattern, for fuzzing. Panics if a rule does not round-trip.
pub fn parse_everything(bytes: &[u8]) {
    if let Ok(spec) = crate::rule::RuleSpec::parse_file(&crate::text::decode(bytes)) {
        assert_eq!(crate::rule::RuleSpec::parse(&spec.to_string()).ok(), Some(spec));
    }
    let is_small = |bounds: &crate::format::Bounds| bounds.width().max(bounds.height()) <= 2048;
    if let Some(pattern) = crate::Pattern::from_bytes(bytes)
        .ok()
        .filter(|pattern| pattern.bounds.as_ref().is_none_or(is_small))
    {
        let cpu = Simulation::builder()
            .processor(crate::Processor::Cpu)
            .threads(std::num::NonZeroUsize::MIN);
        let has_own_grid =
            pattern.rule().is_some_and(|rule| rule.is_ok_and(|rule| rule.grid.is_some()));
        let builder = if has_own_grid || pattern.header.position.is_some() {
            cpu.size(Size::clamped(99, 99))
        } else {
            cpu
        };
        _ = builder.pattern(pattern).room_for(0).build();
    }
}

/// The window's drawing, without a window.
pub struct Offscreen {
    gpu: Gpu,
    picture: SharedPicture,
    sampler: Sampler,
}

impl Offscreen {
    pub fn new(device: &Device) -> Result<Self> {
        let picture = SharedPicture::default();
        Ok(Self {
            gpu: device.0.clone(),
            sampler: Sampler::new(&device.0, picture.clone())?,
            picture,
        })
    }

    /// RGBA pixels, in a theme, at a scale such as `3` or `1/2`, and `offset` pixels from the corner.
    pub fn draw(
        &mut self,
        simulation: &mut Simulation,
        theme: &str,
        scale: &str,
        offset: [i64; 2],
        viewport: [u32; 2],
    ) -> Result<Vec<u8>> {
        let camera = Camera {
            grid: simulation.size(),
            edges: simulation.edges(),
            viewport,
            scale: scale.parse()?,
            offset,
        };
        self.sampler.sample(
            simulation,
            camera,
            THEMES.into_iter().find(|known| known.name == theme).unwrap_or(THEMES[0]),
        )?;
        Canvas::capture(&self.gpu, self.picture.clone(), &camera)
    }
}

/// Injects the fault that the environment asks for, once past generation `LIFEGRID_TEST_FAULT_AT`.
/// `LIFEGRID_TEST_FAULT` is `X,Y` to flip a cell, or `lose-device`.
pub(crate) fn sabotage(simulation: &mut Simulation) -> Result<()> {
    let Ok(fault) = std::env::var("LIFEGRID_TEST_FAULT") else { return Ok(()) };
    if simulation.generation()
        < std::env::var("LIFEGRID_TEST_FAULT_AT").map_or(0, |at| at.parse().unwrap_or_default())
    {
        return Ok(());
    }
    if let Some((Ok(x), Ok(y))) =
        fault.split_once(',').map(|(x, y)| (x.parse::<u32>(), y.parse::<u32>()))
    {
        let mut row = simulation.engine.read_vec(y..y + 1)?;
        let flipped = !bits::get(&row, x);
        bits::set(&mut row, x, flipped);
        simulation.engine.write(y, &row)?;
    } else if let Some(engine) = simulation.engine.as_gpu() {
        engine.gpu().device.destroy();
    }
    Ok(())
}
