//! An open window: routes its events to the controls and the panels, and draws its frames.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{Key, ModifiersState, NamedKey};

use super::camera::Camera;
use super::controls::{Controls, Drag};
use super::draw::SharedPicture;
use super::keys::{self, Action};
use super::messages::{Command, Notice, Unsaved};
use super::options::Options;
use super::panels::Panels;
use super::screen::Screen;
use super::teardown;
use super::worker::{Setup, Worker, find_pattern};
use crate::editor::Editor;
use crate::error::{Error, Result};
use crate::grid::Size;
use crate::note::{Note, Remedy};
use crate::simulation::SimulationBuilder;
use crate::sys::panics;

/// Generations for which a pattern gets room, when it has no grid of its own and cannot be on the plane.
const PATTERN_ROOM: u64 = 255;
/// A soup's cells are this many logical pixels across.
const SOUP_PIXELS: f64 = 3.0;
/// A full-screen animation that is left alone this long hides its pointer and its panel.
const IDLE_AFTER: Duration = Duration::from_secs(8);
/// How long to leave a surface that gave no frame.
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// A touchpad's scrolling, in pixels, for one step of zoom.
const PIXELS_A_NOTCH: f64 = 60.0;

pub struct App {
    screen: Screen,
    pub controls: Controls,
    panels: Panels,
    modifiers: ModifiersState,
    /// Scrolling that has not yet added up to a step.
    notches: f64,
    last_input: Instant,
    /// Whether there is a picture that has not been drawn.
    unshown: bool,
    occluded: bool,
    /// When the panels want to be drawn again, if nothing else happens.
    pub next_frame: Option<Instant>,
    report: fn(&Note),
    frame_times: Option<Vec<Duration>>,
}

impl App {
    pub fn open(
        event_loop: &ActiveEventLoop,
        builder: SimulationBuilder,
        options: &Options,
        proxy: EventLoopProxy<Notice>,
    ) -> Result<Self> {
        let picture = SharedPicture::default();
        let screen = Screen::open(
            event_loop,
            options.windowed,
            options.adapter.as_deref(),
            picture.clone(),
        )?;
        let scale_factor = screen.window.scale_factor();
        let [columns, rows] = screen
            .expected_size
            .map(|pixels| pixels / (SOUP_PIXELS * screen.expected_scale).round().max(1.0) as u32);
        let builder = builder.device(&screen.gpu).interactive(Size::clamped(columns, rows));
        let mut editor = Editor::new(builder.room_for(PATTERN_ROOM))?;

        let (commands, received) = mpsc::channel();
        let world = editor.world();
        let camera = Camera::new(world.space(), screen.expected_size);
        let mut controls = Controls::new(commands.clone(), camera, world.rule(), scale_factor);
        controls.say(if options.paused {
            "Paused. Space runs it, and H lists the controls."
        } else {
            "H lists the controls. Esc quits."
        });
        let report = options.report;
        world.notes_with_remedies().iter().for_each(report);
        if world.space().grid().is_none() || world.provenance().plane_until.is_some() {
            controls.fit(find_pattern(world)?);
        }
        controls.set_running(!options.paused);

        let finish = proxy.clone();
        let notify = Box::new(move |notice: Notice| {
            match &notice {
                Notice::Message(message) => report(message),
                Notice::Problem(error) | Notice::Halted(error) => report(error.message()),
                _ => {}
            }
            _ = proxy.send_event(notice);
        });
        let setup =
            Setup { gpu: screen.gpu.clone(), editor, picture, camera, frame: screen.frame, notify };
        let worker = std::thread::spawn(move || {
            _ = finish.send_event(Notice::Finished(Worker::run(setup, &received)))
        });
        teardown::arrange(commands, worker);
        Ok(Self {
            screen,
            controls,
            panels: Panels::default(),
            modifiers: ModifiersState::default(),
            notches: 0.0,
            last_input: Instant::now(),
            unshown: false,
            occluded: false,
            next_frame: None,
            report,
            frame_times: std::env::var_os("LIFEGRID_FRAME_TIMES").map(|_| Vec::new()),
        })
    }

    pub fn request_frame(&self) {
        self.screen.window.request_redraw();
    }

    /// The device's own account of a failure, if it has one.
    pub fn explain(&self, error: Error) -> Error {
        // A loss shows only when the device is given something to do.
        let gpu = &self.screen.gpu;
        panics::catch(|| gpu.run(gpu.encoder())).ok().and_then(Result::err).unwrap_or(error)
    }

