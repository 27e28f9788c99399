//! Well-known names of rules that have no file in `rules/`, and how names are compared.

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
pub fn find(name: &str) -> Option<&'static str> {
    let wanted = key(name);
    OTHER_NAMES.iter().find(|(known, _)| key(known) == wanted).map(|&(_, notation)| notation)
}
