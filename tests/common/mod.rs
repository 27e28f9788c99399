//! What the test programs share. Each uses only some of it.
#![allow(dead_code)]

pub mod command;
pub mod reference;

use libtest_mimic::{Completion, Trial};
use lifegrid::hooks::Device;
use lifegrid::{Edges, Grid, Rule, Size};
use reference::{Board, Table};

/// A test that needs something a machine may lack. Without it, the test shows as ignored with the
/// reason, or fails if `LIFEGRID_REQUIRE_GPU` is set.
pub fn trial_needing<T: Send + 'static>(
    name: impl Into<String>,
    needed: fn() -> Result<T, String>,
    test: impl FnOnce(T) + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, move || match needed() {
        Ok(needed) => {
            test(needed);
            Ok(Completion::Completed)
        }
        Err(reason)
            if std::env::var("LIFEGRID_REQUIRE_GPU")
                .is_ok_and(|value| !matches!(&*value, "" | "0")) =>
        {
            Err(format!("LIFEGRID_REQUIRE_GPU is set, but {reason}").into())
        }
        Err(reason) => Ok(Completion::ignored_with(reason)),
    })
}

pub type Tests<T, const N: usize> = [(&'static str, fn(T)); N];

/// Names each function for [`trial_needing`].
#[macro_export]
macro_rules! named {
    ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn(_))),*] };
}

/// The device that all of a program's tests share.
pub fn gpu() -> Result<Device, String> {
    static DEVICE: std::sync::OnceLock<Result<Device, String>> = std::sync::OnceLock::new();
    let open =
        || Device::open().map_err(|error| error.to_string().split(';').next().unwrap().to_owned());
    DEVICE.get_or_init(open).clone()
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn table(&mut self) -> Table {
        std::array::from_fn(|_| self.below(2) == 1)
    }

    /// Life or another Life-like table, with up to `changes` entries changed.
    pub fn mutant(&mut self, of_life: bool, changes: usize) -> Table {
        let mut counts = || (0..=8).filter(|_| self.below(2) == 1).collect::<Vec<u32>>();
        let mut table =
            if of_life { reference::life() } else { reference::counting(&counts(), &counts()) };
        (0..changes).for_each(|_| table[self.below(512)] ^= true);
        table
    }

    pub fn board(&mut self, width: usize, height: usize) -> Board {
        Board::from_fn(width, height, |_, _| self.below(2) == 1)
    }
}

pub const BOTH_EDGES: [Edges; 2] = [Edges::Torus, Edges::Dead];

pub fn size(width: usize, height: usize) -> Size {
    Size::new(width as u32, height as u32).unwrap()
}

pub fn to_rule(table: &Table) -> Rule {
    Rule::from_fn(|index| table[usize::from(index)])
}

pub fn to_grid(board: &Board) -> Grid {
    Grid::from_fn(size(board.width, board.height), |x, y| board.get(x as usize, y as usize))
        .unwrap()
}

pub fn to_board(grid: &Grid) -> Board {
    Board::from_fn(grid.size().width() as usize, grid.size().height() as usize, |x, y| {
        grid.get(x as u32, y as u32)
    })
}
