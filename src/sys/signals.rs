//! Requests from outside to stop. Handlers belong to the process, so only a program sets them.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

/// Makes Ctrl-C and SIGTERM set `flag`, instead of ending the process.
pub fn raise_on_interrupt(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

/// Calls `react`, on a thread of its own, for each Ctrl-C, SIGTERM or closing of the terminal.
#[cfg(unix)]
pub fn on_request_to_quit(react: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, signal_hook::consts::SIGHUP])?;
    std::thread::spawn(move || signals.forever().for_each(|_| react()));
    Ok(())
}

/// Calls `react`, on a thread of its own, for each Ctrl-C.
#[cfg(not(unix))]
pub fn on_request_to_quit(react: impl Fn() + Send + 'static) -> io::Result<()> {
    let raised: Arc<AtomicBool> = Arc::default();
    raise_on_interrupt(&raised)?;
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(250));
            if raised.swap(false, std::sync::atomic::Ordering::Relaxed) {
                react();
            }
        }
    });
    Ok(())
}
