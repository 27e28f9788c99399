//! How full each pixel of a picture is, at any scale.

use super::tree::{CENTRE, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Nodes, ROOT, Tree, root_square};
use crate::grid::{Axis, Point, Rectangle, bits};

/// A node this many times narrower than a pixel is shared by area among the pixels that it touches.
/// Following it down to its cells could take for ever.
const FINEST: i128 = 4;

pub struct Shading<'a> {
    tree: &'a Tree,
    /// Each node's live cells, for each level from the leaves up.
    populations: Vec<Vec<f64>>,
}

/// Rows of pixels, as they are being added up.
struct PixelRows {
    area: Rectangle,
    /// Cells along a pixel's side.
    block: i128,
    width: usize,
    cells: Vec<f64>,
}

impl<'a> Shading<'a> {
    /// A corner of the tree's own squares, of every size.
    pub const ORIGIN: Point = CENTRE;

    pub fn new(tree: &'a Tree) -> Self {
        let leaves = tree.leaves.iter().map(|leaf| f64::from(leaf.population()));
        let mut populations: Vec<Vec<f64>> = vec![leaves.collect()];
        for (below, level) in tree.branches.iter().enumerate() {
            let sum = |ids: &[Id; 4]| ids.iter().map(|&id| populations[below][id as usize]).sum();
            populations.push(level.iter().map(sum).collect());
        }
        Self { tree, populations }
    }

    /// `area`, widened to the tree's own squares of `block` cells a side, which is a power of two.
    pub fn aligned(area: Rectangle, block: u128) -> Rectangle {
        let down =
            |place: Point| Point { x: place.x & -(block as i128), y: place.y & -(block as i128) };
        let area = area.shifted(Point::default() - CENTRE);
        Rectangle { start: down(area.start), end: down(area.grown(block as i128 - 1).end) }
            .shifted(CENTRE)
    }

    /// The cells of `area` in each square of `block` cells a side, in reading order.
    ///
    /// The counts are exact if `block` is less than 64, or if the squares are the tree's own.
    pub fn count(&self, area: Rectangle, block: u128) -> Vec<f64> {
        let width = area.width().div_ceil(block) as usize;
        let height = area.height().div_ceil(block) as usize;
        let mut canvas =
            PixelRows { area, block: block as i128, width, cells: vec![0.0; width * height] };
        let level = self.tree.level();
        self.add(&mut canvas, level, ROOT, root_square(level).start);
        canvas.cells
    }

    fn add(&self, canvas: &mut PixelRows, level: u32, id: Id, corner: Point) {
        let side: i128 = 1 << level;
        let square = Rectangle::square(corner, side);
        let Some(seen) = square.overlap(canvas.area) else { return };
        if side <= canvas.block {
            let first = canvas.pixel_at(seen.start);
            let last = canvas.pixel_at(seen.end - Point { x: 1, y: 1 });
            let population = self.populations[(level - LEAF_LEVEL) as usize][id as usize];
            if first == last && seen == square {
                return canvas.add(first, population);
            } else if side * FINEST <= canvas.block {
                return canvas.spread(seen, population / square.area());
            }
        }
        if level == LEAF_LEVEL {
            return self.add_leaf(canvas, id, corner, seen);
        }
        for (quarter, id) in (0..).zip(self.tree.quarters(level, id)) {
            if id != EMPTY {
                let offset = Point { x: quarter % 2 * side / 2, y: quarter / 2 * side / 2 };
                self.add(canvas, level - 1, id, corner + offset);
            }
        }
    }

    fn add_leaf(&self, canvas: &mut PixelRows, id: Id, corner: Point, seen: Rectangle) {
        let pixels = |axis: Axis| -> [Option<usize>; LEAF_SIDE] {
            std::array::from_fn(|cell| {
                let position = corner.along(axis) + cell as i128;
                seen.along(axis).contains(&position).then(|| canvas.pixel(axis, position))
            })
        };
        let columns = pixels(Axis::X);
        for (row, y) in self.tree.leaf(id).0.into_iter().zip(pixels(Axis::Y)) {
            for cell in bits::runs(&[row.into()]).flatten() {
                if let (Some(x), Some(y)) = (columns[cell as usize], y) {
                    canvas.add([x, y], 1.0);
                }
            }
        }
    }
}

impl PixelRows {
    fn pixel(&self, axis: Axis, position: i128) -> usize {
        let offset = (position - self.area.start.along(axis)) as u128;
        let block = self.block as u128;
        // Dividing such wide numbers is slow.
        (if block.is_power_of_two() { offset >> block.trailing_zeros() } else { offset / block })
            as usize
    }

    fn pixel_at(&self, place: Point) -> [usize; 2] {
        [self.pixel(Axis::X, place.x), self.pixel(Axis::Y, place.y)]
    }

    fn add(&mut self, [x, y]: [usize; 2], cells: f64) {
        self.cells[y * self.width + x] += cells;
    }

    /// Gives `part`, which is smaller than a pixel, an even density.
    fn spread(&mut self, part: Rectangle, density: f64) {
        let [left, top] = self.pixel_at(part.start);
        for [x, y] in [[left, top], [left + 1, top], [left, top + 1], [left + 1, top + 1]] {
            let offset = Point { x: x as i128 * self.block, y: y as i128 * self.block };
            let pixel = Rectangle::square(self.area.start + offset, self.block);
            if let Some(shared) = pixel.overlap(part) {
                self.add([x, y], density * shared.area());
            }
        }
    }
}
