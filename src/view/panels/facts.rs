//! The panels that only tell: what a pattern is, and what its file says of it.

use egui::{RichText, Ui};

use super::style::{MARK, section, table};
use crate::view::controls::Controls;

const WIDTH: f32 = 400.0;
/// Laying out megabytes of comments would stall the window.
const MAX_COMMENTS: usize = 1 << 16;

pub fn identity(ui: &mut Ui, controls: &Controls) {
    ui.set_width(WIDTH);
    if controls.is_identity_stale {
        ui.colored_label(MARK, "The world has changed since. Press I to look again.");
        ui.multiply_opacity(0.5);
    }
    match &controls.identity {
        Some(facts) => table(ui, "identity", facts.clone(), true),
        None => {
            ui.horizontal(|ui| {
                ui.spinner();
                ui.weak("Running it to see");
            });
        }
    }
}

pub fn about(ui: &mut Ui, controls: &Controls) {
    let Some(status) = &controls.status else { return };
    let comments = status.credits.comments();
    ui.set_width(if comments.is_empty() { WIDTH } else { 1.5 * WIDTH });
    let engine = &status.engine;
    let device = if engine.is_software_adapter() {
        "software GPU".into()
    } else {
        engine.processor_name().to_uppercase()
    };
    let method =
        engine.method().map_or_else(|| format!("{} kernel", engine.kernel_name()), str::to_owned);
    let facts = [
        ("Name", status.credits.name.clone()),
        ("Author", status.credits.author.clone()),
        ("File", status.file.as_ref().map(|file| file.path.display().to_string())),
        ("Engine", Some(format!("{device}, {method}"))),
        ("Adapter", Some(engine.device_name().to_owned())),
    ];
    table(ui, "about", facts.into_iter().filter_map(|(label, value)| Some((label, value?))), true);
    if !comments.is_empty() {
        section(ui, "Comments");
        let shown = &comments[..comments.floor_char_boundary(MAX_COMMENTS)];
        ui.add(
            egui::Label::new(RichText::new(shown.trim_end()).monospace()).wrap().selectable(true),
        );
        if shown.len() < comments.len() {
            ui.weak("The file has more.");
        }
    }
}
