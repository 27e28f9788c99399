//! The simulation's thread. The window never waits for it, so input is prompt at any speed.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::camera::Camera;
use super::draw::{Canvas, Sampler, SharedPicture};
use super::files::{self, Dropped};
use super::messages::{Command, Notice, Question, Status, Unsaved};
use super::pacing::Pacer;
use super::theme::{THEMES, Theme};
use crate::editor::{Editor, MODEST_CELLS};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Count, Format, Pattern, WriteOptions};
use crate::gpu::Gpu;
use crate::grid::{Rectangle, Soup};
use crate::simulation::{World, generation_after};
use crate::sys::panics;

/// If a picture goes unshown for this long, the window is hidden, and stepping waits for it.
const PATIENCE: Duration = Duration::from_millis(700);
const RATE_INTERVAL: Duration = Duration::from_millis(500);

/// What the thread is started with.
pub struct Setup {
    pub gpu: Gpu,
    pub editor: Editor,
    pub picture: SharedPicture,
    pub camera: Camera,
    pub frame: Duration,
    pub notify: Box<dyn Fn(Notice) + Send>,
}

pub struct Worker {
    setup: Setup,
    sampler: Sampler,
    theme: Theme,
    pacer: Pacer,
    running: bool,
    /// The density for the next fresh soup.
    density: f64,
    commands_done: u64,
    /// Whether the picture is out of date.
    stale: bool,
    last_painted: Instant,
    /// How long the last picture took to make.
    painting: Duration,
    unshown: bool,
    /// Whether the cells may have changed since they were counted.
    uncounted: bool,
    count: Count,
    /// When the cells may be counted again, while they are running.
    next_count: Instant,
    speedometer: Speedometer,
}

/// Measures generations a second, over one [`RATE_INTERVAL`] after another.
struct Speedometer {
    /// Over the last whole interval, or 0 before there has been one.
    rate: f64,
    /// Where the current interval began.
    generation: u64,
    since: Instant,
}

impl Speedometer {
    fn starting(generation: u64, since: Instant) -> Self {
        Self { rate: 0.0, generation, since }
    }

    fn observe(&mut self, generation: u64, now: Instant) {
        let elapsed = now.saturating_duration_since(self.since);
        if elapsed >= RATE_INTERVAL {
            let rate = generation.saturating_sub(self.generation) as f64 / elapsed.as_secs_f64();
            *self = Self { rate, generation, since: now };
        }
    }
}

/// The live cells' bounds, if there are any and the grid is small enough to search.
pub fn find_pattern(world: &mut dyn World) -> Result<Option<Rectangle>> {
    let is_vast = world.space().grid().is_some_and(|grid| grid.size.cells() > MODEST_CELLS);
    if is_vast { Ok(None) } else { world.live_area() }
}

/// The pattern as RLE, without its grid, so that it can be pasted anywhere.
fn for_clipboard(world: &mut dyn World) -> Result<String> {
    if world.count()?.population > (MODEST_CELLS / 16).into() {
        return Err(Error::argument("the pattern is too large for the clipboard; save it instead"));
    }
    let mut rle: Vec<u8> = Vec::new();
    world.write(&mut rle, WriteOptions::new(Format::Rle).for_plane(true))?;
    Ok(String::from_utf8_lossy(&rle).into_owned())
}

impl Worker {
    /// Serves commands until one quits or the device fails.
    pub fn run(mut setup: Setup, commands: &Receiver<Command>) -> Result<()> {
        let now = Instant::now();
        let density = setup.editor.world().soup().map(Soup::density);
        let mut worker = Self {
            sampler: Sampler::new(&setup.gpu, setup.picture.clone())?,
            theme: THEMES[0],
            pacer: Pacer::new(setup.frame, now),
            running: false,
            density: density.filter(|&density| density > 0.0).unwrap_or(0.5),
            commands_done: 0,
            stale: true,
            last_painted: now,
            painting: Duration::ZERO,
            unshown: false,
            uncounted: true,
            count: Count::default(),
            next_count: now,
            speedometer: Speedometer::starting(0, now),
            setup,
        };
        let outcome = panics::catch(|| worker.work(commands))
            .unwrap_or_else(|message| Err(Error::device(message)));
        // The cells may have outlived whatever failed.
        outcome.map_err(|mut error| {
            _ = files::save_drawings(&mut worker.setup.editor, |path| {
                error = error
                    .clone()
                    .advise(format_args!("the drawing is saved in {}", path.display()));
            });
            error
        })
    }

