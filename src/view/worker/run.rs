//! The thread's loop: commands, steps and pictures, each in its turn.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::state::{Setup, Worker};
use crate::editor::Editor;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::panics;
use crate::view::files;
use crate::view::messages::{Notice, View, WorkerCommand};

/// If a picture goes unshown for this long, the window is hidden, and stepping waits for it.
const PATIENCE: Duration = Duration::from_millis(700);
/// The generations on the way to a goal are shown only if it takes longer than this.
const UNSEEN_JOURNEY: Duration = Duration::from_millis(400);

/// Serves commands until one quits or the device fails.
pub fn run(setup: Setup, mut editor: Editor, commands: &Receiver<WorkerCommand>) -> Result<()> {
    editor.set_opened_file(setup.options.file.clone());
    let mut worker = Worker::new(setup, editor)?;
    let first_rule = worker.editor.world().rule();
    let outcome = panics::catch(|| worker.work(commands))
        .unwrap_or_else(|message| Err(Error::device(message)));
    let rule = worker.editor.world().rule();
    if rule != first_rule {
        (worker.setup.options.report)(&format!("the last rule was {rule}").into());
    }
    // The cells may have outlived whatever failed.
    outcome.map_err(|mut error| {
        _ = files::save_all_work(&mut worker.editor, |path| {
            error = error.clone().advise(format_args!("your work is saved in {}", path.display()));
        });
        error
    })
}

impl Worker {
    fn work(&mut self, commands: &Receiver<WorkerCommand>) -> Result<()> {
        self.introduce_world()?;
        self.report_soup();
        loop {
            let first = match self.next_work() {
                Some(due) => commands.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => commands.recv().map_err(RecvTimeoutError::from),
            };
            let started = Instant::now();
            for command in first.into_iter().chain(commands.try_iter()) {
                if self.serve(command)? {
                    return Ok(());
                }
                // A backlog of slow commands must not freeze the picture.
                if started.elapsed() > self.setup.frame.max(self.painting) {
                    break;
                }
            }
            if self.next_step().is_some_and(|due| Instant::now() >= due) {
                self.step()?;
            }
            if self.next_picture().is_some_and(|due| Instant::now() >= due) {
                self.paint()?;
            }
        }
    }

    fn next_step(&self) -> Option<Instant> {
        let is_hidden = self.unshown && self.last_painted.elapsed() > PATIENCE + self.painting;
        let is_stepping = self.running && !is_hidden && !self.editor.is_drawing();
        self.goal
            .map(|goal| goal.since)
            .or(is_stepping.then(|| self.pacer.next_due(self.is_on_plane())))
    }

    fn next_picture(&self) -> Option<Instant> {
        let due = self.last_painted + self.setup.frame.mul_f32(0.9);
        let due = self
            .goal
            .map_or(due, |goal| (goal.since + UNSEEN_JOURNEY).max(due + 8 * self.painting));
        (self.stale && !self.unshown).then_some(due)
    }

    fn next_work(&self) -> Option<Instant> {
        self.next_step().into_iter().chain(self.next_picture()).min()
    }

    /// Says whether to quit. Only a failed device is an error: other problems go to the window.
    fn serve(&mut self, command: WorkerCommand) -> Result<bool> {
        self.commands_done += 1;
        self.stale |= !matches!(command, WorkerCommand::View(View::Shown));
        self.uncounted |= matches!(command, WorkerCommand::Time(_) | WorkerCommand::Change(_));
        let outcome = match command {
            WorkerCommand::View(view) => self.view(view).map(|()| false),
            WorkerCommand::Time(time) => self.travel(time).map(|()| false),
            WorkerCommand::Change(change) => {
                self.arrive().and_then(|()| self.change(change)).map(|()| false)
            }
            WorkerCommand::Export(keep) => self.arrive().and_then(|()| self.keep(keep)),
        };
        match outcome {
            Err(error) if error.kind() != ErrorKind::Device => {
                self.notify(Notice::Problem(error));
                Ok(false)
            }
            outcome => outcome,
        }
    }
}
