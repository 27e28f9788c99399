//! Reading a file of statistics, and telling whether it is this run's own.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, ErrorKind, Result};
use crate::format::Count;
use crate::simulation::Simulation;

pub const HEADING: &str = "generation,population,density";
const LONGEST_ROW: u64 = 1024;
/// How many later rows are checked, by running a copy ahead, and how much work that may take.
const ROWS_AHEAD: usize = 8;
const MOST_CELLS_AHEAD: u64 = 1 << 30;
const MOST_UPDATES_AHEAD: u64 = 1 << 36;

pub struct Row {
    pub count: Count,
    density: f64,
    /// As the file has it, with its line end.
    pub text: String,
}

/// How a run came to start past generation 0.
#[derive(Clone, Copy)]
pub struct Resumption {
    /// Whether the grid is the one that the pattern was saved from, and not a larger or a new one.
    pub is_same_grid: bool,
    /// Whether the simulation can be copied, which one that is spread over a cluster cannot.
    pub can_copy: bool,
    pub generations: u64,
}

/// Calls `visit` with each row. A kill may have torn the last one, which is then left out.
pub fn for_each_row(path: &Path, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    let is_gzipped = crate::format::is_gzip(file.fill_buf()?);
    let mut input: Box<dyn BufRead> = if is_gzipped {
        Box::new(BufReader::new(MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    };
    let not_ours = || foreign(&format!("its rows are not `{HEADING}`"));
    let mut is_past_heading = false;
    loop {
        let mut line: Vec<u8> = Vec::new();
        match Read::take(&mut input, LONGEST_ROW).read_until(b'\n', &mut line) {
            Err(error) if is_past_heading && error.kind() == io::ErrorKind::UnexpectedEof => {
                return Ok(());
            }
            read => read?,
        };
        let text = String::from_utf8_lossy(&line).into_owned();
        if !std::mem::replace(&mut is_past_heading, true) {
            (text.trim_start_matches('\u{feff}').trim_end() == HEADING)
                .then_some(())
                .ok_or_else(not_ours)?;
        } else if !text.ends_with('\n') && (line.len() as u64) < LONGEST_ROW {
            return Ok(());
        } else if !text.trim().is_empty() {
            visit(parse_row(text).ok_or_else(not_ours)?)?;
        }
    }
}

fn parse_row(text: String) -> Option<Row> {
    let mut fields = text.trim_end().split(',');
    let count = Count {
        generation: fields.next()?.parse().ok()?,
        population: fields.next()?.parse().ok()?,
    };
    let density = fields.next()?.parse().ok()?;
    Some(Row { count, density, text })
}

/// Fails unless there is reason to believe that the file's rows are of the simulation's own run.
pub fn check_is_own(
    path: &Path,
    simulation: &mut Simulation,
    resumption: Resumption,
) -> Result<()> {
    let now = simulation.count()?;
    let known: Vec<Count> = simulation.landmark().into_iter().chain([now]).collect();
    // The last row that is not in the future, the longest wait for a row, and the first rows that are.
    let mut latest: Option<Row> = None;
    let mut spacing: u64 = 0;
    let mut later: Vec<Count> = Vec::new();
    let mut previous: Option<u64> = None;
    for_each_row(path, |row| {
        let generation = row.count.generation;
        known.iter().try_for_each(|&truth| compare(row.count, truth))?;
        if let Some(previous) = previous.replace(generation) {
            let wait = generation.checked_sub(previous).filter(|&wait| wait > 0);
            spacing = spacing.max(wait.ok_or_else(|| {
                foreign(&format!("generation {generation} comes after {previous}"))
            })?);
        }
        if generation <= now.generation {
            latest = Some(row);
        } else if later.len() < ROWS_AHEAD {
            later.push(row.count);
        }
        Ok(())
    })?;

    if let Some(row) = latest.as_ref().filter(|_| resumption.is_same_grid) {
        let density = row.count.population as f64 / simulation.size().cells() as f64;
        // A spreadsheet may have rounded it.
        if (row.density - density).abs() > density * 1e-4 + 1e-9 {
            return Err(foreign(&format!(
                "its densities are not those of a {} grid",
                simulation.size()
            )));
        }
    }
    let is_recognised =
        previous.is_none() || latest.as_ref().is_some_and(|row| known.contains(&row.count));
    if !resumption.is_same_grid {
        // The rows were of another grid, which this one matches only within its room.
        later.retain(|row| {
            !is_recognised && row.generation - now.generation <= resumption.generations
        });
    }
    let is_borne_out = resumption.can_copy && run_ahead(simulation, &later)?;
    // An RLE file or an older snapshot has no landmark, and was saved before the next row was due.
    let could_be_interrupted = simulation.landmark().is_none()
        && latest
            .is_some_and(|row| now.generation - row.count.generation < spacing || spacing == 0);
    if is_recognised || is_borne_out || could_be_interrupted {
        Ok(())
    } else {
        Err(foreign(&format!(
            "nothing shows that its rows lead to this generation {}",
            now.generation
        )))
    }
}

/// Checks those of the rows that a copy can soon reach, and says whether there were any.
fn run_ahead(simulation: &mut Simulation, rows: &[Count]) -> Result<bool> {
    let cells = simulation.size().cells();
    let reach = simulation.generation().saturating_add(MOST_UPDATES_AHEAD / cells.max(1 << 14));
    let rows = &rows[..rows.partition_point(|row| row.generation <= reach)];
    if rows.is_empty() || cells > MOST_CELLS_AHEAD {
        return Ok(false);
    }
    let Ok(mut copy) = simulation.try_clone() else { return Ok(false) };
    for &row in rows {
        copy.advance(row.generation - copy.generation())?;
        compare(row, copy.count()?)?;
    }
    Ok(true)
}

fn compare(row: Count, truth: Count) -> Result<()> {
    if row.generation == truth.generation && row != truth {
        let Count { generation, population } = row;
        return Err(foreign(&format!(
            "its population at generation {generation} is {population}, not {}",
            truth.population
        )));
    }
    Ok(())
}

fn foreign(evidence: &str) -> Error {
    Error::new(
        ErrorKind::Io,
        format!("this run cannot continue the file, because {evidence}; choose another name"),
    )
}
