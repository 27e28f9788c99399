//! Many small worlds, each with its own rule and cells, stepped side by side.

mod breeding;
mod gpu_stepper;
mod lane_stepper;
mod member;
mod state;
mod stepper;
mod words;

pub use breeding::offspring;
#[cfg(feature = "test-hooks")]
pub use gpu_stepper::sample_shaders;
pub use member::{Member, Outcome};
pub use state::{Ensemble, EnsembleBuilder};
