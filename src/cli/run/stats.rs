//! The CSV file of a run's population, which a resumed run continues.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::plot::Series;
use crate::cli::print;
use crate::error::{Error, ErrorKind, Located, Result};
use crate::simulation::Simulation;

const HEADING: &str = "generation,population,density";

pub struct StatsFile {
    path: PathBuf,
    file: File,
    cells: u64,
}

impl StatsFile {
    /// Starts the file, or continues it if the run starts part of the way through.
    /// `series` gains the rows that are kept.
    pub fn open(
        path: &Path,
        simulation: &mut Simulation,
        every: u64,
        series: &mut Series,
    ) -> Result<Self> {
        let start = simulation.generation();
        let mut open = || -> Result<Self> {
            let resuming = start > 0
                && path.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0);
            let file = File::options()
                .read(resuming || path.is_file() || !path.exists())
                .write(true)
                .create(true)
                .truncate(!resuming)
                .open(path)?;
            let mut stats = Self { path: path.to_owned(), file, cells: simulation.size().cells() };
            if !resuming {
                writeln!(stats.file, "{HEADING}")?;
                return Ok(stats);
            }
            let population = simulation.population()?;
            // Later rows are written again, since a killed run gets ahead of its checkpoint.
            stats.keep_rows(|generation, recorded| {
                if generation > start {
                    print::note(format!(
                        "the rows of {} after generation {start} are replaced",
                        path.display()
                    ));
                }
                if generation == start && recorded != population {
                    return Err(foreign(&format!(
                        "its population at generation {start} is {recorded}, not {population}"
                    )));
                }
                let kept = generation < start || generation == start && start.is_multiple_of(every);
                if kept {
                    series.push(generation, recorded);
                }
                Ok(kept)
            })?;
            if let Some(last) = series.last_generation().filter(|&last| start - last > every) {
                print::note(format!(
                    "{} stops at generation {last}, and this run starts at {start}",
                    path.display()
                ));
            }
            Ok(stats)
        };
        open().at(path.display())
    }

    /// Keeps the rows up to the first that `keep` turns down, and drops the rest and any torn line.
    fn keep_rows(&mut self, mut keep: impl FnMut(u64, u64) -> Result<bool>) -> Result<()> {
        self.file.rewind()?;
        let mut reader = BufReader::new(&self.file);
        let mut line = Vec::<u8>::new();
        let mut length = 0_u64;
        while reader.by_ref().take(1024).read_until(b'\n', &mut line)? > 0
            && (line.ends_with(b"\n") || length == 0)
        {
            let text = String::from_utf8_lossy(&line);
            let mut numbers = text.split(',').map(str::parse::<u64>);
            match (numbers.next(), numbers.next()) {
                _ if length == 0 && text.trim_end() == HEADING => {}
                (Some(Ok(generation)), Some(Ok(population))) if length > 0 => {
                    if !keep(generation, population)? {
                        break;
                    }
                }
                _ => return Err(foreign(&format!("its rows are not `{HEADING}`"))),
            }
            length += line.len() as u64;
            line.clear();
        }
        self.file.set_len(length)?;
        self.file.seek(SeekFrom::Start(length))?;
        Ok(())
    }

    pub fn append(&mut self, generation: u64, population: u64) -> Result<()> {
        // One write a row, so that a reader never sees half of one.
        let row = format!("{generation},{population},{}\n", population as f64 / self.cells as f64);
        self.file.write_all(row.as_bytes()).at(format_args!("cannot write {}", self.path.display()))
    }

    /// Drops the rows after `last`. What has gone down a pipe cannot be taken back.
    pub fn rewind(&mut self, last: u64) -> Result<()> {
        if self.path.is_file() {
            self.keep_rows(|generation, _| Ok(generation <= last)).at(self.path.display())
        } else {
            Ok(())
        }
    }

    pub fn sync(&self) -> Result<()> {
        if self.path.is_file() { self.file.sync_data().at(self.path.display()) } else { Ok(()) }
    }
}

fn foreign(evidence: &str) -> Error {
    Error::new(
        ErrorKind::Io,
        format!(
            "this run cannot continue the file, because {evidence}; remove it or choose another name"
        ),
    )
}
