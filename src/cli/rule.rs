//! `lifegrid rule`: explains a rule, or lists the named ones.

use lifegrid::{Likeness, NamedRule, Result, Rule, RuleSpec, Space};
use serde::Serialize;

use super::args::RuleArgs;
use super::terminal::{self, labelled};
use super::world;

/// The centre cell's bit in an entry's index.
const CENTRE: u16 = 16;
/// Neighbourhoods that are drawn side by side, and the columns that each takes.
const ACROSS: usize = 7;
const PITCH: usize = 12;
/// A table in another order differs in too many to draw.
const MAX_DRAWN: usize = 3 * ACROSS;

pub fn run(args: &RuleArgs) -> Result<()> {
    let resolve = |rule: &Option<String>| rule.as_deref().map(world::resolve_rule).transpose();
    let spec = resolve(&args.rule)?;
    if let (Some(spec), Some(other)) = (spec, resolve(&args.diff)?) {
        return terminal::line(compare(&spec.rule, &other.rule, args.json)?);
    }
    match (spec, args.json) {
        (Some(spec), true) => terminal::line(terminal::as_json(&RuleJson::of(&spec.rule)?)?),
        (Some(spec), false) => terminal::line(explain(spec)?),
        (None, true) => {
            let reports = NamedRule::all().iter().map(|named| RuleJson::of(&named.rule));
            terminal::line(terminal::as_json(&reports.collect::<Result<Vec<RuleJson>>>()?)?)
        }
        (None, false) => terminal::line(list()),
    }
}

/// What `--json` prints for a rule.
#[derive(Serialize)]
struct RuleJson {
    name: Option<&'static str>,
    rule: String,
    map: String,
    table: String,
    symmetry: String,
    gates: usize,
    description: Option<&'static str>,
    resembles: Option<Resemblance>,
}

#[derive(Serialize)]
struct Resemblance {
    name: &'static str,
    order: Option<String>,
    differences: Vec<u16>,
}

/// What `--diff --json` prints.
#[derive(Serialize)]
struct Comparison {
    #[serde(flatten)]
    report: RuleJson,
    other: String,
    differences: Vec<u16>,
}

impl RuleJson {
    fn of(rule: &Rule) -> Result<Self> {
        Ok(Self {
            name: rule.name(),
            rule: rule.notation(),
            map: rule.map_string(),
            table: rule.digits(),
            symmetry: rule.symmetry().to_string(),
            gates: rule.circuit_gates()?,
            description: rule.named().map(|named| named.about.as_str()),
            resembles: Likeness::of(rule).map(|Likeness { name, order, slips, .. }| Resemblance {
                name,
                order,
                differences: slips,
            }),
        })
    }
}

fn list() -> String {
    let line = |named: &NamedRule| {
        let notation = named.rule.to_string();
        let notation = if notation.len() > 20 { "(a table)" } else { &notation };
        format!("{:20}{notation:15}{}\n", named.name, named.summary())
    };
    let others: Vec<&str> = Rule::OTHER_NAMES.iter().map(|&(name, _)| name).collect();
    format!(
        "{}\n{}\n\n`lifegrid rule NAME` says more, and `lifegrid --rule NAME` shows it.",
        NamedRule::all().iter().map(line).collect::<String>(),
        labelled(&[("also", others.join(", "))])
    )
}

fn explain(spec: RuleSpec) -> Result<String> {
    let rule = &spec.rule;
    let mut fields: Vec<(&str, String)> = vec![("rule", rule.to_string())];
    if spec.space != Space::Plane {
        fields.push(("grid", spec.space.to_string()));
    }
    if let Some(named) = rule.named() {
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
    let other_names = Rule::OTHER_NAMES.iter().filter(|(_, notation)| *notation == own_notation);
    fields.extend(other_names.map(|&(name, _)| ("name", name.to_owned())));
    fields.extend(Likeness::of(rule).map(|likeness| ("resembles", resemblance(rule, likeness))));
    fields.push(("meaning", meaning(rule)));
    fields.push(("symmetry", rule.symmetry().explained()));
    fields.push(("circuit", format!("{} three-input gates", rule.circuit_gates()?)));
    fields.push(("map", rule.map_string()));
    fields.push(("table", rule.digit_rows().join("\n")));
    fields.push(("index", "256 128  64\n 32  16   8\n  4   2   1".into()));
    Ok(labelled(&fields))
}

fn compare(rule: &Rule, other: &Rule, as_json: bool) -> Result<String> {
    let differences = rule.differences(other);
    if as_json {
        let report = RuleJson::of(rule)?;
        return terminal::as_json(&Comparison { report, other: other.notation(), differences });
    }
    let verdict = match differences.len() {
        0 => "none: they are the same rule".to_owned(),
        count => format!("{count} of 512 entries{}", draw(rule, &differences)),
    };
    let fields = [("rule", rule.label()), ("other", other.label()), ("differences", verdict)];
    Ok(labelled(&fields))
}

fn resemblance(rule: &Rule, Likeness { name, known, order, slips, .. }: Likeness) -> String {
    let but_for = match slips.len() {
        0 => String::new(),
        1 => ", but for 1 entry".to_owned(),
        count => format!(", but for {count} entries"),
    };
    let mut differences = rule.differences(&known);
    let Some(order) = order else { return format!("{name}{but_for}{}", draw(rule, &differences)) };
    let count = differences.len();
    differences.truncate(MAX_DRAWN);
    format!(
        "{name} {order}{but_for}. As it is read here, it differs from {name} in {count} entries, beginning with these{}",
        draw(rule, &differences)
    )
}

/// Each entry's neighbourhood, and what the rule makes of its centre, on lines of their own.
fn draw(rule: &Rule, entries: &[u16]) -> String {
    let picture = |&index: &u16| {
        let row = |row: u16| {
            [4, 2, 1].map(|bit| if index >> (6 - 3 * row) & bit == 0 { "0" } else { "1" }).join(" ")
        };
        let next = u8::from(rule.entry(index));
        [
            format!("{index} ({})", Rule::condition(index)),
            row(0),
            row(1),
            row(2),
            format!("{next}, not {}", 1 - next),
        ]
    };
    let mut drawing = String::from(". Under each is the centre's next state:");
    for group in entries.chunks(ACROSS) {
        let pictures: Vec<[String; 5]> = group.iter().map(picture).collect();
        drawing.push('\n');
        for line in 0..5 {
            let parts: String =
                pictures.iter().map(|picture| format!("{:PITCH$}", picture[line])).collect();
            drawing = drawing + "\n" + parts.trim_end();
        }
    }
    drawing
}

fn meaning(rule: &Rule) -> String {
    let background = if rule.entry(0) { " Empty space comes alive (B0)." } else { "" };
    let Some(counts) = rule.counts() else {
        let [births, survivals] = [0, CENTRE].map(|centre| {
            (0..512).filter(|&index| index & CENTRE == centre && rule.entry(index)).count()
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
