//! The CSV file of a run's population, which a resumed run continues.
//!
//! A file is this run's own if its rows lead up to the start: they end with the starting generation's,
//! or with the row that the snapshot recorded. Any later rows are written again, since a killed run
//! gets ahead of its checkpoint. The file as it was is kept until they have come true.

use std::num::NonZeroU64;

use super::plot::Series;
use crate::error::{Error, ErrorKind, Located, Result};
use crate::format::Count;
use crate::job::common::{Events, note};
use crate::measure::{Measure, MeasuredValue};
use crate::sys::{OutputFile, Rows, Table, TableReader};
use crate::world::World;

const COLUMNS: [&str; 3] = ["generation", "population", "density"];
/// This many of the rows that are cut off are compared with the new ones.
const ROWS_COMPARED: usize = 64;

pub struct StatsFile {
    pub table: Table,
    rows: Rows,
    /// The last row that a resumed run would keep.
    last_row: Option<Count>,
    /// How far the file that was here before had got, if this run has cut it short and may outdo it.
    earlier_end: Option<u64>,
    /// The first rows that were cut off. If this run's differ, the earlier file is not outdone.
    cut_rows: Vec<Count>,
}

impl StatsFile {
    pub fn new(output: OutputFile, measures: &[Measure]) -> Self {
        let measured = Measure::for_table(measures).into_iter().flat_map(Measure::columns);
        let table = Table::new(output, COLUMNS.into_iter().chain(measured).collect());
        Self { table, rows: Rows::new(), last_row: None, earlier_end: None, cut_rows: Vec::new() }
    }

    /// Starts the file, or continues it if the run starts part of the way through. `series` gains
    /// the rows that are kept. A file that is another run's is refused untouched.
    pub fn start(
        &mut self,
        world: &mut World,
        every: NonZeroU64,
        series: &mut Series,
        events: Events<'_>,
    ) -> Result<()> {
        let start = world.generation();
        let name = self.table.output.to_string();
        let mut kept: u64 = 0;
        if start > 0 {
            kept = self.check_earlier_rows(world, every, series).at(&name)?;
        } else {
            let mut end: Option<u64> = None;
            let read = self.for_each_row(|count, _, _| {
                end = Some(count.generation);
                Ok(())
            });
            // A file of something else is never outdone.
            self.earlier_end = read.map_or(Some(u64::MAX), |_| end).filter(|&end| end > 0);
        }
        if self.earlier_end.is_some() {
            let what = match start {
                0 => format!("{name} is"),
                _ => format!("the rows of {name} after generation {start} are"),
            };
            let backup = self.table.output.backup_name();
            events(note(format!(
                "{what} replaced. The file is kept as {backup}, unless this run finishes at least as far on"
            )));
        } else if let Some(last) =
            self.last_row.filter(|last| start - last.generation > every.get())
        {
            let last = last.generation;
            events(note(format!(
                "{name} stops at generation {last}, and this run starts at {start}"
            )));
        }
        self.table.begin(kept, self.earlier_end.is_some());
        Ok(())
    }

    /// Fails unless the file's rows are of the world's own run. Returns the length of those to keep.
    fn check_earlier_rows(
        &mut self,
        world: &mut World,
        every: NonZeroU64,
        series: &mut Series,
    ) -> Result<u64> {
        if let Some(TableReader { heading, .. }) = self.table.read()?
            && heading != self.table.heading
        {
            let (found, wanted) = (heading.join(","), self.table.heading.join(","));
            let found = crate::sys::text::quoted(&found);
            return Err(foreign(format!("its columns are {found}, and this run's are `{wanted}`")));
        }
        let now = world.count()?;
        let known = [Some(now), world.state().provenance.last_row];
        let (is_grid, cells) = (world.space().grid().is_some(), world.area().area());
        // The last two rows that are not in the future, since a run's extra last row comes after
        // the one that its snapshot records.
        let mut recent: [Option<Count>; 2] = [None; 2];
        let (mut kept, mut last_row, mut previous) = (0, None, None);
        let mut cut_rows: Vec<Count> = Vec::new();
        let is_cut_short = self.for_each_row(|count, density, end| {
            let Count { generation, population } = count;
            if let Some(previous) =
                previous.replace(generation).filter(|&previous| previous >= generation)
            {
                return Err(foreign(format!("generation {generation} comes after {previous}")));
            }
            if let Some(truth) =
                known.into_iter().flatten().find(|truth| contradicts(*truth, count))
            {
                let truth = truth.population;
                return Err(foreign(format!(
                    "its population at generation {generation} is {population}, not {truth}"
                )));
            }
            // On the plane, each row's density is of its own box. A spreadsheet may have rounded it.
            let expected = population.to_f64() / cells;
            if (is_grid || count == now) && (density - expected).abs() > expected * 1e-4 + 1e-9 {
                return Err(foreign(format!(
                    "its densities are not those of this world ({})",
                    world.space()
                )));
            }
            if generation > now.generation {
                cut_rows.extend((cut_rows.len() < ROWS_COMPARED).then_some(count));
                return Ok(());
            }
            recent = [recent[1], Some(count)];
            if generation < now.generation || generation % every == 0 {
                series.push(count);
                (kept, last_row) = (end, Some(count));
            }
            Ok(())
        })?;
        if previous.is_some() && !recent.iter().any(|row| row.is_some() && known.contains(row)) {
            let start = now.generation;
            return Err(foreign(match is_cut_short {
                true => "its last row has no line end, and may be cut short".into(),
                false => format!("nothing shows that its rows lead to this generation {start}"),
            }));
        }
        self.earlier_end = previous.filter(|&end| end > now.generation);
        (self.last_row, self.cut_rows) = (last_row, cut_rows);
        Ok(kept)
    }

