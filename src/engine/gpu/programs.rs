//! The engine's shaders: their sources, and how many invocations each needs.

use super::codegen;
use super::plan::{Plan, Slice};
use super::shape::Shape;
use crate::circuit::Circuit;
use crate::gpu::shader::{constants, uniform_struct, wgsl};
use crate::grid::{Edges, Soup};

const WORKGROUP: u32 = 64;
/// Words that one invocation of the totals shader adds up before it touches the totals.
const TOTALLED_WORDS: u32 = 64;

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
    pub workload: Workload,
}

#[derive(Clone, Copy)]
pub enum Workload {
    /// This many words, wherever the rows end.
    Words(u32),
    Strip(Shape),
}

impl Workload {
    /// The workgroups that cover `rows` rows.
    pub fn groups(self, row_words: u32, rows: u32) -> u32 {
        match self {
            Self::Words(words) => (row_words * rows).div_ceil(words * WORKGROUP),
            Self::Strip(shape) => (row_words.div_ceil(shape.words) * rows.div_ceil(shape.rows))
                .div_ceil(shape.workgroup),
        }
    }
}

fn assemble(label: &'static str, plan: &Plan, workload: Workload, parts: &[&str]) -> Program {
    let workgroup = if let Workload::Strip(shape) = workload { shape.workgroup } else { WORKGROUP };
    let numbers = [
        ("WIDTH", plan.domain.size.width()),
        ("WORKGROUP", workgroup),
        ("GROUPS_ACROSS", plan.groups_across),
    ];
    let is_torus = match plan.domain.edges {
        Edges::Torus => true,
        Edges::Dead => false,
    };
    let torus = format!("const TORUS: bool = {is_torus};\n");
    let source =
        [&constants(&numbers), &torus, Slice::WGSL, wgsl!("band"), &parts.concat()].concat();
    Program { label, source, workload }
}

/// The shaders that do not depend on the rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fixed {
    Table,
    Soup,
    Population,
    Digest,
}

pub fn fixed(plan: &Plan, which: Fixed) -> Program {
    match which {
        Fixed::Table => assemble("table", plan, Workload::Words(1), &[wgsl!("table")]),
        Fixed::Soup => {
            let parts = [SoupRecipe::WGSL, wgsl!("threefry"), wgsl!("soup")];
            assemble("soup", plan, Workload::Words(1), &parts)
        }
        Fixed::Population | Fixed::Digest => {
            let is_digest = format!("const DIGEST: bool = {};\n", which == Fixed::Digest);
            let words_each = constants(&[("WORDS_EACH", TOTALLED_WORDS)]);
            let parts = [&is_digest, &words_each, wgsl!("threefry"), wgsl!("totals")];
            assemble("totals", plan, Workload::Words(TOTALLED_WORDS), &parts)
        }
    }
}

pub fn circuit(plan: &Plan, circuit: &Circuit, shape: Shape) -> Program {
    // Multiplying by this lays copies of a narrow row end to end.
    let repeat: u32 = (0..32).step_by(plan.domain.size.width() as usize).map(|bit| 1 << bit).sum();
    let numbers = [
        ("STRIP_WORDS", shape.words),
        ("STRIP_ROWS", shape.rows),
        ("DEPTH", shape.depth),
        ("GROUP_ROWS", shape.batch),
        ("REPEAT", repeat),
    ];
    let generated = codegen::generate(circuit, shape, plan.domain.edges);
    assemble(
        "circuit",
        plan,
        Workload::Strip(shape),
        &[&constants(&numbers), wgsl!("circuit"), &generated],
    )
}
