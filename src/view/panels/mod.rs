//! The panels that float over the cells.

mod notices;
mod rule_editor;
mod status;
mod world;

use egui::{Align2, Color32, Context, RichText, Ui};

use super::controls::Controls;
use super::keys::Action;
use super::messages::Status;

const ACCENT: Color32 = Color32::from_rgb(0x35, 0xd6, 0xb4);
const PROBLEM: Color32 = Color32::from_rgb(0xff, 0x8a, 0x80);
/// Between a panel and the window's edge.
const MARGIN: f32 = 12.0;

/// The panels that open and close. The status panel is always there, unless all are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Help,
    World,
    Rule,
}

#[derive(Default)]
pub struct Panels {
    plot: status::Plot,
    world: world::Form,
    rule_editor: rule_editor::Editor,
}

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // The keys that egui zooms with are the speed keys here.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(7.0, 3.0);
        style.spacing.window_margin = 12.into();
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgb(0x14, 0x17, 0x21);
        visuals.window_stroke.color = Color32::from_rgb(0x32, 0x38, 0x4c);
        visuals.window_shadow = egui::Shadow::NONE;
        visuals.window_corner_radius = 8.into();
        visuals.extreme_bg_color = Color32::from_rgb(0x09, 0x0b, 0x12);
        visuals.weak_text_color = Some(Color32::from_rgb(0x8e, 0x96, 0xac));
        visuals.selection.bg_fill = Color32::from_rgb(0x17, 0x6b, 0x5d);
        visuals.selection.stroke.color = Color32::WHITE;
        for widget in [&mut visuals.widgets.noninteractive, &mut visuals.widgets.inactive] {
            widget.fg_stroke.color = Color32::from_rgb(0xdc, 0xe0, 0xec);
        }
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(0x2a, 0x30, 0x43);
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(0x2a, 0x30, 0x43);
    });
}

impl Panels {
    pub fn observe(&mut self, status: &Status) {
        self.plot.record(status.population);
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
        if controls.asking_to_quit {
            notices::ask_to_quit(context, controls);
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

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).color(ACCENT));
}