    pub fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Painted(status) => {
                self.panels.observe(&status);
                self.controls.update(*status);
                self.unshown = true;
            }
            Notice::Message(message) => self.controls.say(message.worded(Remedy::in_plain_words)),
            Notice::Problem(error) => self.controls.complain(&error),
            Notice::Halted(error) => {
                self.controls.set_running(false);
                self.controls.complain(&error);
            }
            Notice::Copied(rle) => {
                self.screen.egui.set_clipboard_text(rle);
                self.controls.say("Copied the pattern as RLE");
            }
            Notice::Found(region) => self.controls.fit(region),
            Notice::Unsaved(question) => self.controls.question = Some(question),
            Notice::Signal => self.controls.send(Command::Quit(Unsaved::Save)),
            Notice::Finished(_) => {}
        }
        self.request_frame();
    }

    pub fn event(&mut self, event: WindowEvent) -> Result<()> {
        let context = self.screen.egui.egui_ctx().clone();
        let typing = context.egui_wants_keyboard_input();
        // Outside a text field the keys are ours. Tab would otherwise move the panels' focus.
        if typing
            || !matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::RedrawRequested)
        {
            _ = self.screen.egui.on_window_event(&self.screen.window, &event);
        }
        let [x, y] = self.controls.pointer.map(|pixels| pixels as f32 / context.pixels_per_point());
        let over_panel = context
            .layer_id_at(egui::pos2(x, y))
            .is_some_and(|layer| layer.order != egui::Order::Background);
        let on_cells = !over_panel && self.controls.question.is_none();
        if matches!(
            event,
            WindowEvent::KeyboardInput { .. }
                | WindowEvent::CursorMoved { .. }
                | WindowEvent::MouseInput { .. }
        ) {
            self.last_input = Instant::now();
        }
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => self.controls.act(Action::Quit),
            WindowEvent::Destroyed => self.controls.send(Command::Quit(Unsaved::Save)),
            WindowEvent::Resized(_) if !self.screen.viewport().contains(&0) => {
                self.controls.resize(self.screen.viewport())
            }
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => {
                self.controls.scale_factor = scale_factor
            }
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Focused(false) => self.controls.release(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state == ElementState::Pressed =>
            {
                self.key(&event, typing)
            }
            WindowEvent::DroppedFile(path) => self.controls.send(Command::Open(path)),
            WindowEvent::CursorMoved { position, .. } => {
                self.controls.move_pointer([position.x, position.y])
            }
            WindowEvent::MouseInput { state: ElementState::Released, .. } => {
                self.controls.release()
            }
            WindowEvent::MouseInput { button: MouseButton::Left, .. } if on_cells && !typing => {
                self.controls.press(Drag::Draw)
            }
            WindowEvent::MouseInput {
                button: MouseButton::Right | MouseButton::Middle, ..
            } if on_cells => self.controls.press(Drag::Pan),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. }
                if on_cells =>
            {
                self.scroll(lines.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. }
                if on_cells =>
            {
                self.scroll(pixels.y / PIXELS_A_NOTCH)
            }
            WindowEvent::PinchGesture { delta, .. } if on_cells && delta.is_finite() => {
                self.scroll(delta * 4.0)
            }
            _ => {}
        }
        self.request_frame();
        Ok(())
    }

    fn scroll(&mut self, notches: f64) {
        self.notches = (self.notches + notches).clamp(-8.0, 8.0);
        while self.notches.abs() >= 1.0 {
            self.controls.act(Action::Zoom { inwards: self.notches > 0.0 });
            self.notches -= self.notches.signum();
        }
    }

    fn key(&mut self, event: &KeyEvent, typing: bool) {
        let key = keys::latin(&event.logical_key, event.physical_key);
        let may_repeat = |action: &Action| action.repeats() && !self.controls.is_busy();
        let action =
            Action::of(&key, self.modifiers).filter(|action| !event.repeat || may_repeat(action));
        match (key.as_ref(), action) {
            _ if self.controls.question.is_some() && event.repeat => {}
            (Key::Named(NamedKey::Enter), _) | (_, Some(Action::Save))
                if self.controls.question.is_some() =>
            {
                self.controls.answer(Some(Unsaved::Save))
            }
            (Key::Character("d" | "D"), _) if self.controls.question.is_some() => {
                self.controls.answer(Some(Unsaved::Discard))
            }
            (_, Some(Action::Escape)) if self.controls.question.is_some() => {
                self.controls.answer(None)
            }
            _ if self.controls.question.is_some() => {}
            (_, Some(Action::FullScreen)) => self.screen.toggle_full_screen(),
            (_, Some(action @ (Action::Quit | Action::Save | Action::Screenshot))) => {
                self.controls.act(action)
            }
            _ if typing => {}
            (_, Some(Action::Paste)) => {
                self.controls.paste(&self.screen.egui.clipboard_text().unwrap_or_default())
            }
            (_, Some(action)) => self.controls.act(action),
            (_, None) => {}
        }
    }

    /// While the window is hidden, no picture is shown, and so the simulation rests too.
    fn draw(&mut self) -> Result<()> {
        self.next_frame = None;
        if self.occluded || self.screen.is_hidden() {
            return Ok(());
        }
        let start = Instant::now();
        let Some(frame) = self.screen.acquire()? else {
            self.next_frame = Some(start + RETRY_AFTER);
            return Ok(());
        };
        let Self { screen, controls, panels, .. } = self;
        let is_undisturbed =
            controls.open.is_empty() && controls.stamp.is_none() && controls.question.is_none();
        let idle = controls.running
            && is_undisturbed
            && screen.window.fullscreen().is_some()
            && self.last_input.elapsed() > IDLE_AFTER;
        let input = screen.egui.take_egui_input(&screen.window);
        let output = screen
            .egui
            .egui_ctx()
            .clone()
            .run_pass(input, |context| panels.show(context, controls, idle));
        let delay = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map(|viewport| viewport.repaint_delay);
        self.next_frame = delay.and_then(|delay| start.checked_add(delay.max(screen.frame)));
        screen.present(frame, &controls.camera, output)?;
        if std::mem::take(&mut self.unshown) {
            controls.send(Command::Shown);
        }
        self.frame_times.iter_mut().for_each(|times| times.push(start.elapsed()));
        Ok(())
    }
}

impl Drop for App {
    fn drop(&mut self) {
        // If the system or a fault is closing the window, a drawing is saved without asking.
        teardown::carry_out();
        if let Some(times) = self.frame_times.as_mut().filter(|times| !times.is_empty()) {
            times.sort();
            let [median, slow, worst] =
                [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
            let count = times.len();
            let summary = format!(
                "{count} frames: median {median:.1?}, 95th percentile {slow:.1?}, longest {worst:.1?}"
            );
            (self.report)(&summary.into());
        }
    }
}
