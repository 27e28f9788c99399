//! The shape of the circuit kernel's work, and reasoned defaults for each class of device.

use std::fmt::{self, Display};

use super::plan::{Dispatch, Plan};
use crate::circuit::Circuit;
use crate::gpu::DeviceClass;

/// On a smaller grid, a software adapter spends longer compiling a deep shape than running it.
const SMALL_GRID_CELLS: u64 = 1 << 23;

/// The block of cells and generations that one invocation takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Words across a strip, not counting its halo word.
    pub words: u32,
    /// Rows down a strip, not counting its halos. Far below lavapipe's limit on loop iterations.
    pub rows: u32,
    /// Generations in a pass: a power of two.
    pub depth: u32,
    /// Rows that go through a generation together. More save moves, and cost registers.
    pub batch: u32,
    /// Invocations in a workgroup.
    pub workgroup: u32,
}

impl Shape {
    /// The shape to use without measuring.
    pub fn default_for(class: DeviceClass, circuit: &Circuit, plan: &Plan) -> Self {
        Self::candidates(class, circuit, plan)[0]
    }

    /// Shapes that are worth timing, the default first.
    ///
    /// A strip holds `delays x (words + 1) x depth` registers. For Life's 6 delays, the discrete
    /// default of 4 words by 4 generations takes 120, which leaves room for 12 warps on an NVIDIA
    /// multiprocessor, and the integrated one takes 48, within Intel's 128 at SIMD8. A software
    /// adapter spills to its L1 cache cheaply and pays dearly for loads, so it goes deep.
    /// A large circuit is limited by arithmetic at any depth, so it stays shallow and compiles fast.
    pub fn candidates(class: DeviceClass, circuit: &Circuit, plan: &Plan) -> Vec<Self> {
        let is_small = plan.domain.size.cells() < SMALL_GRID_CELLS;
        // Words, depth, batch and workgroup.
        let sizes: &[[u32; 4]] = match (class, circuit.gates() <= 24) {
            (DeviceClass::Discrete, true) => &[
                [4, 4, 2, 64],
                [3, 8, 2, 32],
                [7, 4, 1, 32],
                [3, 4, 2, 128],
                [1, 16, 1, 64],
                [4, 2, 2, 128],
            ],
            (DeviceClass::Discrete, false) => {
                &[[4, 1, 1, 64], [4, 2, 1, 64], [7, 1, 1, 32], [2, 2, 1, 128]]
            }
            (DeviceClass::Integrated, true) => {
                &[[3, 2, 2, 64], [3, 4, 1, 64], [4, 4, 1, 32], [1, 8, 1, 64], [3, 8, 1, 32]]
            }
            (DeviceClass::Integrated, false) => &[[3, 1, 1, 64], [3, 2, 1, 32], [2, 1, 1, 64]],
            (DeviceClass::Software, true) if is_small => &[[4, 4, 2, 8], [4, 16, 2, 8]],
            (DeviceClass::Software, true) => &[[8, 16, 4, 8], [4, 16, 4, 16], [6, 8, 4, 8]],
            (DeviceClass::Software, false) => &[[4, 4, 1, 8], [6, 2, 1, 8]],
        };
        // Tall strips waste the least on halos, but there have to be enough to fill the device.
        let strips: u32 = match class {
            DeviceClass::Discrete => 32_768,
            DeviceClass::Integrated => 4096,
            DeviceClass::Software => 256,
        };
        let row_words = plan.domain.size.row_words() as u32;
        let slice_rows =
            plan.dispatches.iter().map(|Dispatch { slice, .. }| slice.rows).max().unwrap_or(1);
        // `shortest` is in rows for each generation of depth. At 12, the halos add a sixth.
        let fitted = |&[words, depth, batch, workgroup]: &[u32; 4], strips: u32, shortest: u32| {
            let words = words.min(row_words);
            let depth = 1 << depth.min(plan.depth).ilog2();
            let rows = slice_rows
                .div_ceil(strips.div_ceil(row_words.div_ceil(words)))
                .clamp(shortest * depth, 1024);
            Self {
                words,
                rows: slice_rows.div_ceil(slice_rows.div_ceil(rows)),
                depth,
                batch,
                workgroup,
            }
        };
        let usual = sizes.iter().map(|size| fitted(size, strips, 12));
        // A large GPU may prefer short strips on a small grid, and a small GPU tall ones.
        let others = sizes[..2]
            .iter()
            .flat_map(|size| [fitted(size, strips, 3), fitted(size, strips / 4, 12)]);
        let mut shapes: Vec<Self> = Vec::new();
        for shape in usual.chain(others) {
            if !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        shapes
    }

    /// The depth of the next pass towards `generations`. Powers of two keep the pipelines few.
    pub fn next_depth(self, generations: u64) -> u32 {
        1 << generations.min(self.depth.into()).ilog2()
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { words, rows, depth, batch, workgroup } = self;
        write!(
            formatter,
            "{words} words x {rows} rows, depth {depth}, batch {batch}, workgroup {workgroup}"
        )
    }
}
