//! Feeding dispatches to the device in short submissions.
//!
//! Windows and amdgpu reset a GPU after about 2 s of work, and Metal can drop long work silently.
//! So a submission grows only while it stays short, and at most two are in flight.

use std::mem::offset_of;
use std::time::{Duration, Instant};

use super::plan::{Dispatch, DispatchOrder};
use super::storage::{Pipeline, Storage, Totals};
use crate::error::Result;
use crate::gpu::DriverFault;
use crate::gpu::resources::UNIFORM_STRIDE;

/// A submission that takes less than this doubles. Timing lags by one, so it can reach four times.
const SHORT: Duration = Duration::from_millis(10);
const MAX_DISPATCHES: u32 = 256;

pub struct Submitter<'a> {
    storage: &'a Storage,
    sweep: &'a DispatchOrder,
    /// Declared before its encoder, so that it is dropped first.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    /// In the encoder, and never more than `dispatch_limit`.
    dispatches: u32,
    dispatch_limit: u32,
    /// The last submission. The one before it has finished.
    in_flight: Option<wgpu::SubmissionIndex>,
    last_finished: Instant,
    /// The workgroups and the runs of copies so far, modulo 2^32.
    expected: u32,
}

/// What a [`Submitter`] leaves to be run, and what that should add to the device's count of finished work.
pub struct Remainder {
    pub encoder: wgpu::CommandEncoder,
    pub expected: u32,
}

impl<'a> Submitter<'a> {
    pub fn new(storage: &'a Storage, sweep: &'a DispatchOrder) -> Self {
        let encoder = storage.gpu.encoder();
        // Small slices are known to be quick together, so they need not start one at a time.
        let slice_cells =
            (storage.plan.domain.size.words() * 32 / sweep.dispatches.len() as u64).max(1 << 15);
        let dispatch_limit = (sweep.cell_limit / slice_cells / 4).clamp(1, 32) as u32;
        Self {
            sweep,
            expected: 0,
            storage,
            pass: None,
            encoder,
            dispatches: 0,
            dispatch_limit,
            in_flight: None,
            last_finished: Instant::now(),
        }
    }

    /// Records a run of copies, which a sweep has to follow.
    pub fn copy(&mut self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let Storage { gpu, one, totals, .. } = self.storage;
        if !gpu.driver_faults.strikes(DriverFault::DropCopies) {
            record(self.encoder());
            self.encoder().copy_buffer_to_buffer(
                one,
                0,
                totals,
                offset_of!(Totals, copied) as u64,
                4,
            );
        }
        self.expected = self.expected.wrapping_add(1);
    }

    /// The encoder, outside any pass.
    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    /// Runs `pipeline` over the whole grid, reading the buffers on `side`.
    pub fn sweep(&mut self, pipeline: &Pipeline, side: usize) -> Result<()> {
        let Storage { plan, bindings, .. } = self.storage;
        for &Dispatch { band, slice, number } in &self.sweep.dispatches {
            if self.dispatches >= self.dispatch_limit {
                self.submit()?;
            }
            let pass = self.pass.get_or_insert_with(|| {
                self.encoder
                    .begin_compute_pass(&wgpu::ComputePassDescriptor::default())
                    .forget_lifetime()
            });
            let [across, down] = plan.fold(pipeline.workload.groups(slice));
            pass.set_pipeline(&pipeline.inner);
            pass.set_bind_group(0, &bindings[band][side], &[number * UNIFORM_STRIDE]);
            if !self.storage.gpu.driver_faults.strikes(DriverFault::DropDispatch) {
                pass.dispatch_workgroups(across, down, 1);
            }
            self.expected = self.expected.wrapping_add(across * down);
            self.dispatches += 1;
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        let gpu = &self.storage.gpu;
        let commands = std::mem::replace(self.encoder(), gpu.encoder()).finish();
        self.dispatches = 0;
        if let Some(earlier) = self.in_flight.replace(gpu.submit([commands])?) {
            gpu.wait(earlier)?;
            let took = std::mem::replace(&mut self.last_finished, Instant::now()).elapsed();
            if took < SHORT {
                self.dispatch_limit = (self.dispatch_limit * 2).min(MAX_DISPATCHES);
            } else if took > 5 * SHORT {
                self.dispatch_limit = self.dispatch_limit.div_ceil(2);
            }
        }
        Ok(())
    }

    /// The last dispatches, which the caller submits together with its check of them all.
    pub fn finish(mut self) -> Remainder {
        self.pass = None;
        Remainder { encoder: self.encoder, expected: self.expected }
    }
}
