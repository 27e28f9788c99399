//! The classic patterns that have names.

pub struct Builtin {
    pub name: &'static str,
    pub about: &'static str,
    cells: &'static str,
}

const fn pattern(name: &'static str, about: &'static str, cells: &'static str) -> Builtin {
    Builtin { name, about, cells }
}

pub const PATTERNS: &[Builtin] = &[
    pattern("glider", "The smallest spaceship. Richard Guy, 1969.", "bo$2bo$3o"),
    pattern("lwss", "The lightweight spaceship. John Conway, 1970.", "bo2bo$o$o3bo$4o"),
    pattern("block", "The commonest still life.", "2o$2o"),
    pattern("beehive", "A still life of six cells.", "b2o$o2bo$b2o"),
    pattern("blinker", "The smallest oscillator, of period 2.", "3o"),
    pattern("toad", "An oscillator of period 2. Simon Norton, 1970.", "b3o$3o"),
    pattern("beacon", "An oscillator of period 2. John Conway, 1970.", "2o$2o$2b2o$2b2o"),
    pattern(
        "pulsar",
        "An oscillator of period 3. John Conway, 1970.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o",
    ),
    pattern(
        "pentadecathlon",
        "An oscillator of period 15. John Conway, 1970.",
        "2bo4bo$2ob4ob2o$2bo4bo",
    ),
    pattern(
        "gosper-gun",
        "Fires a glider every 30 generations. Bill Gosper, 1970.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o",
    ),
    pattern(
        "r-pentomino",
        "Five cells that settle at generation 1103. John Conway, 1969.",
        "b2o$2o$bo",
    ),
    pattern("diehard", "Vanishes at generation 130.", "6bo$2o$bo3b3o"),
    pattern(
        "acorn",
        "Seven cells that settle at generation 5206. Charles Corderman, 1971.",
        "bo$3bo$2o2b3o",
    ),
    pattern(
        "rabbits",
        "Nine cells that settle at generation 17331. Andrew Trevorrow, 1986.",
        "o3b3o$3o2bo$bo",
    ),
];

/// The pattern as an RLE file, whatever the name's case and hyphens.
pub fn find(name: &str) -> Option<String> {
    let key = |name: &str| {
        name.to_ascii_lowercase().replace(['-', '_', ' '], "").replace("glidergun", "gun")
    };
    let Builtin { name, about, cells } =
        PATTERNS.iter().find(|pattern| key(pattern.name) == key(name))?;
    Some(format!("#N {name}\n#C {about}\n{cells}!\n"))
}
