//! Files that exist only while this process works, so that it can leave none when it must stop at once.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static SCRAPS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that is deleted when this is dropped, if it is still there.
pub struct Scrap(PathBuf);

fn scraps() -> MutexGuard<'static, Vec<PathBuf>> {
    SCRAPS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Scrap {
    /// Takes charge of the file that `create` makes.
    pub fn new(create: impl FnOnce() -> io::Result<(File, PathBuf)>) -> io::Result<(File, Self)> {
        let mut scraps = scraps();
        let (file, path) = create()?;
        scraps.push(path.clone());
        Ok((file, Self(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scrap {
    fn drop(&mut self) {
        let mut scraps = scraps();
        _ = fs::remove_file(&self.0);
        scraps.retain(|path| *path != self.0);
    }
}

/// Deletes every scrap and ends the process, whatever its other threads are doing.
pub fn abandon_all_and_exit(status: u8) -> ! {
    let scraps = scraps();
    scraps.iter().for_each(|path| _ = fs::remove_file(path));
    signal_hook::low_level::exit(status.into())
}
