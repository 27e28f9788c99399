//! The population over the latest generations.

use std::collections::VecDeque;

use egui::{Pos2, Ui};

use super::style::{ACCENT, brief};
use crate::format::Count;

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
