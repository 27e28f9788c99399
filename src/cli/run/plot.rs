//! The SVG plot of a run's population.

use std::io::Write;
use std::path::Path;

use crate::error::{Located, Result};
use crate::format::AtomicFile;
use crate::rule::named;
use crate::simulation::Simulation;
use crate::text;

const MOST_POINTS: usize = 8192;
/// The plotting area's left, top, right and bottom, in a picture of 900 by 500.
const AREA: [f64; 4] = [110.0, 60.0, 860.0, 440.0];

/// Generations and populations, thinned so that a run of any length takes little memory.
#[derive(Default)]
pub struct Series {
    points: Vec<(u64, u64)>,
    /// Points that are recent enough not to have been thinned.
    recent: Vec<(u64, u64)>,
    thinnings: u32,
}

/// The lowest and the highest of some points, in order, so that peaks survive thinning.
fn extremes(points: &[(u64, u64)]) -> Vec<(u64, u64)> {
    let population = |point: &&(u64, u64)| point.1;
    let mut kept: Vec<(u64, u64)> = points
        .iter()
        .min_by_key(population)
        .into_iter()
        .chain(points.iter().max_by_key(population))
        .copied()
        .collect();
    kept.sort();
    kept
}

impl Series {
    pub fn push(&mut self, generation: u64, population: u64) {
        if self.recent.len() >= 2 << self.thinnings {
            self.points.extend(extremes(&std::mem::take(&mut self.recent)));
        }
        if self.points.len() >= MOST_POINTS {
            self.points = self.points.chunks(4).flat_map(extremes).collect();
            self.thinnings += 1;
        }
        self.recent.push((generation, population));
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> {
        self.points.iter().chain(&self.recent).copied()
    }

    pub fn last_generation(&self) -> Option<u64> {
        self.all().next_back().map(|(generation, _)| generation)
    }

    /// Drops the points after generation `last`.
    pub fn rewind(&mut self, last: u64) {
        for points in [&mut self.points, &mut self.recent] {
            points.retain(|&(generation, _)| generation <= last);
        }
    }
}

/// A round step that cuts `span` into at most six parts.
fn tick_step(span: u64) -> u64 {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    steps.find(|step| span / step <= 6).unwrap_or(u64::MAX)
}

pub fn save(path: &Path, series: &Series, simulation: &Simulation) -> Result<()> {
    let title = format!(
        "{}, {} {}",
        named::label(&simulation.rule()),
        simulation.size(),
        simulation.edges()
    );
    let write = || {
        let mut file = AtomicFile::create(path)?;
        file.write_all(draw(series, &title).as_bytes())?;
        file.commit()
    };
    write().at(format_args!("cannot write {}", path.display()))
}

fn draw(series: &Series, title: &str) -> String {
    let [left, top, right, bottom] = AREA;
    let first = series.all().next().map_or(0, |(generation, _)| generation);
    let span = (series.last_generation().unwrap_or(first) - first).max(1);
    let peak = series.all().map(|(_, population)| population).fold(1, u64::max);
    let across = tick_step(span);
    let up = tick_step(peak);
    let ceiling = peak.next_multiple_of(up);
    let x = |generation: u64| left + (right - left) * (generation - first) as f64 / span as f64;
    let y = |population: u64| bottom - (bottom - top) * population as f64 / ceiling as f64;
    let label = |x: f64, y: f64, anchor: &str, text: &str| {
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
    };
    let rule = |path: String| format!("<path d=\"{path}\" stroke=\"#ddd\"/>\n");

    let mut svg = String::from(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"900\" height=\"500\" viewBox=\"0 0 900 500\" \
         font-family=\"sans-serif\" font-size=\"13\" fill=\"#333\">\n<rect width=\"900\" height=\"500\" fill=\"white\"/>\n",
    );
    for population in (0..=ceiling / up).map(|tick| tick * up) {
        svg += &rule(format!("M{left} {:.1}H{right}", y(population)));
        svg += &label(left - 8.0, y(population) + 4.0, "end", &text::grouped(population));
    }
    for generation in
        (first.div_ceil(across)..=first.saturating_add(span) / across).map(|tick| tick * across)
    {
        svg += &rule(format!("M{:.1} {top}V{bottom}", x(generation)));
        svg += &label(x(generation), bottom + 20.0, "middle", &text::grouped(generation));
    }
    svg += &label(450.0, 24.0, "middle", &title.replace('&', "&amp;"));
    svg += &label(left - 8.0, top - 16.0, "end", "population");
    svg += &label((left + right) / 2.0, bottom + 44.0, "middle", "generation");
    let points: Vec<String> = series
        .all()
        .map(|(generation, population)| format!("{:.1},{:.1}", x(generation), y(population)))
        .collect();
    svg + &format!(
        "<polyline points=\"{}\" fill=\"none\" stroke=\"#1565c0\" stroke-width=\"1.5\" stroke-linejoin=\"round\"/>\n</svg>\n",
        points.join(" ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_stays_small_and_keeps_its_peak_and_its_end() {
        let mut series = Series::default();
        (0..300_000).for_each(|generation| {
            series.push(generation, if generation == 12_345 { 99 } else { generation % 7 })
        });
        assert!(series.all().count() < 2 * MOST_POINTS);
        assert!(series.all().any(|point| point == (12_345, 99)));
        assert_eq!(series.last_generation(), Some(299_999));
    }
}
