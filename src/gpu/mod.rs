//! Adapters, devices, their faults and shader assembly, shared by the engine and the window.

pub mod adapters;
mod cells;
mod device;
pub mod resources;
pub mod shader;
mod transfer;

pub use adapters::DeviceClass;
pub use cells::{DeviceBand, DeviceCells};
pub use device::{Gpu, Limits};
pub use transfer::Transfer;
