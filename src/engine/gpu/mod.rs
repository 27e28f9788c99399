//! The GPU engine: two buffers a band, stepped by the table kernel or the circuit kernel.

mod batch;
mod circuit_kernel;
pub mod codegen;
pub mod plan;
pub mod programs;
pub mod shape;
mod storage;
mod tune;

use std::collections::HashMap;
use std::ops::Range;

use batch::Batch;
pub use circuit_kernel::CircuitKernel;
use plan::{Band, Plan};
use programs::{Program, SoupRecipe};
use shape::Shape;
use storage::{Pipeline, Storage};

use super::{Description, Domain, Engine, Kernel};
use crate::circuit::Circuit;
use crate::error::Result;
use crate::gpu::{DeviceClass, Gpu, Transfer};
use crate::grid::{Digest, ReadRows, Size, Soup, WriteRows, bands};
use crate::rule::{ENTRIES, Rule};

#[derive(Clone, Default)]
pub struct GpuOptions {
    /// The circuit kernel's shape, in place of the default or a tuned one.
    pub shape: Option<Shape>,
    /// Never waits for a circuit: uses the table kernel until one is installed.
    pub interactive: bool,
    /// Tunes the shape before any run, however short.
    pub always_tune: bool,
}

/// The shaders that do not depend on the rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fixed {
    Table,
    Soup,
    Population,
    Digest,
}

pub struct GpuEngine {
    storage: Storage,
    transfer: Transfer,
    /// Which of each band's two buffers holds the current generation.
    side: usize,
    rule: Rule,
    kernel: Kernel,
    options: GpuOptions,
    fixed: HashMap<Fixed, Pipeline>,
    circuit: Option<CircuitKernel>,
}

impl GpuEngine {
    pub fn new(
        gpu: &Gpu,
        domain: Domain,
        rule: &Rule,
        kernel: Kernel,
        options: &GpuOptions,
    ) -> Result<Self> {
        // Planning takes memory for each band, so an absurd grid is turned away before that.
        const BEYOND_ANY_GPU: u64 = 4 << 40;
        let bytes = domain.size.words() * 8;
        if bytes > BEYOND_ANY_GPU {
            let available =
                gpu.limits.memory_bytes.or_else(crate::memory::available).unwrap_or_default();
            return Err(crate::memory::shortage(
                &format!("a {} grid", domain.size),
                bytes,
                available,
                "memory",
            ));
        }
        let storage = Storage::new(gpu, Plan::new(domain, &gpu.limits)?)?;
        let transfer = gpu.scoped(|| Transfer::new(gpu))?;
        let options = options.clone();
        let mut engine = Self {
            storage,
            transfer,
            side: 0,
            rule: *rule,
            kernel,
            options,
            fixed: HashMap::new(),
            circuit: None,
        };
        engine.set_rule(rule)?;
        Ok(engine)
    }

    /// Each band, with the buffer that holds its current generation.
    pub fn bands(&self) -> impl Iterator<Item = (&Band, &wgpu::Buffer)> {
        self.storage.plan.bands.iter().zip(self.storage.cells.iter().map(|pair| &pair[self.side]))
    }

    pub fn gpu(&self) -> &Gpu {
        &self.storage.gpu
    }

    pub fn circuit(&self) -> Option<&CircuitKernel> {
        self.circuit.as_ref()
    }

    /// The work of compiling this rule's circuit on another thread, if it lacks and may use one.
    pub fn circuit_job(&self) -> Option<impl FnOnce() -> Result<CircuitKernel> + Send + use<>> {
        (self.circuit.is_none() && self.kernel != Kernel::Table).then(|| {
            let storage = self.storage.clone();
            let rule = self.rule;
            move || {
                let circuit = Circuit::compile(&rule)?;
                let shape = Shape::default_for(storage.gpu.class(), &circuit, &storage.plan);
                // A shallow pass compiles quickly, and keeps frames short on a large grid.
                let shape = Shape { depth: shape.depth.min(4), ..shape };
                let mut kernel = CircuitKernel::new(rule, circuit, shape);
                kernel.prepare(&storage, u64::from(shape.depth) + 1).map(|()| kernel)
            }
        })
    }

    /// Takes the result of this engine's [`Self::circuit_job`], unless the rule has changed since.
    pub fn install(&mut self, kernel: CircuitKernel) {
        if kernel.rule == self.rule {
            self.circuit = Some(kernel);
        }
    }

    fn wants_circuit(&self) -> bool {
        self.kernel != Kernel::Table && !self.options.interactive
    }

    fn pipeline(&mut self, fixed: Fixed) -> Result<Pipeline> {
        if !self.fixed.contains_key(&fixed) {
            let plan = &self.storage.plan;
            let program: Program = match fixed {
                Fixed::Table => programs::table(plan),
                Fixed::Soup => programs::soup(plan),
                Fixed::Population | Fixed::Digest => programs::census(plan, fixed == Fixed::Digest),
            };
            self.fixed.insert(fixed, self.storage.compile(&program)?);
        }
        Ok(self.fixed[&fixed].clone())
    }

