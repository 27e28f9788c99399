//! The look that all panels share.

use egui::{Color32, Context, RichText, Ui};

use crate::grid::Population;
use crate::sys::text;
use crate::view::keys::COMMAND;

pub const ACCENT: Color32 = Color32::from_rgb(0x35, 0xd6, 0xb4);
/// What is selected, held or pointed at.
pub const MARK: Color32 = Color32::from_rgb(255, 196, 64);
pub const PROBLEM: Color32 = Color32::from_rgb(0xff, 0x8a, 0x80);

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

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).color(ACCENT));
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).heading().color(Color32::WHITE));
}

/// Keys as the help writes them, where `^` is the modifier for shortcuts.
pub fn keys(keys: &str) -> String {
    keys.replace('^', &format!("{COMMAND}+"))
}

/// A button that says its key when it is pointed at. Returns whether it was clicked.
pub fn key_button(ui: &mut Ui, button: egui::Button<'_>, key: &str) -> bool {
    ui.add(button).on_hover_text(keys(key)).clicked()
}

/// Labels and their values. With `wraps`, a long value takes more lines, and is not cut short.
pub fn table<'a>(
    ui: &mut Ui,
    name: &str,
    rows: impl IntoIterator<Item = (&'a str, String)>,
    wraps: bool,
) {
    egui::Grid::new(name)
        .num_columns(2)
        .min_col_width(68.0)
        .min_row_height(14.0)
        .spacing([6.0, 3.0])
        .show(ui, |ui| {
            for (label, value) in rows {
                ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| ui.weak(label));
                let value = egui::Label::new(value);
                ui.add(if wraps { value.wrap().selectable(true) } else { value.truncate() });
                ui.end_row();
            }
        });
}

/// A number in full, unless it has more digits than there is room for.
pub fn brief(number: Population, max_digits: usize) -> String {
    if number.to_string().len() <= max_digits {
        text::grouped(number)
    } else {
        format!("{:.4e}", number.to_f64())
    }
}
