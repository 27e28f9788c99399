//! An open device, on which every fault becomes an error instead of a panic.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use wgpu::{Adapter, AdapterInfo, CommandBuffer, ErrorFilter, SubmissionIndex};

use super::adapters::{self, DeviceClass};
use crate::error::{Error, Result};
use crate::sys::{Recent, panics, text};

/// What planning needs to know about a device.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest buffer that a shader can bind.
    pub binding_bytes: u64,
    /// The most workgroups along one dimension of a dispatch.
    pub groups_per_dimension: u32,
    /// Cells that the device passes over in well under 100 ms, whatever the kernel.
    pub cells_per_dispatch: u64,
    /// Memory for cells, where the device says. wgpu does not, so only tests set it.
    pub memory_bytes: Option<u64>,
}

/// A device and its queue. Clones share them.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: AdapterInfo,
    pub limits: Limits,
    /// The first thing that went wrong outside a scope. Nothing is trusted after it.
    fault: Arc<OnceLock<Error>>,
    submitting: Arc<Mutex<()>>,
    /// Compiled shaders by their source, which simulations of one size and rule have in common.
    pub pipelines: Arc<Recent<String, wgpu::ComputePipeline>>,
}

impl Gpu {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let info = adapter.get_info();
        let offered = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lifegrid"),
            required_limits: offered.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
                Error::device(format!("cannot open {}: {error}", adapters::label(&info)))
                    .caused_by(error)
            })?;
        let fault: Arc<OnceLock<Error>> = Arc::default();
        let on_error = Arc::clone(&fault);
        let on_loss = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(describe(&error))));
        device.set_device_lost_callback(move |reason, message| {
            let detail =
                if message.is_empty() { format!("{reason:?}").to_lowercase() } else { message };
            _ = on_loss.set(Error::device(format!(
                "the GPU device was lost ({})",
                text::printable(&detail)
            )));
        });
        let limits = Limits {
            binding_bytes: offered.max_storage_buffer_binding_size.min(offered.max_buffer_size),
            groups_per_dimension: offered.max_compute_workgroups_per_dimension,
            cells_per_dispatch: match DeviceClass::of(&info) {
                DeviceClass::Discrete => 1 << 30,
                DeviceClass::Integrated => 1 << 27,
                DeviceClass::Software => 1 << 26,
            },
            memory_bytes: None,
        };
        Ok(Self {
            device,
            queue,
            info,
            limits,
            fault,
            submitting: Arc::default(),
            pipelines: Arc::new(Recent::new(32)),
        })
    }

    pub fn class(&self) -> DeviceClass {
        DeviceClass::of(&self.info)
    }

    pub fn label(&self) -> String {
        adapters::label(&self.info)
    }

    /// Fails if the device has failed.
    pub fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Runs `create`, whose errors are returned and leave the device usable.
    pub fn scoped<T>(&self, create: impl FnOnce() -> T) -> Result<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let created = create();
        // Running out of memory comes first, since it makes later calls invalid.
        let errors: Vec<wgpu::Error> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.check()?;
        errors.first().map_or(Ok(created), |error| Err(describe(error)))
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    /// Keeps other threads from submitting, as configuring a surface requires.
    pub fn exclusively(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn submit(
        &self,
        commands: impl IntoIterator<Item = CommandBuffer>,
    ) -> Result<SubmissionIndex> {
        self.check()?;
        let _only_us = self.exclusively();
        let submission = self.queue.submit(commands);
        self.check().map(|()| submission)
    }

    /// Waits until the device has finished a submission.
    pub fn wait(&self, submission: SubmissionIndex) -> Result<()> {
        let until = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // wgpu panics if the device is lost during the wait.
        let polled = panics::catch(|| self.device.poll(until));
        self.check()?;
        // A submission to a lost device is dropped without a word, and shows only here.
        polled
            .ok()
            .and_then(Result::ok)
            .map(drop)
            .ok_or_else(|| Error::device("the GPU device was lost"))
    }

    /// Submits, and waits for the device to finish.
    pub fn run(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.wait(self.submit([encoder.finish()])?)
    }
}

fn describe(error: &wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::memory("the GPU is out of memory"),
        other => Error::device(format!("the GPU reported an error: {other}")),
    }
}
