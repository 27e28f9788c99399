//! Thousands of narrow worlds on a GPU, one to each invocation of `shaders/ensemble.wgsl`.

use std::fmt::Write;

use super::stepper::BatchStepper;
use crate::error::{Error, Result};
use crate::gpu::resources::{READ_ONLY, READ_WRITE, constants, wgsl};
use crate::gpu::{Gpu, Transfer};
use crate::grid::{PlainEdges, Size, Tiling};
use crate::rule::Rule;
use crate::state::Cycle;
use crate::sys::CancelToken;

const WORKGROUP: usize = 64;
const RULE_WORDS: usize = 16;
const WIDEST: u32 = 128;
/// Software adapters cut an invocation's loops short after 65,535 trips.
const TALLEST: u32 = 1024;
/// The words of a row, times the generations of a pass, that fit in registers.
const STAGED_WORDS: usize = 16;
const DEEPEST: usize = 8;
const MAX_WORDS: usize = 1 << 22;
/// Each is a few milliseconds at most, so a submission stays far from any driver's time limit.
const PASSES_A_SUBMISSION: u64 = 16;

/// What the worlds' rules have in common. Nothing is compiled for any one rule but Life.
#[derive(Clone, Copy)]
enum GpuRules {
    Life,
    LifeLike,
    Tables,
}

impl GpuRules {
    fn of(rules: &[Rule]) -> Self {
        let life = Rule::life();
        if rules.iter().all(|&rule| rule == life) {
            Self::Life
        } else if rules.iter().all(|rule| rule.counts().is_some()) {
            Self::LifeLike
        } else {
            Self::Tables
        }
    }

    /// The generations of a pass. A software adapter's loads cost more than its spills, so it goes deeper.
    fn depth(self, size: Size, is_software: bool) -> usize {
        let in_registers = (STAGED_WORDS / size.row_words()).min(DEEPEST);
        match self {
            Self::Tables => 1,
            Self::Life if is_software && size.height() as usize >= 8 * in_registers => {
                2 * in_registers
            }
            Self::Life | Self::LifeLike => in_registers,
        }
    }

    fn words(self, rule: &Rule) -> [u32; RULE_WORDS] {
        match self {
            Self::Life | Self::LifeLike => {
                let counts = rule.nearest_counts();
                let mut words = [0; RULE_WORDS];
                words[..2].copy_from_slice(&[counts.birth.into(), counts.survival.into()]);
                words
            }
            Self::Tables => {
                std::array::from_fn(|word| (rule.words()[word / 2] >> (word % 2 * 32)) as u32)
            }
        }
    }
}

fn source(Tiling { size, edges }: Tiling, rules: GpuRules, depth: usize) -> String {
    let mut source = constants(&[
        ("WORKGROUP", WORKGROUP as u32),
        ("DEPTH", depth as u32),
        ("ROW_WORDS", size.row_words() as u32),
        ("HEIGHT", size.height()),
        ("LAST_BIT", (size.width() - 1) % 32),
        (
            "WRAPS",
            match edges {
                PlainEdges::Torus => 1,
                PlainEdges::Dead => 0,
            },
        ),
        ("RULES", rules as u32),
        ("LIFE", GpuRules::Life as u32),
        ("TABLES", GpuRules::Tables as u32),
    ]);
    // The stages are unrolled here, since an array that is indexed in a loop would leave the registers.
    let mut fields = String::new();
    let mut calls = String::new();
    for stage in 0..depth {
        _ = write!(fields, " stage_{stage}: Stage,");
        _ = writeln!(
            calls,
            "    {{ var stage = (*stages).stage_{stage}; cells = advance(&stage, cells, y - {stage}u - 1u); (*stages).stage_{stage} = stage; }}"
        );
    }
    _ = write!(
        source,
        "struct Stages {{{fields} }}\n\
         fn stream(stages: ptr<function, Stages>, first: vec4<u32>, y: u32) -> vec4<u32> {{\n    var cells = first;\n{calls}    return cells;\n}}\n{}",
        wgsl!("ensemble")
    );
    source
}

/// The shader for each kind of rules.
#[cfg(feature = "test-hooks")]
pub fn sample_shaders() -> Vec<String> {
    let tiling = Tiling { size: Size::clamped(70, 33), edges: PlainEdges::Torus };
    [GpuRules::Life, GpuRules::LifeLike, GpuRules::Tables]
        .map(|rules| source(tiling, rules, rules.depth(tiling.size, false)))
        .into()
}

pub struct GpuStepper {
    gpu: Gpu,
    tiling: Tiling,
    transfer: Transfer,
    layout: wgpu::BindGroupLayout,
    rule_buffer: wgpu::Buffer,
    /// Passes go from one to the other and back.
    buffers: [wgpu::Buffer; 2],
    bindings: [wgpu::BindGroup; 2],
    rules: GpuRules,
    groups: usize,
    /// Since loading, modulo 2^32.
    passes: u32,
    /// The cells as the device has them, unless there have been passes since `passes_read`.
    words: Vec<u32>,
    passes_read: u32,
    cancel: CancelToken,
}

