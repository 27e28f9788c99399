//! `lifegrid identify`.

use serde::Serialize;

use crate::cli::print::{self, labelled};
use crate::cli::search_args::IdentifyArgs;
use crate::cli::world::{resolve_pattern, resolve_rule};
use crate::error::{Located, Result};
use crate::grid::Space;
use crate::objects::{self, Fate, Identity, Motion, Object};
use crate::plane::PlaneBuilder;
use crate::rule::{Rule, named};
use crate::simulation::{Simulation, World};
use crate::sys::{AsText, text};

/// Kinds of object that are listed in words.
const MOST_LISTED: usize = 40;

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
    let pattern = resolve_pattern(&args.pattern, args.format, args.alive.as_deref())?;
    let mut plane = PlaneBuilder(description.pattern(pattern.clone())).build()?;
    plane.notes_with_remedies().iter().cloned().for_each(print::note);
    let named_space = spec.or(pattern.rule_spec().and_then(Result::ok)).map(|spec| spec.space);
    if let Some(space) = named_space.filter(|&space| space != Space::Plane) {
        print::note(format!("it is identified on the plane, and not on its grid ({space})"));
    }
    let identity =
        objects::identify(&plane.all_cells(), plane.rule(), args.generations).at(pattern.label())?;
    let report = match identity {
        Identity::Object(object) => of_object(*object, plane.rule()),
        Identity::Other { fate, generation, population } => {
            let (kind, objects) = of_fate(fate);
            let details = Details::Other { generation, population, objects };
            Report {
                rule: AsText(plane.rule()),
                kind,
                period: None,
                dx: None,
                dy: None,
                apgcode: None,
                details,
            }
        }
    };
    print::line(if args.json { print::as_json(&report)? } else { in_words(report, pattern.name()) })
}

fn of_object(object: Object, rule: Rule) -> Report {
    let Object { motion, apgcode, populations, heat, rules, life_like_rules } = object;
    let Motion { period, dx, dy } = motion;
    let kind = match period {
        _ if motion.moves() => "spaceship",
        1 => "still life",
        _ => "oscillator",
    };
    let details = Details::Object {
        speed: motion.speed(),
        min_population: *populations.start(),
        max_population: *populations.end(),
        heat,
        min_rule: rules[0].notation(),
        max_rule: rules[1].notation(),
        min_life_like_rule: life_like_rules.map(|[least, _]| least.notation()),
        max_life_like_rule: life_like_rules.map(|[_, most]| most.notation()),
    };
    Report {
        rule: AsText(rule),
        kind,
        period: Some(period),
        dx: Some(dx),
        dy: Some(dy),
        apgcode: Some(apgcode),
        details,
    }
}

fn of_fate(fate: Fate) -> (&'static str, Vec<Found>) {
    match fate {
        Fate::Settled(mut ash) => {
            ash.objects.sort_unstable();
            let kinds = ash.objects.chunk_by(PartialEq::eq);
            let mut found: Vec<Found> = kinds
                .map(|same| Found { apgcode: same[0].to_string(), count: same.len() })
                .collect();
            found.sort_by_key(|found| std::cmp::Reverse(found.count));
            (if found.is_empty() { "dies" } else { "settles" }, found)
        }
        Fate::Grows | Fate::Explodes => ("grows", Vec::new()),
        Fate::Unsettled => ("unknown", Vec::new()),
    }
}

fn in_words(report: Report, name: Option<&str>) -> String {
    let mut fields: Vec<(&str, String)> =
        name.map(|name| ("pattern", name.to_owned())).into_iter().collect();
    fields.push(("rule", named::label(&report.rule.0)));
    match report.details {
        Details::Object {
            speed,
            min_population,
            max_population,
            heat,
            min_rule,
            max_rule,
            min_life_like_rule,
            max_life_like_rule,
        } => {
            fields.push(("kind", report.kind.into()));
            fields.extend(report.period.map(|period| ("period", text::grouped(period))));
            if let (Some(speed), Some(dx), Some(dy)) = (speed, report.dx, report.dy) {
                fields.push(("speed", format!("{speed}: it moves by ({dx}, {dy}) in each period")));
            }
            let mut populations =
                vec![text::grouped(min_population), text::grouped(max_population)];
            populations.dedup();
            fields.push(("population", populations.join(" to ")));
            fields.push(("heat", format!("{heat:.2}")));
            fields.extend(report.apgcode.map(|code| ("apgcode", code)));
            fields.push(("rules", format!("{min_rule} to {max_rule}")));
            if let (Some(least), Some(most)) = (min_life_like_rule, max_life_like_rule) {
                fields.push(("life-like", format!("{least} to {most}")));
            }
        }
        Details::Other { generation, population, objects } => {
            let generation = text::grouped(generation);
            let population = text::grouped(population);
            let verdict = match report.kind {
                "dies" => format!("it dies out at generation {generation}"),
                "settles" => format!(
                    "it settles into objects; its population repeats from generation {generation}"
                ),
                "grows" => format!("it grows, to {population} cells by generation {generation}"),
                _ => format!(
                    "unknown: gave up at generation {generation}, with {population} cells; a larger -n gives it longer"
                ),
            };
            fields.push(("kind", verdict));
            let mut lines: Vec<String> = objects
                .iter()
                .take(MOST_LISTED)
                .map(|found| format!("{} x {}", text::grouped(found.count), found.apgcode))
                .collect();
            lines.extend(
                (objects.len() > MOST_LISTED).then(|| "and more, which --json lists".into()),
            );
            fields.extend((!lines.is_empty()).then(|| ("objects", lines.join("\n"))));
        }
    }
    labelled(&fields)
}
