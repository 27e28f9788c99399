//! What every path has to get right. Each test takes a builder that is set up for one path.

use lifegrid::{Edges, Pattern, SimulationBuilder, Soup};

use crate::common::reference::{self, Board, Table};
use crate::common::{BOTH_EDGES, Random, size, to_board, to_grid, to_rule};

pub const ALL: crate::common::Tests<SimulationBuilder, 12> = crate::named![
    the_tutorial_board,
    every_neighbourhood_gives_its_entry,
    random_tables_with_and_without_b0,
    random_life_like_rules,
    mutants_of_life_like_rules,
    widths_around_words_and_tiles,
    heights_around_strips_and_bands,
    generation_counts_around_the_pass_depth,
    soups_follow_their_definition,
    the_rule_can_change_between_steps,
    cells_and_regions_are_read_and_written_while_running,
    methuselahs_reach_their_populations,
];

/// Runs a board through each of `steps`, comparing cells, population and digest after every one.
#[track_caller]
pub fn check(path: &SimulationBuilder, table: &Table, board: &Board, edges: Edges, steps: &[u64]) {
    let mut simulation =
        path.clone().rule(to_rule(table)).cells(to_grid(board)).edges(edges).build().unwrap();
    let mut expected = board.clone();
    for &generations in steps {
        simulation.advance(generations).unwrap();
        expected = expected.after(generations, table, edges == Edges::Torus);
        assert_eq!(simulation.cells().unwrap(), to_grid(&expected), "{simulation:?}");
    }
    assert_eq!(simulation.population().unwrap(), expected.population(), "{simulation:?}");
    assert_eq!(simulation.digest().unwrap().to_string(), expected.digest(), "{simulation:?}");
}

/// A rule with no symmetry, B0 and a tiny circuit, in which one wrong cell never heals.
pub fn parity_of_five_cells() -> Table {
    std::array::from_fn(|index| (index & 0b110_011_100).count_ones() % 2 == 0)
}

fn the_tutorial_board(path: SimulationBuilder) {
    for (edges, expected) in [(Edges::Dead, "000/101/101/101"), (Edges::Torus, "100/000/000/000")] {
        let start = Board::parse("100/001/111/101");
        assert_eq!(start.step(&reference::life(), edges == Edges::Torus), Board::parse(expected));
        check(&path, &reference::life(), &start, edges, &[1]);
    }
}

fn every_neighbourhood_gives_its_entry(path: SimulationBuilder) {
    let board = Board::from_fn(32 * 3, 16 * 3, |x, y| {
        (y / 3 * 32 + x / 3) >> (8 - (y % 3 * 3 + x % 3)) & 1 == 1
    });
    for table in [reference::life(), reference::counting(&[0, 3, 8], &[1, 4, 8]), Random(1).table()]
    {
        let mut simulation =
            path.clone().rule(to_rule(&table)).cells(to_grid(&board)).build().unwrap();
        simulation.advance(1).unwrap();
        let cells = simulation.cells().unwrap();
        assert_eq!(
            std::array::from_fn(
                |index| cells.get(index as u32 % 32 * 3 + 1, index as u32 / 32 * 3 + 1)
            ),
            table
        );
    }
}

fn random_tables_with_and_without_b0(path: SimulationBuilder) {
    let mut random = Random(2);
    for (b0, edges) in [false, true].into_iter().flat_map(|b0| BOTH_EDGES.map(|edges| (b0, edges)))
    {
        let mut table = random.table();
        table[0] = b0;
        check(&path, &table, &random.board(77, 41), edges, &[36]);
    }
}

fn mutants_of_life_like_rules(path: SimulationBuilder) {
    let mut random = Random(21);
    for (of_life, changes, edges) in
        [(true, 2, Edges::Torus), (false, 2, Edges::Dead), (true, 12, Edges::Dead)]
    {
        let table = random.mutant(of_life, changes);
        check(&path, &table, &random.board(150, 141), edges, &[1, 9]);
    }
}

fn random_life_like_rules(path: SimulationBuilder) {
    let mut random = Random(3);
    let extremes = [
        reference::counting(&[3, 5, 6, 7, 8], &[5, 6, 7, 8]),
        reference::counting(&[0, 1, 4], &[0, 3]),
        [false; 512],
        [true; 512],
        std::array::from_fn(|index| index & 16 != 0),
    ];
    let mut counts = || (0..=8).filter(|_| random.below(2) == 1).collect::<Vec<u32>>();
    let tables: Vec<Table> =
        (0..12).map(|_| reference::counting(&counts(), &counts())).chain(extremes).collect();
    for (table, edges) in tables.iter().zip(BOTH_EDGES.into_iter().cycle()) {
        // Density rises across the board, so that every count occurs.
        check(&path, table, &Board::from_fn(70, 40, |x, _| random.below(70) < x), edges, &[1, 4]);
    }
}

