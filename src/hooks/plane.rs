//! Settings of the plane that users do not have.

use crate::engine::cpu::simd;
use crate::plane::{Method, Plane, PlaneBuilder};

/// Has `plane` use one method from now on, or choose again, and hand control back every `seconds`.
pub fn force_method(plane: &mut Plane, method: Option<Method>, seconds: f64) {
    plane.force(method, seconds);
}

/// The method that last had the cells.
pub fn method_in_use(plane: &Plane) -> Option<String> {
    crate::simulation::World::method(plane)
}

/// Uses a SIMD level by its name, and one family of kernels.
pub fn with_kernels(builder: PlaneBuilder, level: &str, three_input_gates: bool) -> PlaneBuilder {
    PlaneBuilder(builder.0.with_engine_options(|options| {
        options.cpu.simd = simd::levels().into_iter().find(|known| known.name == level);
        options.cpu.three_input_gates = Some(three_input_gates);
    }))
}
