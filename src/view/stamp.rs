//! A pasted pattern that follows the pointer until it is put down.

use egui::{Color32, Pos2, Rect, Stroke, vec2};

use super::camera::Camera;
use crate::error::{Error, Result};
use crate::format::Pattern;
use crate::grid::Grid;

/// Anything larger is for opening, not pasting.
const MOST_CELLS: u64 = 1 << 26;
/// A stamp with more live cells is previewed as an outline.
const MOST_PREVIEWED: usize = 20_000;

pub struct Stamp {
    pub cells: Grid,
    preview: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
    LeftToRight,
    TopToBottom,
}

impl Stamp {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        match &pattern.bounds {
            None => Err(Error::pattern("the pattern has no live cells")),
            Some(bounds) if bounds.width() * bounds.height() > MOST_CELLS => {
                Err(Error::pattern("the pattern is too large to paste; open its file instead"))
            }
            Some(_) => pattern.to_grid().map(Self::of),
        }
    }

    fn of(cells: Grid) -> Self {
        let preview = if cells.population() as usize <= MOST_PREVIEWED {
            cells.live_cells().collect()
        } else {
            Vec::new()
        };
        Self { cells, preview }
    }

    pub fn turned(&self, turn: Turn) -> Result<Self> {
        let size = self.cells.size();
        let right = size.width() - 1;
        let bottom = size.height() - 1;
        let sideways = matches!(turn, Turn::Clockwise | Turn::Anticlockwise);
        let mut turned = Grid::new(if sideways {
            crate::Size::new(size.height(), size.width())?
        } else {
            size
        })?;
        for (x, y) in self.cells.live_cells() {
            let (x, y) = match turn {
                Turn::Clockwise => (bottom - y, x),
                Turn::Anticlockwise => (y, right - x),
                Turn::LeftToRight => (right - x, y),
                Turn::TopToBottom => (x, bottom - y),
            };
            turned.set(x, y, true);
        }
        Ok(Self::of(turned))
    }

    /// The cell of the stamp that is under the pointer.
    pub fn handle(&self) -> [u32; 2] {
        [self.cells.size().width() / 2, self.cells.size().height() / 2]
    }

    pub fn show(&self, context: &egui::Context, camera: &Camera, pointer: [f64; 2]) {
        const COLOUR: Color32 = Color32::from_rgb(255, 196, 64);
        let points = context.pixels_per_point();
        let side = camera.zoom() as f32 / points;
        let under_pointer = camera.snap(pointer);
        let handle = self.handle();
        let [left, top] =
            [0, 1].map(|axis| under_pointer[axis] as f32 / points - handle[axis] as f32 * side);
        let block = |x: u32, y: u32, width: u32, height: u32| {
            Rect::from_min_size(
                Pos2::new(left + x as f32 * side, top + y as f32 * side),
                vec2(width as f32, height as f32) * side,
            )
        };
        let mut mesh = egui::Mesh::default();
        self.preview.iter().for_each(|&(x, y)| {
            mesh.add_colored_rect(block(x, y, 1, 1), COLOUR.gamma_multiply(0.85))
        });
        let painter = context.layer_painter(egui::LayerId::background());
        let size = self.cells.size();
        painter.add(mesh);
        painter.rect_stroke(
            block(0, 0, size.width(), size.height()),
            0,
            Stroke::new(1.0, COLOUR),
            egui::StrokeKind::Outside,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_turns_and_flips() {
        let stamp = Stamp::new(&Pattern::from_bytes("3o$o!").unwrap()).unwrap();
        let turned = [Turn::Clockwise, Turn::Anticlockwise, Turn::LeftToRight, Turn::TopToBottom]
            .map(|turn| format!("{:?}", stamp.turned(turn).unwrap().cells));
        assert_eq!(
            turned,
            [
                "Grid(2x3, OO/.O/.O)",
                "Grid(2x3, O./O./OO)",
                "Grid(3x2, OOO/..O)",
                "Grid(3x2, O../OOO)"
            ]
        );
    }
}
