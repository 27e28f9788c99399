//! Requests from outside to stop. Handlers belong to the process, so only a program sets them.

use std::io;
use std::sync::Arc;

use signal_hook::consts::signal;

/// Who is asking the process to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuitRequest {
    /// Ctrl-C or SIGTERM, which someone may repeat in order to insist.
    Deliberate,
    /// A closed terminal, or a warning of a limit. These come in twos and threes by themselves.
    #[cfg(unix)]
    Automatic,
}

/// Calls `react`, on a thread of its own, for each signal that would have ended the process.
#[cfg(unix)]
pub fn on_request_to_quit(mut react: impl FnMut(QuitRequest) + Send + 'static) -> io::Result<()> {
    let deliberate = [signal::SIGINT, signal::SIGTERM];
    // Under nohup, a closed terminal must go on being ignored.
    let automatic = [signal::SIGHUP, signal::SIGXCPU, signal::SIGUSR1, signal::SIGUSR2];
    let automatic = automatic.into_iter().filter(|&number| !is_ignored(number));
    let mut signals = signal_hook::iterator::Signals::new(automatic.chain(deliberate))?;
    // Caught, this makes a write past the limit on file size fail as one to a full disk does.
    signal_hook::flag::register(signal::SIGXFSZ, Arc::default())?;
    std::thread::spawn(move || {
        for number in signals.forever() {
            react(if deliberate.contains(&number) {
                QuitRequest::Deliberate
            } else {
                QuitRequest::Automatic
            });
        }
    });
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "neither std nor signal-hook can ask this")]
fn is_ignored(number: libc::c_int) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `react`, on a thread of its own, for each Ctrl-C.
#[cfg(not(unix))]
pub fn on_request_to_quit(mut react: impl FnMut(QuitRequest) + Send + 'static) -> io::Result<()> {
    let raised: Arc<std::sync::atomic::AtomicBool> = Arc::default();
    for number in [signal::SIGINT, signal::SIGTERM] {
        signal_hook::flag::register(number, Arc::clone(&raised))?;
    }
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(50));
            if raised.swap(false, std::sync::atomic::Ordering::Relaxed) {
                react(QuitRequest::Deliberate);
            }
        }
    });
    Ok(())
}
