//! The figures, the population's plot and the main buttons.

use std::collections::VecDeque;

use egui::{RichText, Ui};

use super::style::ACCENT;
use crate::format::{Count, Scale};
use crate::grid::Population;
use crate::rule::named;
use crate::sys::text;
use crate::view::controls::Controls;
use crate::view::keys::{Action, Panel};

pub const WIDTH: f32 = 250.0;
const POINTS: usize = 400;

/// The latest counts, in order of generation.
#[derive(Default)]
pub struct Plot(VecDeque<Count>);

impl Plot {
    pub fn record(&mut self, count: Count) {
        self.0.retain(|earlier| earlier.generation < count.generation);
        self.0.push_back(count);
        if self.0.len() > POINTS {
            self.0.pop_front();
        }
    }

    fn show(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(egui::vec2(WIDTH, 64.0), egui::Sense::hover());
        ui.painter().rect_filled(area, 4, ui.visuals().extreme_bg_color);
        let lines = area.shrink(4.0).with_min_y(area.top() + 17.0);
        let populations = || self.0.iter().map(|count| count.population);
        let (Some(first), Some(last), Some(low), Some(high)) =
            (self.0.front(), self.0.back(), populations().min(), populations().max())
        else {
            return;
        };
        let share = |value: f64, low: f64, high: f64| {
            if high == low { 0.5 } else { ((value - low) / (high - low)) as f32 }
        };
        let point = |&Count { generation, population }: &Count| {
            lines.lerp_inside([
                share(
                    (generation - first.generation) as f64,
                    0.0,
                    (last.generation - first.generation) as f64,
                ),
                1.0 - share(population.to_f64(), low.to_f64(), high.to_f64()),
            ])
        };
        ui.painter().line(self.0.iter().map(point).collect(), egui::Stroke::new(1.5, ACCENT));
        if high > low {
            let range = format!("{} to {}", brief(low, 11), brief(high, 11));
            let corner = area.shrink(4.0).right_top();
            ui.painter().text(
                corner,
                egui::Align2::RIGHT_TOP,
                range,
                egui::FontId::proportional(10.0),
                ui.visuals().weak_text_color(),
            );
        }
    }
}

pub fn show(ui: &mut Ui, controls: &mut Controls, plot: &Plot) {
    ui.set_width(WIDTH);
    let Some(status) = controls.status.clone() else { return };
    let rate = match status.rate {
        _ if !controls.running => "paused".to_owned(),
        0.0 => "…".to_owned(),
        rate => format!("{} a second", text::si(rate)),
    };
    let zoom = match controls.camera.scale {
        Scale { pixels: 1, cells: 1 } => "1 pixel a cell".to_owned(),
        Scale { pixels, cells: 1 } => format!("{pixels} pixels a cell"),
        Scale { cells, .. } if cells > 1024 => {
            format!("2^{} cells a pixel, each way", cells.ilog2())
        }
        Scale { cells, .. } => format!("{cells}x{cells} cells a pixel"),
    };
    let device = if status.engine.is_software_adapter() {
        "software GPU".into()
    } else {
        status.engine.processor_name().to_uppercase()
    };
    let start =
        status.soup.map(|soup| ("Seed", format!("{}, density {}", soup.seed(), soup.density())));
    let figures = [
        ("Generation", brief(status.generation.into(), 20)),
        ("Population", brief(status.count.population, 20)),
    ];
    let facts = [
        ("Speed", controls.speed.label(controls.is_on_plane())),
        ("Rate", rate),
        ("Rule", named::label(&controls.rule())),
    ]
    .into_iter()
    .chain(start.or(status.name.map(|name| ("Pattern", name))))
    .chain([
        ("Grid", status.space.to_string()),
        ("Zoom", zoom),
        (
            "Engine",
            format!(
                "{device}, {}",
                status.method.unwrap_or_else(|| format!("{} kernel", status.engine.kernel_name()))
            ),
        ),
        ("Adapter", status.engine.device_name().to_owned()),
    ]);
    table(ui, "figures", figures.into_iter());
    plot.show(ui);
    table(ui, "facts", facts);

    ui.add_space(2.0);
    let run = if controls.running { "Pause" } else { "Run" };
    let buttons = [
        (run, "Space", Action::RunOrPause),
        ("Step", "N", Action::Step),
        ("Reset", "R", Action::Reset),
        ("Slower", "-", Action::Slower),
        ("Faster", "+", Action::Faster),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for (label, key, action) in buttons {
            if ui
                .add(egui::Button::new(label).min_size(egui::vec2(46.0, 0.0)))
                .on_hover_text(key)
                .clicked()
            {
                controls.act(action);
            }
        }
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (label, key, panel) in [
            ("World", "W", Panel::World),
            ("Rule editor", "E", Panel::Rule),
            ("Controls", "H", Panel::Help),
        ] {
            let button = egui::Button::new(label)
                .selected(controls.open.contains(&panel))
                .min_size(egui::vec2(80.0, 0.0));
            if ui.add(button).on_hover_text(key).clicked() {
                controls.act(Action::Toggle(panel));
            }
        }
    });
}

/// A number in full, unless it has more digits than there is room for.
fn brief(number: Population, most_digits: usize) -> String {
    if number.to_string().len() <= most_digits {
        text::grouped(number)
    } else {
        format!("{:.4e}", number.to_f64())
    }
}

fn table(ui: &mut Ui, name: &str, rows: impl Iterator<Item = (&'static str, String)>) {
    egui::Grid::new(name)
        .num_columns(2)
        .min_col_width(68.0)
        .min_row_height(14.0)
        .spacing([6.0, 3.0])
        .show(ui, |ui| {
            for (label, value) in rows {
                ui.label(RichText::new(label).weak());
                ui.add(egui::Label::new(value).truncate());
                ui.end_row();
            }
        });
}
