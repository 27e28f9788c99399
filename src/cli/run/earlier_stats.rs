//! Reading a file of statistics, and telling whether it is this run's own.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::cli::print;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Count, Landmark};
use crate::grid::Soup;
use crate::simulation::{Contents, World};

pub const HEADING: &str = "generation,population,density";
const LONGEST_ROW: u64 = 1024;
/// How many rows are checked by running a copy, and how much work that may take.
const ROWS_RUN: usize = 8;
const MOST_CELLS_RUN: u64 = 1 << 30;
const MOST_UPDATES_RUN: u64 = 1 << 36;

pub struct Row {
    pub count: Count,
    density: f64,
    /// As the file has it, with its line end.
    pub text: String,
}

/// How a run came to start past generation 0.
#[derive(Clone, Copy)]
pub struct Resumption {
    pub is_from_snapshot: bool,
    /// Whether the grid is the one that the pattern was saved from, and not a larger or a new one.
    pub is_same_grid: bool,
    /// Whether the world can be copied, which one that is spread over a cluster cannot.
    pub can_copy: bool,
    pub generations: u64,
}

fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::new(File::open(path)?);
    let is_gzipped = crate::format::is_gzip(file.fill_buf()?);
    Ok(if is_gzipped {
        Box::new(BufReader::new(MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    })
}

/// Fails if the file is one of statistics, but with other measures.
pub fn check_heading(path: &Path, wanted: &str) -> Result<()> {
    let mut line: Vec<u8> = Vec::new();
    open(path)?.take(LONGEST_ROW).read_until(b'\n', &mut line)?;
    let line = String::from_utf8_lossy(&line);
    let found = line.trim_start_matches('\u{feff}').trim_end();
    if found.starts_with(HEADING) && found != wanted {
        return Err(foreign(&format!("its columns are `{found}`, and this run's are `{wanted}`")));
    }
    Ok(())
}

/// Calls `visit` with each row. A kill may have torn the last one, which is then left out.
pub fn for_each_row(path: &Path, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
    let mut input = open(path)?;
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
            text.trim_start_matches('\u{feff}')
                .starts_with(HEADING)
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

/// A file's rows on either side of the generation at which a run starts.
#[derive(Default)]
struct Surroundings {
    /// The first few rows, the last two that are not in the future, and the first few that are.
    first: Vec<Count>,
    recent: Vec<Count>,
    later: Vec<Count>,
    /// That of the last recent row.
    density: f64,
    /// The longest wait between two rows.
    spacing: u64,
}

impl Surroundings {
    /// Fails if the rows are out of order, or contradict a count that is `known`.
    fn read(path: &Path, start: u64, known: &[Count]) -> Result<Self> {
        let mut rows = Self::default();
        let mut previous: Option<u64> = None;
        for_each_row(path, |Row { count, density, .. }| {
            known.iter().try_for_each(|&truth| compare(count, truth))?;
            if let Some(previous) = previous.replace(count.generation) {
                let wait = count.generation.checked_sub(previous).filter(|&wait| wait > 0);
                let disorder =
                    || foreign(&format!("generation {} comes after {previous}", count.generation));
                rows.spacing = rows.spacing.max(wait.ok_or_else(disorder)?);
            }
            if count.generation <= start {
                rows.first.extend((rows.first.len() < ROWS_RUN).then_some(count));
                rows.recent.drain(..rows.recent.len().saturating_sub(1));
                rows.recent.push(count);
                rows.density = density;
            } else if rows.later.len() < ROWS_RUN {
                rows.later.push(count);
            }
            Ok(())
        })?;
        Ok(rows)
    }
}

/// Fails unless there is reason to believe that the file's rows are of the world's own run.
/// Returns the first rows after its generation, for the run to compare with its own.
pub fn check_is_own(
    path: &Path,
    world: &mut dyn World,
    resumption: Resumption,
) -> Result<Vec<Count>> {
    let now = world.count()?;
    let mut known: Vec<Count> = vec![now];
    if let Some(Landmark::LastRow(row)) = world.provenance().landmark {
        known.push(row);
    }
    let rows = Surroundings::read(path, now.generation, &known)?;
    let latest = rows.recent.last();
    // The plane's densities are over whatever grid each generation has.
    let grid = world.space().grid().map(|grid| grid.size).filter(|_| resumption.is_same_grid);
    if let (Some(row), Some(grid)) = (latest, grid) {
        let density = row.population.to_f64() / grid.cells() as f64;
        // A spreadsheet may have rounded it.
        if (rows.density - density).abs() > density * 1e-4 + 1e-9 {
            return Err(foreign(&format!("its densities are not those of a {grid} grid")));
        }
    }

    // A run's last row may come after its landmark, since a resumed run does not keep it.
    let is_recognised = latest.is_none() && rows.later.is_empty()
        || rows.recent.iter().any(|row| known.contains(row));
    // Rows of another grid match this one only within its room.
    let is_comparable = |row: &&Count| {
        resumption.is_same_grid
            || !is_recognised && row.generation - now.generation <= resumption.generations
    };
    let ahead: Vec<Count> = rows.later.iter().filter(is_comparable).copied().collect();
    let is_borne_out = resumption.can_copy && run_copy(world, None, &ahead)?;
    let soup = world.soup().filter(|_| resumption.can_copy && grid.is_some());
    if is_recognised || is_borne_out || soup.is_some() && run_copy(world, soup, &rows.first)? {
        return Ok(rows.later);
    }
    // A snapshot from before there were landmarks has only its place among the rows to show.
    let is_in_place = latest.is_some_and(|row| now.generation - row.generation < rows.spacing);
    if is_in_place && resumption.is_from_snapshot && world.provenance().landmark.is_none() {
        print::note(format!(
            "{} is taken to be this run's, which its snapshot cannot show",
            path.display()
        ));
        return Ok(rows.later);
    }
    Err(foreign(&format!("nothing shows that its rows lead to this generation {}", now.generation)))
}

/// Checks the rows that a copy can soon reach, from now or `from_soup`. Says whether there were any
/// that took a step to reach, since only those test the rule.
fn run_copy(world: &mut dyn World, from_soup: Option<Soup>, rows: &[Count]) -> Result<bool> {
    let cells = match world.space().grid() {
        Some(grid) => grid.size.cells(),
        None => world.count()?.population.to_f64() as u64,
    };
    let start = if from_soup.is_some() { 0 } else { world.generation() };
    let reach = start.saturating_add(MOST_UPDATES_RUN / cells.max(1 << 14));
    let rows = &rows[..rows.partition_point(|row| row.generation <= reach)];
    if rows.is_empty() || cells > MOST_CELLS_RUN {
        return Ok(false);
    }
    let Ok(mut copy) = world.duplicate() else { return Ok(false) };
    from_soup.map_or(Ok(()), |soup| copy.go_to(&Contents::Soup(soup), 0))?;
    for &row in rows {
        copy.advance(row.generation - copy.generation())?;
        compare(row, copy.count()?)?;
    }
    Ok(copy.generation() > start)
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
