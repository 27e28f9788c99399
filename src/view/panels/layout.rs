//! Which panels show, and where.

use egui::{Align2, Color32, Context, RichText, Ui};

use super::{notices, rule_editor, status, world};
use crate::view::controls::Controls;
use crate::view::keys::{Action, Panel};
use crate::view::messages::Status;

/// Between a panel and the window's edge.
const MARGIN: f32 = 12.0;

#[derive(Default)]
pub struct Panels {
    plot: status::Plot,
    world: world::Form,
    rule_editor: rule_editor::RuleEditor,
}

impl Panels {
    pub fn observe(&mut self, status: &Status) {
        self.plot.record(status.count);
        self.world.follow(status);
    }

    /// `idle` leaves the screen to the cells.
    pub fn show(&mut self, context: &Context, controls: &mut Controls, idle: bool) {
        if let Some(stamp) = &controls.stamp {
            stamp.show(context, &controls.camera, controls.pointer);
        }
        if idle {
            context.set_cursor_icon(egui::CursorIcon::None);
        } else if !controls.panels_hidden {
            card(context, "status", Align2::LEFT_TOP, 0.0, |ui| {
                status::show(ui, controls, &self.plot)
            });
            for panel in controls.open.clone() {
                let (title, anchor, inset) = match panel {
                    Panel::Help => ("Controls", Align2::CENTER_CENTER, 0.0),
                    Panel::World => ("World", Align2::LEFT_TOP, status::WIDTH + 3.0 * MARGIN),
                    Panel::Rule => ("Rule editor", Align2::RIGHT_TOP, 0.0),
                };
                card(context, title, anchor, inset, |ui| {
                    let contents = ui.vertical(|ui| {
                        ui.label(RichText::new(title).heading().color(Color32::WHITE));
                        match panel {
                            Panel::Help => notices::help(ui),
                            Panel::World => self.world.show(ui, controls),
                            Panel::Rule => self.rule_editor.show(ui, controls),
                        }
                    });
                    let corner = egui::Rect::from_min_size(
                        contents.response.rect.right_top() - egui::vec2(24.0, 0.0),
                        egui::vec2(24.0, 20.0),
                    );
                    if ui
                        .place(corner, egui::Button::new("×"))
                        .on_hover_text("Close (Esc)")
                        .clicked()
                    {
                        controls.act(Action::Toggle(panel));
                    }
                });
            }
        }
        notices::toast(context, controls);
        if let Some(question) = controls.question {
            notices::ask_to_quit(context, controls, question);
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
