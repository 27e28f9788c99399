//! Files that are replaced all at once or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

const SUFFIX: &str = ".partial";

/// Writes go to a temporary file beside the target, which takes the target's place on `commit`.
/// Dropping it instead leaves the target as it was.
pub struct AtomicFile {
    file: BufWriter<File>,
    /// Absent for a device or a pipe, which is written directly.
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl AtomicFile {
    /// Fails if `path` could not be written, without touching it.
    pub fn check(path: &Path) -> io::Result<()> {
        // Opening a pipe would wait for its reader, and closing it would end its stream.
        let is_special =
            fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir());
        if is_special { Ok(()) } else { Self::create(path).map(drop) }
    }

    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        // Through a link, it is the file behind the link that is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        match &existing {
            Some(existing) if existing.is_dir() => return Err(io::Error::other("it is a folder")),
            Some(existing) if !existing.is_file() => {
                return Ok(Self {
                    file: BufWriter::new(File::create(path)?),
                    temporary: None,
                    target,
                });
            }
            Some(existing) if existing.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            None if !folder_of(&target).is_dir() => {
                return Err(io::Error::other(format!(
                    "the folder {} does not exist",
                    folder_of(&target).display()
                )));
            }
            // A name that the system refuses, such as an overlong one, has to fail now.
            None => {
                fs::exists(&target)?;
            }
            Some(_) => {}
        }
        // Opened as any new file is, so that it gets ordinary permissions.
        let made = tempfile::Builder::new()
            .prefix(&prefix_of(&target))
            .suffix(SUFFIX)
            .make_in(folder_of(&target), |path| File::create_new(path));
        let (file, temporary) = made?.into_parts();
        // The lock tells `remove_abandoned` that this one is in use. Not every file system has locks.
        _ = file.try_lock();
        if let Some(existing) = existing {
            _ = file.set_permissions(existing.permissions());
        }
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, file),
            temporary: Some(temporary),
            target,
        })
    }

    /// Replaces the file at `path` with `contents`.
    pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(contents)?;
        file.commit()
    }

    /// Deletes what killed processes left behind while writing `path`.
    pub fn remove_abandoned(path: &Path) {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let prefix = prefix_of(&target).to_string_lossy().into_owned();
        for entry in fs::read_dir(folder_of(&target)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(&prefix)
                && name.ends_with(SUFFIX)
                && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
            {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    /// The number of bytes written so far.
    pub fn position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }

    /// Discards everything after the first `length` bytes.
    pub fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(length))?;
        self.file.get_ref().set_len(length)
    }

    /// Puts the file in place, durably.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        let Some(temporary) = self.temporary else { return Ok(()) };
        file.sync_all()?;
        drop(file);
        temporary.persist(&self.target)?;
        // The new name lasts once its folder is on disk. Windows cannot open a folder this way.
        _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn prefix_of(path: &Path) -> OsString {
    let name: String =
        path.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
    format!(".{name}.").into()
}