fn widths_around_words_and_tiles(path: SimulationBuilder) {
    let mut random = Random(4);
    for width in [
        1, 2, 3, 7, 15, 16, 17, 31, 32, 33, 47, 49, 63, 64, 65, 96, 127, 129, 447, 448, 449, 481,
        896, 901,
    ] {
        for edges in BOTH_EDGES {
            check(&path, &parity_of_five_cells(), &random.board(width, 5), edges, &[36]);
        }
    }
}

fn heights_around_strips_and_bands(path: SimulationBuilder) {
    let mut random = Random(5);
    for height in [1, 2, 3, 15, 16, 17, 33, 255, 257, 384, 385, 770] {
        for edges in BOTH_EDGES {
            check(&path, &parity_of_five_cells(), &random.board(35, height), edges, &[36]);
        }
    }
    check(&path, &parity_of_five_cells(), &Board::parse("1"), Edges::Torus, &[1, 2, 33]);
}

fn generation_counts_around_the_pass_depth(path: SimulationBuilder) {
    for edges in BOTH_EDGES {
        let steps = [0, 1, 2, 3, 4, 5, 15, 16, 17, 31, 32, 33, 65];
        check(&path, &parity_of_five_cells(), &Random(6).board(460, 37), edges, &steps);
        check(&path, &reference::life(), &Random(6).board(100, 70), edges, &steps);
    }
}

fn soups_follow_their_definition(path: SimulationBuilder) {
    for (seed, density) in [(0, 0.5), (u64::MAX, 0.37), (1 << 32, 0.001), (7, 0.0), (7, 1.0)] {
        let mut simulation = path
            .clone()
            .soup(Soup::new(seed, density).unwrap())
            .size(size(470, 19))
            .build()
            .unwrap();
        let expected = Board::soup(470, 19, seed, density);
        assert_eq!(
            to_board(&simulation.cells().unwrap()),
            expected,
            "seed {seed}, density {density}"
        );
        assert_eq!(simulation.population().unwrap(), expected.population());
    }
}

fn the_rule_can_change_between_steps(path: SimulationBuilder) {
    let mut expected = Board::from_fn(500, 20, |x, y| x < 2 && y < 2);
    let mut simulation = path.cells(to_grid(&expected)).build().unwrap();
    for table in [reference::life(), parity_of_five_cells(), reference::life()] {
        simulation.set_rule(to_rule(&table)).unwrap();
        simulation.advance(64).unwrap();
        expected = expected.after(64, &table, true);
        assert_eq!(simulation.cells().unwrap(), to_grid(&expected));
    }
}

fn methuselahs_reach_their_populations(path: SimulationBuilder) {
    for (name, side, generation, before, after) in
        [("diehard", 80, 130, 2, 0), ("r-pentomino", 640, 1103, 118, 116)]
    {
        let mut simulation = path
            .clone()
            .pattern(Pattern::named(name).unwrap())
            .size(size(side, side))
            .build()
            .unwrap();
        simulation.advance(generation - 1).unwrap();
        assert_eq!(simulation.population().unwrap(), before, "{name}");
        simulation.advance(1).unwrap();
        assert_eq!(simulation.population().unwrap(), after, "{name}");
    }
}

fn cells_and_regions_are_read_and_written_while_running(path: SimulationBuilder) {
    let mut random = Random(21);
    // The second is several of the CPU's tiles, most of which start untouched.
    for (width, height, density) in [(70, 23, 0.5), (1000, 45, 0.0)] {
        let soup = lifegrid::Soup::new(1, density).unwrap();
        let mut simulation = path.clone().size(size(width, height)).soup(soup).build().unwrap();
        check_regions(&mut simulation, &mut random);
    }
}

/// Edits a Life torus at random between steps, and the reference in the same way.
pub fn check_regions(simulation: &mut lifegrid::Simulation, random: &mut Random) {
    let mut expected = to_board(&simulation.cells().unwrap());
    let Board { width, height, .. } = expected;
    for _ in 0..6 {
        let [left, top] = [width, height].map(|side| random.below(side));
        let [across, down] = [width - left, height - top].map(|room| 1 + random.below(room));
        let region = lifegrid::Region::new(left as u32, top as u32, size(across, down));
        let found = to_board(&simulation.cells_in(region).unwrap());
        assert_eq!(found, Board::from_fn(across, down, |x, y| expected.get(left + x, top + y)));

        let patch = random.board(across, down);
        simulation.set_region(region.x(), region.y(), &to_grid(&patch)).unwrap();
        let [cell_x, cell_y] = [width, height].map(|side| random.below(side));
        let was_alive = simulation.cell(cell_x as u32, cell_y as u32).unwrap();
        simulation.set_cell(cell_x as u32, cell_y as u32, !was_alive).unwrap();
        expected = Board::from_fn(width, height, |x, y| {
            let is_patched = (left..left + across).contains(&x) && (top..top + down).contains(&y);
            let alive = if is_patched { patch.get(x - left, y - top) } else { expected.get(x, y) };
            alive != ((x, y) == (cell_x, cell_y))
        });
        assert_eq!(simulation.population().unwrap(), expected.population());

        simulation.advance(4).unwrap();
        expected = expected.after(4, &reference::life(), true);
        assert_eq!(simulation.digest().unwrap().to_string(), expected.digest());
    }
}
