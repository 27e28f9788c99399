//! Drawing in two halves. The [`Sampler`], beside the simulation, makes a small [`Picture`] of the
//! visible texels. The [`Canvas`], beside the window, enlarges the latest one at any moment.

mod canvas;
mod sampler;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use canvas::Canvas;
pub use sampler::Sampler;

use super::camera::Camera;
use super::theme::Theme;

pub struct Picture {
    texture: wgpu::TextureView,
    /// The camera whose footprint the texture holds.
    camera: Camera,
    theme: Theme,
}

/// The latest picture. Each side holds the lock while it submits, so the device sees a texture and
/// its camera change together.
#[derive(Clone, Default)]
pub struct SharedPicture(Arc<Mutex<Option<Picture>>>);

impl SharedPicture {
    fn lock(&self) -> MutexGuard<'_, Option<Picture>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The label and the source of each shader.
#[cfg(feature = "test-hooks")]
pub fn shader_sources() -> [(&'static str, String); 3] {
    [
        ("count", sampler::count_source()),
        ("colour", sampler::colour_source()),
        ("canvas", canvas::source(false)),
    ]
}
