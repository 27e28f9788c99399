//! What a pattern is, for programs: the public face of a [`Verdict`].

use std::fmt::{self, Debug};

use serde::{Serialize, Serializer};

use super::shape::Motion;
use super::verdict::{self, Object, PatternKind, Verdict};
use crate::error::Result;
use crate::plane::Plane;
use crate::rule::Rule;
use crate::sys::AsText;

/// What a pattern is, or what becomes of it. It serializes as `lifegrid identify` prints JSON,
/// which also has its heat, its range of rules, and the objects that it leaves.
pub struct Identity {
    rule: Rule,
    verdict: Verdict,
}

impl Plane {
    /// Finds what the pattern is, by running a copy for up to `max_generations`.
    ///
    /// Fails past 2^30 generations, 2^24 live cells or 2^29 cells a side.
    ///
    /// ```
    /// use lifegrid::{Pattern, Plane};
    ///
    /// let glider = Plane::builder().pattern(Pattern::named("glider")?).build()?.identify(100)?;
    /// assert_eq!(glider.apgcode(), Some("xq4_153"));
    /// assert_eq!(glider.displacement(), Some((1, 1)));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn identify(&mut self, max_generations: u64) -> Result<Identity> {
        let rule = self.rule();
        let cancel = self.options().cancel.clone().unwrap_or_default();
        let verdict = verdict::identify(&self.all_cells(), rule, max_generations, &cancel)?;
        Ok(Identity { rule, verdict })
    }
}

impl Identity {
    /// What it is, or what becomes of it.
    pub fn kind(&self) -> PatternKind {
        self.verdict.kind()
    }

    /// The generations after which it comes back, if it does.
    pub fn period(&self) -> Option<u64> {
        Some(self.object()?.motion.period)
    }

    /// How far it has then moved, to the right and downwards.
    pub fn displacement(&self) -> Option<(i64, i64)> {
        self.object().map(|object| (object.motion.dx, object.motion.dy))
    }

    /// Catagolue's name for it, if it comes back.
    pub fn apgcode(&self) -> Option<&str> {
        Some(&self.object()?.apgcode)
    }

    /// Labels and values, for a person to read. `advice` says how to give a pattern longer.
    pub fn in_words(&self, advice: &str) -> Vec<(&'static str, String)> {
        self.verdict.in_words(advice)
    }

    fn object(&self) -> Option<&Object> {
        match &self.verdict {
            Verdict::Object(object) => Some(object),
            Verdict::Other { .. } => None,
        }
    }

    fn details(&self) -> Details<'_> {
        match &self.verdict {
            Verdict::Object(object) => Details::Object {
                speed: object.motion.speed(),
                min_population: *object.populations.start(),
                max_population: *object.populations.end(),
                heat: object.heat,
                min_rule: object.rules[0].notation(),
                max_rule: object.rules[1].notation(),
                min_life_like_rule: object.life_like_rules.map(|[least, _]| least.notation()),
                max_life_like_rule: object.life_like_rules.map(|[_, most]| most.notation()),
            },
            &Verdict::Other { generation, population, .. } => {
                let ash = self.verdict.ash().into_iter();
                let objects = ash.map(|(apgcode, count)| Found { apgcode, count }).collect();
                Details::Other { generation, population, objects }
            }
        }
    }
}

impl Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.apgcode().map_or_else(|| self.kind().to_string(), str::to_owned);
        write!(formatter, "Identity({name}, {})", self.rule)
    }
}

impl Serialize for Identity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let motion: Option<Motion> = self.object().map(|object| object.motion);
        let report = Report {
            rule: AsText(self.rule),
            kind: AsText(self.kind()),
            period: self.period(),
            dx: motion.map(|motion| motion.dx),
            dy: motion.map(|motion| motion.dy),
            apgcode: self.apgcode(),
            details: self.details(),
        };
        report.serialize(serializer)
    }
}

/// The first six keys are always there, and null where they do not apply.
#[derive(Serialize)]
struct Report<'a> {
    rule: AsText<Rule>,
    kind: AsText<PatternKind>,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    apgcode: Option<&'a str>,
    #[serde(flatten)]
    details: Details<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details<'a> {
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
        objects: Vec<Found<'a>>,
    },
}

#[derive(Serialize)]
struct Found<'a> {
    apgcode: &'a str,
    count: usize,
}
