//! The outputs that the arguments ask for, checked before anything is read or built.

use std::path::{Path, PathBuf};

use super::output::Output;
use crate::cli::args::RunArgs;
use crate::cli::values::ScaleChoice;
use crate::error::{Error, Result};
use crate::format::{Format, Framing, Medium, Target, WriteOptions};
use crate::grid::Size;

const SLIDE_WIDTH: u32 = 1280;
const SLIDE_HEIGHT: u32 = 720;

pub struct Plan {
    pub grids: Vec<GridFile>,
    pub animations: Vec<(Output, Medium)>,
    pub plot: Option<Output>,
    pub stats: Option<Output>,
    pub checkpoint: Option<Output>,
    pub framing: Framing,
}

/// An output that gets the cells at the end.
pub struct GridFile {
    pub output: Output,
    pub options: WriteOptions,
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Plan {
    pub fn check(args: &RunArgs) -> Result<Self> {
        let is_for_slide =
            args.scale == Some(ScaleChoice::Slide) || args.grid_lines || args.fps.is_some();
        let framing = Framing {
            region: args.region,
            scale: match args.scale {
                Some(ScaleChoice::Exact(scale)) => Some(scale),
                Some(ScaleChoice::Slide) | None => None,
            },
            fit: is_for_slide.then(|| Size::clamped(SLIDE_WIDTH, SLIDE_HEIGHT)),
            has_grid_lines: args.grid_lines,
            frame_rate: args.fps,
        };
        let (animations, stills): (Vec<&PathBuf>, Vec<&PathBuf>) =
            args.outputs.iter().partition(|path| has_extension(path, "gif"));
        let options = |path: &Path| match Target::new(path) {
            _ if path == "-" => Ok(WriteOptions::new(Format::Board)),
            target => Ok(target.map_err(|error| error.advise("or .gif"))?.options.framed(framing)),
        };
        let options =
            stills.iter().map(|path| options(path)).collect::<Result<Vec<WriteOptions>>>()?;
        let has_still_picture = options.iter().any(|options| options.format == Format::Png);
        check_flags(args, has_still_picture, !animations.is_empty())?;

        let mut animations: Vec<(&PathBuf, Medium)> =
            animations.into_iter().map(|path| (path, Medium::Gif)).collect();
        if let Some(path) = &args.frames {
            animations.push((path, Medium::for_frames(path)?));
        }
        let open = |path: &Option<PathBuf>| path.as_deref().map(Output::new).transpose();
        let grid_file = |(path, options): (&PathBuf, WriteOptions)| {
            Ok(GridFile { output: Output::new(path)?, options })
        };
        let mut plan = Self {
            grids: stills.into_iter().zip(options).map(grid_file).collect::<Result<_>>()?,
            animations: animations
                .into_iter()
                .map(|(path, medium)| Ok((Output::new(path)?, medium)))
                .collect::<Result<_>>()?,
            plot: open(&args.plot)?,
            stats: open(&args.stats)?,
            checkpoint: open(&args.checkpoint)?,
            framing,
        };
        // A file comes before any stream, which may wait for its reader.
        plan.grids.sort_by_key(|grid| grid.output.destination.file().is_none());
        plan.check_purposes(args)?;
        plan.stats.iter_mut().chain(&mut plan.checkpoint).try_for_each(Output::claim)?;
        Ok(plan)
    }

    /// Fails if one file would have to hold two things. Only cells may replace the pattern.
    fn check_purposes(&self, args: &RunArgs) -> Result<()> {
        let mut uses: Vec<(&Output, Purpose)> = Vec::new();
        uses.extend(
            self.grids.iter().map(|grid| (&grid.output, Purpose::Cells(grid.options.format))),
        );
        uses.extend(
            self.checkpoint.iter().map(|output| (output, Purpose::Cells(Format::Snapshot))),
        );
        uses.extend(self.animations.iter().map(|(output, _)| (output, Purpose::Animation)));
        uses.extend(self.plot.iter().map(|output| (output, Purpose::Plot)));
        uses.extend(self.stats.iter().map(|output| (output, Purpose::Statistics)));
        for &(output, purpose) in &uses {
            let destination = &output.destination;
            let is_same = |other: &Output| {
                destination.file().is_some() && other.destination == *destination
                    || output.path == Path::new("-") && other.path == output.path
            };
            let is_pattern = output.is_pattern(args);
            let is_rule = args
                .world
                .rule
                .as_deref()
                .is_some_and(|rule| destination.is_same_file(rule.as_ref()));
            let is_shared = uses
                .iter()
                .any(|&(other, other_purpose)| other_purpose != purpose && is_same(other));
            if is_shared || is_rule || is_pattern && !matches!(purpose, Purpose::Cells(_)) {
                return Err(Error::argument("it is given for two different purposes")
                    .at(output.path.display()));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Cells(Format),
    Animation,
    Plot,
    Statistics,
}

fn check_flags(args: &RunArgs, has_still_picture: bool, has_animation: bool) -> Result<()> {
    let has_picture = has_still_picture || has_animation;
    let has_samples =
        has_animation || args.stats.is_some() || args.plot.is_some() || args.frames.is_some();
    let idle_flags = [
        (
            !has_picture
                && (args.scale.is_some() || args.region.is_some() && args.frames.is_none()),
            "--scale and --region apply to pictures; add -o FILE.png or -o FILE.gif",
        ),
        (
            !has_picture && args.grid_lines,
            "--grid-lines applies to pictures; add -o FILE.png or -o FILE.gif",
        ),
        (!has_animation && args.fps.is_some(), "--fps applies to an animation; add -o FILE.gif"),
        (
            !has_samples && args.every.is_some(),
            "--every spaces samples; add --stats FILE.csv, --plot FILE.svg, --frames FILE or -o FILE.gif",
        ),
    ];
    if let Some((_, cause)) = idle_flags.into_iter().find(|&(is_idle, _)| is_idle) {
        return Err(Error::argument(cause));
    }
    if let Some(plot) =
        args.plot.as_deref().filter(|&plot| plot != "-" && !has_extension(plot, "svg"))
    {
        return Err(
            Error::argument("--plot writes SVG, so its name must end in .svg").at(plot.display())
        );
    }
    let is_not_snapshot = |path: &&Path| {
        *path == "-"
            || Target::new(path).is_ok_and(|target| target.options.format != Format::Snapshot)
    };
    match args.checkpoint.as_deref().filter(is_not_snapshot) {
        Some(path) => Err(Error::argument(
            "a checkpoint is a snapshot in a file; give it the extension .lgrid",
        )
        .at(path.display())),
        None => Ok(()),
    }
}