    fn census(&mut self, fixed: Fixed) -> Result<[u32; 2]> {
        let pipeline = self.pipeline(fixed)?;
        let mut batch = Batch::new(&self.storage);
        batch.encoder().clear_buffer(&self.storage.totals, 0, None);
        batch.sweep(&pipeline, self.side)?;
        batch.finish()?;
        let mut totals = [0; 2];
        self.transfer.download(&self.storage.totals, 0, 2, 2, &mut totals)?;
        Ok(totals)
    }

    /// For each band that holds some of `rows`: its buffer, those rows, and their offset in words.
    fn locate(&self, rows: &Range<u32>) -> Vec<(wgpu::Buffer, Range<u32>, usize)> {
        let row_words = self.size().row_words();
        let locate = |(band, buffer): (&Band, &wgpu::Buffer)| {
            let part = bands::overlap(&band.rows, rows)?;
            let offset = (band.first_row + part.start - band.rows.start) as usize * row_words;
            Some((buffer.clone(), part, offset))
        };
        self.bands().filter_map(locate).collect()
    }
}

impl Engine for GpuEngine {
    fn describe(&self) -> Description {
        let gpu = self.gpu();
        Description {
            engine: "gpu",
            kernel: if self.circuit.is_some() || self.wants_circuit() {
                "circuit"
            } else {
                "table"
            },
            hardware: gpu.label(),
            is_software_adapter: gpu.class() == DeviceClass::Software,
        }
    }

    fn set_rule(&mut self, rule: &Rule) -> Result<()> {
        self.rule = *rule;
        self.circuit.take_if(|kernel| kernel.rule != *rule);
        let entries: Vec<u32> = (0..ENTRIES).map(|index| rule.entry(index).into()).collect();
        self.transfer.upload(&self.storage.table, 0, &entries)
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        if self.circuit.is_none() && self.wants_circuit() {
            let circuit = Circuit::compile(&self.rule)?;
            let shape =
                tune::choose_shape(&self.storage, &self.rule, &circuit, generations, &self.options);
            self.circuit = Some(CircuitKernel::new(self.rule, circuit, shape));
        }
        match &mut self.circuit {
            Some(_) if self.options.interactive => Ok(()),
            Some(kernel) => kernel.prepare(&self.storage, generations),
            None => self.pipeline(Fixed::Table).map(drop),
        }
    }

    fn step(&mut self, mut generations: u64) -> Result<()> {
        self.prepare(generations)?;
        let mut batch = Batch::new(&self.storage);
        while generations > 0 {
            let circuit_pass = self.circuit.as_ref().and_then(|kernel| kernel.deepest(generations));
            let (depth, pipeline) = circuit_pass.unwrap_or_else(|| (1, &self.fixed[&Fixed::Table]));
            if self.storage.plan.bands.len() > 1 {
                self.storage.exchange_halos(batch.encoder(), self.side, depth);
            }
            batch.sweep(pipeline, self.side)?;
            self.side ^= 1;
            generations -= u64::from(depth);
        }
        batch.finish()
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        let pipeline = self.pipeline(Fixed::Soup)?;
        self.transfer.upload(
            &self.storage.recipe,
            0,
            bytemuck::cast_slice(&[SoupRecipe::from(soup)]),
        )?;
        let mut batch = Batch::new(&self.storage);
        batch.sweep(&pipeline, self.side)?;
        self.side ^= 1;
        batch.finish()
    }

    fn population(&mut self) -> Result<u64> {
        self.census(Fixed::Population).map(|[low, high]| u64::from(high) << 32 | u64::from(low))
    }

    fn digest(&mut self) -> Result<Digest> {
        self.census(Fixed::Digest).map(Digest)
    }

    fn seams(&self) -> Vec<u32> {
        self.storage.plan.bands[1..].iter().map(|band| band.rows.start).collect()
    }

    fn as_gpu(&mut self) -> Option<&mut GpuEngine> {
        Some(self)
    }
}

impl ReadRows for GpuEngine {
    fn size(&self) -> Size {
        self.storage.plan.domain.size
    }

    fn read(&mut self, rows: Range<u32>, words: Range<usize>, out: &mut [u32]) -> Result<()> {
        let row_words = self.size().row_words();
        for (buffer, part, offset) in self.locate(&rows) {
            let out = &mut out[bands::span(&part, rows.start, words.len())];
            self.transfer.download(&buffer, offset + words.start, words.len(), row_words, out)?;
        }
        Ok(())
    }
}

impl WriteRows for GpuEngine {
    fn write(&mut self, first_row: u32, words: &[u32]) -> Result<()> {
        let row_words = self.size().row_words();
        for (buffer, part, offset) in
            self.locate(&(first_row..first_row + (words.len() / row_words) as u32))
        {
            self.transfer.upload(
                &buffer,
                offset,
                &words[bands::span(&part, first_row, row_words)],
            )?;
        }
        Ok(())
    }
}
