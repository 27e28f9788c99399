//! Connecting to the display, and running its event loop.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::app::App;
use super::messages::Notice;
use super::options::{StartLoader, WindowOptions};
use super::screen::HEADLESS_ADVICE;
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::start::Start;
use crate::sys::{panics, signals};

const LIBRARY_ADVICE: &str = "on Debian or Ubuntu, install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 (X11) \
    or libxkbcommon0 libwayland-client0 (Wayland)";

/// Shows the window until it is closed, and says whether a signal closed it.
///
/// `start` is called once the window is up, which shows how far any file has been read. This takes the
/// process's signals over, and must be called on the main thread, only once.
pub fn show(
    start: impl FnOnce(ReadOptions) -> Result<Start> + Send + 'static,
    options: WindowOptions,
) -> Result<bool> {
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if cfg!(all(unix, not(target_os = "macos"))) && !has_display {
        return Err(Error::device(
            "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set",
        )
        .advise(HEADLESS_ADVICE));
    }
    let mut connection = EventLoop::<Notice>::with_user_event();
    // The default menu takes Cmd+Q for itself, and quits without asking about a drawing.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut connection, false);
    // winit panics when some of the libraries that it loads are missing.
    let connected =
        panics::catch(|| connection.build().map_err(|error| error.to_string())).flatten();
    let event_loop = connected.map_err(|cause| {
        // winit puts the place in its own source before the cause.
        let cause = cause
            .strip_prefix("os error at")
            .and_then(|rest| rest.split_once(": "))
            .map_or(&*cause, |(_, cause)| cause);
        let advice = if cause.to_lowercase().contains("librar") {
            LIBRARY_ADVICE
        } else {
            "check DISPLAY or WAYLAND_DISPLAY"
        };
        Error::device(format!("cannot use the display ({cause})"))
            .advise(advice)
            .advise(HEADLESS_ADVICE)
    })?;
    // Ctrl-C, or closing the terminal, saves a drawing before it quits.
    let proxy = event_loop.create_proxy();
    signals::on_request_to_quit(move |_| _ = proxy.send_event(Notice::Signal))?;
    let mut shell = Shell {
        start: Some(Box::new(start)),
        options,
        proxy: event_loop.create_proxy(),
        app: None,
        outcome: Ok(()),
        signalled: false,
    };
    let ran = panics::catch(|| event_loop.run_app(&mut shell).map_err(|error| error.to_string()))
        .flatten();
    let outcome = shell
        .outcome
        .and(ran.map_err(|cause| Error::device(format!("the window failed: {cause}"))));
    outcome.map(|()| shell.signalled).map_err(|error| match &shell.app {
        Some(app) => app.explain(error),
        None => error,
    })
}

/// Holds the app, which can be opened only once the event loop is running.
struct Shell {
    start: Option<StartLoader>,
    options: WindowOptions,
    proxy: EventLoopProxy<Notice>,
    app: Option<App>,
    outcome: Result<()>,
    signalled: bool,
}

impl Shell {
    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = self.outcome.clone().and(outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler<Notice> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self
            .start
            .take()
            .map(|start| App::open(event_loop, start, &self.options, self.proxy.clone()))
        {
            Some(Ok(app)) => self.app = Some(app),
            Some(Err(error)) => self.finish(event_loop, Err(error)),
            None => {}
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, notice: Notice) {
        self.signalled |= matches!(notice, Notice::Signal);
        match (notice, &mut self.app) {
            (Notice::Finished(outcome), _) => self.finish(event_loop, outcome),
            (notice, Some(app)) => app.notice(notice),
            (_, None) => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) =
            self.app.as_mut().filter(|_| !event_loop.exiting()).map(|app| app.event(event))
        {
            self.finish(event_loop, Err(error));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        if app.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            app.request_frame();
        }
        event_loop
            .set_control_flow(app.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface and the clipboard have to go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(app) = self.app.take() {
            self.outcome = self.outcome.clone().map_err(|error| app.explain(error));
        }
    }
}
