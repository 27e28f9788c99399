//! Files that could be misread: each is read rightly, or refused with its cause.

use crate::common::reference::Board;
use crate::reading::as_people_save;
use crate::{board_of, open};

const GLIDER: &str = ".O./..O/OOO";

#[track_caller]
fn assert_shape(text: &str, shape: &str) {
    for bytes in as_people_save(text) {
        let found = open(&bytes).map(|mut simulation| board_of(&mut simulation).shape());
        let saved = String::from_utf8_lossy(&bytes);
        assert_eq!(found.map_err(|error| error.to_string()), Ok(Board::parse(shape)), "{saved}");
    }
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = open(text).expect_err(text).to_string();
    assert!(error.contains(cause), "{text}: {error}");
}

#[test]
fn rle_that_is_cut_anywhere_among_its_cells_is_refused() {
    let (header, cells) = ("x = 3, y = 3\n", "bo$2bo$3o");
    assert_shape(&format!("{header}{cells}"), GLIDER);
    for end in 0..cells.len() {
        assert_refused(&format!("{header}{}", &cells[..end]), "line ");
    }
}
