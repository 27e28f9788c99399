//! What a [`Verdict`] says to a person.

use super::fate::Fate;
use super::orbit::Motion;
use super::verdict::{Object, PatternKind, Verdict};
use crate::sys::text;

/// Kinds of object that are listed.
const MAX_LISTED: usize = 40;

impl Verdict {
    /// The apgcodes of what it settles into, and how many there are of each, from the commonest.
    pub fn ash(&self) -> Vec<(&str, usize)> {
        let Self::Other { fate: Fate::Settled(ash), .. } = self else { return Vec::new() };
        let mut codes: Vec<&str> = ash.objects.iter().map(|code| &**code).collect();
        codes.sort_unstable();
        let mut kinds: Vec<(&str, usize)> =
            codes.chunk_by(PartialEq::eq).map(|same| (same[0], same.len())).collect();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        kinds
    }

    /// Labels and values. `remedy` says how to give a pattern longer.
    pub fn in_words(&self, remedy: &str) -> Vec<(&'static str, String)> {
        let (fate, [generation, population]) = match self {
            Self::Object(object) => return object.in_words(self.kind()),
            Self::Other { fate, generation, population, .. } => {
                (fate, [generation, population].map(text::grouped))
            }
        };
        let ash = self.ash();
        let verdict = match fate {
            Fate::Settled(_)
                if ash.is_empty() && matches!(self, Self::Other { live_background: true, .. }) =>
            {
                format!("it fades into the rule's live background at generation {generation}")
            }
            Fate::Settled(_) if ash.is_empty() => format!("it dies out at generation {generation}"),
            Fate::Settled(_) => format!(
                "it settles into objects; its population repeats from generation {generation}"
            ),
            Fate::Grows | Fate::Explodes => {
                format!("it grows, to {population} cells by generation {generation}; {remedy}")
            }
            Fate::Unsettled => format!(
                "unknown: gave up at generation {generation}, with {population} cells; {remedy}"
            ),
        };
        let line =
            |&(code, count): &(&str, usize)| format!("{} x {}", text::grouped(count), named(code));
        let mut lines: Vec<String> = ash.iter().take(MAX_LISTED).map(line).collect();
        if ash.len() > MAX_LISTED {
            lines.push(format!("and {} more kinds", text::grouped(ash.len() - MAX_LISTED)));
        }
        let objects = (!lines.is_empty()).then(|| ("objects", lines.join("\n")));
        [("kind", verdict)].into_iter().chain(objects).collect()
    }
}

impl Object {
    fn in_words(&self, kind: PatternKind) -> Vec<(&'static str, String)> {
        let Motion { period, dx, dy } = self.motion;
        let mut fields = vec![("kind", kind.to_string()), ("period", text::grouped(period))];
        if let Some(speed) = self.motion.speed() {
            fields.push(("speed", format!("{speed}: it moves by ({dx}, {dy}) in each period")));
        }
        let mut populations =
            vec![text::grouped(self.populations.start()), text::grouped(self.populations.end())];
        populations.dedup();
        fields.push(("population", populations.join(" to ")));
        fields.push(("heat", format!("{:.2}", self.heat)));
        fields.push(("apgcode", named(&self.apgcode)));
        fields.push(("rules", format!("{} to {}", self.rules[0], self.rules[1])));
        if let Some([least, most]) = self.life_like_rules {
            fields.push(("life-like", format!("{least} to {most}")));
        }
        fields
    }
}

/// A code, and what Life's commonest objects are called. They keep their names in other rules.
fn named(code: &str) -> String {
    let name = match code {
        "xs4_33" => "block",
        "xs4_252" => "tub",
        "xs5_253" => "boat",
        "xs6_356" => "ship",
        "xs6_696" => "beehive",
        "xs7_2596" => "loaf",
        "xs7_25ac" => "long boat",
        "xs7_178c" => "eater",
        "xs8_6996" => "pond",
        "xp2_7" => "blinker",
        "xp2_7e" => "toad",
        "xp2_318c" => "beacon",
        "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401" => "pulsar",
        "xp15_4r4z4r4" => "pentadecathlon",
        "xq4_153" => "glider",
        "xq4_6frc" => "lightweight spaceship",
        "xq4_27dee6" => "middleweight spaceship",
        "xq4_27deee6" => "heavyweight spaceship",
        _ => return code.to_owned(),
    };
    format!("{code} ({name})")
}
