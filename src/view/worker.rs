//! The simulation's thread. The window never waits for it, so input is prompt at any speed.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::camera::Camera;
use super::draw::{Canvas, Sampler, SharedPicture};
use super::messages::{Command, Notice, Status, Unsaved};
use super::pacing::Pacer;
use super::session::{Opened, Session, files};
use super::theme::{THEMES, Theme};
use crate::engine::Kernel;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Pattern;
use crate::gpu::Gpu;
use crate::grid::Soup;

/// If a picture goes unshown for this long, the window is hidden, and stepping waits for it.
const PATIENCE: Duration = Duration::from_millis(700);
const RATE_INTERVAL: Duration = Duration::from_millis(500);

/// What the thread is started with.
pub struct Setup {
    pub gpu: Gpu,
    pub session: Session,
    pub picture: SharedPicture,
    pub camera: Camera,
    pub kernel: Kernel,
    pub frame: Duration,
    /// For compiled circuits to come back through.
    pub commands: Sender<Command>,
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
    /// The latest population with its generation, and when it may be counted again.
    census: ((u64, u64), Instant),
    /// The measured rate, and the generation and time from which the next is measured.
    rate: (f64, u64, Instant),
    /// Whether a circuit is being compiled, or has failed to.
    circuit_pending: bool,
}

