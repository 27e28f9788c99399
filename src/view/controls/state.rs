//! The state, and how it keeps in step with the simulation's thread.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Instant;

use crate::editor::Clipping;
use crate::error::{Error, Result};
use crate::format::Meter;
use crate::grid::{Point, Rectangle, Space};
use crate::rule::Rule;
use crate::sys::text;
use crate::view::camera::Camera;
use crate::view::gallery::Gallery;
use crate::view::keys::Panel;
use crate::view::messages::{Change, Facts, Loss, Pick, Status, Time, View, WorkerCommand};
use crate::view::pacing::Speed;
use crate::view::stamp::Stamp;
use crate::view::theme::THEMES;

/// A fitted pattern gets at most this many logical pixels a cell, which leaves it room to grow.
const FITTED_PIXELS: f64 = 10.0;

pub struct Toast {
    pub text: String,
    pub is_problem: bool,
    pub since: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drag {
    Draw,
    Pan,
    /// From this cell.
    Select(Point),
    /// The selection, which is held by the cell that the pointer was last on.
    Move {
        last: Point,
        has_moved: bool,
    },
}

/// What only the window itself can do.
#[derive(Clone, Copy)]
pub enum WindowTask {
    FullScreen,
    Paste,
    Pick(Pick),
}

/// A value that is ahead of the status, until the command that set it is done.
struct Pending<T> {
    value: T,
    command: u64,
}

impl<T> Pending<T> {
    fn update(&mut self, value: T, commands_done: u64) {
        if commands_done >= self.command {
            self.value = value;
        }
    }
}

pub struct Loading {
    pub name: String,
    pub meter: Meter,
    pub since: Instant,
    /// The command that is doing it. The first world comes before any.
    command: u64,
}

pub struct Controls {
    commands: Sender<WorkerCommand>,
    commands_sent: u64,
    pub camera: Camera,
    /// The last command that gave the simulation's thread a camera.
    camera_command: u64,
    /// What the view is fitted to, until the user moves it. It is fitted again on resizing.
    fitted: Option<Rectangle>,
    pub is_following: bool,
    pub scale_factor: f64,
    /// None until the first world has been drawn.
    pub status: Option<Status>,
    rule: Pending<Rule>,
    selection: Pending<Option<Rectangle>>,
    pub running: bool,
    pub speed: Speed,
    pub theme: usize,
    /// The open panels, the latest last.
    pub open: Vec<Panel>,
    pub panels_hidden: bool,
    /// What has to be answered before anything else.
    pub dialog: Option<Dialog>,
    pub gallery: Gallery,
    pub stamp: Option<Stamp>,
    /// What this window last put on the clipboard. RLE alone would lose its margins.
    pub copied: Option<(String, Clipping)>,
    /// None while it is being worked out.
    pub identity: Option<Facts>,
    /// Whether the cells or the rule have been changed since that was asked for.
    pub is_identity_stale: bool,
    pub loading: Option<Loading>,
    pub task: Option<WindowTask>,
    pub toast: Option<Toast>,
    pub pointer: [f64; 2],
    /// The cell that the pointer is on, or was on before it went over a panel.
    pub pointed: Option<Point>,
    /// A cell that the inspector stays on, wherever the pointer goes.
    pub held: Option<Point>,
    pub(super) inspected: Option<Point>,
    pub drag: Option<Drag>,
}

impl Controls {
    pub fn new(
        commands: Sender<WorkerCommand>,
        camera: Camera,
        scale_factor: f64,
        gallery: Gallery,
    ) -> Self {
        Self {
            commands,
            commands_sent: 0,
            camera,
            camera_command: 0,
            fitted: Some(camera.home()),
            is_following: false,
            scale_factor,
            status: None,
            rule: Pending { value: Rule::life(), command: 0 },
            selection: Pending { value: None, command: 0 },
            running: false,
            speed: Speed::START,
            theme: 0,
            open: Vec::new(),
            panels_hidden: false,
            dialog: None,
            gallery,
            stamp: None,
            copied: None,
            identity: None,
            is_identity_stale: false,
            loading: None,
            task: None,
            toast: None,
            pointer: camera.middle(),
            pointed: None,
            held: None,
            inspected: None,
            drag: None,
        }
    }

    /// Returns the command's number. The simulation's thread reports its own end, so a closed
    /// channel needs no more attention.
    pub fn send(&mut self, command: impl Into<WorkerCommand>) -> u64 {
        let command: WorkerCommand = command.into();
        if matches!(&command, WorkerCommand::Change(change) if !matches!(change, Change::EndStroke))
        {
            self.is_identity_stale = true;
            // It would read as the answer to this attempt.
            self.toast.take_if(|toast| toast.is_problem);
        }
        self.commands_sent += 1;
        _ = self.commands.send(command);
        self.commands_sent
    }

    pub fn is_done(&self, command: u64) -> bool {
        self.status.as_ref().is_some_and(|status| status.commands_done >= command)
    }

    /// Whether the simulation is working through a backlog, which a held key should not add to.
    pub fn is_busy(&self) -> bool {
        !self.is_done(self.commands_sent.saturating_sub(12))
    }

    pub fn say(&mut self, message: impl AsRef<str>) {
        let text = text::printable(message.as_ref());
        self.toast = Some(Toast { text, is_problem: false, since: Instant::now() });
    }

    pub fn complain(&mut self, error: &Error) {
        let text = text::printable(&error.to_string());
        self.toast = Some(Toast { text, is_problem: true, since: Instant::now() });
    }

    pub fn complain_of(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.complain(&error);
        }
    }

