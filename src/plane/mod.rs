//! The unbounded plane, stepped by tiles or by HashLife, whichever is faster at the moment.

mod as_world;
mod builder;
mod contest;
mod hashlife;
mod sandbox;
mod stability;
mod state;
mod stepper;
mod stride;
mod tiles;
mod tools;

pub use builder::{PlaneBuilder, build_any};
#[cfg(feature = "test-hooks")]
pub use contest::Method;
pub use sandbox::Sandbox;
pub use state::Plane;
pub use tiles::Occupied;
