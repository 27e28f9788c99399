//! What only the CPU engine does: dealing tall tiles to stripes, and skipping settled ones.

use std::num::NonZeroUsize;

use lifegrid::hooks::Forced;
use lifegrid::{Edges, Pattern, SimulationBuilder};

use crate::common::reference::{self, Board, Table};
use crate::common::{BOTH_EDGES, Random, size, to_grid, to_rule};
use crate::suite::check;

pub const ALL: crate::common::Tests<SimulationBuilder, 6> = crate::named![
    tall_tiles_of_life_like_rules,
    a_tile_that_goes_round_the_torus_is_its_own_neighbour,
    a_cell_at_light_speed_wakes_every_tile_it_enters,
    skipping_changes_nothing,
    a_settled_grid_can_run_for_ever,
    acorn_reaches_its_population,
];

/// Sizes and depths lie on both sides of where stripes take over, and of their layers and tiles.
fn tall_tiles_of_life_like_rules(path: SimulationBuilder) {
    // One wrong cell never heals under this rule, which also has B0.
    let even_total = reference::counting(&[0, 2, 4, 6, 8], &[1, 3, 5, 7]);
    let mut random = Random(12);
    for (width, height) in [(1, 191), (35, 192), (193, 193), (449, 241), (7, 640), (33, 1281)] {
        for edges in BOTH_EDGES {
            check(&path, &even_total, &random.board(width, height), edges, &[32, 7, 8, 13]);
        }
    }
    for table in [reference::life(), reference::counting(&[1, 3, 8], &[0, 2, 6, 7])] {
        let board = Board::from_fn(70, 300, |x, _| random.below(70) < x);
        // With these gates, narrow tiles are folded instead.
        for edges in BOTH_EDGES {
            check(
                &path.clone().three_input_gates(true).tile_rows(151),
                &table,
                &board,
                edges,
                &[9, 32],
            );
        }
        check(&path, &table, &board, Edges::Dead, &[9, 32]);
    }
}

/// The widths end at several places in a byte, and the heights at several in a stripe's layers.
fn a_tile_that_goes_round_the_torus_is_its_own_neighbour(path: SimulationBuilder) {
    let even_total = reference::counting(&[0, 2, 4, 6, 8], &[1, 3, 5, 7]);
    let one_thread = path.threads(NonZeroUsize::MIN);
    let mut random = Random(16);
    for (width, height) in
        [(1, 254), (2, 255), (7, 271), (256, 256), (255, 270), (448, 257), (9, 1088), (33, 1089)]
    {
        check(&one_thread, &even_total, &random.board(width, height), Edges::Torus, &[32, 9, 32]);
    }
}

/// Each of these rules moves every cell one step in one of the eight directions.
fn a_cell_at_light_speed_wakes_every_tile_it_enters(path: SimulationBuilder) {
    let width = 897;
    let height = 101;
    for bit in (0..9).filter(|&bit| bit != 4) {
        let table: Table = std::array::from_fn(|index| index >> bit & 1 == 1);
        let mut simulation = path
            .clone()
            .tile_rows(50)
            .rule(to_rule(&table))
            .cells(to_grid(&Board::from_fn(width, height, |x, y| (x, y) == (5, 9))))
            .build()
            .unwrap();
        simulation.advance(3000).unwrap();
        let moved = |start: i64, step: i64, length: usize| {
            (start + 3000 * step).rem_euclid(length as i64) as u32
        };
        let expected = (moved(5, bit % 3 - 1, width), moved(9, bit / 3 - 1, height));
        assert_eq!(
            simulation.cells().unwrap().live_cells().collect::<Vec<_>>(),
            [expected],
            "bit {bit}"
        );
    }
}

fn skipping_changes_nothing(path: SimulationBuilder) {
    let life = reference::life();
    let anti_life: Table = std::array::from_fn(|index| !life[511 - index]);
    let flashing: Table =
        std::array::from_fn(
            |index| if index.count_ones() <= 5 { !life[index] } else { life[511 - index] },
        );
    let mut random = Random(8);
    for (table, background) in [(life, false), (anti_life, true), (flashing, false)] {
        for edges in BOTH_EDGES {
            let board = Board::from_fn(1350, 200, |x, y| {
                background ^ ((x + 20) % 448 < 30 && y % 190 < 20 && random.below(2) == 1)
            });
            let builder = path
                .clone()
                .tile_rows(40)
                .rule(to_rule(&table))
                .cells(to_grid(&board))
                .edges(edges);
            let mut skipping = builder.clone().build().unwrap();
            let mut plain = builder.never_skip().build().unwrap();
            for generations in
                [640, 1, 1, 1, 7, 7, 320, 33, 640, 50, 50, 50, 51, 50, 2, 35, 35, 3, 50]
            {
                skipping.advance(generations).unwrap();
                plain.advance(generations).unwrap();
                assert_eq!(skipping.digest().unwrap(), plain.digest().unwrap(), "{skipping:?}");
            }
            assert_eq!(skipping.cells().unwrap(), plain.cells().unwrap());
        }
    }
    check(
        &path.tile_rows(10),
        &flashing,
        &Board::from_fn(460, 40, |_, _| false),
        Edges::Dead,
        &[64, 33],
    );
}

fn a_settled_grid_can_run_for_ever(path: SimulationBuilder) {
    let blinker = Board::parse("...../...../.OOO./...../.....");
    let mut simulation = path.cells(to_grid(&blinker)).build().unwrap();
    simulation.advance(u64::MAX).unwrap();
    assert_eq!(simulation.cells().unwrap(), to_grid(&blinker.step(&reference::life(), true)));
    assert!(simulation.advance(1).unwrap_err().to_string().contains("past the limit"));
}

fn acorn_reaches_its_population(path: SimulationBuilder) {
    let mut simulation =
        path.pattern(Pattern::named("acorn").unwrap()).size(size(4096, 4096)).build().unwrap();
    simulation.advance(5206).unwrap();
    assert_eq!(simulation.population().unwrap(), 633);
}
