//! What signals do to a run: the first stops it in good order, and a second stops it at once.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::cli::print;
use crate::cli::status::Status;
use crate::error::Result;
use crate::simulation::CancelToken;
use crate::sys::scraps;
use crate::sys::signals::{self, Request};

/// `timeout` and launchers pass one signal on by two routes, which is not asking twice.
const ECHO: Duration = Duration::from_millis(25);

pub struct Interruption {
    pub token: CancelToken,
    /// Until this is set there is nothing to save, and the first signal is enough.
    has_started: Arc<AtomicBool>,
}

impl Interruption {
    /// Takes the process's signals over, for good.
    pub fn watch() -> Result<Self> {
        let token = CancelToken::new();
        let has_started: Arc<AtomicBool> = Arc::default();
        let interruption = Self { token: token.clone(), has_started: Arc::clone(&has_started) };
        let mut first: Option<Instant> = None;
        signals::on_request_to_quit(move |request| {
            let is_insistent =
                request == Request::Deliberate && first.is_some_and(|first| first.elapsed() > ECHO);
            if is_insistent || !has_started.load(Ordering::SeqCst) {
                print::note("stopped at once; files that had not been written are as they were");
                scraps::abandon_all_and_exit(Status::Interrupted as u8);
            }
            token.cancel();
            if first.is_none() && io::stderr().is_terminal() {
                print::note("stopping and saving; Ctrl-C again stops at once");
            }
            first.get_or_insert_with(Instant::now);
        })?;
        Ok(interruption)
    }

    /// From here on, a first signal only cancels the token.
    pub fn start(&self) {
        self.has_started.store(true, Ordering::SeqCst);
    }
}
