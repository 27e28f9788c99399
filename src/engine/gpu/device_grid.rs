//! A grid on a device, stepped by whichever kernel it is handed.

use std::collections::HashMap;
use std::ops::Range;

use super::circuit_kernel::CircuitKernel;
use super::programs::{self, Fixed, SoupRecipe};
use super::storage::{Pipeline, Storage};
use super::submitter::Submitter;
use crate::engine::interface::Domain;
use crate::error::Result;
use crate::gpu::{DeviceBand, DeviceCells, Gpu, Transfer};
use crate::grid::{Digest, Soup, WordRegion, bands};
use crate::rule::{ENTRIES, Rule};

pub struct DeviceGrid {
    pub storage: Storage,
    transfer: Transfer,
    /// Which of each band's two buffers holds the current generation.
    side: usize,
    /// Each is compiled when it is first needed.
    fixed: HashMap<Fixed, Pipeline>,
}

impl DeviceGrid {
    pub fn new(gpu: &Gpu, domain: Domain, rule: &Rule) -> Result<Self> {
        let storage = Storage::new(gpu, domain)?;
        let transfer = gpu.scoped(|| Transfer::new(gpu))?;
        let mut grid = Self { storage, transfer, side: 0, fixed: HashMap::new() };
        grid.set_table(rule)?;
        Ok(grid)
    }

    /// Changes the rule that the table kernel applies.
    pub fn set_table(&mut self, rule: &Rule) -> Result<()> {
        let entries: Vec<u32> = (0..ENTRIES).map(|index| rule.entry(index).into()).collect();
        self.transfer.upload(&self.storage.table, 0, &entries)
    }

    pub fn pipeline(&mut self, which: Fixed) -> Result<Pipeline> {
        if !self.fixed.contains_key(&which) {
            let program = programs::fixed(&self.storage.plan, which);
            self.fixed.insert(which, self.storage.compile(&program)?);
        }
        Ok(self.fixed[&which].clone())
    }

    /// Steps with the circuit's compiled passes, and with the table kernel where none fits.
    pub fn step(&mut self, mut generations: u64, circuit: Option<&CircuitKernel>) -> Result<()> {
        while generations > 0 {
            let (depth, pipeline) = match circuit.and_then(|kernel| kernel.deepest(generations)) {
                Some((depth, pipeline)) => (depth, pipeline.clone()),
                None => (1, self.pipeline(Fixed::Table)?),
            };
            let mut submitter = Submitter::new(&self.storage);
            while generations >= depth.into() {
                if self.storage.plan.bands.len() > 1 {
                    self.storage.exchange_halos(submitter.encoder(), self.side, depth);
                }
                submitter.sweep(&pipeline, self.side)?;
                self.side ^= 1;
                generations -= u64::from(depth);
            }
            submitter.finish()?;
        }
        Ok(())
    }

    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        let pipeline = self.pipeline(Fixed::Soup)?;
        self.transfer.upload(
            &self.storage.recipe,
            0,
            bytemuck::cast_slice(&[SoupRecipe::from(soup)]),
        )?;
        let mut submitter = Submitter::new(&self.storage);
        submitter.sweep(&pipeline, self.side)?;
        self.side ^= 1;
        submitter.finish()
    }

    pub fn population(&mut self) -> Result<u64> {
        self.totals(Fixed::Population).map(|[low, high]| u64::from(high) << 32 | u64::from(low))
    }

    pub fn digest(&mut self) -> Result<Digest> {
        self.totals(Fixed::Digest).map(Digest)
    }

    fn totals(&mut self, which: Fixed) -> Result<[u32; 2]> {
        let pipeline = self.pipeline(which)?;
        let mut submitter = Submitter::new(&self.storage);
        submitter.encoder().clear_buffer(&self.storage.totals, 0, None);
        submitter.sweep(&pipeline, self.side)?;
        submitter.finish()?;
        let mut totals = [0; 2];
        self.transfer.download(&self.storage.totals, 0, 2, 2, &mut totals)?;
        Ok(totals)
    }

    pub fn cells(&self) -> DeviceCells<'_> {
        let Storage { gpu, plan, cells, .. } = &self.storage;
        let bands = plan.bands.iter().zip(cells).map(|(band, buffers)| DeviceBand {
            buffer: &buffers[self.side],
            rows: band.rows.clone(),
            rows_before: band.first_row,
        });
        DeviceCells { gpu, bands: bands.collect() }
    }

    pub fn read(&mut self, region: &WordRegion, out: &mut [u32]) -> Result<()> {
        let row_words = self.storage.plan.domain.size.row_words();
        for Part { buffer, offset, span } in self.locate(region) {
            self.transfer.download(
                &buffer,
                offset,
                region.words.len(),
                row_words,
                &mut out[span],
            )?;
        }
        Ok(())
    }

    pub fn write(&mut self, region: &WordRegion, words: &[u32]) -> Result<()> {
        let row_words = self.storage.plan.domain.size.row_words();
        for Part { buffer, offset, span } in self.locate(region) {
            // Whole rows lie end to end, and go as one run.
            let run = if region.words.len() == row_words { span.len() } else { region.words.len() };
            for (start, run) in (offset..).step_by(row_words).zip(words[span].chunks(run)) {
                self.transfer.upload(&buffer, start, run)?;
            }
        }
        Ok(())
    }

    fn locate(&self, region: &WordRegion) -> Vec<Part> {
        let row_words = self.storage.plan.domain.size.row_words();
        let part = |band: DeviceBand<'_>| {
            let rows = bands::overlap(&band.rows, &region.rows)?;
            let first_row = (band.rows_before + rows.start - band.rows.start) as usize;
            let offset = first_row * row_words + region.words.start;
            Some(Part { buffer: band.buffer.clone(), offset, span: region.span(&rows) })
        };
        self.cells().bands.into_iter().filter_map(part).collect()
    }
}

/// The rows of a region that lie in one band.
struct Part {
    buffer: wgpu::Buffer,
    /// Their first word in the buffer.
    offset: usize,
    /// Where they lie in the region's contents.
    span: Range<usize>,
}
