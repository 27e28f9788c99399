//! `lifegrid identify`.

use crate::cli::print::{self, labelled};
use crate::cli::search_args::IdentifyArgs;
use crate::cli::world::{resolve_pattern, resolve_rule};
use crate::error::{Located, Result};
use crate::format::ReadOptions;
use crate::grid::Space;
use crate::plane::PlaneBuilder;
use crate::rule::named;
use crate::simulation::{Simulation, World};

pub fn identify(args: &IdentifyArgs) -> Result<()> {
    let mut description = Simulation::builder().space(Space::Plane);
    let spec = args.rule.as_deref().map(resolve_rule).transpose()?;
    description.rule = spec.map(|spec| spec.rule);
    let pattern =
        resolve_pattern(&args.pattern, ReadOptions::new(), args.format, args.alive.as_deref())?;
    let mut plane = PlaneBuilder(description.pattern(pattern.clone())).build()?;
    plane.notes_with_remedies().iter().cloned().for_each(print::note);
    let named_space = spec.or(pattern.rule_spec().and_then(Result::ok)).map(|spec| spec.space);
    if let Some(space) = named_space.filter(|&space| space != Space::Plane) {
        print::note(format!("it is identified on the plane, and not on its grid ({space})"));
    }
    let identity = plane.identify(args.generations).at(pattern.label())?;
    if args.json {
        return print::line(print::as_json(&identity)?);
    }
    let mut fields: Vec<(&str, String)> = Vec::new();
    fields.extend(pattern.name().map(|name| ("pattern", name.to_owned())));
    fields.push(("rule", named::label(&plane.rule())));
    fields.extend(identity.verdict.in_words("a larger -n gives it longer"));
    print::line(labelled(&fields))
}
