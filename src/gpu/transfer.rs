//! Moving words to and from the device in chunks, since exhausting wgpu's staging loses the device.

use std::sync::mpsc;

use wgpu::{Buffer, BufferUsages};

use super::device::Gpu;
use crate::error::{Error, Result};

const CHUNK_WORDS: usize = 1 << 20;

pub struct Transfer {
    gpu: Gpu,
    /// Where reads land. It grows with them, up to a chunk.
    staging: Buffer,
    /// Words written since the device last caught up.
    pending_words: usize,
}

impl Transfer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), staging: staging_buffer(gpu, 2), pending_words: 0 }
    }

    /// Writes `words` at word `offset`, ahead of the next submission.
    pub fn upload(&mut self, buffer: &Buffer, offset: usize, words: &[u32]) -> Result<()> {
        for (start, chunk) in (offset..).step_by(CHUNK_WORDS).zip(words.chunks(CHUNK_WORDS)) {
            self.gpu.queue.write_buffer(buffer, start as u64 * 4, bytemuck::cast_slice(chunk));
            // Each write holds a staging allocation of its own, however small it is.
            self.pending_words += chunk.len().max(1024);
            if self.pending_words >= CHUNK_WORDS {
                self.pending_words = 0;
                self.gpu.run(self.gpu.encoder())?;
            }
        }
        self.gpu.check()
    }

    /// Fills `out` with runs of `run` words that start at word `offset` and lie `stride` apart.
    pub fn download(
        &mut self,
        buffer: &Buffer,
        offset: usize,
        run: usize,
        stride: usize,
        out: &mut [u32],
    ) -> Result<()> {
        let (run, stride) = if run == stride { (out.len(), out.len()) } else { (run, stride) };
        let needed = out.len().next_power_of_two().min(CHUNK_WORDS);
        if self.staging.size() < needed as u64 * 4 {
            self.staging = self.gpu.scoped(|| staging_buffer(&self.gpu, needed))?;
        }
        for (first, chunk) in (0..).step_by(CHUNK_WORDS).zip(out.chunks_mut(CHUNK_WORDS)) {
            let mut encoder = self.gpu.encoder();
            let mut done: usize = 0;
            while done < chunk.len() {
                let row = (first + done) / run;
                let column = (first + done) % run;
                let count = (run - column).min(chunk.len() - done);
                let [from, to, bytes] =
                    [offset + row * stride + column, done, count].map(|words| words as u64 * 4);
                encoder.copy_buffer_to_buffer(buffer, from, &self.staging, to, bytes);
                done += count;
            }
            self.collect(encoder, chunk)?;
        }
        Ok(())
    }

    /// Runs the copies in `encoder`, and reads what they put in the staging buffer.
    fn collect(&self, encoder: wgpu::CommandEncoder, out: &mut [u32]) -> Result<()> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::device(format!("cannot read from the GPU: {error}"))
        };
        let bytes = 0..out.len() as u64 * 4;
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(
            &self.staging,
            wgpu::MapMode::Read,
            bytes.clone(),
            move |result| _ = sender.send(result),
        );
        self.gpu.run(encoder)?;
        mapped.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let view = self.staging.get_mapped_range(bytes).map_err(|error| failed(&error))?;
        bytemuck::cast_slice_mut(out).copy_from_slice(&view);
        drop(view);
        self.staging.unmap();
        self.gpu.check()
    }
}

fn staging_buffer(gpu: &Gpu, words: usize) -> Buffer {
    gpu.buffer("read-back", words as u64 * 4, BufferUsages::MAP_READ)
}
