//! The figures, the population's plot, the timeline and the main buttons.

use std::collections::VecDeque;

use egui::{Button, Pos2, Sense, Ui, vec2};

use super::style::{ACCENT, MARK, brief, key_button, table};
use crate::editor::Reach;
use crate::format::{Count, Scale};
use crate::sys::text;
use crate::view::controls::{Controls, file_name};
use crate::view::keys::{Action, Panel};
use crate::view::messages::{Pick, Status, Time};

pub const WIDTH: f32 = 250.0;
const GAP: f32 = 4.0;

pub fn show(ui: &mut Ui, controls: &mut Controls, plot: &Plot) {
    ui.set_width(WIDTH);
    let Some(status) = controls.status.clone() else { return };
    let figures = [
        ("Generation", brief(status.generation.into(), 20)),
        ("Population", brief(status.count.population, 20)),
    ];
    table(ui, "figures", figures, false);
    plot.show(ui);
    if let Some(generation) = timeline(ui, &status.reach, status.goal.unwrap_or(status.generation))
    {
        controls.pause_for(Time::GoTo(generation));
    }
    table(ui, "facts", facts(controls, &status), false);

    ui.add_space(2.0);
    let run = if controls.running || status.goal.is_some() { "Pause" } else { "Run" };
    let rows: [&[(&str, &str, Action)]; 4] = [
        &[
            ("Reset", "R", Action::Reset),
            ("Back", "B", Action::StepBack),
            (run, "Space", Action::RunOrPause),
            ("Step", "N", Action::Step),
        ],
        &[
            ("Slower", "-", Action::Slower),
            ("Faster", "+", Action::Faster),
            ("Go to", "J", Action::GoTo),
            ("Follow", "Shift+T", Action::Follow),
        ],
        &[
            ("Open", "^O", Action::Pick(Pick::Open)),
            ("Save as", "^Shift+S", Action::Pick(Pick::SaveAs)),
            ("Inspect", "C", Action::Toggle(Panel::Inspector)),
            ("Identify", "I", Action::Identify),
        ],
        &[
            ("World", "W", Action::Toggle(Panel::World)),
            ("Rule", "E", Action::Toggle(Panel::Rule)),
            ("Gallery", "G", Action::Gallery),
            ("Keys", "H", Action::Toggle(Panel::Help)),
        ],
    ];
    ui.spacing_mut().item_spacing = vec2(GAP, GAP);
    ui.spacing_mut().button_padding.x = 4.0;
    for row in rows {
        let width = (WIDTH + GAP) / row.len() as f32 - GAP;
        ui.horizontal(|ui| {
            for &(label, key, action) in row {
                let is_on = match action {
                    Action::Toggle(panel) => controls.open.contains(&panel),
                    action => action == Action::Follow && controls.is_following,
                };
                if key_button(
                    ui,
                    Button::new(label).selected(is_on).min_size(vec2(width, 0.0)),
                    key,
                ) {
                    controls.act(action);
                }
            }
        });
    }
}

fn facts(controls: &Controls, status: &Status) -> Vec<(&'static str, String)> {
    let speed = controls.speed.label(controls.is_on_plane());
    let speed = match status.goal {
        Some(goal) => format!("going to {}", brief(goal.into(), 13)),
        None if !controls.running => format!("paused ({speed})"),
        None if status.rate == 0.0 || controls.speed.is_met_by(status.rate) => speed,
        None => format!("{speed}, at {}", text::si(status.rate)),
    };
    let zoom = match controls.camera.scale {
        Scale { pixels: 1, cells: 1 } => "1 pixel a cell".to_owned(),
        Scale { pixels, cells: 1 } => format!("{pixels} pixels a cell"),
        Scale { cells, .. } if cells > 1024 => {
            format!("2^{} cells a pixel, each way", cells.ilog2())
        }
        Scale { cells, .. } => format!("{cells}x{cells} cells a pixel"),
    };
    let seed =
        status.soup.map(|soup| ("Seed", format!("{}, density {}", soup.seed(), soup.density())));
    let file = status.file.as_ref().map(|file| ("File", file_name(&file.path)));
    let name = status.credits.name.clone().map(|name| ("Pattern", name));
    let mut facts = vec![("Speed", speed), ("Rule", controls.rule().label())];
    facts.extend(file.or(seed).or(name));
    facts.extend([
        ("Grid", status.space.to_string()),
        ("Zoom", zoom),
        (
            "Pointer",
            controls.pointed.map_or_else(String::new, |cell| format!("{}, {}", cell.x, cell.y)),
        ),
    ]);
    facts
}

