//! The CSV file of a run's population, which a resumed run continues.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use super::earlier_stats::{self, HEADING, Resumption};
use super::output::Output;
use super::plan::has_extension;
use super::plot::Series;
use crate::cli::print;
use crate::error::{Located, Result};
use crate::format::{Count, compressor};
use crate::simulation::World;

/// Gzipped rows are held back until there are this many bytes of them, or for this long.
const MEMBER_BYTES: usize = 1 << 16;
const MEMBER_TIME: Duration = Duration::from_secs(5);

pub struct StatsFile {
    pub output: Output,
    heading: String,
    /// None until it has been started.
    writer: Option<RowWriter>,
    /// How far the file that was here before had got, if this run has cut it short and may outdo it.
    earlier_end: Option<u64>,
    /// The first rows that were cut off. If this run's differ, the earlier file is not outdone.
    cut_rows: Vec<Count>,
}

/// Adds rows so that a reader never sees half of one.
struct RowWriter {
    file: File,
    is_gzipped: bool,
    /// Rows that have not been written. Each write of them is a gzip member that stands alone.
    pending: String,
    last_write: Instant,
    /// The last row that a resumed run would keep, and the last such row that has been written.
    latest: Option<Count>,
    written: Option<Count>,
}

impl StatsFile {
    /// `columns` come after the usual ones, each with a comma before it.
    pub fn new(output: Output, columns: &str) -> Self {
        let heading = format!("{HEADING}{columns}");
        Self { output, heading, writer: None, earlier_end: None, cut_rows: Vec::new() }
    }

    /// Starts the file, or continues it if the run starts part of the way through. `series` gains
    /// the rows that are kept. A file that is another run's is refused untouched.
    pub fn start(
        &mut self,
        world: &mut dyn World,
        resumption: Resumption,
        every: u64,
        series: &mut Series,
    ) -> Result<()> {
        let start = world.generation();
        let path = self.output.path.display().to_string();
        // Later rows are written again, since a killed run gets ahead of its checkpoint.
        let is_kept = |count: Count| {
            start > 0
                && (count.generation < start
                    || count.generation == start && start.is_multiple_of(every))
        };
        let mut last_kept: Option<Count> = None;
        if let Some(file) = self.output.existing() {
            if start > 0 {
                earlier_stats::check_heading(file, &self.heading).at(&path)?;
                self.cut_rows = earlier_stats::check_is_own(file, world, resumption).at(&path)?;
            }
            let mut end: Option<u64> = None;
            let read = earlier_stats::for_each_row(file, |row| {
                end = Some(row.count.generation);
                if is_kept(row.count) {
                    series.push(row.count);
                    last_kept = Some(row.count);
                }
                Ok(())
            });
            // A file of something else is never outdone.
            self.earlier_end = read.map_or(Some(u64::MAX), |()| end).filter(|&end| end > start);
        }
        if self.earlier_end.is_some() {
            let what = if start > 0 {
                format!("the rows of {path} after generation {start} are")
            } else {
                format!("{path} is")
            };
            let name = self.output.name_for_earlier();
            print::note(format!(
                "{what} replaced. The file is kept as {name}, unless this run finishes at least as far on"
            ));
        } else if let Some(last) = last_kept.filter(|last| start - last.generation > every) {
            print::note(format!(
                "{path} stops at generation {}, and this run starts at {start}",
                last.generation
            ));
        }
        let keeps_earlier = self.earlier_end.is_some();
        self.output.attempt(|output| {
            if output.destination.file().is_some() {
                rewrite(output, &self.heading, (start > 0).then_some(&is_kept), keeps_earlier)?;
            }
            // A pipe is opened only once, since closing it would end its stream.
            let writer = self.writer.insert(RowWriter::open(output, last_kept)?);
            if output.destination.file().is_none() {
                writer.pending = format!("{}\n", self.heading);
            }
            Ok(())
        });
        Ok(())
    }

