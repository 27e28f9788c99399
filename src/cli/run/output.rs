//! How any one output of a run is opened, shared, finished and abandoned.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::cli::args::RunArgs;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::{self, AtomicFile, Claim, Destination, free_name_beside};

pub struct Output {
    /// As the user gave it.
    pub path: PathBuf,
    pub destination: Destination,
    pub state: State,
    /// The other name that the file which was here before has been given.
    earlier: Option<PathBuf>,
    claim: Option<Claim>,
}

pub enum State {
    Open,
    /// Nobody wants the rest, which is no failure.
    ReaderLeft,
    Failed(Error),
}

impl Output {
    /// Fails if `path` could not be written, without touching it. `-` is standard output.
    pub fn new(path: &Path) -> Result<Self> {
        let check = || -> io::Result<Destination> {
            let destination =
                if path == "-" { Destination::StandardOutput } else { Destination::of(path)? };
            if let Some(file) = destination.file() {
                Claim::check(file)?;
                AtomicFile::remove_abandoned(file);
                AtomicFile::create(&destination)?;
            }
            Ok(destination)
        };
        let destination = check().map_err(|error| cannot_write(path, error.into()))?;
        Ok(Self {
            path: path.to_owned(),
            destination,
            state: State::Open,
            earlier: None,
            claim: None,
        })
    }

    /// Keeps other runs off a file that is written all through this one.
    pub fn claim(&mut self) -> Result<()> {
        let claim = self.destination.file().map(Claim::on).transpose();
        self.claim = claim.map_err(|error| cannot_write(&self.path, error.into()))?;
        Ok(())
    }

    /// Whether this is the file that the run started from.
    pub fn is_pattern(&self, args: &RunArgs) -> bool {
        args.world.pattern.as_deref().is_some_and(|path| self.destination.is_same_file(path))
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open)
    }

    /// Does some writing, unless earlier writing has failed. A failure closes this output alone.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) {
        if self.is_open()
            && let Err(error) = write(self)
        {
            self.state = match error.kind() {
                _ if error.is_closed_pipe() => State::ReaderLeft,
                ErrorKind::Device => State::Failed(error),
                _ => State::Failed(cannot_write(&self.path, error)),
            };
        }
    }

    /// A file to fill, and then give to [`Self::commit`].
    pub fn create(&self) -> Result<AtomicFile> {
        Ok(AtomicFile::create(&self.destination)?)
    }

    /// Puts a file in place. With `keeps_earlier`, what it first replaces gets another name.
    pub fn commit(&mut self, mut file: AtomicFile, keeps_earlier: bool) -> Result<()> {
        file.flush()?;
        if let Some(existing) = self.existing().filter(|_| keeps_earlier && self.earlier.is_none())
        {
            let other_name = free_name_beside(existing);
            // With a link, there is no moment at which the first name is missing.
            fs::hard_link(existing, &other_name).or_else(|_| sys::rename(existing, &other_name))?;
            self.earlier = Some(other_name);
        }
        Ok(file.commit()?)
    }

    /// The file that is there now, if it holds anything.
    pub fn existing(&self) -> Option<&Path> {
        self.destination.file().filter(|file| file.metadata().is_ok_and(|found| found.len() > 0))
    }

    /// Deletes the earlier file, now that this one has gone further.
    pub fn drop_earlier(&mut self) {
        if self.is_open()
            && let Some(earlier) = self.earlier.take()
        {
            _ = fs::remove_file(earlier);
        }
    }

    /// The name under which the earlier file has been kept, or would be.
    pub fn name_for_earlier(&self) -> String {
        let path = self
            .earlier
            .clone()
            .or_else(|| self.existing().map(free_name_beside))
            .unwrap_or_default();
        path.file_name().unwrap_or_default().display().to_string()
    }

    pub fn has_kept_earlier(&self) -> bool {
        self.earlier.is_some()
    }
}

fn cannot_write(path: &Path, error: Error) -> Error {
    error.at(format_args!("cannot write {}", path.display()))
}
