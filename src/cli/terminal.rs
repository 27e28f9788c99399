//! Results on standard output; notes, errors and progress on standard error; and signals.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use lifegrid::process::{self, QuitRequest};
use lifegrid::{CancelToken, Error, ErrorKind, Event, Note, Remedy, Result, text};
use serde::Serialize;

/// `timeout` and launchers pass one signal on by two routes, which is not asking twice.
const ECHO: Duration = Duration::from_millis(25);
/// Shorter work shows no progress.
const QUIET_START: Duration = Duration::from_millis(300);
/// Where there is no bar, work that has this long to go says so, once it has run long enough to tell.
const LONG: Duration = Duration::from_secs(600);
const ENOUGH_TO_TELL: Duration = Duration::from_secs(10);

/// Whether notes and progress are left out.
static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Scripts rely on these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Interrupted = 130,
}

impl ExitStatus {
    pub fn of_job(is_interrupted: bool) -> Self {
        if is_interrupted { Self::Interrupted } else { Self::Done }
    }
}

/// An error in the arguments.
pub fn usage(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Argument, cause)
}

/// Prints a line of results. Unlike `println!`, it does not panic when the pipe has closed.
pub fn line(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// A value as one line of JSON.
pub fn as_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(io::Error::other)?)
}

pub fn note(note: impl Into<Note>) {
    if !IS_QUIET.load(Ordering::Relaxed) {
        tell("note", &note.into());
    }
}

pub fn error(error: &Error) {
    tell("error", error.message());
}

/// File names and drivers' words may be in a message, so it is cleaned.
fn tell(label: &str, message: &Note) {
    let advice = message.remedy.map(|remedy| format!("; {}", as_flags(remedy))).unwrap_or_default();
    let message = format!("{}{advice}", message.fact).replace('\n', " ");
    _ = writeln!(io::stderr(), "{label}: {}", text::printable(&message));
}

fn as_flags(remedy: Remedy) -> String {
    let advice = match remedy {
        Remedy::GiveSize => "--size gives it a grid",
        Remedy::GiveSizeOrUseCpu => "give it a --size, or run it on one machine with --engine cpu",
        Remedy::MoreMemory => "--memory sets the limit",
        Remedy::TableKernel => "use --kernel table",
        Remedy::JoinTasks => "start them with `srun --mpi=pmix`",
        Remedy::RuleOrBoard => "give it to --rule, or if it is a board, add --format board",
        Remedy::NameLiveMarks => "--alive says which marks are alive",
        Remedy::NamePairs => "say which with --format xy, row-column, sized-xy or sized-row-column",
        Remedy::FramePicture => "--scale and --region change that",
        Remedy::Shard => "--shard spreads it over machines",
        other => return other.to_string(),
    };
    advice.into()
}

