//! Counting the cells that differ between two generations.

use ethnum::U256;

use super::world::Contents;
use crate::grid::Population;
use crate::quadtree::PlaneCells;

/// The cells that are alive `now` and were not `then`. Both are copies of one world's cells.
///
/// On the plane, "alive" means different from the background, unless the cells are taken to lie on a
/// grid of `grid_cells`.
pub fn newly_alive(now: &Contents, then: &Contents, grid_cells: Option<u64>) -> Option<Population> {
    match (now, then) {
        (Contents::Grid(now), Contents::Grid(then)) => {
            let pairs = now.as_packed().iter().zip(then.as_packed());
            Some(pairs.map(|(now, then)| u64::from((now & !then).count_ones())).sum::<u64>().into())
        }
        (Contents::Plane(now), Contents::Plane(then)) => Some(on_plane(now, then, grid_cells)),
        _ => None,
    }
}

fn on_plane(now: &PlaneCells, then: &PlaneCells, grid_cells: Option<u64>) -> Population {
    let count = |operation| now.tree.combined(&then.tree, operation).population();
    match (grid_cells, now.live_background, then.live_background) {
        (None, ..) | (_, false, false) => count(|now, then| now & !then),
        (_, false, true) => count(|now, then| now & then),
        (_, true, true) => count(|now, then| !now & then),
        (Some(cells), true, false) => {
            Population(U256::from(cells).saturating_sub(count(|now, then| now | then).0))
        }
    }
}
