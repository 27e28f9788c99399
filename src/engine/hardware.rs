//! Threads and devices, started once and shared.

use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::gpu::{Gpu, adapters};

/// Beyond this many sizes of pool, those that nothing uses are ended.
const MAX_POOLS: usize = 4;

/// Threads and GPUs that many simulations share.
///
/// Starting threads takes a fraction of a millisecond, and opening a GPU much longer. Simulations
/// that are given one `Hardware` pay for each once, when the first of them needs it. Clones share
/// everything, and it is all released with the last clone and the last simulation. A forked
/// child process starts its own.
///
/// ```
/// use lifegrid::{Hardware, Simulation, Size, Soup};
///
/// let hardware = Hardware::new();
/// for seed in 0..100 {
///     let mut simulation = Simulation::builder()
///         .hardware(&hardware)
///         .size(Size::new(32, 32)?)
///         .soup(Soup::new(seed, 0.5)?)
///         .build()?;
///     simulation.advance(100)?;
/// }
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Hardware(Arc<Mutex<Started>>);

#[derive(Default)]
struct Started {
    /// The process that started them.
    owner: Option<u32>,
    pools: HashMap<NonZeroUsize, Arc<ThreadPool>>,
    /// Failures are kept too, since finding that there is no GPU takes as long as finding one.
    adapters: HashMap<AdapterRequest, Result<wgpu::Adapter>>,
    devices: HashMap<AdapterRequest, Gpu>,
}

/// The arguments of [`adapters::choose`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AdapterRequest {
    pub name: Option<String>,
    pub turn: usize,
}

impl Hardware {
    /// A handle that has started nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    fn started(&self) -> MutexGuard<'_, Started> {
        let mut started = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let owner = Some(std::process::id());
        if started.owner != owner {
            // A forked child has none of its parent's threads, and must not close its devices.
            std::mem::forget(std::mem::replace(
                &mut *started,
                Started { owner, ..Started::default() },
            ));
        }
        started
    }

    pub(super) fn pool(&self, threads: NonZeroUsize) -> Result<Arc<ThreadPool>> {
        let mut started = self.started();
        if let Some(pool) = started.pools.get(&threads) {
            return Ok(Arc::clone(pool));
        }
        if started.pools.len() >= MAX_POOLS {
            started.pools.retain(|_, pool| Arc::strong_count(pool) > 1);
        }
        let pool =
            ThreadPoolBuilder::new().num_threads(threads.get()).build().map_err(|error| {
                Error::device(format!("cannot start {threads} threads: {error}")).caused_by(error)
            })?;
        Ok(Arc::clone(started.pools.entry(threads).or_insert(Arc::new(pool))))
    }

    pub(super) fn adapter(&self, request: &AdapterRequest) -> Result<wgpu::Adapter> {
        let choose = || adapters::choose(request.name.as_deref(), request.turn);
        self.started().adapters.entry(request.clone()).or_insert_with(choose).clone()
    }

    /// The adapter's device. One that has been lost is opened afresh.
    pub(super) fn device(&self, request: &AdapterRequest) -> Result<Gpu> {
        let adapter = self.adapter(request)?;
        let mut started = self.started();
        if let Some(gpu) = started.devices.get(request).filter(|gpu| gpu.check().is_ok()) {
            return Ok(gpu.clone());
        }
        let gpu = Gpu::open(&adapter)?;
        started.devices.insert(request.clone(), gpu.clone());
        Ok(gpu)
    }
}

impl Debug for Hardware {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Hardware").finish_non_exhaustive()
    }
}