    /// Adds a row, for a grid of `cells`. One that `is_last` only because the run ends there is dropped by a resumed run.
    pub fn append(&mut self, count: Count, cells: f64, columns: &str, is_last: bool) {
        if self.cut_rows.iter().any(|row| row.generation == count.generation && *row != count) {
            self.earlier_end = None;
        }
        self.with_writer(|writer| writer.append(count, cells, columns, is_last));
    }

    /// Puts the rows on disk, and returns the last by which a snapshot can recognise them.
    pub fn sync(&mut self) -> Option<Count> {
        let is_file = self.output.destination.file().is_some();
        self.with_writer(|writer| {
            writer.write_pending()?;
            if is_file { Ok(writer.file.sync_data()?) } else { Ok(()) }
        });
        self.writer.as_ref()?.written.filter(|_| is_file)
    }

    /// Drops the rows after generation `last`. What has gone down a pipe cannot be taken back.
    pub fn rewind(&mut self, last: u64) {
        self.sync();
        // The file is closed first, since Windows may refuse to replace one that is open.
        let is_file = self.output.existing().is_some();
        if self.writer.take_if(|_| is_file).is_none() {
            return;
        }
        self.output.attempt(|output| {
            let last_kept =
                rewrite(output, &self.heading, Some(&|count| count.generation <= last), false)?;
            self.writer = Some(RowWriter::open(output, last_kept)?);
            Ok(())
        });
    }

    /// Lets go of the earlier file, if the run has finished at least as far on as that went.
    pub fn finish_at(&mut self, generation: u64) {
        if self.earlier_end.is_some_and(|end| end <= generation) {
            self.output.drop_earlier();
        }
    }

    fn with_writer(&mut self, write: impl FnOnce(&mut RowWriter) -> Result<()>) {
        if let Some(writer) = &mut self.writer {
            self.output.attempt(|_| write(writer));
        }
    }
}

/// Replaces the file with the heading and those of its rows that are kept. Returns the last of them.
fn rewrite(
    output: &mut Output,
    heading: &str,
    is_kept: Option<&dyn Fn(Count) -> bool>,
    keeps_earlier: bool,
) -> Result<Option<Count>> {
    let mut last_kept: Option<Count> = None;
    let mut copy = |out: &mut dyn Write| -> Result<()> {
        writeln!(out, "{heading}")?;
        let (Some(file), Some(is_kept)) = (output.existing(), is_kept) else { return Ok(()) };
        earlier_stats::for_each_row(file, |row| {
            if is_kept(row.count) {
                last_kept = Some(row.count);
                out.write_all(row.text.as_bytes())?;
            }
            Ok(())
        })
    };
    let mut file = output.create()?;
    if has_extension(&output.path, "gz") {
        let mut member = BufWriter::new(compressor(&mut file));
        copy(&mut member)?;
        member.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    } else {
        copy(&mut file)?;
    }
    output.commit(file, keeps_earlier)?;
    Ok(last_kept)
}

impl RowWriter {
    fn open(output: &Output, last_row: Option<Count>) -> Result<Self> {
        Ok(Self {
            file: output.destination.append()?,
            is_gzipped: has_extension(&output.path, "gz"),
            pending: String::new(),
            last_write: Instant::now(),
            latest: last_row,
            written: last_row,
        })
    }

    fn append(&mut self, count: Count, cells: f64, columns: &str, is_last: bool) -> Result<()> {
        let Count { generation, population } = count;
        self.pending +=
            &format!("{generation},{population},{}{columns}\n", population.to_f64() / cells);
        if !is_last {
            self.latest = Some(count);
        }
        let may_wait = self.is_gzipped
            && self.pending.len() < MEMBER_BYTES
            && self.last_write.elapsed() < MEMBER_TIME;
        if may_wait { Ok(()) } else { self.write_pending() }
    }

    fn write_pending(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.pending);
        if self.is_gzipped && !rows.is_empty() {
            let mut member = compressor(Vec::new());
            member.write_all(rows.as_bytes())?;
            self.file.write_all(&member.finish()?)?;
            self.last_write = Instant::now();
        } else {
            self.file.write_all(rows.as_bytes())?;
        }
        self.written = self.latest;
        Ok(())
    }
}
