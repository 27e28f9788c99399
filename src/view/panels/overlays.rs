//! What is drawn over the cells: the selection, the stamp, and why a cell will live or die.

use std::ops::Range;

use egui::{
    Align2, Color32, Context, FontId, Painter, Pos2, Rect, RichText, Sense, Stroke, StrokeKind, Ui,
    vec2,
};

use super::status::WIDTH;
use super::style::{ACCENT, MARK};
use crate::grid::Rectangle;
use crate::rule::{CENTRE, NEIGHBOURS, Rule};
use crate::view::camera::Camera;
use crate::view::controls::Controls;
use crate::view::keys::Panel;
use crate::view::messages::Inspection;
use crate::view::stamp::Stamp;

/// It can be seen on the light theme too.
const OUTLINE: Color32 = Color32::from_rgb(240, 160, 20);
/// Further off the screen than this, an edge may as well be here.
const FAR: f64 = 1e5;

pub fn show_marks(context: &Context, controls: &Controls) {
    let painter = context.layer_painter(egui::LayerId::background());
    let camera = &controls.camera;
    if let Some(area) = controls.selection() {
        for rectangle in copies(&painter, camera, area) {
            painter.rect(
                rectangle,
                0,
                MARK.gamma_multiply(0.12),
                Stroke::new(1.5, OUTLINE),
                StrokeKind::Outside,
            );
        }
        if controls.is_over_selection() && !context.is_pointer_over_egui() {
            context.set_cursor_icon(egui::CursorIcon::Move);
        }
    }
    let inspection = controls.status.as_ref().and_then(|status| status.inspection);
    if let Some(inspection) = inspection.filter(|_| controls.open.contains(&Panel::Inspector)) {
        let cell = Rectangle::square(inspection.cell, 1);
        for (area, width) in [(cell.grown(1), 1.0), (cell, 2.0)] {
            for rectangle in copies(&painter, camera, area) {
                painter.rect_stroke(rectangle, 0, Stroke::new(width, OUTLINE), StrokeKind::Outside);
            }
        }
    }
    if let Some(stamp) = &controls.stamp {
        show_stamp(&painter, camera, stamp, controls.pointer);
    }
}

fn in_points(painter: &Painter, [x, y]: [Range<f64>; 2]) -> Rect {
    let point = |x: f64, y: f64| {
        Pos2::new(x.clamp(-FAR, FAR) as f32, y.clamp(-FAR, FAR) as f32) / painter.pixels_per_point()
    };
    Rect::from_min_max(point(x.start, y.start), point(x.end, y.end))
}

/// Where an area appears. On a torus, that is every copy which reaches onto the board.
fn copies(painter: &Painter, camera: &Camera, area: Rectangle) -> Vec<Rect> {
    let nearest = camera.on_screen(area);
    let [columns, rows] = [0, 1].map(|axis| -> Vec<Range<f64>> {
        let pixels = &nearest[axis];
        let Some((period, board)) = camera.period(axis).zip(camera.board(axis)) else {
            return vec![pixels.clone()];
        };
        let left = (board.start * i128::from(camera.scale.pixels) - camera.offset[axis]) as f64;
        let is_repeated = period < f64::from(camera.viewport[axis]);
        let copies = [-period, 0.0, period].map(|shift| pixels.start + shift..pixels.end + shift);
        copies
            .into_iter()
            .filter(|copy| !is_repeated || copy.end > left && copy.start < left + period)
            .collect()
    });
    let in_row = |y: &Range<f64>| {
        columns.iter().map(|x| in_points(painter, [x.clone(), y.clone()])).collect::<Vec<Rect>>()
    };
    rows.iter().flat_map(in_row).collect()
}

