//! One suite, run on every path against the reference.

#[path = "../common/mod.rs"]
mod common;
mod cpu;
mod gpu;
mod shaders;
mod suite;

use common::trial_needing;
use libtest_mimic::{Arguments, Trial};
use lifegrid::hooks::{self, Device, Forced, Shape};
use lifegrid::{Kernel, Processor, Simulation, SimulationBuilder};

fn on_gpu(device: &Device, kernel: Kernel) -> SimulationBuilder {
    Simulation::builder().on_device(device).kernel(kernel)
}

fn on_cpu() -> SimulationBuilder {
    Simulation::builder().processor(Processor::Cpu)
}

/// Every size needs a shader of its own, and a small shape compiles quickly.
/// `gpu::every_candidate_shape_is_right` covers the real ones.
const SMALL_SHAPE: Shape = Shape { words: 2, rows: 16, depth: 4, batch: 2, workgroup: 8 };

fn main() {
    let mut trials: Vec<Trial> = Vec::new();
    let mut always = |name: String, test: Box<dyn FnOnce() + Send>| {
        trials.push(Trial::test(name, || {
            test();
            Ok(())
        }));
    };
    for level in hooks::simd_levels() {
        for (name, test) in suite::ALL.into_iter().chain(cpu::ALL) {
            always(
                format!("cpu::{level}::{name}"),
                Box::new(move || test(on_cpu().simd_level(level))),
            );
        }
    }
    for (name, test) in suite::ALL {
        always(format!("cpu::short_tiles::{name}"), Box::new(move || test(on_cpu().tile_rows(7))));
        // The kernels made for AVX-512 are checked on machines without it too.
        always(
            format!("cpu::three_input_gates::{name}"),
            Box::new(move || test(on_cpu().three_input_gates(true))),
        );
    }
    always(
        "shaders::translate_for_every_back_end".into(),
        Box::new(shaders::translate_for_every_back_end),
    );
    always(
        "shaders::life_costs_at_most_15_instructions_a_word".into(),
        Box::new(shaders::life_costs_at_most_15_instructions_a_word),
    );

    for (path, kernel) in [("table", Kernel::Table), ("circuit", Kernel::Circuit)] {
        for (name, test) in suite::ALL {
            trials.push(trial_needing(
                format!("gpu::{path}::{name}"),
                common::gpu,
                move |device| test(on_gpu(&device, kernel).shape(SMALL_SHAPE)),
            ));
        }
        let name = format!("gpu::{path}::tiny_device_limits_change_nothing");
        trials.push(trial_needing(name, common::gpu, move |device| {
            gpu::tiny_device_limits_change_nothing(&device, kernel)
        }));
    }
    trials.extend(
        gpu::ALL.map(|(name, test)| trial_needing(format!("gpu::{name}"), common::gpu, test)),
    );
    trials.push(trial_needing(
        "gpu::running_out_of_memory_is_an_error",
        gpu::lavapipe,
        gpu::running_out_of_memory_is_an_error,
    ));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
