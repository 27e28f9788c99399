//! Files that are replaced all at once or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::destination::{Destination, hidden_beside};
use super::scraps::Scrap;

const SUFFIX: &str = ".partial";

/// Writes go to a temporary file beside the target, which takes the target's place on `commit`.
/// Dropping it instead leaves the target as it was. A stream is simply written to.
pub struct AtomicFile {
    file: BufWriter<File>,
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: Scrap,
    target: PathBuf,
}

impl AtomicFile {
    pub fn create(destination: &Destination) -> io::Result<Self> {
        let buffered = |file: File| BufWriter::with_capacity(1 << 16, file);
        let Some(target) = destination.file() else {
            return Ok(Self { file: buffered(destination.append()?), replacement: None });
        };
        let path = hidden_beside(target, &format!("{:08x}{SUFFIX}", rand::random::<u32>()));
        let (file, temporary) = Scrap::new(|| Ok((File::create_new(&path)?, path)))?;
        // The lock tells `remove_abandoned` that this one is in use. Not every file system has locks.
        _ = file.try_lock();
        if let Ok(existing) = fs::metadata(target) {
            _ = file.set_permissions(existing.permissions());
        }
        Ok(Self {
            file: buffered(file),
            replacement: Some(Replacement { temporary, target: target.to_owned() }),
        })
    }

    /// Replaces the file at `path` with `contents`.
    pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = Self::create(&Destination::of(path)?)?;
        file.write_all(contents)?;
        file.commit()
    }

    /// Deletes what killed processes left behind while writing `target`.
    pub fn remove_abandoned(target: &Path) {
        let prefix = hidden_beside(target, "").to_string_lossy().into_owned();
        let entries = target.parent().and_then(|folder| fs::read_dir(folder).ok());
        for path in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = path.to_string_lossy();
            if name.starts_with(&prefix)
                && name.ends_with(SUFFIX)
                && File::open(&path).is_ok_and(|file| file.try_lock().is_ok())
            {
                _ = fs::remove_file(&path);
            }
        }
    }

    /// The number of bytes written so far, unless this is a stream.
    pub fn position(&mut self) -> io::Result<Option<u64>> {
        self.replacement.is_some().then(|| self.file.stream_position()).transpose()
    }

    /// Discards everything after a [`Self::position`].
    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(length))?;
        self.file.get_ref().set_len(length)
    }

    /// Puts the file in place, durably.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        let Some(Replacement { temporary, target }) = self.replacement else { return Ok(()) };
        file.sync_all()?;
        rename(temporary.path(), &target)?;
        // The new name lasts once its folder is on disk. Windows cannot open a folder this way.
        _ = target.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}

/// Renames a file. On Windows that fails while another program has either name open, as a virus
/// scanner briefly does with every new file, so it is tried again for some seconds.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    // The pauses double, and come to eight seconds.
    for pause in (0..12).map(|tries| Duration::from_millis(2 << tries)) {
        match fs::rename(from, to) {
            Err(error) if is_held(&error) => std::thread::sleep(pause),
            outcome => return outcome,
        }
    }
    fs::rename(from, to)
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(all(test, windows))]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_that_is_held_for_a_moment_is_replaced_when_it_is_let_go() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("held");
        let other = folder.path().join("other");
        fs::write(&path, "old").unwrap();
        fs::write(&other, "other").unwrap();
        let held = File::options().read(true).share_mode(0).open(&path).unwrap();
        assert!(fs::rename(&other, &path).is_err());
        let scanner = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            drop(held);
        });
        AtomicFile::replace(&path, b"new").unwrap();
        scanner.join().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
