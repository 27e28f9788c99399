//! The bar of what can be done with a selection or a stamp.

use egui::{Button, RichText, Ui};

use super::style::{MARK, key_button};
use crate::grid::Transform;
use crate::view::controls::Controls;
use crate::view::keys::Action;

type Tool = (&'static str, &'static str, Action);

const TURNS: [Tool; 4] = [
    ("Turn left", "<", Action::Turn(Transform::TurnAnticlockwise)),
    ("Turn right", ">", Action::Turn(Transform::TurnClockwise)),
    ("Flip X", "X", Action::Turn(Transform::FlipLeftRight)),
    ("Flip Y", "Y", Action::Turn(Transform::FlipTopBottom)),
];

pub fn for_selection(ui: &mut Ui, controls: &mut Controls) {
    let Some(area) = controls.selection() else { return };
    let copying = [("Cut", "^X", Action::Cut), ("Copy", "^C", Action::Copy)];
    let filling = [
        ("Clear", "Delete", Action::Clear),
        ("Clear outside", "Shift+Delete", Action::ClearOutside),
        ("Fill", "^5: fill at random", Action::Fill),
    ];
    let advice = "Drag it, or nudge it with the arrows. I identifies it, and Esc lets it go.";
    bar(ui, controls, &area.sides(), advice, &[&copying[..], &TURNS, &filling].concat());
}

pub fn for_stamp(ui: &mut Ui, controls: &mut Controls) {
    let Some(stamp) = &controls.stamp else { return };
    let size = stamp.clipping.cells.size();
    let subject =
        if stamp.phase == 0 { size.to_string() } else { format!("{size}, phase +{}", stamp.phase) };
    let phases = [("Earlier phase", "B", Action::StepBack), ("Later phase", "N", Action::Step)];
    let advice = "A click or Enter places it, the arrows nudge it, and Esc drops it.";
    bar(ui, controls, &subject, advice, &[&TURNS[..], &phases].concat());
}

fn bar(ui: &mut Ui, controls: &mut Controls, subject: &str, advice: &str, tools: &[Tool]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for &(label, key, action) in tools {
            if key_button(ui, Button::new(label), key) {
                controls.act(action);
            }
        }
    });
    ui.horizontal(|ui| {
        ui.label(RichText::new(subject).color(MARK));
        ui.weak(advice);
    });
}
