//! How much host memory a grid may take.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::text;
use crate::error::{Error, Result};

/// Requests below this are not worth asking the system about.
pub const ALWAYS_FITS: u64 = 16 << 20;
/// Left for everything that is not cells: buffers for files, the driver, the program.
const HEADROOM: u64 = 64 << 20;

/// Bytes that can still be had without being killed, within any container's limit.
pub fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    if system.total_memory() == 0 {
        return None;
    }
    // A batch scheduler limits the process's own control group, a container the root one.
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only_us = ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(only_us, false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = [own_group, system.cgroup_limits()].into_iter().flatten();
    // A group's page cache counts as used but gives way, so only resident memory is taken off.
    let left = groups.map(|group| group.total_memory.saturating_sub(group.rss));
    Some(left.fold(system.available_memory(), u64::min).saturating_sub(HEADROOM))
}

/// All the memory that the machine has.
pub fn total() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory()).filter(|&total| total > 0)
}

/// Refuses `what` unless `needed` bytes are available.
pub fn require(needed: u64, what: &str) -> Result<()> {
    match (needed > ALWAYS_FITS).then(available).flatten() {
        Some(available) if needed > available => Err(shortage(what, needed, available, "memory")),
        _ => Ok(()),
    }
}

/// The refusal for `what`, which needs more of `resource` than there is.
pub fn shortage(what: &str, needed: u64, available: u64, resource: &str) -> Error {
    let needed = text::bytes(needed);
    let available = text::bytes(available);
    Error::memory(format!("{what} needs {needed} of {resource}, and {available} is available"))
}

/// Zeroes whose pages the system supplies only when they are first written.
pub fn zeroed<T: bytemuck::Zeroable>(count: u64, what: &str) -> Result<Vec<T>> {
    let length = usize::try_from(count).ok();
    length.and_then(|length| bytemuck::allocation::try_zeroed_vec(length).ok()).ok_or_else(|| {
        let needed = text::bytes(count.saturating_mul(size_of::<T>() as u64));
        Error::memory(format!("{what} needs {needed} of memory at once, which the system refused"))
    })
}
