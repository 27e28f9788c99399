//! Turning the options that commands share into patterns, rules and descriptions of worlds.

use std::io;
use std::path::Path;

use super::args::{Border, WorldArgs};
use super::print;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Pattern, ReadOptions};
use crate::grid::{Edges, Size, Soup, Space};
use crate::rule::{Rule, RuleSet, RuleSpec};
use crate::simulation::{Kernel, Processor, SimulationBuilder};

const DEFAULT_DENSITY: f64 = 0.5;

/// A world that is ready to be built.
pub struct Setting {
    pub builder: SimulationBuilder,
    /// What it starts from, unless that is a soup.
    pub pattern: Option<Pattern>,
}

impl WorldArgs {
    /// Applies the engine's options alone. A cluster's other ranks need no more than this.
    pub fn with_engine(&self, base: SimulationBuilder) -> Result<SimulationBuilder> {
        if self.engine == Processor::Cpu && (self.kernel != Kernel::Auto || self.adapter.is_some())
        {
            return Err(Error::argument(
                "--kernel and --adapter choose within the GPU engine, so they conflict with --engine cpu",
            ));
        }
        let mut builder = base.processor(self.engine).kernel(self.kernel);
        if let Some(name) = &self.adapter {
            builder = builder.adapter(name);
        }
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        if let Some(bytes) = self.memory {
            builder = builder.memory(bytes);
        }
        Ok(builder)
    }

    /// Applies the rule, the size and the edges. A flag outranks the rule's suffix.
    fn with_grid(&self, mut builder: SimulationBuilder) -> Result<SimulationBuilder> {
        if let Some(RuleSpec { rule, space }) =
            self.rule.as_deref().map(resolve_rule).transpose()?
        {
            builder = builder.rule(rule);
            if space != Space::Plane {
                builder = builder.space(space);
            }
        }
        if let Some(size) = self.size {
            builder = builder.size(size);
        }
        match self.edges {
            None => Ok(builder),
            Some(Border::Finite(edges)) => Ok(builder.edges(edges)),
            Some(Border::Unbounded) if self.size.is_some() && self.pattern.is_some() => {
                Err(Error::argument(
                    "--size makes a finite grid for a pattern, so it conflicts with --edges unbounded",
                ))
            }
            Some(Border::Unbounded) => Ok(builder.space(Space::Plane)),
        }
    }

    /// Applies every option, and reads the files that they name.
    pub fn resolve(&self, base: SimulationBuilder, options: ReadOptions) -> Result<Setting> {
        let builder = self.with_grid(self.with_engine(base)?)?;
        let Some(path) = &self.pattern else {
            let seed = self.seed.unwrap_or_else(Soup::fresh_seed);
            let soup = Soup::new(seed, self.density.unwrap_or(DEFAULT_DENSITY))?;
            return Ok(Setting { builder: builder.soup(soup), pattern: None });
        };
        let pattern = resolve_pattern(path, options, self.format, self.alive.as_deref())?;
        // A restarted job may repeat the options that made its snapshot.
        let soup = pattern.soup();
        let differs = self.seed.is_some_and(|seed| Some(seed) != soup.map(Soup::seed))
            || self.density.is_some_and(|density| Some(density) != soup.map(Soup::density));
        if differs {
            return Err(Error::argument(format!(
                "--seed and --density make a soup, so they cannot be used with {}",
                pattern.label()
            )));
        }
        Ok(Setting { builder: builder.pattern(pattern.clone()), pattern: Some(pattern) })
    }
}

/// Prints the options that give a soup again. `size` is the soup's, if it does not fill a grid.
pub fn tell_how_to_repeat(soup: Soup, size: Size, spec: RuleSpec) {
    let rule = spec.rule.name().map_or_else(|| spec.rule.to_string(), str::to_owned);
    let world = match spec.space {
        Space::Plane => format!("--size {size} --edges unbounded --rule {rule}"),
        Space::Grid(grid) if matches!(grid.edges, Edges::Torus) => {
            format!("--size {} --rule {rule}", grid.size)
        }
        Space::Grid(grid) if matches!(grid.edges, Edges::Dead) => {
            format!("--size {} --edges dead --rule {rule}", grid.size)
        }
        Space::Grid(_) | Space::Strip(_) => format!("--rule \"{spec}\""),
    };
    let density = Some(soup.density()).filter(|&density| density != DEFAULT_DENSITY);
    let density = density.map(|density| format!(" --density {density}")).unwrap_or_default();
    print::note(format!("{world}{density} --seed {} repeats this soup", soup.seed()));
}

/// What PATTERN means: a file, `-` for standard input, or a name.
pub fn resolve_pattern(
    argument: &Path,
    mut options: ReadOptions,
    format: Option<Format>,
    alive: Option<&str>,
) -> Result<Pattern> {
    if let Some(format) = format {
        options = options.format(format);
    }
    if let Some(marks) = alive {
        options = options.alive(marks);
    }
    if argument == "-" {
        return options.read_labelled(io::stdin().lock(), "standard input");
    }
    let pattern = options.resolve(argument)?;
    if format.is_none()
        && pattern.is_shaped_like_a_table()
        && argument.is_file()
        && Rule::open(argument).is_ok()
    {
        print::note(format!(
            "{} is read as a board; if it is a rule's table, give it to --rule",
            pattern.label()
        ));
    }
    Ok(pattern)
}

pub fn resolve_rule(argument: &str) -> Result<RuleSpec> {
    RuleSpec::resolve(argument).map_err(|error| as_usage(error, argument))
}

pub fn resolve_rule_sets(arguments: &[String]) -> Result<RuleSet> {
    arguments.iter().try_fold(RuleSet::default(), |rules, argument| {
        let more =
            argument.parse().map_err(|error| as_usage(error, argument.trim_start_matches('@')));
        Ok(rules.chain(more?))
    })
}

/// A bad rule string is wrong usage. A bad file is a failure.
fn as_usage(error: Error, argument: &str) -> Error {
    match error.kind() {
        ErrorKind::Rule if !Path::new(argument).exists() => Error::argument(error.to_string()),
        _ => error,
    }
}
