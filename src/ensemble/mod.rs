//! Many small worlds, each with its own rule and cells, stepped side by side.

mod bank;
mod breeding;
mod gpu_bank;
mod lone_bank;
mod member;
mod pack_bank;
mod state;
mod words;

pub use breeding::litter;
#[cfg(feature = "test-hooks")]
pub use gpu_bank::sample_shaders;
pub use member::{Member, Outcome};
pub use state::{Ensemble, EnsembleBuilder};