impl GpuStepper {
    pub fn can_hold(size: Size) -> bool {
        size.width() <= WIDEST && size.height() <= TALLEST
    }

    /// The most worlds that one should have.
    pub fn capacity(gpu: &Gpu, size: Size) -> usize {
        let in_time = gpu.limits.cells_per_dispatch / (32 * size.words()) / 2;
        let in_memory = MAX_WORDS / (size.words() as usize + RULE_WORDS);
        (in_time as usize).min(in_memory).next_multiple_of(WORKGROUP)
    }

    pub fn new(gpu: &Gpu, tiling: Tiling, worlds: usize, cancel: &CancelToken) -> Result<Self> {
        let worlds = worlds.next_multiple_of(WORKGROUP) as u64;
        gpu.scoped(|| {
            let layout =
                gpu.layout(wgpu::ShaderStages::COMPUTE, &[READ_ONLY, READ_WRITE, READ_ONLY]);
            let rule_buffer = gpu.storage_buffer("rules", worlds * RULE_WORDS as u64 * 4);
            let buffers = [(); 2]
                .map(|()| gpu.storage_buffer("worlds", worlds * (tiling.size.words() + 1) * 4));
            let bindings = [0, 1].map(|from| {
                let bound = [&buffers[from], &buffers[1 - from], &rule_buffer];
                gpu.bind(&layout, bound.map(wgpu::Buffer::as_entire_binding))
            });
            Self {
                gpu: gpu.clone(),
                tiling,
                transfer: Transfer::new(gpu),
                layout,
                rule_buffer,
                buffers,
                bindings,
                rules: GpuRules::Life,
                groups: 0,
                passes: 0,
                words: Vec::new(),
                passes_read: 0,
                cancel: cancel.clone(),
            }
        })
    }

    /// With the one that counts its passes.
    fn words_each(&self) -> usize {
        self.tiling.size.words() as usize + 1
    }

    fn first_word(&self, world: usize) -> usize {
        world / WORKGROUP * WORKGROUP * self.words_each() + world % WORKGROUP
    }

    fn submit(&mut self, passes: u64, depth: usize) -> Result<()> {
        let gpu = &self.gpu;
        let source = source(self.tiling, self.rules, depth);
        let compile = || gpu.scoped(|| gpu.compute_pipeline("ensemble", &source, &self.layout));
        let pipeline = gpu.pipelines.get_or_make(&source, compile)?;
        let mut encoder = self.gpu.encoder();
        let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        compute.set_pipeline(&pipeline);
        for _ in 0..passes {
            compute.set_bind_group(0, &self.bindings[self.passes as usize % 2], &[]);
            compute.dispatch_workgroups(self.groups as u32, 1, 1);
            self.passes = self.passes.wrapping_add(1);
        }
        drop(compute);
        self.gpu.run(encoder)
    }
}

impl BatchStepper for GpuStepper {
    fn load(&mut self, rules: &[Rule], cells: &[u32]) -> Result<()> {
        self.rules = GpuRules::of(rules);
        self.groups = rules.len().div_ceil(WORKGROUP);
        self.passes = 0;
        self.passes_read = 0;
        self.words = vec![0; self.groups * WORKGROUP * self.words_each()];
        for (world, cells) in cells.chunks_exact(self.words_each() - 1).enumerate() {
            let first = self.first_word(world);
            self.words[first..]
                .iter_mut()
                .step_by(WORKGROUP)
                .zip(cells)
                .for_each(|(word, &cells)| *word = cells);
        }
        let rule_words: Vec<u32> = rules.iter().flat_map(|rule| self.rules.words(rule)).collect();
        self.transfer.upload(&self.rule_buffer, 0, &rule_words)?;
        self.transfer.upload(&self.buffers[0], 0, &self.words)?;
        self.transfer.confirm()
    }

    fn step(&mut self, mut generations: u64) -> Result<()> {
        while generations > 0 {
            self.cancel.check()?;
            let each = generations
                .min(self.rules.depth(self.tiling.size, self.gpu.profile.is_software()) as u64);
            let passes = (generations / each).min(PASSES_A_SUBMISSION);
            self.submit(passes, each as usize)?;
            generations -= passes * each;
        }
        Ok(())
    }

    fn read(&mut self, world: usize, cells: &mut [u32]) -> Result<()> {
        if self.passes_read != self.passes {
            let count = self.words.len();
            self.transfer.download(
                &self.buffers[self.passes as usize % 2],
                0,
                count,
                count,
                &mut self.words,
            )?;
            self.passes_read = self.passes;
        }
        let own = &self.words[self.first_word(world)..];
        // A driver may drop work without a word.
        if own[cells.len() * WORKGROUP] != self.passes {
            return Err(self.gpu.mark_failed());
        }
        cells
            .iter_mut()
            .zip(own.iter().step_by(WORKGROUP))
            .for_each(|(cells, &word)| *cells = word);
        Ok(())
    }

    fn find_cycles(&mut self, _: u64) -> Result<Vec<Option<Cycle>>> {
        Err(Error::argument("a GPU finds the cycles of one world at a time"))
    }
}
