//! Catagolue's name for an object. `src/format/apgcode.rs` reads one.

use super::shape::{Motion, Shape, ShapeStepper};
use crate::grid::{Point, Size, Transform};

const STRIP_ROWS: u32 = 5;
/// An object with no phase that fits a square of this side is named only by its kind, after `ov_`.
const LARGEST_SIDE: u32 = 256;
const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// Only the rule's own symmetries are tried, so objects that behave differently never share a code.
/// Where the background alternates, only the phases on a dead one count.
pub fn of(shape: &Shape, motion: Motion, stepper: &ShapeStepper) -> String {
    let kind = match motion {
        _ if motion.moves() => format!("q{}", motion.period),
        Motion { period: 1, .. } => format!("s{}", shape.cells.len()),
        Motion { period, .. } => format!("p{period}"),
    };
    let stays_alive = shape.live_background && stepper.rule.background_after(true, 1);
    let phases = stepper.history(shape).take(motion.period as usize);
    let phases = phases.filter(|phase| phase.live_background == stays_alive);
    let texts = phases.flat_map(|phase| {
        stepper.symmetries.iter().filter_map(move |&transform| encode(&phase, transform))
    });
    match texts.min_by(|first, second| (first.len(), first).cmp(&(second.len(), second))) {
        Some(text) => format!("x{kind}_{text}"),
        None => format!("ov_{kind}"),
    }
}

fn encode(shape: &Shape, transform: Transform) -> Option<String> {
    let bounds = shape.bounds();
    let sides: Point<u32> = bounds.extent().narrowed()?;
    if sides.x.max(sides.y) > LARGEST_SIDE {
        return None;
    }
    let size = Size::clamped(sides.x, sides.y);
    let turned = transform.resized(size);
    let width = turned.width() as usize;
    let mut columns: Vec<u8> = vec![0; width * turned.height().div_ceil(STRIP_ROWS) as usize];
    for cell in &shape.cells {
        let Point { x, y } = transform.moved((cell.point() - bounds.start).narrowed()?, size);
        columns[(y / STRIP_ROWS) as usize * width + x as usize] |= 1 << (y % STRIP_ROWS);
    }
    let mut text = String::new();
    for strip in columns.chunks(width) {
        let mut blanks: usize = 0;
        for &column in strip {
            if column == 0 {
                blanks += 1;
            } else {
                push_blanks(&mut text, std::mem::take(&mut blanks));
                text.push(DIGITS[usize::from(column)].into());
            }
        }
        text.push('z');
    }
    text.pop();
    Some(text)
}

fn push_blanks(text: &mut String, mut blanks: usize) {
    while blanks >= 4 {
        let taken = blanks.min(39);
        text.extend(['y', DIGITS[taken - 4].into()]);
        blanks -= taken;
    }
    *text += ["", "0", "w", "x"][blanks];
}
