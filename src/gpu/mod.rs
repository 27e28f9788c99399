//! Adapters, devices, their faults and shader assembly, shared by the engine and the window.

pub mod adapters;
mod cells;
mod device;
mod driver_fault;
mod memory;
mod profile;
pub mod resources;
pub mod shader;
mod transfer;

pub use cells::{DeviceBand, DeviceCells};
pub use device::{Gpu, Limits};
pub use driver_fault::DriverFault;
pub use profile::{DeviceClass, Family, Profile};
pub use transfer::Transfer;
