//! What passes from the sampler to the canvas.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::view::camera::Camera;
use crate::view::theme::Theme;

pub struct Picture {
    pub texture: wgpu::TextureView,
    /// The camera whose footprint the texture holds.
    pub camera: Camera,
    pub theme: Theme,
}

/// The latest picture. Each side holds the lock while it submits, so the device sees a texture and
/// its camera change together.
#[derive(Clone, Default)]
pub struct SharedPicture(Arc<Mutex<Option<Picture>>>);

impl SharedPicture {
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Picture>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