/// Lines of a label and a value, with the values aligned and wrapped.
pub fn labelled(fields: &[(&str, String)]) -> String {
    const LABEL_WIDTH: usize = 12;
    const VALUE_WIDTH: usize = 88;
    let mut lines: Vec<String> = Vec::new();
    for (label, value) in fields {
        let mut line = format!("{label:LABEL_WIDTH$}");
        for word in value.split_inclusive([' ', '\n']) {
            let full = line.len() > LABEL_WIDTH
                && line.chars().count() + word.trim_end().len() > LABEL_WIDTH + VALUE_WIDTH;
            if full || line.ends_with('\n') {
                lines.push(std::mem::replace(&mut line, " ".repeat(LABEL_WIDTH)));
            }
            line += word;
        }
        lines.push(line);
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n")
}

/// The terminal's side of a job: its signals, its events and its summary.
pub struct JobMonitor {
    /// A first signal cancels this, and a second stops the process at once.
    pub cancel: CancelToken,
    /// The cells in a generation, if the speed is to be shown in those.
    pub cells: Option<u64>,
    /// Until this is set there is nothing to save, and the first signal is enough.
    has_started: Arc<AtomicBool>,
    is_json: bool,
    /// Whether data has standard output, so that the summary goes to standard error.
    is_beside_data: bool,
    /// What is being counted, and its bar.
    progress: Option<(&'static str, ProgressBar)>,
    has_forecast: bool,
}

impl JobMonitor {
    /// Takes the process's signals over, for good.
    pub fn new<'a>(
        is_quiet: bool,
        is_json: bool,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        IS_QUIET.store(is_quiet, Ordering::Relaxed);
        let monitor = Self {
            cancel: CancelToken::new(),
            cells: None,
            has_started: Arc::default(),
            is_json,
            is_beside_data: outputs.into_iter().any(|path| process::is_standard_output(path)),
            progress: None,
            has_forecast: false,
        };
        let (cancel, has_started) = (monitor.cancel.clone(), Arc::clone(&monitor.has_started));
        let mut first: Option<Instant> = None;
        process::on_request_to_quit(move |request| {
            let is_insistent = request == QuitRequest::Deliberate
                && first.is_some_and(|first| first.elapsed() > ECHO);
            if is_insistent || !has_started.load(Ordering::SeqCst) {
                note("stopped at once; files that had not been written are as they were");
                process::exit_at_once(ExitStatus::Interrupted as u8);
            }
            cancel.cancel();
            if first.is_none() && io::stderr().is_terminal() {
                note("stopping and saving; Ctrl-C again stops at once");
            }
            first.get_or_insert_with(Instant::now);
        })?;
        Ok(monitor)
    }

    pub fn show(&mut self, event: Event) {
        match (event, &self.progress) {
            (Event::Started, _) => self.has_started.store(true, Ordering::SeqCst),
            (Event::Note(message), Some((_, bar))) => bar.suspend(|| note(message)),
            (Event::Note(message), None) => note(message),
            (Event::Progress { unit, done, total }, _) => self.show_progress(unit, done, total),
            _ => {}
        }
    }

    /// The bar appears only on a terminal, and only for work that takes a while.
    fn show_progress(&mut self, unit: &'static str, done: u64, total: u64) {
        self.progress.take_if(|(counted, _)| *counted != unit);
        let (_, bar) = self.progress.get_or_insert_with(|| {
            let template =
                format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{msg}}, {{eta}} left");
            let style =
                ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
            let is_quiet = IS_QUIET.load(Ordering::Relaxed);
            let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
            (unit, bar.with_style(style).with_finish(ProgressFinish::AndClear))
        });
        // A world's speed changes too much to forecast.
        if bar.is_hidden() && unit == "generations" {
            return;
        }
        let taken = bar.elapsed();
        if !bar.is_hidden() && taken > QUIET_START {
            let rate = done as f64 / taken.as_secs_f64();
            bar.set_message(match self.cells.filter(|_| unit == "generations") {
                Some(cells) => format!("{} cells/s", text::si(rate * cells as f64)),
                None => format!("{} a second", text::si(rate)),
            });
            bar.set_position(done);
        }
        if let Some(left) = time_left(done, total, taken)
            && bar.is_hidden()
            && !std::mem::replace(&mut self.has_forecast, true)
        {
            note(format!("at this rate it will take about {} more", HumanDuration(left)));
        }
    }

    /// Beside data, a summary in words is only a courtesy.
    pub fn owes_summary(&self) -> bool {
        self.is_json || !self.is_beside_data && !IS_QUIET.load(Ordering::Relaxed)
    }

    /// Prints the summary, if one is wanted.
    pub fn finish(
        mut self,
        is_interrupted: bool,
        summary: impl FnOnce() -> Result<String>,
    ) -> Result<ExitStatus> {
        self.progress = None;
        if self.is_json || !IS_QUIET.load(Ordering::Relaxed) {
            let out: &mut dyn Write =
                if self.is_beside_data { &mut io::stderr() } else { &mut io::stdout() };
            // A signal may have come from a terminal that has closed.
            if let Err(error) = writeln!(out, "{}", summary()?)
                && !is_interrupted
            {
                return Err(Error::from(error).at("cannot write the summary"));
            }
        }
        Ok(ExitStatus::of_job(is_interrupted))
    }
}

/// How long the rest will take, if that is known to be long.
fn time_left(done: u64, total: u64, taken: Duration) -> Option<Duration> {
    let seconds = taken.as_secs_f64() * total.saturating_sub(done) as f64 / done as f64;
    Duration::try_from_secs_f64(seconds).ok().filter(|&left| taken > ENOUGH_TO_TELL && left > LONG)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_work_is_forecast_and_not_too_soon() {
        let seconds = Duration::from_secs;
        assert_eq!(time_left(1, 101, seconds(20)), Some(seconds(2000)));
        assert_eq!(time_left(50, 101, seconds(20)), None);
        assert_eq!(time_left(1, 10_000, seconds(1)), None);
        assert_eq!(time_left(0, 101, seconds(20)), None);
    }
}
