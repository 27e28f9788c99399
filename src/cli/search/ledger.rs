//! A file of rows that a later run can carry on.
//!
//! While it is unfinished, `FILE.resume` beside it says which sweep it is of.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use crate::sys::{AtomicFile, Claim, Destination, free_name_beside, rename};

pub struct Ledger {
    file: File,
    /// None for a stream.
    marker: Option<(PathBuf, Claim)>,
    /// The rows that were there already.
    pub earlier_rows: u64,
    /// Where the file that had this name is kept, until this one is finished.
    pub previous: Option<PathBuf>,
}

impl Ledger {
    /// `identity` is the same for two runs just if their rows are. `header` is a whole line.
    pub fn open(destination: &Destination, identity: &str, header: &str) -> io::Result<Self> {
        let Some(path) = destination.file() else {
            let mut file = destination.append()?;
            file.write_all(header.as_bytes())?;
            return Ok(Self { file, marker: None, earlier_rows: 0, previous: None });
        };
        let claim = Claim::on(path)?;
        let marker = path.with_added_extension("resume");
        let kept = match fs::read(&marker) {
            Ok(found) if path.exists() && found != identity.as_bytes() => {
                return Err(io::Error::other(format!(
                    "it holds an unfinished sweep with other options; repeat those, choose another name, or delete {}",
                    marker.display()
                )));
            }
            Ok(_) if path.exists() => whole_rows(path, header)?,
            _ => Kept::default(),
        };
        let is_replaced = kept.bytes == 0 && path.metadata().is_ok_and(|found| found.len() > 0);
        let previous = is_replaced.then(|| free_name_beside(path));
        previous.iter().try_for_each(|previous| rename(path, previous))?;
        // Windows cannot shorten a file that is open only for appending.
        let cut = File::options().write(true).create(true).truncate(false).open(path)?;
        cut.set_len(kept.bytes)?;
        cut.sync_all()?;
        AtomicFile::replace(&marker, identity.as_bytes())?;
        let mut file = destination.append()?;
        if kept.bytes == 0 {
            file.write_all(header.as_bytes())?;
        }
        Ok(Self { file, marker: Some((marker, claim)), earlier_rows: kept.rows, previous })
    }

    pub fn add(&mut self, rows: &str) -> io::Result<()> {
        self.file.write_all(rows.as_bytes())
    }

    pub fn finish(self) -> io::Result<()> {
        let Some((marker, _claim)) = self.marker else { return Ok(()) };
        self.file.sync_all()?;
        fs::remove_file(marker)?;
        self.previous.map_or(Ok(()), fs::remove_file)
    }
}

#[derive(Default)]
struct Kept {
    bytes: u64,
    rows: u64,
}

/// A kill may have cut the last row short, and a power cut may have left zeros.
fn whole_rows(path: &Path, header: &str) -> io::Result<Kept> {
    let commas = |line: &[u8]| line.iter().filter(|&&byte| byte == b',').count();
    let mut input = BufReader::new(File::open(path)?);
    let mut line: Vec<u8> = Vec::new();
    input.read_until(b'\n', &mut line)?;
    if line != header.as_bytes() {
        return Ok(Kept::default());
    }
    let mut kept = Kept { bytes: line.len() as u64, rows: 0 };
    let columns = commas(&line);
    loop {
        line.clear();
        input.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") || line.contains(&0) || commas(&line) != columns {
            return Ok(kept);
        }
        kept.bytes += line.len() as u64;
        kept.rows += 1;
    }
}
