//! How much host memory a grid may take.

use std::sync::OnceLock;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{text, threads};
use crate::error::{Error, Result};
use crate::note::Remedy;

/// Requests below this are not worth asking the system about.
pub const ALWAYS_FITS: u64 = 16 << 20;
/// Left for everything that is not cells: buffers for files, the driver, the program.
const HEADROOM: u64 = 64 << 20;
/// A thread's stack, and the arena that glibc reserves for it.
const ADDRESSES_A_THREAD: u64 = 72 << 20;

/// Bytes that can still be had without being killed, within any limit of a container's or of `ulimit -v`.
pub fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    if system.total_memory() == 0 {
        return None;
    }
    // A batch scheduler limits the process's own control group, a container the root one.
    let own_group = own_process(&mut system).and_then(Process::cgroup_limits);
    let groups = [own_group, system.cgroup_limits()].into_iter().flatten();
    // A group's page cache counts as used but gives way, so only resident memory is taken off.
    let left = groups.map(|group| group.total_memory.saturating_sub(group.rss));
    Some(left.chain(unmapped()).fold(system.available_memory(), u64::min).saturating_sub(HEADROOM))
}

fn own_process(system: &mut System) -> Option<&Process> {
    let pid = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid)
}

/// What is left of a limit on address space, if there is one.
fn unmapped() -> Option<u64> {
    let limit = address_space_limit()?;
    let mapped = own_process(&mut System::new().ok()?)?.virtual_memory();
    Some(limit.saturating_sub(mapped))
}

/// As [`available`], but with address space left for threads that have not started yet.
fn available_for_growth() -> Option<u64> {
    let for_threads = threads::cores().get() as u64 * ADDRESSES_A_THREAD;
    let spare = unmapped().map(|left| left.saturating_sub(for_threads + HEADROOM).max(left / 8));
    available().into_iter().chain(spare).min()
}

/// Under a limit on address space, has all threads allocate from one arena. glibc would reserve
/// 64 MiB of addresses for each, and a small allocation could then abort the process.
pub fn share_one_arena_if_limited() {
    if address_space_limit().is_some() {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[expect(unsafe_code, reason = "only glibc's own call can set this")]
        // SAFETY: it takes two integers, and sets one of the allocator's parameters under its lock.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// Only Linux enforces one.
fn address_space_limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    None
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

/// The memory that something which grows may take.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    asked: Option<u64>,
    /// Asking the system takes a moment, which small jobs are spared.
    granted: OnceLock<u64>,
}

impl Budget {
    /// At most `asked` bytes and no more than is available, or by default, half of that.
    pub fn new(asked: Option<u64>) -> Self {
        Self { asked, granted: OnceLock::new() }
    }

    fn granted(&self) -> u64 {
        *self.granted.get_or_init(|| match (self.asked, available_for_growth()) {
            (Some(asked), available) => asked.min(available.unwrap_or(asked)),
            (None, available) => available.unwrap_or(4 << 30) / 2,
        })
    }

    /// What is left once the program itself has had its share.
    pub fn bytes(&self) -> u64 {
        self.granted() - (self.granted() / 4).min(ALWAYS_FITS)
    }

    pub fn allows(&self, bytes: u64) -> bool {
        bytes <= self.asked.map_or(ALWAYS_FITS, |asked| ALWAYS_FITS.min(asked / 2))
            || bytes <= self.bytes()
    }

    /// The failure of `what`, which does not fit.
    pub fn exceeded(&self, what: &str) -> Error {
        let limit =
            text::bytes(self.granted().max(ALWAYS_FITS.min(self.asked.unwrap_or(u64::MAX))));
        let error = Error::memory(format!("{what} does not fit the limit of {limit} of memory"));
        if self.asked.is_some_and(|asked| asked > self.granted()) {
            error.advise("no more is available")
        } else {
            error.with_remedy(Remedy::MoreMemory)
        }
    }
}
