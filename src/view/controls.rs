//! The window's own state, and how keys, the pointer and the panels change it.

use std::sync::mpsc::Sender;
use std::time::Instant;

use super::camera::Camera;
use super::keys::{Action, Panel};
use super::messages::{Command, Question, Status, Unsaved};
use super::pacing::Speed;
use super::stamp::Stamp;
use super::theme::THEMES;
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::grid::Rectangle;
use crate::rule::{Rule, RuleSpec};
use crate::sys::text;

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
}

pub struct Controls {
    commands: Sender<Command>,
    commands_sent: u64,
    pub camera: Camera,
    /// What the view is fitted to, until the user moves it. It is fitted again on resizing.
    fitted: Option<Rectangle>,
    pub scale_factor: f64,
    pub status: Option<Status>,
    /// The rule, which is ahead of the status until command number `rule_command` is done.
    rule: Rule,
    rule_command: u64,
    pub running: bool,
    pub speed: Speed,
    pub theme: usize,
    /// The open panels, the latest last.
    pub open: Vec<Panel>,
    pub panels_hidden: bool,
    /// What has to be answered before quitting.
    pub question: Option<Question>,
    pub stamp: Option<Stamp>,
    pub toast: Option<Toast>,
    pub pointer: [f64; 2],
    pub drag: Option<Drag>,
}

impl Controls {
    pub fn new(commands: Sender<Command>, camera: Camera, rule: Rule, scale_factor: f64) -> Self {
        Self {
            commands,
            commands_sent: 0,
            camera,
            fitted: Some(camera.home()),
            scale_factor,
            status: None,
            rule,
            rule_command: 0,
            running: false,
            speed: Speed::START,
            theme: 0,
            open: Vec::new(),
            panels_hidden: false,
            question: None,
            stamp: None,
            toast: None,
            pointer: camera.middle(),
            drag: None,
        }
    }

    /// The simulation's thread reports its own end, so a closed channel needs no more attention.
    pub fn send(&mut self, command: Command) {
        self.commands_sent += 1;
        _ = self.commands.send(command);
    }

    pub fn say(&mut self, message: impl AsRef<str>) {
        self.toast = Some(Toast {
            text: text::printable(message.as_ref()),
            is_problem: false,
            since: Instant::now(),
        });
    }

    pub fn complain(&mut self, error: &Error) {
        self.toast = Some(Toast {
            text: text::printable(&error.to_string()),
            is_problem: true,
            since: Instant::now(),
        });
    }

    pub fn rule(&self) -> Rule {
        self.rule
    }

    pub fn set_rule(&mut self, rule: Rule) {
        self.send(Command::Rule(rule));
        self.rule = rule;
        self.rule_command = self.commands_sent;
    }

    /// Whether the simulation is working through a backlog, which a held key should not add to.
    pub fn is_busy(&self) -> bool {
        self.status.as_ref().is_none_or(|status| self.commands_sent - status.commands_done > 12)
    }

    pub fn set_running(&mut self, running: bool) {
        self.running = running;
        self.send(Command::Run(running));
    }

    pub fn set_theme(&mut self, theme: usize) {
        self.theme = theme % THEMES.len();
        self.send(Command::Theme(THEMES[self.theme]));
    }

    pub fn update(&mut self, status: Status) {
        if status.commands_done >= self.rule_command {
            self.rule = status.rule;
        }
        if status.space != self.camera.space {
            self.camera = Camera::new(status.space, self.camera.viewport);
            self.fit(None);
        }
        self.status = Some(status);
    }

    pub fn is_on_plane(&self) -> bool {
        self.camera.space.grid().is_none()
    }

    /// Fits the view to a pattern, or to the grid if there is none or it fills most of the grid.
    pub fn fit(&mut self, pattern: Option<Rectangle>) {
        let home = self.camera.home();
        let is_small = |area: &Rectangle| {
            area.width() < home.width() / 4 * 3 || area.height() < home.height() / 4 * 3
        };
        let most_pixels = (FITTED_PIXELS * self.scale_factor) as u32;
        match pattern.filter(is_small) {
            _ if self.is_on_plane() => self.camera.fit(pattern.unwrap_or(home), most_pixels),
            Some(area) => self.camera.fit(area, most_pixels),
            None => self.camera.fit(home, u32::MAX),
        }
        self.fitted = Some(pattern.unwrap_or(home));
        self.send(Command::Look(self.camera));
    }

    pub fn resize(&mut self, viewport: [u32; 2]) {
        self.camera.resize(viewport);
        match self.fitted {
            Some(region) => self.fit(Some(region)),
            None => self.send(Command::Look(self.camera)),
        }
    }

    pub fn move_camera(&mut self, change: impl FnOnce(&mut Camera)) {
        // A stroke's places count from the view, so it cannot carry on across a jump.
        if self.drag == Some(Drag::Draw) {
            self.send(Command::EndStroke);
            self.drag = None;
        }
        change(&mut self.camera);
        self.fitted = None;
        self.send(Command::Look(self.camera));
    }

