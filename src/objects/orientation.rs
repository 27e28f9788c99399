//! The ways in which an object can be turned or flipped, and still be the same object.

use crate::grid::Point;
use crate::rule::{ENTRIES, Rule};

/// A turn or a flip of the square lattice or of the hexagonal one: where it takes (1, 0) and (0, 1).
#[derive(Clone, Copy)]
pub struct LinearMap([Point<i64>; 2]);

impl LinearMap {
    const QUARTER_TURN: Self = Self([Point { x: 0, y: 1 }, Point { x: -1, y: 0 }]);
    /// The hexagonal neighbourhood leaves out the north-east and the south-west.
    const SIXTH_TURN: Self = Self([Point { x: 1, y: 1 }, Point { x: -1, y: 0 }]);

    pub fn apply(self, Point { x, y }: Point<i64>) -> Point<i64> {
        let [east, south] = self.0;
        Point { x: x * east.x + y * south.x, y: x * east.y + y * south.y }
    }

    /// Its first `count` powers, and their mirror images.
    fn group(self, count: usize) -> impl Iterator<Item = Self> {
        let next = move |turn: &Self| Some(Self(turn.0.map(|axis| self.apply(axis))));
        let turns = std::iter::successors(Some(self), next).take(count);
        turns.flat_map(|turn @ Self([east, south])| [turn, Self([south, east])])
    }

    /// Whether the image of any pattern evolves as the pattern does. A neighbour that it takes out of
    /// the 3x3 block is dropped, so the rule has to ignore that one.
    fn is_kept_by(self, rule: &Rule) -> bool {
        let moved: [u16; 9] = std::array::from_fn(|bit| {
            let Point { x, y } = self.apply(Point { x: 1 - bit as i64 % 3, y: 1 - bit as i64 / 3 });
            if x.abs().max(y.abs()) > 1 { 0 } else { 1 << (3 * (1 - y) + 1 - x) }
        });
        let image =
            |index: u16| (0..9).filter(|bit| index >> bit & 1 == 1).map(|bit| moved[bit]).sum();
        (0..ENTRIES).all(|index| rule.entry(index) == rule.entry(image(index)))
    }
}

/// The turns and flips that a rule keeps, of whichever lattice has more of them.
pub fn kept_by(rule: &Rule) -> Vec<LinearMap> {
    let kept = |turn: LinearMap, count: usize| -> Vec<LinearMap> {
        turn.group(count).filter(|map| map.is_kept_by(rule)).collect()
    };
    let (square, hexagonal) = (kept(LinearMap::QUARTER_TURN, 4), kept(LinearMap::SIXTH_TURN, 6));
    if square.len() < 8 && hexagonal.len() > square.len() { hexagonal } else { square }
}
