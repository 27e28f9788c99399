//! Keeping two processes from working on one file.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::destination::hidden_beside;
use super::scraps::Scrap;

/// A lock on a hidden file beside the real one, which may itself be replaced or not exist yet.
/// The system drops the lock if the process is killed.
pub struct Claim {
    /// Declared first, so that the name is gone before the lock is.
    _name: Scrap,
    _lock: File,
}

impl Claim {
    /// Fails if another process has the claim, and clears away one that a kill has left.
    pub fn check(file: &Path) -> io::Result<()> {
        if hidden_beside(file, "lock").exists() { Self::on(file).map(drop) } else { Ok(()) }
    }

    /// Fails at once if another process has the claim.
    pub fn on(file: &Path) -> io::Result<Self> {
        let path = hidden_beside(file, "lock");
        let (lock, name) = Scrap::new(|| {
            loop {
                // Windows cannot lock a file that is open only for appending.
                let lock = File::options().read(true).append(true).create(true).open(&path)?;
                // Not every file system has locks, and then nothing can be claimed or refused.
                if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
                    return Err(io::Error::other(
                        "another run is using it; wait for that one, or choose another name",
                    ));
                }
                // The last holder may have deleted it between its opening and its locking.
                let locked = same_file::Handle::from_file(lock.try_clone()?)?;
                match same_file::Handle::from_path(&path) {
                    Ok(named) if named == locked => return Ok((lock, path.clone())),
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        })?;
        Ok(Self { _name: name, _lock: lock })
    }
}
