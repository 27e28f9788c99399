//! `lifegrid identify`.

use serde::Serialize;

use crate::cli::print::{self, labelled};
use crate::cli::search_args::IdentifyArgs;
use crate::cli::world::{resolve_pattern, resolve_rule};
use crate::error::{Located, Result};
use crate::format::ReadOptions;
use crate::grid::Space;
use crate::objects::{self, Identity, Motion};
use crate::plane::PlaneBuilder;
use crate::rule::{Rule, named};
use crate::simulation::{CancelToken, Simulation, World};
use crate::sys::AsText;

/// The first six keys are always there, and null where they do not apply.
#[derive(Serialize)]
struct Report {
    rule: AsText<Rule>,
    kind: &'static str,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    apgcode: Option<String>,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Object {
        speed: Option<String>,
        min_population: u64,
        max_population: u64,
        heat: f64,
        min_rule: String,
        max_rule: String,
        min_life_like_rule: Option<String>,
        max_life_like_rule: Option<String>,
    },
    Other {
        generation: u64,
        population: u64,
        objects: Vec<Found>,
    },
}

#[derive(Serialize)]
struct Found {
    apgcode: String,
    count: usize,
}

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
    let rule = plane.rule();
    let identity =
        objects::identify(&plane.all_cells(), rule, args.generations, &CancelToken::new())
            .at(pattern.label())?;
    if args.json {
        return print::line(print::as_json(&Report::of(&identity, rule))?);
    }
    let mut fields: Vec<(&str, String)> = Vec::new();
    fields.extend(pattern.name().map(|name| ("pattern", name.to_owned())));
    fields.push(("rule", named::label(&rule)));
    fields.extend(identity.in_words("a larger -n gives it longer"));
    print::line(labelled(&fields))
}

impl Report {
    fn of(identity: &Identity, rule: Rule) -> Self {
        let (object, details) = match identity {
            Identity::Object(object) => {
                let details = Details::Object {
                    speed: object.motion.speed(),
                    min_population: *object.populations.start(),
                    max_population: *object.populations.end(),
                    heat: object.heat,
                    min_rule: object.rules[0].notation(),
                    max_rule: object.rules[1].notation(),
                    min_life_like_rule: object.life_like_rules.map(|[least, _]| least.notation()),
                    max_life_like_rule: object.life_like_rules.map(|[_, most]| most.notation()),
                };
                (Some(object), details)
            }
            &Identity::Other { generation, population, .. } => {
                let found = |(code, count): (&str, usize)| Found { apgcode: code.into(), count };
                let objects = identity.ash().into_iter().map(found).collect();
                (None, Details::Other { generation, population, objects })
            }
        };
        let motion: Option<Motion> = object.map(|object| object.motion);
        Self {
            rule: AsText(rule),
            kind: identity.kind(),
            period: motion.map(|motion| motion.period),
            dx: motion.map(|motion| motion.dx),
            dy: motion.map(|motion| motion.dy),
            apgcode: object.map(|object| object.apgcode.clone()),
            details,
        }
    }
}
