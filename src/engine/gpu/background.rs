//! Compiling a circuit on another thread, for a grid that is being watched and must not stall.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::circuit_kernel::CircuitKernel;
use super::storage::Storage;
use super::{compiler, defaults};
use crate::error::{Error, Result};
use crate::gpu::Profile;
use crate::rule::Rule;

/// The engine's load is judged over at least this long.
const INTERVAL: Duration = Duration::from_millis(250);
/// A shallow pass compiles quickly, and keeps frames short on a large grid.
const DEEPEST_PASS: u64 = 4;

pub struct BackgroundCompiler {
    state: CompilerState,
    /// The time spent stepping since `since`.
    busy: Duration,
    since: Instant,
}

enum CompilerState {
    Idle,
    Compiling(JoinHandle<Result<CircuitKernel>>),
    /// The driver has refused one circuit, and is not asked again.
    GivenUp,
}

impl BackgroundCompiler {
    pub fn new() -> Self {
        Self { state: CompilerState::Idle, busy: Duration::ZERO, since: Instant::now() }
    }

    pub fn record(&mut self, stepping: Duration) {
        self.busy += stepping;
    }

    /// Whether stepping has taken much of the last interval. A software adapter compiles slowly, and
    /// needs the same cores for it, so it waits until it is about as busy as a watched engine gets.
    pub fn is_strained(&mut self, profile: Profile) -> bool {
        let elapsed = self.since.elapsed();
        if elapsed < INTERVAL {
            return false;
        }
        self.since = Instant::now();
        let tolerated = if profile.is_software() { elapsed / 3 } else { elapsed / 20 };
        std::mem::take(&mut self.busy) > tolerated
    }

    /// Starts on a rule's circuit, unless it is busy.
    pub fn start(&mut self, storage: &Storage, rule: Rule) {
        if let CompilerState::Idle = self.state {
            let storage = storage.clone();
            self.state =
                CompilerState::Compiling(std::thread::spawn(move || compile(&storage, rule)));
        }
    }

    /// The circuit that was started, once it is ready. The rule may have changed since.
    pub fn take_finished(&mut self) -> Result<Option<CircuitKernel>> {
        match std::mem::replace(&mut self.state, CompilerState::GivenUp) {
            CompilerState::Compiling(thread) if thread.is_finished() => {
                let kernel = thread.join().map_err(|_| Error::device("its compiler failed"))??;
                self.state = CompilerState::Idle;
                Ok(Some(kernel))
            }
            unfinished => {
                self.state = unfinished;
                Ok(None)
            }
        }
    }
}

fn compile(storage: &Storage, rule: Rule) -> Result<CircuitKernel> {
    let profile = storage.gpu.profile;
    let circuit = defaults::circuit(profile.family, &rule)?;
    // Every frame is drawn from plain rows.
    let shape =
        defaults::shape(profile, &circuit, &storage.plan).plain().no_deeper_than(DEEPEST_PASS);
    let mut kernel = CircuitKernel::new(rule, circuit, shape);
    // Full passes and single ones make up any number of generations.
    compiler::prepare(&mut kernel, storage, u64::from(shape.depth) + 1)?;
    Ok(kernel)
}
