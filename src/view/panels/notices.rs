//! The list of controls, passing messages, and the question before quitting.

use std::time::Duration;

use egui::{Align2, Color32, Context, RichText, Ui};

use super::style::{PROBLEM, section};
use crate::view::controls::Controls;
use crate::view::keys::{COMMAND, HELP};
use crate::view::messages::{Question, Unsaved};

const MESSAGE_TIME: Duration = Duration::from_secs(5);
const PROBLEM_TIME: Duration = Duration::from_secs(12);

pub fn help(ui: &mut Ui) {
    for pair in HELP.chunks(2) {
        ui.horizontal_top(|ui| {
            for (title, keys) in pair {
                ui.vertical(|ui| {
                    ui.set_width(320.0);
                    section(ui, title);
                    egui::Grid::new(title).min_col_width(125.0).show(ui, |ui| {
                        for (keys, meaning) in *keys {
                            ui.label(
                                RichText::new(keys.replace('^', &format!("{COMMAND}+")))
                                    .color(Color32::WHITE),
                            );
                            ui.weak(*meaning);
                            ui.end_row();
                        }
                    });
                });
            }
        });
    }
}

pub fn toast(context: &Context, controls: &mut Controls) {
    let Some(toast) = &controls.toast else { return };
    let (lifetime, colour) =
        if toast.is_problem { (PROBLEM_TIME, PROBLEM) } else { (MESSAGE_TIME, Color32::WHITE) };
    let Some(left) = lifetime.checked_sub(toast.since.elapsed()) else {
        controls.toast = None;
        return;
    };
    context.request_repaint_after(left);
    let area = egui::Area::new(egui::Id::unique(("toast", &toast.text)))
        .anchor(Align2::CENTER_BOTTOM, [0.0, -28.0]);
    let width = (context.content_rect().width() - 60.0).clamp(1.0, 760.0);
    area.order(egui::Order::Foreground)
        .interactable(false)
        .fade_in(false)
        .default_width(width)
        .show(context, |ui| {
            egui::Frame::window(ui.style())
                .show(ui, |ui| ui.label(RichText::new(&toast.text).size(15.0).color(colour)));
        });
}

pub fn ask_to_quit(context: &Context, controls: &mut Controls, question: Question) {
    let heading = match question {
        Question::Current => "Your drawing is not saved",
        Question::Earlier => "An earlier drawing is not saved",
    };
    egui::Modal::new(egui::Id::unique("quit"))
        .frame(egui::Frame::window(&context.global_style()))
        .show(context, |ui| {
            ui.label(RichText::new(heading).heading().color(Color32::WHITE));
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                let answers = [
                    ("Save and quit (Enter)", Some(Unsaved::Save)),
                    ("Discard and quit (D)", Some(Unsaved::Discard)),
                    ("Go back (Esc)", None),
                ];
                for (label, answer) in answers {
                    if ui.button(label).clicked() {
                        controls.answer(answer);
                    }
                }
            });
        });
}
