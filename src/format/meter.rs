//! Watching a file being read, from another thread.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

const WHOLE: u32 = 1 << 16;

/// Clones are the same meter.
#[derive(Clone, Debug, Default)]
pub struct Meter(Arc<MeterState>);

#[derive(Debug, Default)]
struct MeterState {
    /// How far the latest pass through the file has got, out of [`WHOLE`].
    progress: AtomicU32,
    is_measured: AtomicBool,
    is_cancelled: AtomicBool,
}

impl Meter {
    /// From 0 to 1. Measuring the pattern is the first half, and loading it the second.
    pub fn share_done(&self) -> f32 {
        let of_pass = self.0.progress.load(Relaxed) as f32 / WHOLE as f32;
        (of_pass + f32::from(self.0.is_measured.load(Relaxed))) / 2.0
    }

    /// Makes any further reading fail.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    pub(super) fn finish_measuring(&self) {
        self.0.progress.store(0, Relaxed);
        self.0.is_measured.store(true, Relaxed);
    }

    /// One pass through `length` bytes.
    pub(super) fn watch(&self, input: Box<dyn Read>, length: u64) -> Box<dyn Read> {
        Box::new(ReadPass { input, length, position: 0, meter: self.clone() })
    }
}

struct ReadPass {
    input: Box<dyn Read>,
    length: u64,
    position: u64,
    meter: Meter,
}

impl Read for ReadPass {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.meter.is_cancelled() {
            return Err(io::Error::other("reading it was cancelled"));
        }
        let count = self.input.read(buffer)?;
        self.position += count as u64;
        let share = (self.position as f64 / self.length.max(1) as f64).min(1.0);
        self.meter.0.progress.store((share * f64::from(WHOLE)) as u32, Relaxed);
        Ok(count)
    }
}
