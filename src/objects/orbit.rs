//! Whether a shape comes back, and how it moves.

use super::shape::{Shape, ShapeStepper};

/// How a shape comes back. The period is the smallest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    pub period: u64,
    pub dx: i64,
    pub dy: i64,
}

/// When to stop waiting for a shape.
#[derive(Clone, Copy)]
pub struct SearchLimit {
    pub generations: u64,
    /// The sum of the populations. The first two generations are free.
    pub work: u64,
}

impl Motion {
    pub fn of(shape: &Shape, stepper: &ShapeStepper, search_limit: SearchLimit) -> Option<Self> {
        let mut phase = stepper.step(shape);
        let mut work: u64 = 0;
        for period in 1..=search_limit.generations {
            if let Some(shift) = phase.shift_from(shape) {
                return Some(Self { period, dx: shift.x(), dy: shift.y() });
            }
            work += phase.cells.len() as u64;
            if phase.cells.is_empty()
                || (work > search_limit.work && period >= 2)
                || stepper.cancel.is_cancelled()
            {
                break;
            }
            phase = stepper.step(&phase);
        }
        None
    }

    pub fn moves(self) -> bool {
        self.dx != 0 || self.dy != 0
    }

    /// Cells a generation, along x and y.
    pub(super) fn velocity(self) -> [f64; 2] {
        [self.dx, self.dy].map(|distance| distance as f64 / self.period as f64)
    }

    /// As people write it: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
    pub fn speed(self) -> Option<String> {
        let long = self.dx.unsigned_abs().max(self.dy.unsigned_abs());
        let short = self.dx.unsigned_abs().min(self.dy.unsigned_abs());
        let common = gcd(gcd(long, short), self.period);
        let [long, short, period] = [long, short, self.period].map(|number| number / common);
        let over = if period == 1 { String::new() } else { format!("/{period}") };
        let times = if long == 1 { String::new() } else { long.to_string() };
        match short {
            _ if long == 0 => None,
            0 => Some(format!("{times}c{over} orthogonal")),
            _ if short == long => Some(format!("{times}c{over} diagonal")),
            _ => Some(format!("({long},{short})c{over} oblique")),
        }
    }
}

pub fn gcd(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { gcd(second, first % second) }
}
