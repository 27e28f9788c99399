//! How many threads are worth running.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

/// The cores that this process may use. Asking reads several files, so it is done once.
pub fn cores() -> NonZeroUsize {
    static CORES: LazyLock<NonZeroUsize> =
        LazyLock::new(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    *CORES
}
