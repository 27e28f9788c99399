//! Grids, patterns, rules, digests and errors.

use std::error::Error as _;
use std::io;

use lifegrid::{Digest, ErrorKind, Grid, Pattern, Rule, Symmetry, Transform};

use crate::common::command::Folder;
use crate::common::reference::Board;
use crate::common::{Random, size, to_board, to_grid};
use crate::on_cpu;

#[test]
fn bytes_and_words_are_laid_out_as_documented() {
    for width in [1, 31, 32, 33, 70] {
        let board = Random(1).board(width, 3);
        let grid = to_grid(&board);
        let bytes = grid.to_cell_bytes().unwrap();
        let words = grid.as_packed();
        assert_eq!(Board::from_fn(width, 3, |x, y| bytes[y * width + x] == 1), board);
        let bit = |x: usize, y: usize| words[y * width.div_ceil(32) + x / 32] >> (x % 32) & 1 == 1;
        assert_eq!(Board::from_fn(width, 3, bit), board);
        assert_eq!(Grid::from_cell_bytes(grid.size(), &bytes).unwrap(), grid);
        assert_eq!(Grid::from_packed(grid.size(), words.to_vec()).unwrap(), grid);
    }
}

#[test]
fn wrong_bytes_and_words_are_refused_by_place() {
    for (outcome, cause) in [
        (Grid::from_cell_bytes(size(2, 2), &[0, 1, 1]), "takes 4 bytes, not 3"),
        (Grid::from_cell_bytes(size(2, 2), &[0, 1, 1, 255]), "(1, 1) is 255"),
        (Grid::from_packed(size(33, 1), vec![0]), "takes 2 words, not 1"),
        (Grid::from_packed(size(2, 2), vec![3, 4]), "row 1 has a bit set past"),
    ] {
        let error = outcome.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Argument && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_grid_turns_and_flips() {
    let grid = to_grid(&Board::parse("OOO/O.."));
    for (transform, expected) in [
        (Transform::Identity, "OOO/O.."),
        (Transform::TurnClockwise, "OO/.O/.O"),
        (Transform::TurnHalf, "..O/OOO"),
        (Transform::TurnAnticlockwise, "O./O./OO"),
        (Transform::FlipLeftRight, "OOO/..O"),
        (Transform::FlipTopBottom, "O../OOO"),
        (Transform::FlipDiagonal, "OO/O./O."),
        (Transform::FlipAntidiagonal, ".O/.O/OO"),
    ] {
        assert_eq!(
            to_board(&grid.transformed(transform).unwrap()),
            Board::parse(expected),
            "{transform:?}"
        );
    }
}

#[test]
fn a_pattern_gives_its_rule_size_and_true_cells() {
    for (text, rule, cells) in [
        (
            "#CXRLE Pos=-90,7\nx = 9, y = 9, rule = HighLife:T200\n$b2o$bo!",
            Some("B36/S23"),
            "OO/O.",
        ),
        ("#Life 1.06\n-5 -5\n-3 -6\n", None, "..O/O.."),
        ("0 0 0\n0 1 0\n", None, ".../.O."),
        ("x = 0, y = 0\n!", None, "."),
        ("x = 3, y = 1, rule = B0/S8\nobo!", Some("B0/S8"), ".O."),
    ] {
        let pattern = Pattern::from_reader(text.as_bytes()).unwrap();
        let expected = to_grid(&Board::parse(cells));
        assert_eq!(pattern.rule().unwrap().map(|rule| rule.notation()).as_deref(), rule);
        assert_eq!(
            (pattern.size(), pattern.cells().unwrap()),
            (expected.size(), expected),
            "{text}"
        );
    }
    for (text, grid_size, edges) in [
        ("x = 9, y = 9\no!", None, None),
        ("x = 1, y = 1, rule = Life:P30,20\no!", Some(size(30, 20)), Some(lifegrid::Edges::Dead)),
        ("0 0 0\n0 1 0", Some(size(3, 2)), None),
    ] {
        let pattern = Pattern::from_bytes(text).unwrap();
        assert_eq!((pattern.grid_size(), pattern.edges()), (grid_size, edges), "{text}");
    }
    let foreign = Pattern::from_bytes("x = 1, y = 1, rule = WireWorld\no!").unwrap();
    assert_eq!(foreign.rule().unwrap_err().kind(), ErrorKind::Rule);
    assert_eq!(foreign.cells().unwrap().population(), 1);
}

#[test]
fn a_rule_gives_its_notation_name_and_symmetry() {
    let highlife: Rule = "23/36".parse().unwrap();
    assert_eq!((&*highlife.notation(), highlife.name()), ("B36/S23", Some("highlife")));
    assert_eq!(highlife.map_string().parse::<Rule>().unwrap(), highlife);
    assert_eq!("B1/S1".parse::<Rule>().unwrap().name(), None);
    // Each rule is alive next exactly when some cells of the 3x3 block all are.
    let needing = |cells: u16| Rule::from_fn(move |index| index & cells == cells);
    for (rule, symmetry) in [
        (highlife, Symmetry::OuterTotalistic),
        (needing(0b101_000_101), Symmetry::Isotropic),
        (needing(0b010_000_010), Symmetry::BothAxes),
        (needing(0b100_000_001), Symmetry::BothDiagonals),
        (needing(0b110_000_011), Symmetry::HalfTurn),
        (needing(0b010_000_000), Symmetry::LeftRight),
        (needing(0b000_100_000), Symmetry::TopBottom),
        (needing(0b001_000_000), Symmetry::Antidiagonal),
        (needing(0b100_000_000), Symmetry::Diagonal),
        (needing(0b110_000_000), Symmetry::Asymmetric),
    ] {
        assert_eq!(rule.symmetry(), symmetry, "{rule}");
    }
}

#[test]
fn a_digest_is_the_number_that_it_shows() {
    let board = Random(2).board(40, 9);
    let digest = on_cpu().cells(to_grid(&board)).build().unwrap().digest().unwrap();
    assert_eq!(digest.to_u64(), u64::from_str_radix(&board.digest(), 16).unwrap());
    assert_eq!(Digest::from_u64(digest.to_u64()), digest);
}

#[test]
fn an_error_keeps_what_the_system_said() {
    let error = Pattern::open(Folder::new().path("absent.rle")).unwrap_err();
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
    assert!("B9/S".parse::<Rule>().unwrap_err().source().is_none());
}
