//! A pasted pattern that follows the pointer until it is put down.

use egui::{Color32, Pos2, Rect, Stroke, vec2};

use super::camera::Camera;
use crate::error::{Error, Result};
use crate::format::Pattern;
use crate::grid::{Grid, Place, Transform};

/// Anything larger is for opening, not pasting.
const MOST_CELLS: u64 = 1 << 26;
/// A stamp with more live cells is previewed as an outline.
const MOST_PREVIEWED: usize = 20_000;

pub struct Stamp {
    pub cells: Grid,
    preview: Vec<(u32, u32)>,
}

impl Stamp {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        match pattern.bounds() {
            None => Err(Error::pattern("the pattern has no live cells")),
            Some(bounds) if bounds.width().saturating_mul(bounds.height()) > MOST_CELLS => {
                Err(Error::pattern("the pattern is too large to paste; open its file instead"))
            }
            Some(_) => pattern.stored_cells().map(Self::of),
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

    pub fn turned(&self, transform: Transform) -> Result<Self> {
        self.cells.transformed(transform).map(Self::of)
    }

    /// The cell of the stamp that is under the pointer.
    pub fn handle(&self) -> Place {
        self.cells.size().origin().into()
    }

    pub fn show(&self, context: &egui::Context, camera: &Camera, pointer: [f64; 2]) {
        const COLOUR: Color32 = Color32::from_rgb(255, 196, 64);
        let points = context.pixels_per_point();
        let side = camera.zoom() as f32 / points;
        let under_pointer = camera.snap(pointer);
        let handle = self.handle();
        let left = under_pointer[0] as f32 / points - handle.x as f32 * side;
        let top = under_pointer[1] as f32 / points - handle.y as f32 * side;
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