    pub fn rule(&self) -> Rule {
        self.rule.value
    }

    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = Pending { value: rule, command: self.send(Change::Rule(rule)) };
    }

    pub fn selection(&self) -> Option<Rectangle> {
        self.selection.value
    }

    pub fn select(&mut self, area: Option<Rectangle>) {
        let value = area.and_then(|area| self.camera.space.shown_part(area));
        self.selection = Pending { value, command: self.send(View::Select(area)) };
    }

    /// The keys that follow are for the selection, even before it is known where that is.
    pub fn select_all(&mut self) {
        let value = self.selection().or(Some(self.camera.home()));
        self.selection = Pending { value, command: self.send(View::SelectAll) };
    }

    pub fn set_running(&mut self, running: bool) {
        self.running = running;
        self.send(Time::Run(running));
    }

    pub fn pause_for(&mut self, command: impl Into<WorkerCommand>) {
        if self.running {
            self.set_running(false);
        }
        self.send(command);
    }

    pub fn set_theme(&mut self, theme: usize) {
        self.theme = theme % THEMES.len();
        self.send(View::Theme(THEMES[self.theme]));
    }

    pub fn open_file(&mut self, path: PathBuf) {
        let meter = Meter::default();
        let name = file_name(&path);
        let command = self.send(Change::Open(path, meter.clone()));
        self.watch_loading(name, meter, command);
    }

    pub fn watch_loading(&mut self, name: String, meter: Meter, command: u64) {
        self.loading = Some(Loading { name, meter, since: Instant::now(), command });
    }

    pub fn cancel_loading(&mut self) {
        self.loading.iter().for_each(|loading| loading.meter.cancel());
    }

    pub fn update(&mut self, status: Status) {
        self.rule.update(status.rule, status.commands_done);
        self.selection.update(status.selection, status.commands_done);
        self.loading.take_if(|loading| status.commands_done >= loading.command);
        if status.space != self.camera.space {
            self.show(status.space, None);
        }
        if status.commands_done >= self.camera_command {
            self.is_following = status.camera.is_some();
            self.camera = status.camera.unwrap_or(self.camera);
        }
        self.status = Some(status);
    }

    pub fn is_on_plane(&self) -> bool {
        self.camera.space.grid().is_none()
    }

    /// Fits the view to a pattern in a world that may be a new one.
    pub fn show(&mut self, space: Space, pattern: Option<Rectangle>) {
        if space != self.camera.space {
            self.camera = Camera::new(space, self.camera.viewport);
        }
        self.fit(pattern);
    }

    /// Fits the view to a pattern, or to the grid if there is none or it fills most of the grid.
    pub fn fit(&mut self, pattern: Option<Rectangle>) {
        let home = self.camera.home();
        let is_small = |area: &Rectangle| {
            area.width() < home.width() / 4 * 3 || area.height() < home.height() / 4 * 3
        };
        let max_pixels = (FITTED_PIXELS * self.scale_factor) as u32;
        match pattern.filter(is_small) {
            _ if self.is_on_plane() => self.camera.fit_pattern(pattern.unwrap_or(home), max_pixels),
            Some(area) => {
                self.camera.fit_pattern(area, max_pixels.max(self.camera.pixels_for_grid()))
            }
            None => self.camera.fit_grid(),
        }
        self.fitted = Some(pattern.unwrap_or(home));
        self.set_following(false);
        self.look();
    }

    pub fn resize(&mut self, viewport: [u32; 2]) {
        self.camera.resize(viewport);
        match self.fitted {
            Some(region) => self.fit(Some(region)),
            None => self.look(),
        }
    }

    pub fn move_camera(&mut self, change: impl FnOnce(&mut Camera)) {
        // A stroke's places count from the view, so it cannot carry on across a jump.
        if self.drag == Some(Drag::Draw) {
            self.send(Change::EndStroke);
        }
        self.drag.take_if(|drag| matches!(drag, Drag::Draw | Drag::Move { .. }));
        change(&mut self.camera);
        self.fitted = None;
        self.look();
    }

    pub fn set_following(&mut self, is_following: bool) {
        if std::mem::replace(&mut self.is_following, is_following) != is_following {
            self.fitted.take_if(|_| is_following);
            self.camera_command = self.send(View::Follow(is_following));
        }
    }

    fn look(&mut self) {
        self.camera_command = self.send(View::Look(self.camera));
    }

    /// Whether nothing is open or under way that a user would come back to.
    pub fn is_undisturbed(&self) -> bool {
        self.running
            && self.open.is_empty()
            && self.stamp.is_none()
            && self.selection().is_none()
            && self.dialog.is_none()
            && self.loading.is_none()
            && !self.gallery.is_open()
    }

    /// What the window is called.
    pub fn title(&self) -> String {
        let named = self
            .status
            .as_ref()
            .and_then(|status| Some((status.file.as_ref()?, status.is_unsaved)));
        named.map_or("lifegrid".into(), |(file, is_unsaved)| {
            format!("{}{} - lifegrid", if is_unsaved { "*" } else { "" }, file_name(&file.path))
        })
    }
}

pub fn file_name(path: &std::path::Path) -> String {
    text::printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

pub enum Dialog {
    Quit(Loss),
    /// The stamp is meant for this rule, which is not the world's.
    PastedRule(Rule),
    Typed {
        request: Request,
        text: String,
        problem: Option<Error>,
    },
}

/// What is to be typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Generation,
    /// A file's name, where the desktop has no dialog for it.
    File(Pick),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// Enter.
    Yes,
    /// The other way to go on.
    No,
    /// Escape.
    Cancel,
}

impl Dialog {
    /// The letter that answers [`Answer::No`].
    pub fn key_for_no(&self) -> Option<&'static str> {
        match self {
            Self::Quit(_) => Some("d"),
            Self::PastedRule(_) => Some("k"),
            Self::Typed { .. } => None,
        }
    }
}
