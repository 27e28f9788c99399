//! What the project's own tests need beyond the API. Built only with the `test-hooks` feature.

mod faults;
mod forced;
mod fuzzing;
#[cfg(feature = "window")]
mod offscreen;
mod plane;
mod shaders;

pub use faults::Fault;
pub use forced::{Device, Forced, band_count, ensemble_like, shape_in_use, simd_levels};
pub use fuzzing::parse_everything;
#[cfg(feature = "window")]
pub use offscreen::Offscreen;
pub use plane::{force_method, method_in_use, with_kernels};
pub use shaders::{CircuitShader, PROFILES, circuit_shaders, ensemble_shaders, shader_sources};

pub use crate::cli::run_command_line_from;
pub use crate::engine::gpu::packing::Packing;
pub use crate::engine::gpu::shape::Shape;
pub use crate::gpu::{Limits, Mishap, Profile};
pub use crate::plane::Method;
