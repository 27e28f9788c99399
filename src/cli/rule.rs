//! `lifegrid rule`: explains a rule, or lists the named ones.

use serde::Serialize;

use super::args::RuleArgs;
use super::print::{self, labelled};
use super::world;
use crate::circuit;
use crate::error::Result;
use crate::grid::Space;
use crate::rule::other_names::OTHER_NAMES;
use crate::rule::{CENTRE, ENTRIES, Rule, RuleSpec, Symmetry, named};
use crate::sys::AsText;

pub fn run(args: &RuleArgs) -> Result<()> {
    match (args.rule.as_deref().map(world::resolve_rule).transpose()?, args.json) {
        (Some(spec), true) => print::line(print::as_json(&Report::of(&spec.rule)?)?),
        (Some(spec), false) => print::line(explain(spec)?),
        (None, true) => {
            let reports = named::all().iter().map(|named| Report::of(&named.rule));
            print::line(print::as_json(&reports.collect::<Result<Vec<Report>>>()?)?)
        }
        (None, false) => print::line(list()),
    }
}

/// What `--json` prints for a rule.
#[derive(Serialize)]
struct Report {
    name: Option<&'static str>,
    rule: String,
    map: String,
    table: String,
    symmetry: AsText<Symmetry>,
    gates: usize,
    description: Option<&'static str>,
}

impl Report {
    fn of(rule: &Rule) -> Result<Self> {
        Ok(Self {
            name: rule.name(),
            rule: rule.notation(),
            map: rule.map_string(),
            table: rule.digits(),
            symmetry: AsText(rule.symmetry()),
            gates: circuit::compile(rule)?.gates(),
            description: named::identify(rule).map(|named| named.about.as_str()),
        })
    }
}

fn list() -> String {
    let line = |named: &named::NamedRule| {
        let notation = named.rule.to_string();
        let notation = if notation.len() > 20 { "(a table)" } else { &notation };
        format!(
            "{:20}{notation:15}{}.\n",
            named.name,
            named.about.split(". ").next().unwrap_or_default().trim_end_matches('.')
        )
    };
    let others: Vec<&str> = OTHER_NAMES.iter().map(|&(name, _)| name).collect();
    format!(
        "{}\n{}\n\n`lifegrid rule NAME` says more, and `lifegrid --rule NAME` shows it.",
        named::all().iter().map(line).collect::<String>(),
        labelled(&[("also", others.join(", "))])
    )
}

fn explain(spec: RuleSpec) -> Result<String> {
    let rule = &spec.rule;
    let mut fields: Vec<(&str, String)> = vec![("rule", rule.to_string())];
    if spec.space != Space::Plane {
        fields.push(("grid", spec.space.to_string()));
    }
    if let Some(named) = named::identify(rule) {
        fields.push(("name", format!("{} ({})", named.name, named.title)));
        fields.push(("about", named.about.clone()));
        fields.push((
            "try",
            format!(
                "lifegrid --rule {} --seed {} --density {}",
                named.name, named.seed, named.density
            ),
        ));
    }
    let own_notation = rule.notation();
    let other_names = OTHER_NAMES.iter().filter(|(_, notation)| *notation == own_notation);
    fields.extend(other_names.map(|&(name, _)| ("name", name.to_owned())));
    fields.push(("meaning", meaning(rule)));
    fields.push(("symmetry", rule.symmetry().explained()));
    fields.push(("circuit", format!("{} three-input gates", circuit::compile(rule)?.gates())));
    fields.push(("map", rule.map_string()));
    fields.push(("table", rule.digit_rows().join("\n")));
    fields.push(("index", "256 128  64\n 32  16   8\n  4   2   1".into()));
    Ok(labelled(&fields))
}

fn meaning(rule: &Rule) -> String {
    let background = if rule.entry(0) { " Empty space comes alive (B0)." } else { "" };
    let Some(counts) = rule.counts() else {
        let [births, survivals] = [0, CENTRE].map(|centre| {
            (0..ENTRIES).filter(|&index| index & CENTRE == centre && rule.entry(index)).count()
        });
        return format!(
            "Where the neighbours are matters. Of their 256 arrangements, {births} give birth and {survivals} let a cell survive.{background}"
        );
    };
    let phrase = |list: u16, verb: &str| {
        let numbers: Vec<String> = (0..=8)
            .filter(|count| list >> count & 1 == 1)
            .map(|count: u16| count.to_string())
            .collect();
        match numbers.split_last() {
            None => format!("never {verb}"),
            Some((last, [])) => format!("{verb} with {last} of its neighbours alive"),
            Some((last, others)) => {
                format!("{verb} with {} or {last} of its neighbours alive", others.join(", "))
            }
        }
    };
    format!(
        "A dead cell {}. A live cell {}.{background}",
        phrase(counts.birth, "comes alive"),
        phrase(counts.survival, "survives")
    )
}