    /// Calls `visit` with each row's count and density, and the length of the file up to its end.
    /// Says whether a part of a row follows them.
    fn for_each_row(&self, mut visit: impl FnMut(Count, f64, u64) -> Result<()>) -> Result<bool> {
        let Some(mut file) = self.table.read()? else { return Ok(false) };
        let not_ours = || foreign(format!("its rows are not `{}`", COLUMNS.join(",")));
        if !file.heading.iter().take(COLUMNS.len()).eq(COLUMNS) {
            return Err(not_ours());
        }
        while let Some(row) = file.next_row()? {
            let parse = || {
                let count = Count {
                    generation: row.get(0)?.parse().ok()?,
                    population: row.get(1)?.parse().ok()?,
                };
                Some((count, row.get(2)?.parse().ok()?))
            };
            let (count, density) = parse().ok_or_else(not_ours)?;
            visit(count, density, file.position())?;
        }
        Ok(file.is_cut_short())
    }

    /// Adds a row, for an area of `cells`.
    pub fn add_row(
        &mut self,
        count: Count,
        cells: f64,
        measured: &[(Measure, MeasuredValue)],
        is_extra: bool,
    ) {
        if self.cut_rows.iter().any(|&row| contradicts(row, count)) {
            self.earlier_end = None;
        }
        let row = &mut self.rows;
        row.integer(count.generation)
            .field(count.population)
            .field(count.population.to_f64() / cells);
        measured.iter().for_each(|(_, value)| value.write(row));
        row.end_row();
        self.table.add(&row.take());
        if !is_extra && self.table.output.is_open() {
            self.last_row = Some(count);
        }
    }

    /// Puts the rows on disk, and returns the last by which a snapshot can recognise them.
    pub fn sync(&mut self) -> Option<Count> {
        // Gzipped rows that were held back are lost with a failure, and others have been written.
        let is_written = self.table.sync() || !self.table.output.has_extension("gz");
        self.last_row.filter(|_| is_written && self.table.output.is_file())
    }

    /// Drops the rows after generation `last`. What has gone down a pipe cannot be taken back.
    pub fn rewind(&mut self, last: u64) -> Result<()> {
        if self.table.sync() {
            let (mut kept, mut last_row) = (0, None);
            self.for_each_row(|count, _, end| {
                if count.generation <= last {
                    (kept, last_row) = (end, Some(count));
                }
                Ok(())
            })?;
            self.last_row = last_row;
            self.table.begin(kept, false);
        }
        Ok(())
    }

    /// Lets go of the earlier file, if the run has finished at least as far on as that went.
    pub fn finish_at(&mut self, generation: u64) {
        if self.earlier_end.is_some_and(|end| end <= generation) {
            self.table.output.drop_backup();
        }
    }
}

fn contradicts(first: Count, second: Count) -> bool {
    first.generation == second.generation && first.population != second.population
}

fn foreign(evidence: String) -> Error {
    let cause =
        format!("this run cannot continue the file, because {evidence}; choose another name");
    Error::new(ErrorKind::Io, cause)
}
