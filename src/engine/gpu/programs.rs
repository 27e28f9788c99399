//! The engine's shaders: their sources, and how many invocations each needs.

use super::codegen;
use super::plan::{Plan, Slice};
use super::shape::Shape;
use crate::circuit::Circuit;
use crate::gpu::shader::{constants, uniform_struct, wgsl};
use crate::grid::{Edges, Soup};

const WORKGROUP: u32 = 64;
/// Words that one invocation of a census adds up before it touches the totals.
const CENSUS_WORDS: u32 = 64;

uniform_struct! {
    /// A [`Soup`] as its shader takes it.
    SoupRecipe {
        key_low,
        key_high,
        threshold,
        /// All ones for a density of 1, whose threshold does not fit.
        certain,
    }
}

impl From<Soup> for SoupRecipe {
    fn from(soup: Soup) -> Self {
        let [key_low, key_high] = soup.key();
        let threshold = soup.threshold();
        Self {
            key_low,
            key_high,
            threshold: threshold as u32,
            certain: ((threshold >> 32) as u32).wrapping_neg(),
        }
    }
}

/// A shader, and the block of a slice that each invocation takes.
pub struct Program {
    pub label: &'static str,
    pub source: String,
    pub share: Share,
}

#[derive(Clone, Copy)]
pub enum Share {
    /// This many words, wherever the rows end.
    Words(u32),
    Strip(Shape),
}

impl Share {
    /// The workgroups that cover `rows` rows.
    pub fn groups(self, row_words: u32, rows: u32) -> u32 {
        match self {
            Self::Words(words) => (row_words * rows).div_ceil(words * WORKGROUP),
            Self::Strip(shape) => (row_words.div_ceil(shape.words) * rows.div_ceil(shape.rows))
                .div_ceil(shape.workgroup),
        }
    }
}

fn assemble(label: &'static str, plan: &Plan, share: Share, parts: &[&str]) -> Program {
    let workgroup = if let Share::Strip(shape) = share { shape.workgroup } else { WORKGROUP };
    let numbers = [
        ("WIDTH", plan.domain.size.width()),
        ("WORKGROUP", workgroup),
        ("GROUPS_ACROSS", plan.groups_across),
    ];
    let torus = format!("const TORUS: bool = {};\n", plan.domain.edges == Edges::Torus);
    let source =
        [&constants(&numbers), &torus, Slice::WGSL, wgsl!("band"), &parts.concat()].concat();
    Program { label, source, share }
}

pub fn table(plan: &Plan) -> Program {
    assemble("table", plan, Share::Words(1), &[wgsl!("table")])
}

pub fn circuit(plan: &Plan, circuit: &Circuit, shape: Shape) -> Program {
    // Multiplying by this lays copies of a narrow row end to end.
    let repeat: u32 = (0..32).step_by(plan.domain.size.width() as usize).map(|bit| 1 << bit).sum();
    let numbers = [
        ("STRIP_WORDS", shape.words),
        ("STRIP_ROWS", shape.rows),
        ("DEPTH", shape.depth),
        ("BATCH_ROWS", shape.batch),
        ("REPEAT", repeat),
    ];
    let generated = codegen::generate(circuit, shape, plan.domain.edges);
    assemble(
        "circuit",
        plan,
        Share::Strip(shape),
        &[&constants(&numbers), wgsl!("circuit"), &generated],
    )
}

pub fn soup(plan: &Plan) -> Program {
    assemble("soup", plan, Share::Words(1), &[SoupRecipe::WGSL, wgsl!("threefry"), wgsl!("soup")])
}

pub fn census(plan: &Plan, digest: bool) -> Program {
    let declarations =
        constants(&[("WORDS_EACH", CENSUS_WORDS)]) + &format!("const DIGEST: bool = {digest};\n");
    assemble(
        "census",
        plan,
        Share::Words(CENSUS_WORDS),
        &[&declarations, wgsl!("threefry"), wgsl!("census")],
    )
}
