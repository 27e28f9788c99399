//! What a path that is to be written really leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// Opening these again would erase a file that the shell is appending to, or write over it.
    StandardOutput,
    StandardError,
    /// A pipe, a device or another inherited descriptor, which can only be added to.
    Stream(PathBuf),
    /// A file that may not exist yet, by its one absolute name behind any links.
    File(PathBuf),
}

/// Whether an output at `path` would go to standard output, by any name. `-` does.
pub fn is_standard_output(path: &Path) -> bool {
    Destination::of_output(path).is_ok_and(|destination| destination == Destination::StandardOutput)
}

/// Whether `path` is standard output, by a name that gives no format. It then gets the usual one.
pub fn is_bare_standard_output(path: &Path) -> bool {
    path.extension().is_none() && is_standard_output(path)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Destination {
    /// As [`Self::of`], but `-` is standard output.
    pub fn of_output(path: &Path) -> io::Result<Self> {
        if path == "-" { Ok(Self::StandardOutput) } else { Self::of(path) }
    }

    pub fn of(given: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(given)?;
        for _ in 0..MAX_LINKS {
            match path.to_str().and_then(descriptor) {
                Some(1) => return Ok(Self::StandardOutput),
                Some(2) => return Ok(Self::StandardError),
                Some(_) => return Ok(Self::Stream(path)),
                None => {}
            }
            match fs::read_link(&path) {
                Ok(target) => path.set_file_name(target),
                Err(_) => return Self::behind_links(if given.exists() { given } else { &path }),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }

    fn behind_links(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(existing) if existing.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(existing) if !existing.is_file() => Ok(Self::Stream(path.to_owned())),
            Ok(_) if is_open_as(path, Handle::stdout()) => Ok(Self::StandardOutput),
            Ok(_) if is_open_as(path, Handle::stderr()) => Ok(Self::StandardError),
            Ok(existing) if existing.permissions().readonly() => {
                Err(io::Error::other("it is read-only"))
            }
            Ok(_) => fs::canonicalize(path).map(Self::File),
            // A name that the system refuses, such as an overlong one, has to fail now.
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(error) => {
                let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                    return Err(error);
                };
                if path.to_string_lossy().ends_with(std::path::is_separator) {
                    return Err(io::Error::other("it names a folder"));
                }
                let missing =
                    |_| io::Error::other(format!("the folder {} does not exist", folder.display()));
                Ok(Self::File(fs::canonicalize(folder).map_err(missing)?.join(name)))
            }
        }
    }

    /// Its name, if it is a file that can be replaced.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::StandardOutput | Self::StandardError | Self::Stream(_) => None,
        }
    }

    /// Whether it is the existing file that `other` names, by any name. `-` is standard input.
    pub fn is_same_file(&self, other: &Path) -> bool {
        self.file().is_some_and(|path| match other.to_str() {
            Some("-") => is_open_as(path, Handle::stdin()),
            _ => other.is_file() && is_open_as(path, Handle::from_path(other)),
        })
    }

    /// Opens it to add to its end, without a buffer. Opening a pipe waits for its reader.
    pub fn append(&self) -> io::Result<File> {
        let inherited = |handle: io::Result<Handle>| handle?.as_file().try_clone();
        match self {
            Self::StandardOutput => inherited(Handle::stdout()),
            Self::StandardError => inherited(Handle::stderr()),
            Self::Stream(path) | Self::File(path) => File::options().append(true).open(path),
        }
    }
}

fn is_open_as(path: &Path, handle: io::Result<Handle>) -> bool {
    handle.is_ok_and(|handle| Handle::from_path(path).is_ok_and(|own| own == handle))
}

/// The descriptor that one of Unix's names for them stands for.
fn descriptor(path: &str) -> Option<u32> {
    match path {
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        _ => ["/dev/fd/", "/proc/self/fd/"]
            .iter()
            .find_map(|folder| path.strip_prefix(folder)?.parse().ok()),
    }
}

/// A hidden name beside a file: `.NAME.` and then `rest`.
pub fn hidden_beside(file: &Path, rest: &str) -> PathBuf {
    // A name near the system's limit is cut short, and a checksum keeps it apart from others.
    const LONGEST: usize = 50;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut short: String = name.chars().take(LONGEST).collect();
    if short.len() < name.len() {
        short += &format!(".{:08x}", crc32fast::hash(name.as_bytes()));
    }
    file.with_file_name(format!(".{short}.{rest}"))
}

/// For `run.csv` and the tag `previous`, the first of `run.previous.csv`, `run.previous-2.csv` and so on that is not taken.
pub fn free_name_beside(file: &Path, tag: &str) -> PathBuf {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let without_gzip = name.strip_suffix(".gz").unwrap_or(&name);
    let (stem, extensions) =
        name.split_at(without_gzip.rfind('.').filter(|&at| at > 0).unwrap_or(without_gzip.len()));
    let stem = &stem[..stem.floor_char_boundary(200)];
    let mut path = file.with_file_name(format!("{stem}.{tag}{extensions}"));
    for number in 2_u64.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path.set_file_name(format!("{stem}.{tag}-{number}{extensions}"));
    }
    path
}
