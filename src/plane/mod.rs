//! The unbounded plane, stepped by tiles or by HashLife, whichever is faster at the moment.

mod builder;
mod contest;
mod growing_grid;
mod hashlife;
mod sandbox;
mod stability;
mod state;
mod stepper;
mod stride;
mod tiles;
mod tools;

pub use builder::PlaneBuilder;
#[cfg(feature = "test-hooks")]
pub use contest::Method;
pub use sandbox::Sandbox;
pub use stability::PlaneWatch;
pub use state::Plane;
pub use tiles::Occupied;