    pub fn move_pointer(&mut self, pointer: [f64; 2]) {
        let before = std::mem::replace(&mut self.pointer, pointer);
        match self.drag {
            Some(Drag::Draw) => self.send(Command::StrokeTo(self.camera.cell_at(pointer))),
            Some(Drag::Pan) => self.move_camera(|camera| {
                camera.pan(
                    [0, 1].map(|axis| before[axis].round() as i64 - pointer[axis].round() as i64),
                )
            }),
            None => {}
        }
    }

    pub fn press(&mut self, drag: Drag) {
        self.release();
        let cell = self.camera.cell_at(self.pointer);
        if let Some(stamp) = self.stamp.take_if(|_| drag == Drag::Draw) {
            let corner = cell - stamp.handle();
            self.toast = None;
            return self.send(Command::Stamp { cells: stamp.cells, corner });
        }
        self.drag = Some(drag);
        if drag == Drag::Draw {
            self.send(Command::StrokeTo(cell));
        }
    }

    pub fn release(&mut self) {
        if self.drag.take() == Some(Drag::Draw) {
            self.send(Command::EndStroke);
        }
    }

    /// Takes a pattern as a stamp, or a rule string as the rule.
    pub fn paste(&mut self, clipboard: &str) {
        let pattern = || ReadOptions::new().read_labelled(clipboard.as_bytes(), "the clipboard");
        match RuleSpec::parse(clipboard) {
            Ok(spec) if clipboard.trim().lines().count() == 1 => {
                self.set_rule(spec.rule);
                self.say(format!("The rule is now {}", spec.rule));
            }
            _ => self.pick_up(pattern().and_then(|pattern| Stamp::new(&pattern))),
        }
    }

    pub fn pick_up(&mut self, stamp: Result<Stamp>) {
        match stamp {
            Ok(stamp) => {
                self.stamp = Some(stamp);
                self.say("Click to place the pattern. < and > turn it, X and Y flip it, and Esc drops it.");
            }
            Err(error) => self.complain(&error),
        }
    }

    fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        self.send(Command::Speed(speed));
        if self.panels_hidden {
            self.say(format!("Speed: {}", speed.label(self.is_on_plane())));
        }
    }

    fn pause_for(&mut self, command: Command) {
        self.set_running(false);
        self.send(command);
    }

    /// Carries out every action but the two that need the window itself.
    pub fn act(&mut self, action: Action) {
        match action {
            Action::RunOrPause => self.set_running(!self.running),
            Action::Step => self.pause_for(Command::Step),
            Action::Reset => self.pause_for(Command::Reset),
            Action::Clear => self.pause_for(Command::Clear),
            Action::NewSoup => self.send(Command::Reseed),
            Action::Faster => self.set_speed(self.speed.faster()),
            Action::Slower => self.set_speed(self.speed.slower()),
            Action::Zoom { inwards } => {
                let pointer = self.pointer;
                self.move_camera(|camera| camera.zoom_at(pointer, inwards));
            }
            Action::Pan(direction) => self.move_camera(|camera| {
                camera.pan(direction.map(|sign| sign * i64::from(camera.viewport[1] / 12)))
            }),
            Action::FitPattern => self.send(Command::FindPattern),
            Action::FitGrid if self.is_on_plane() => self.send(Command::FindPattern),
            Action::FitGrid => self.fit(None),
            Action::NextTheme => {
                self.set_theme(self.theme + 1);
                self.say(format!("Theme: {}", THEMES[self.theme].name));
            }
            Action::Toggle(panel) => {
                let was_showing = self.open.contains(&panel) && !self.panels_hidden;
                self.open.retain(|&open| open != panel);
                self.open.extend((!was_showing).then_some(panel));
                self.panels_hidden = false;
            }
            Action::HidePanels => self.panels_hidden ^= true,
            Action::Turn(turn) => {
                if let Some(stamp) = &self.stamp {
                    self.pick_up(stamp.turned(turn));
                }
            }
            Action::Undo => self.send(Command::Undo),
            Action::Copy => self.send(Command::Copy),
            Action::Save => self.send(Command::Save),
            Action::Screenshot => self.send(Command::Screenshot),
            Action::Escape if self.stamp.is_some() => {
                self.stamp = None;
                self.toast = None;
            }
            Action::Escape if !self.open.is_empty() && !self.panels_hidden => drop(self.open.pop()),
            Action::Escape | Action::Quit => self.send(Command::Quit(Unsaved::Ask)),
            Action::FullScreen | Action::Paste => {}
        }
    }

    /// Answers the question about an unsaved drawing. No answer goes back to it.
    pub fn answer(&mut self, answer: Option<Unsaved>) {
        self.question = None;
        if let Some(answer) = answer {
            self.send(Command::Quit(answer));
        }
    }
}
