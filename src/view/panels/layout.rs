//! Which panels show, and where, and the bar of tools for a selection or a stamp.

use egui::{Align2, Button, Context, RichText, Ui};

use super::style::{MARK, heading, key_button};
use super::{dialogs, gallery, notices, overlays, rule_editor, status, world};
use crate::grid::Transform;
use crate::view::controls::Controls;
use crate::view::keys::{Action, Panel};
use crate::view::messages::Status;
use crate::view::options::ScreenSaver;
use crate::view::saver::Fader;

/// Between a panel and the window's edge.
const MARGIN: f32 = 12.0;
const BESIDE_STATUS: f32 = status::WIDTH + 3.0 * MARGIN;

pub struct Panels {
    plot: status::Plot,
    world: world::SoupForm,
    rule_editor: rule_editor::RuleEditor,
    fader: Fader,
}

impl Panels {
    pub fn new(saver: ScreenSaver) -> Self {
        Self {
            plot: status::Plot::default(),
            world: world::SoupForm::default(),
            rule_editor: rule_editor::RuleEditor::default(),
            fader: Fader::new(saver),
        }
    }

    pub fn observe(&mut self, status: &Status) {
        self.plot.record(status.count);
        self.world.follow(status);
    }

    /// Left alone, a full screen is given up to the cells.
    pub fn show(
        &mut self,
        context: &Context,
        controls: &mut Controls,
        is_left_alone: bool,
        is_full_screen: bool,
    ) {
        let veil = self.fader.veil(controls, is_left_alone);
        notices::veil(context, controls, veil);
        if let Some((named, strength)) = self.fader.caption(controls) {
            notices::caption(context, named, strength);
        }
        if controls.gallery.is_open() {
            gallery::show(context, controls);
        } else if is_left_alone && is_full_screen {
            context.set_cursor_icon(egui::CursorIcon::None);
        } else if controls.status.is_some() {
            overlays::show_marks(context, controls);
            if !controls.panels_hidden {
                self.show_cards(context, controls);
            }
        }
        notices::loading(context, controls);
        notices::toast(context, controls);
        dialogs::show(context, controls);
    }

    fn show_cards(&mut self, context: &Context, controls: &mut Controls) {
        card(context, "status", Align2::LEFT_TOP, 0.0, |ui| status::show(ui, controls, &self.plot));
        if controls.stamp.is_some() {
            card(context, "stamp", Align2::CENTER_BOTTOM, 0.0, |ui| for_stamp(ui, controls));
        } else if controls.selection().is_some() && controls.drag.is_none() {
            card(context, "selection", Align2::CENTER_BOTTOM, 0.0, |ui| {
                for_selection(ui, controls)
            });
        }
        for panel in controls.open.clone() {
            let (title, anchor, inset) = match panel {
                Panel::Help => ("Controls", Align2::CENTER_CENTER, 0.0),
                Panel::World => ("World", Align2::LEFT_TOP, BESIDE_STATUS),
                Panel::About => ("About this world", Align2::LEFT_TOP, BESIDE_STATUS),
                Panel::Identity => ("What it is", Align2::LEFT_TOP, BESIDE_STATUS),
                Panel::Inspector => ("This cell", Align2::LEFT_BOTTOM, 0.0),
                Panel::Rule => ("Rule editor", Align2::RIGHT_TOP, 0.0),
            };
            card(context, title, anchor, inset, |ui| {
                let contents = ui.vertical(|ui| {
                    heading(ui, title);
                    match panel {
                        Panel::Help => notices::help(ui),
                        Panel::World => self.world.show(ui, controls),
                        Panel::About => notices::about(ui, controls),
                        Panel::Identity => notices::identity(ui, controls),
                        Panel::Inspector => overlays::show_inspector(ui, controls),
                        Panel::Rule => self.rule_editor.show(ui, controls),
                    }
                });
                let corner = egui::Rect::from_min_size(
                    contents.response.rect.right_top() - egui::vec2(24.0, 0.0),
                    egui::vec2(24.0, 20.0),
                );
                if ui.place(corner, egui::Button::new("×")).on_hover_text("Close (Esc)").clicked()
                {
                    controls.act(Action::Toggle(panel));
                }
            });
        }
    }
}

/// A panel in a fixed place, which scrolls if the window is too small for it.
fn card(context: &Context, name: &str, anchor: Align2, inset: f32, contents: impl FnOnce(&mut Ui)) {
    let offset = -anchor.to_sign() * egui::vec2(MARGIN + inset, MARGIN);
    let room = context.content_rect().size() - egui::Vec2::splat(4.0 * MARGIN);
    egui::Area::new(egui::Id::unique(name))
        .anchor(anchor, offset)
        .default_size(room)
        .fade_in(false)
        .show(context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| {
                ui.set_max_height(room.y.max(1.0));
                egui::ScrollArea::vertical().show(ui, contents);
            });
        });
}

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
