//! Why the cell under the pointer will live or die.

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, StrokeKind, Ui, vec2};

use super::status::WIDTH;
use super::style::{ACCENT, MARK};
use crate::rule::{CENTRE, NEIGHBOURS, Rule};
use crate::view::controls::Controls;
use crate::view::messages::Inspection;

const PITCH: f32 = 32.0;
const VALUE_WIDTH: f32 = 92.0;

pub fn show(ui: &mut Ui, controls: &Controls) {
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