    fn work(&mut self, commands: &Receiver<Command>) -> Result<()> {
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
            if self.is_stepping() && Instant::now() >= self.pacer.next_due(self.is_on_plane()) {
                self.step()?;
            }
            if self.next_picture().is_some_and(|due| Instant::now() >= due) {
                self.paint()?;
            }
        }
    }

    fn is_on_plane(&self) -> bool {
        self.setup.editor.space().grid().is_none()
    }

    fn is_stepping(&self) -> bool {
        let is_hidden = self.unshown && self.last_painted.elapsed() > PATIENCE + self.painting;
        self.running && !is_hidden && !self.setup.editor.is_drawing()
    }

    fn next_picture(&self) -> Option<Instant> {
        (self.stale && !self.unshown).then(|| self.last_painted + self.setup.frame.mul_f32(0.9))
    }

    fn next_work(&self) -> Option<Instant> {
        self.is_stepping()
            .then(|| self.pacer.next_due(self.is_on_plane()))
            .into_iter()
            .chain(self.next_picture())
            .min()
    }

    /// Says whether to quit. Only a failed device is an error: other problems go to the window.
    fn serve(&mut self, command: Command) -> Result<bool> {
        self.commands_done += 1;
        self.stale |= !matches!(command, Command::Shown);
        self.uncounted |= !matches!(command, Command::Shown | Command::Look(_) | Command::Theme(_));
        // After a change, the engine may be far slower than it has been.
        if matches!(
            command,
            Command::Rule(_)
                | Command::Open(_)
                | Command::Stamp { .. }
                | Command::EndStroke
                | Command::Undo
        ) {
            self.pacer.restart(Instant::now());
        }
        let replacements = self.setup.editor.replacements();
        let outcome = self.carry_out(command);
        if self.setup.editor.replacements() != replacements {
            self.sampler.forget();
            self.restart_clock();
        }
        match outcome {
            Err(error) if error.kind() != ErrorKind::Device => {
                (self.setup.notify)(Notice::Problem(error));
                Ok(false)
            }
            outcome => outcome,
        }
    }

    fn carry_out(&mut self, command: Command) -> Result<bool> {
        let Setup { editor, notify, .. } = &mut self.setup;
        let topology = editor.soup_topology();
        let say = |message: String| notify(Notice::Message(message.into()));
        let saved = |path: PathBuf| say(format!("Saved {}", path.display()));
        match command {
            Command::Look(camera) => self.setup.camera = camera,
            Command::Theme(theme) => self.theme = theme,
            Command::Shown => self.unshown = false,
            Command::Run(running) => {
                self.running = running;
                self.restart_clock();
            }
            Command::Speed(speed) => self.pacer.speed = speed,
            Command::Step => self.advance(|world| world.advance(1))?,
            Command::Reset => editor.reset()?,
            Command::Clear => editor.clear()?,
            Command::Reseed => {
                editor.start_soup(Soup::new(Soup::fresh_seed(), self.density)?, topology)?
            }
            Command::Soup(soup, topology) => {
                editor.start_soup(soup, topology)?;
                self.density = soup.density();
            }
            Command::Builtin(name) => self.start_pattern(Pattern::named(name)?)?,
            Command::Open(path) => match files::open(&path)? {
                Dropped::Pattern(pattern) => self.start_pattern(*pattern)?,
                Dropped::Rule(rule) => {
                    editor.set_rule(rule)?;
                    say(format!("The rule is now {rule}"));
                }
            },
            Command::Rule(rule) => editor.set_rule(rule)?,
            Command::StrokeTo(place) => editor.stroke_to(place)?,
            Command::EndStroke => editor.end_stroke(),
            Command::Stamp { cells, corner } => editor.stamp(&cells, corner)?,
            Command::Undo if editor.undo()? => {}
            Command::Undo => say("There is nothing to undo".into()),
            Command::FindPattern => notify(Notice::Found(find_pattern(editor.world())?)),
            Command::Copy => notify(Notice::Copied(for_clipboard(editor.world())?)),
            Command::Save => saved(files::save_cells(editor)?),
            Command::SaveRule => saved(files::save_rule(&editor.world().rule())?),
            Command::Screenshot => self.take_screenshot()?,
            Command::Quit(Unsaved::Ask) if editor.has_unsaved_drawing() => {
                notify(Notice::Unsaved(Question::Current))
            }
            Command::Quit(Unsaved::Ask) if editor.shelved().is_some() => {
                notify(Notice::Unsaved(Question::Earlier))
            }
            Command::Quit(Unsaved::Save) => {
                files::save_drawings(editor, saved)?;
                return Ok(true);
            }
            Command::Quit(_) => return Ok(true),
        }
        Ok(false)
    }

    /// Starts again from a pattern, and tells the window its grid, its place and any notes.
    fn start_pattern(&mut self, pattern: Pattern) -> Result<()> {
        self.setup.editor.start_pattern(pattern)?;
        self.sampler.forget();
        self.paint()?;
        self.pass_on_notes(0);
        (self.setup.notify)(Notice::Found(find_pattern(self.setup.editor.world())?));
        Ok(())
    }

    fn advance(&mut self, step: impl FnOnce(&mut dyn World) -> Result<()>) -> Result<()> {
        let world = self.setup.editor.world_to_step()?;
        let known = world.notes_with_remedies().len();
        step(world)?;
        self.pass_on_notes(known);
        Ok(())
    }

    /// Tells the window the simulation's notes, after the first `known`.
    fn pass_on_notes(&mut self, known: usize) {
        for note in &self.setup.editor.world().notes_with_remedies()[known..] {
            (self.setup.notify)(Notice::Message(note.clone()));
        }
    }

    fn take_screenshot(&mut self) -> Result<()> {
        self.paint()?;
        let Setup { gpu, picture, camera, notify, .. } = &self.setup;
        let pixels = Canvas::capture(gpu, picture.clone(), camera)?;
        let path = files::save_screenshot(&pixels, camera.viewport)?;
        notify(Notice::Message(format!("Saved {}", path.display()).into()));
        Ok(())
    }

    fn restart_clock(&mut self) {
        let now = Instant::now();
        self.pacer.restart(now);
        self.speedometer = Speedometer::starting(self.setup.editor.world().generation(), now);
        self.next_count = now;
    }

    fn step(&mut self) -> Result<()> {
        let before = self.setup.editor.world().generation();
        match if self.is_on_plane() { self.step_plane(before) } else { self.step_grid() } {
            Err(error) if error.kind() != ErrorKind::Device => {
                (self.setup.notify)(Notice::Halted(error));
                self.running = false;
            }
            outcome => outcome?,
        }
        let has_stepped = self.setup.editor.world().generation() != before;
        self.stale |= has_stepped;
        self.uncounted |= has_stepped;
        Ok(())
    }

    fn step_grid(&mut self) -> Result<()> {
        let generations = self.pacer.take(Instant::now());
        if generations > 0 {
            let before = self.setup.editor.world().effort().time;
            self.advance(|world| world.advance(generations))?;
            let took = self.setup.editor.world().effort().time - before;
            self.pacer.record(generations, took, self.painting);
        }
        Ok(())
    }

    fn step_plane(&mut self, generation: u64) -> Result<()> {
        generation_after(generation, 1)?;
        let start = Instant::now();
        let target = generation.saturating_add(self.pacer.due_on_plane(start, generation));
        // Stepping gets at least as long as showing it takes.
        let deadline = start + self.painting.max(self.setup.frame / 2);
        while self.setup.editor.world().generation() < target && Instant::now() < deadline {
            self.advance(|world| world.advance_briefly(target - world.generation()))?;
        }
        self.pacer.repay(self.setup.editor.world().generation() - generation);
        Ok(())
    }

    fn paint(&mut self) -> Result<()> {
        let start = Instant::now();
        let Setup { editor, camera, notify, .. } = &mut self.setup;
        let soup_topology = editor.soup_topology();
        let world = editor.world();
        let space = world.space();
        let generation = world.generation();
        if camera.space != space {
            *camera = Camera::new(space, camera.viewport);
        }
        self.sampler.sample(world, *camera, self.theme)?;
        if self.uncounted && (!self.running || start >= self.next_count) {
            self.uncounted = false;
            let counting = Instant::now();
            self.count = world.count()?;
            // Counting takes at most a tenth of the time.
            self.next_count = counting + counting.elapsed() * 10;
        }
        if self.running {
            self.speedometer.observe(generation, start);
        }
        notify(Notice::Painted(Box::new(Status {
            commands_done: self.commands_done,
            space,
            soup_topology,
            rule: world.rule(),
            soup: world.soup(),
            name: world.name().map(str::to_owned),
            generation,
            count: self.count,
            rate: self.speedometer.rate,
            engine: world.engine(),
            method: world.method(),
        })));
        self.stale = false;
        self.unshown = true;
        self.last_painted = start;
        self.painting = start.elapsed();
        Ok(())
    }
}