fn show_stamp(painter: &Painter, camera: &Camera, stamp: &Stamp, pointer: [f64; 2]) {
    let mut pixels = camera.on_screen(stamp.area(camera, pointer));
    // On a torus, it is the copy that the pointer holds.
    for (axis, pixels) in pixels.iter_mut().enumerate() {
        let distance = pointer[axis] - pixels.start.midpoint(pixels.end);
        let shift = camera.period(axis).map_or(0.0, |period| (distance / period).round() * period);
        *pixels = pixels.start + shift..pixels.end + shift;
    }
    let corner =
        Pos2::new(pixels[0].start as f32, pixels[1].start as f32) / painter.pixels_per_point();
    let side = camera.zoom() as f32 / painter.pixels_per_point();
    let mut mesh = egui::Mesh::default();
    for &(x, y) in &stamp.preview {
        let cell = Rect::from_min_size(corner + vec2(x as f32, y as f32) * side, vec2(side, side));
        mesh.add_colored_rect(cell, MARK.gamma_multiply(0.85));
    }
    painter.add(mesh);
    painter.rect_stroke(
        in_points(painter, pixels),
        0,
        Stroke::new(1.0, OUTLINE),
        StrokeKind::Outside,
    );
}

const PITCH: f32 = 32.0;
const VALUE_WIDTH: f32 = 92.0;

pub fn show_inspector(ui: &mut Ui, controls: &Controls) {
    ui.set_width(WIDTH);
    let Some(Inspection { cell, index }) =
        controls.status.as_ref().and_then(|status| status.inspection)
    else {
        ui.weak("Point at a cell.");
        return;
    };
    let rule = controls.rule();
    ui.horizontal_top(|ui| {
        block(ui, index);
        ui.add_space(4.0);
        let facts = [
            (
                if controls.held.is_some() { "Held" } else { "Cell" },
                format!("{}, {}", cell.x, cell.y),
            ),
            ("Bits", format!("{:03b} {:03b} {:03b}", index >> 6, index >> 3 & 7, index & 7)),
            ("Index", index.to_string()),
            ("Called", Rule::condition(index)),
            ("Entry", u8::from(rule.entry(index)).to_string()),
        ];
        egui::Grid::new("inspection").min_row_height(14.0).spacing([6.0, 4.0]).show(ui, |ui| {
            for (label, value) in facts {
                ui.weak(label);
                // Left to itself, a grid's column is only as wide as it was in the frame before.
                ui.allocate_ui(vec2(VALUE_WIDTH, 14.0), |ui| {
                    ui.set_min_width(VALUE_WIDTH);
                    ui.add(egui::Label::new(value).truncate());
                });
                ui.end_row();
            }
        });
    });
    // Its height stays the same, so that the panel does not jump as the pointer moves.
    ui.allocate_ui(vec2(WIDTH, 32.0), |ui| {
        ui.set_min_height(32.0);
        ui.label(RichText::new(fate(&rule, index)).color(Color32::WHITE));
    });
}

/// The nine cells, each with its weight in the index.
fn block(ui: &mut Ui, index: u16) {
    let (area, _) = ui.allocate_exact_size(egui::Vec2::splat(3.0 * PITCH), Sense::hover());
    for cell in 0..9_u8 {
        let weight: u16 = 256 >> cell;
        let corner = area.min + vec2(f32::from(cell % 3), f32::from(cell / 3)) * PITCH;
        let square = Rect::from_min_size(corner, egui::Vec2::splat(PITCH - 2.0));
        let visuals = ui.visuals();
        let (fill, ink) = match index & weight {
            0 => (visuals.widgets.inactive.bg_fill, visuals.weak_text_color()),
            _ => (ACCENT, Color32::BLACK),
        };
        let outline = if weight == CENTRE { Stroke::new(2.0, MARK) } else { Stroke::NONE };
        ui.painter().rect(square, 3, fill, outline, StrokeKind::Inside);
        ui.painter().text(
            square.center(),
            Align2::CENTER_CENTER,
            weight,
            FontId::proportional(12.0),
            ink,
        );
    }
}

fn fate(rule: &Rule, index: u16) -> String {
    let (state, outcome) = match (index & CENTRE != 0, rule.entry(index)) {
        (true, true) => ("alive", "survives"),
        (true, false) => ("alive", "dies"),
        (false, true) => ("dead", "is born"),
        (false, false) => ("dead", "stays dead"),
    };
    let neighbours = match (index & NEIGHBOURS).count_ones() {
        0 => "no live neighbours".to_owned(),
        1 => "1 live neighbour".to_owned(),
        count => format!("{count} live neighbours"),
    };
    let placed = if rule.counts().is_some() { "" } else { " placed like this" };
    format!("It is {state}, with {neighbours}{placed}, so in the next generation it {outcome}.")
}
