//! The window: its drawing against the reference, and the real binary on a private X server.

#[path = "../common/mod.rs"]
mod common;
mod desktop;
mod driven;
mod offscreen;

use common::trial_needing;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let mut trials: Vec<Trial> = Vec::new();
    trials.extend(
        offscreen::ALL
            .map(|(name, test)| trial_needing(format!("offscreen::{name}"), common::gpu, test)),
    );
    trials.extend(driven::ALL.map(|(name, test)| {
        trial_needing(format!("driven::{name}"), desktop::Desktop::start, test)
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
