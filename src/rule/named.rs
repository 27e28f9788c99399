//! The rules that ship in `rules/`, and well-known names that have no file there.

use std::sync::LazyLock;

use super::table::Rule;
use super::{counts, table};

macro_rules! rule_files {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../rules/", $name, ".txt")))),*]
    };
}

const FILES: &[(&str, &str)] = &rule_files![
    "life",
    "highlife",
    "day-and-night",
    "seeds",
    "replicator",
    "maze",
    "anneal",
    "coral",
    "diamoeba",
    "morley",
    "2x2",
    "life-without-death",
    "tlife",
    "north-south",
    "wind",
    "pinwheel",
    "menagerie",
    "desert",
    "stroller",
    "rain",
    "stampede",
];

/// Other names in common use.
const ALIASES: [(&str, &str); 9] = [
    ("conwaysgameoflife", "life"),
    ("conwaylife", "life"),
    ("vote4/5", "anneal"),
    ("conway", "life"),
    ("conwayslife", "life"),
    ("gameoflife", "life"),
    ("daynight", "dayandnight"),
    ("move", "morley"),
    ("flakes", "lifewithoutdeath"),
];

/// A built-in rule, with what its file says about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct NamedRule {
    /// What it is asked for by, such as `day-and-night`.
    pub name: &'static str,
    /// What it is called in a sentence.
    pub title: &'static str,
    /// Its description.
    pub about: String,
    /// The seed of the soup that shows the rule at its best.
    pub seed: u64,
    /// That soup's density.
    pub density: f64,
    /// Its table.
    pub rule: Rule,
}

impl NamedRule {
    /// Every one, as `lifegrid rule` lists them.
    pub fn all() -> &'static [Self] {
        all()
    }

    /// The first sentence of its description.
    pub fn summary(&self) -> String {
        format!("{}.", self.about.split(". ").next().unwrap_or_default().trim_end_matches('.'))
    }
}

/// A file's comments are a title, a description, and `Try: --seed S --density P`.
fn read(name: &'static str, contents: &'static str) -> Option<NamedRule> {
    let comments: Vec<&str> =
        contents.lines().filter_map(|line| line.strip_prefix('#')).map(str::trim).collect();
    let (last, above) = comments.split_last()?;
    let (seed, density) = last.split_once("--seed ")?.1.split_once(" --density ")?;
    // The general parser looks names up here, so it cannot be used to fill this list.
    let body: String = contents.lines().filter(|line| !line.starts_with('#')).collect();
    let rule = table::table_from_digits(&body, &[])
        .or_else(|_| counts::parse(&body.to_ascii_lowercase()))
        .ok()?;
    let about = above[1..].join(" ").trim().to_owned();
    Some(NamedRule {
        name,
        title: above[0],
        about,
        seed: seed.parse().ok()?,
        density: density.parse().ok()?,
        rule,
    })
}

pub fn all() -> &'static [NamedRule] {
    static RULES: LazyLock<Vec<NamedRule>> = LazyLock::new(|| {
        FILES.iter().filter_map(|&(name, contents)| read(name, contents)).collect()
    });
    &RULES
}

/// Looks a name up, whatever its case, spacing and hyphens.
pub fn find(name: &str) -> Option<&'static NamedRule> {
    let wanted = key(name);
    let wanted =
        ALIASES.iter().find(|(alias, _)| *alias == wanted).map_or(&*wanted, |(_, name)| name);
    all().iter().find(|named| key(named.name) == wanted)
}

impl Rule {
    /// The built-in rule with this table.
    pub fn named(&self) -> Option<&'static NamedRule> {
        all().iter().find(|named| named.rule == *self)
    }

    /// The notation, after the rule's title if it has one.
    pub fn label(&self) -> String {
        self.named().map_or_else(|| self.to_string(), |named| format!("{} ({self})", named.title))
    }
}

/// As LifeWiki and Mirek's Cellebration name them. Names that sources give to different rules, such
/// as Majority and Land Rush, are left out.
pub const OTHER_NAMES: &[(&str, &str)] = &[
    ("34-life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("antilife", "B0123478/S01234678"),
    ("assimilation", "B345/S4567"),
    ("bacteria", "B34/S456"),
    ("blinkers", "B345/S2"),
    ("bugs", "B3567/S15678"),
    ("coagulations", "B378/S235678"),
    ("corrosion-of-conformity", "B3/S124"),
    ("dotlife", "B3/S023"),
    ("drighlife", "B367/S23"),
    ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"),
    ("electrified-maze", "B45/S12345"),
    ("flock", "B3/S12"),
    ("fredkin", "B1357/S02468"),
    ("gems", "B3457/S4568"),
    ("geology", "B3578/S24678"),
    ("gnarl", "B1/S1"),
    ("h-trees", "B1/S012345678"),
    ("holstein", "B35678/S4678"),
    ("honeylife", "B38/S238"),
    ("iceballs", "B25678/S5678"),
    ("ironlife", "B36/S238"),
    ("just-friends", "B2-a/S12"),
    ("live-free-or-die", "B2/S0"),
    ("long-life", "B345/S5"),
    ("lowdeath", "B368/S238"),
    ("lowlife", "B3/S13"),
    ("maze-with-mice", "B37/S12345"),
    ("mazectric", "B3/S1234"),
    ("mazectric-with-mice", "B37/S1234"),
    ("pedestrian-life", "B38/S23"),
    ("persian-rug", "B234/S"),
    ("plow-world", "B378/S012345678"),
    ("pseudo-life", "B357/S238"),
    ("serviettes", "B234/S"),
    ("slow-blob", "B367/S125678"),
    ("snowlife", "B3/S1237"),
    ("stains", "B3678/S235678"),
    ("vote", "B5678/S45678"),
    ("walled-cities", "B45678/S2345"),
];

/// What is left of a name without its letter case, spaces, apostrophes and joining hyphens.
/// Other punctuation counts, since `Conway--` is not `Conway`.
pub fn key(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace('&', "and").replace([' ', '\'', '’'], "");
    let words: Vec<&str> = name.split(['-', '_']).collect();
    if words.contains(&"") { name } else { words.concat() }
}

/// The notation of the rule with this name.
pub fn other_notation(name: &str) -> Option<&'static str> {
    let wanted = key(name);
    OTHER_NAMES.iter().find(|(known, _)| key(known) == wanted).map(|&(_, notation)| notation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_file_is_listed_and_opens_as_an_ordinary_rule_file() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("rules");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), all().len());
        for named in all() {
            assert_eq!(Rule::open(folder.join(format!("{}.txt", named.name))).unwrap(), named.rule);
            assert!(named.about.len() > 40, "{} does not say what to expect", named.name);
        }
    }

    #[test]
    fn at_least_three_shipped_rules_are_beyond_counts() {
        assert!(
            all().iter().filter(|named| named.rule.to_string().starts_with("MAP")).count() >= 3
        );
    }
}
