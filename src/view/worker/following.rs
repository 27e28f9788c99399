//! Moving the view with a spaceship, or keeping a pattern in sight.

use crate::editor::areas;
use crate::error::Result;
use crate::grid::{Point, Rectangle};
use crate::objects::{self, Motion, Verdict};
use crate::sys::CancelToken;
use crate::view::camera::Camera;
use crate::world::World;

/// Nothing larger or slower is looked at to see whether it is a spaceship, since the window waits.
const MAX_CELLS: u64 = 20_000;
const LONGEST_PERIOD: u64 = 512;

pub enum Follower {
    /// Where it will be is worked out, so it is followed at any speed and past anything else.
    Spaceship {
        area: Rectangle,
        generation: u64,
        motion: Motion,
    },
    Pattern,
}

impl Follower {
    /// Follows the selection or the whole pattern if that is a spaceship.
    pub fn of(world: &mut World, selection: Option<Rectangle>) -> Result<Self> {
        let area =
            selection.map_or_else(|| areas::find_pattern_if_small(world), |area| Ok(Some(area)))?;
        let cells = area.and_then(|area| areas::isolated(world, area).ok());
        let Some(cells) = cells.filter(|cells| cells.tree.population() <= MAX_CELLS.into()) else {
            return Ok(Self::Pattern);
        };
        let identity = objects::identify(&cells, world.rule(), LONGEST_PERIOD, &CancelToken::new());
        Ok(match (identity, cells.tree.bounds()) {
            (Ok(Verdict::Object(object)), Some(area)) if object.motion.moves() => {
                Self::Spaceship { area, generation: world.generation(), motion: object.motion }
            }
            _ => Self::Pattern,
        })
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::Spaceship { motion, .. } => {
                format!("Following the {} spaceship", motion.speed().unwrap_or_default())
            }
            Self::Pattern => "Keeping the whole pattern in sight".into(),
        }
    }

    pub fn aim(&self, camera: &mut Camera, world: &mut World) -> Result<()> {
        match *self {
            Self::Spaceship { area, generation, motion: Motion { period, dx, dy } } => {
                let elapsed = i128::from(world.generation()) - i128::from(generation);
                let period = i128::from(period);
                // In cells times the period.
                let travel = [dx, dy].map(|distance| elapsed * i128::from(distance));
                let [x, y] = travel.map(|travel| travel.div_euclid(period));
                let rest = travel.map(|travel| travel.rem_euclid(period) as f64 / period as f64);
                camera.centre_on(area.shifted(Point { x, y }), rest);
            }
            Self::Pattern => {
                if let Some(area) = areas::find_pattern_if_small(world)? {
                    camera.keep_in_sight(area);
                }
            }
        }
        Ok(())
    }
}
