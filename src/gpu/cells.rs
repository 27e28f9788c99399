//! A grid as it lies on a device, for drawing it without copying it.

use std::ops::Range;

use super::device::Gpu;

/// The current generation. The next step invalidates it.
pub struct DeviceCells<'a> {
    pub gpu: &'a Gpu,
    /// From the top of the grid down.
    pub bands: Vec<DeviceBand<'a>>,
}

/// A buffer of whole packed rows.
pub struct DeviceBand<'a> {
    pub buffer: &'a wgpu::Buffer,
    /// The rows of the grid that it holds.
    pub rows: Range<u32>,
    /// The rows of halo that come before them in the buffer.
    pub rows_before: u32,
}