/// The generations so far, with a tick for each edit. Returns the one that it has been dragged to.
fn timeline(ui: &mut Ui, reach: &Reach, now: u64) -> Option<u64> {
    let (area, response) = ui.allocate_exact_size(vec2(WIDTH, 14.0), Sense::CLICK | Sense::DRAG);
    let track = area.shrink2(vec2(6.0, 5.0));
    let length = reach.last - reach.first;
    let place = |generation: u64| {
        let share = generation.saturating_sub(reach.first) as f64 / length.max(1) as f64;
        track.lerp_inside([share.min(1.0) as f32, 0.5])
    };
    let painter = ui.painter();
    painter.rect_filled(track, 2, ui.visuals().widgets.inactive.bg_fill);
    painter.rect_filled(track.with_max_x(place(now).x), 2, ACCENT.gamma_multiply(0.5));
    for &change in &reach.changes {
        painter.rect_filled(egui::Rect::from_center_size(place(change), vec2(2.0, 10.0)), 0, MARK);
    }
    painter.circle_filled(place(now), 5.5, ACCENT);
    let pointer = response.interact_pointer_pos();
    let [first, last] = [reach.first, reach.last].map(|generation| brief(generation.into(), 20));
    response.on_hover_text(format!("Drag through generations {first} to {last}"));
    let share = f64::from((pointer?.x - track.left()) / track.width());
    let generation = reach.first + ((share * length as f64).round() as u64).min(length);
    (generation != now).then_some(generation)
}

const POINTS: usize = 400;
/// Neighbouring counts are drawn as one mean and one range, so an oscillation is a band and not a barcode.
const MAX_BARS: usize = 50;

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

    /// Its bottom is a population of 0, so one that has settled looks level.
    pub fn show(&self, ui: &mut Ui) {
        let size = egui::vec2(ui.available_width(), 56.0);
        let (area, _) = ui.allocate_exact_size(size, egui::Sense::hover());
        let painter = ui.painter();
        painter.rect_filled(area, 4, ui.visuals().extreme_bg_color);
        let counts: Vec<Count> = self.0.iter().copied().collect();
        let populations = || counts.iter().map(|count| count.population);
        let ([first, .., last], Some(low), Some(high)) =
            (&counts[..], populations().min(), populations().max())
        else {
            return;
        };
        let lines = area.shrink(4.0).with_min_y(area.top() + 17.0);
        let point = |generation: u64, population: f64| -> Pos2 {
            let along = (generation - first.generation) as f64
                / (last.generation - first.generation) as f64;
            lines.lerp_inside([along as f32, 1.0 - (population / high.to_f64().max(1.0)) as f32])
        };
        let mut means: Vec<Pos2> = Vec::new();
        let mut band = egui::Mesh::default();
        let width = counts.len().div_ceil(MAX_BARS);
        for (at, count) in counts.iter().enumerate() {
            // It narrows towards the start, where a soup's population falls steeply.
            let reach = at.min(width - 1);
            let near = &counts[at - reach..counts.len().min(at + reach + 1)];
            let values = || near.iter().map(|count| count.population.to_f64());
            means.push(point(count.generation, values().sum::<f64>() / near.len() as f64));
            for extreme in [values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max)] {
                band.colored_vertex(point(count.generation, extreme), ACCENT.gamma_multiply(0.2));
            }
        }
        (2..band.vertices.len() as u32)
            .for_each(|vertex| band.add_triangle(vertex - 2, vertex - 1, vertex));
        painter.add(band);
        painter.line(means, egui::Stroke::new(1.5, ACCENT));
        if high > low {
            painter.text(
                area.shrink(4.0).right_top(),
                egui::Align2::RIGHT_TOP,
                format!("{} to {}", brief(low, 11), brief(high, 11)),
                egui::FontId::proportional(10.0),
                ui.visuals().weak_text_color(),
            );
        }
    }
}