impl Worker {
    /// Serves commands until one quits or the device fails.
    pub fn run(setup: Setup, commands: &Receiver<Command>) -> Result<()> {
        let now = Instant::now();
        let mut worker = Self {
            sampler: Sampler::new(&setup.gpu, setup.picture.clone())?,
            theme: THEMES[0],
            pacer: Pacer::new(setup.frame, now),
            running: false,
            density: setup
                .session
                .simulation
                .provenance
                .soup
                .map(Soup::density)
                .filter(|&density| density > 0.0)
                .unwrap_or(0.5),
            commands_done: 0,
            stale: true,
            last_painted: now,
            painting: Duration::ZERO,
            unshown: false,
            uncounted: true,
            census: ((0, 0), now),
            rate: (0.0, 0, now),
            circuit_pending: false,
            setup,
        };
        let outcome = crate::panics::catch(|| worker.work(commands))
            .unwrap_or_else(|message| Err(Error::device(message)));
        // The cells may have outlived whatever failed.
        outcome.map_err(|error| {
            match worker.setup.session.unsaved.then(|| worker.setup.session.save()) {
                Some(Ok(path)) => {
                    error.advise(format_args!("the drawing is saved in {}", path.display()))
                }
                _ => error,
            }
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
            if self.is_stepping() && Instant::now() >= self.pacer.next_due() {
                self.step()?;
            }
            if self.next_picture().is_some_and(|due| Instant::now() >= due) {
                self.paint()?;
            }
        }
    }

    fn is_stepping(&self) -> bool {
        let is_hidden = self.unshown && self.last_painted.elapsed() > PATIENCE + self.painting;
        self.running && !is_hidden && !self.setup.session.is_drawing()
    }

    fn next_picture(&self) -> Option<Instant> {
        (self.stale && !self.unshown).then(|| self.last_painted + self.setup.frame.mul_f32(0.9))
    }

    fn next_work(&self) -> Option<Instant> {
        self.is_stepping()
            .then(|| self.pacer.next_due())
            .into_iter()
            .chain(self.next_picture())
            .min()
    }

    /// Says whether to quit. Only a failed device is an error: other problems go to the window.
    fn serve(&mut self, command: Command) -> Result<bool> {
        self.commands_done += u64::from(!matches!(command, Command::Circuit(..)));
        self.stale |= !matches!(command, Command::Shown);
        self.uncounted |= !matches!(command, Command::Shown | Command::Look(_) | Command::Theme(_));
        // After a change, the engine may be far slower than it has been.
        if matches!(
            command,
            Command::Rule(_)
                | Command::Open(_)
                | Command::Stamp(..)
                | Command::EndStroke
                | Command::Undo
        ) {
            self.pacer.restart(Instant::now());
        }
        let replacements = self.setup.session.replacements;
        let outcome = self.carry_out(command);
        if self.setup.session.replacements != replacements {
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
        let Setup { session, notify, .. } = &mut self.setup;
        let size = session.simulation.size();
        let edges = session.simulation.edges();
        let saved = |path: std::path::PathBuf| Notice::Message(format!("Saved {}", path.display()));
        match command {
            Command::Look(camera) => self.setup.camera = camera,
            Command::Theme(theme) => self.theme = theme,
            Command::Shown => self.unshown = false,
            Command::Run(running) => {
                self.running = running;
                self.restart_clock();
            }
            Command::Speed(speed) => self.pacer.speed = speed,
            Command::Step => session.advance(1)?,
            Command::Reset => session.reset()?,
            Command::Clear => session.start_soup(Soup::EMPTY, size, edges)?,
            Command::Reseed => {
                session.start_soup(Soup::new(Soup::fresh_seed(), self.density)?, size, edges)?
            }
            Command::Soup(soup, size, edges) => {
                session.start_soup(soup, size, edges)?;
                self.density = soup.density();
            }
            Command::Builtin(name) => {
                session.start_pattern(Pattern::named(name)?)?;
                self.announce_pattern()?;
            }
            Command::Open(path) => match session.open(&path)? {
                Opened::Pattern => self.announce_pattern()?,
                Opened::Rule => notify(Notice::Message(format!(
                    "The rule is now {}",
                    session.simulation.rule()
                ))),
            },
            Command::Rule(rule) => session.set_rule(rule)?,
            Command::StrokeTo(place) => session.stroke_to(place)?,
            Command::EndStroke => session.end_stroke(),
            Command::Stamp(stamp, corner) => session.stamp(&stamp, corner)?,
            Command::Undo if session.undo()? => {}
            Command::Undo => notify(Notice::Message("There is nothing to undo".into())),
            Command::FindPattern => notify(Notice::Found(session.pattern_bounds()?)),
            Command::Copy => notify(Notice::Copied(session.as_rle()?)),
            Command::Save => notify(saved(session.save()?)),
            Command::SaveRule => notify(saved(files::save_rule(&session.simulation.rule())?)),
            Command::Screenshot => {
                self.paint()?;
                let Setup { gpu, picture, camera, notify, .. } = &self.setup;
                notify(saved(files::save_screenshot(
                    &Canvas::capture(gpu, picture.clone(), camera)?,
                    camera.viewport,
                )?));
            }
            Command::Quit(Unsaved::Ask) if session.unsaved => notify(Notice::Unsaved),
            Command::Quit(Unsaved::Save) if session.unsaved => {
                notify(saved(session.save()?));
                return Ok(true);
            }
            Command::Quit(_) => return Ok(true),
            Command::Circuit(world, kernel) => {
                // After a failure the flag stays set, and the table kernel carries on.
                let kernel = (*kernel).map_err(|error| {
                    Error::rule(format!("the circuit kernel is not available: {error}"))
                })?;
                self.circuit_pending = false;
                if let Some(engine) =
                    session.simulation.engine.as_gpu().filter(|_| world == session.world)
                {
                    engine.install(kernel);
                }
            }
        }
        Ok(false)
    }

    /// Tells the window about a pattern's grid, where its cells are, and any notes.
    fn announce_pattern(&mut self) -> Result<()> {
        self.sampler.forget();
        self.paint()?;
        let Setup { session, notify, .. } = &mut self.setup;
        session.simulation.notes().iter().for_each(|note| notify(Notice::Message(note.clone())));
        notify(Notice::Found(session.pattern_bounds()?));
        Ok(())
    }

    fn restart_clock(&mut self) {
        let now = Instant::now();
        self.pacer.restart(now);
        self.rate = (0.0, self.setup.session.simulation.generation(), now);
        self.census.1 = now;
    }

    fn step(&mut self) -> Result<()> {
        let generations = self.pacer.take(Instant::now());
        if generations == 0 {
            return Ok(());
        }
        // Waiting for a frame on the same device must not be timed as stepping.
        if self.setup.session.simulation.engine.as_gpu().is_some() {
            self.setup.gpu.run(self.setup.gpu.encoder())?;
        }
        let before = self.setup.session.simulation.effort().time;
        match self.setup.session.advance(generations) {
            Err(error) if error.kind() != ErrorKind::Device => {
                (self.setup.notify)(Notice::Problem(error));
                self.running = false;
                return Ok(());
            }
            outcome => outcome?,
        }
        self.pacer.record(
            generations,
            self.setup.session.simulation.effort().time - before,
            self.painting,
        );
        self.stale = true;
        self.uncounted = true;
        if !self.circuit_pending
            && (self.pacer.is_strained() || self.setup.kernel == Kernel::Circuit)
        {
            let Setup { session, commands, .. } = &mut self.setup;
            if let Some(job) =
                session.simulation.engine.as_gpu().and_then(|engine| engine.circuit_job())
            {
                let world = session.world;
                let commands = commands.clone();
                std::thread::spawn(move || {
                    _ = commands.send(Command::Circuit(world, Box::new(job())))
                });
                self.circuit_pending = true;
            }
        }
        Ok(())
    }

    fn paint(&mut self) -> Result<()> {
        let start = Instant::now();
        let Setup { session, camera, notify, .. } = &mut self.setup;
        let simulation = &mut session.simulation;
        let size = simulation.size();
        let edges = simulation.edges();
        let generation = simulation.generation();
        if (camera.grid, camera.edges) != (size, edges) {
            *camera = Camera::new(size, edges, camera.viewport);
        }
        self.sampler.sample(simulation, *camera, self.theme)?;
        if self.uncounted && (!self.running || start >= self.census.1) {
            self.uncounted = false;
            let counting = Instant::now();
            // Counting takes at most a tenth of the time.
            self.census =
                ((generation, simulation.population()?), counting + counting.elapsed() * 10);
        }
        let (_, since, then) = self.rate;
        if self.running && start - then.min(start) >= RATE_INTERVAL {
            self.rate = (
                generation.saturating_sub(since) as f64 / (start - then).as_secs_f64(),
                generation,
                start,
            );
        }
        notify(Notice::Painted(Box::new(Status {
            commands_done: self.commands_done,
            size,
            edges,
            rule: simulation.rule(),
            soup: simulation.provenance.soup,
            name: simulation.provenance.credits.name.clone(),
            generation,
            population: self.census.0,
            rate: self.rate.0,
            engine: simulation.engine.describe(),
        })));
        self.stale = false;
        self.unshown = true;
        self.last_painted = start;
        self.painting = start.elapsed();
        Ok(())
    }
}
