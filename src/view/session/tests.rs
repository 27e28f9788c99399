use super::*;
use crate::Processor;

fn empty(side: u32, edges: Edges) -> Session {
    Session::new(
        Simulation::builder()
            .processor(Processor::Cpu)
            .soup(Soup::EMPTY)
            .size(Size::new(side, side).unwrap())
            .edges(edges),
    )
    .unwrap()
}

fn live(session: &mut Session) -> Vec<(u32, u32)> {
    session.simulation.cells().unwrap().live_cells().collect()
}

fn draw(session: &mut Session, places: &[[i64; 2]]) {
    places.iter().for_each(|&place| session.stroke_to(place).unwrap());
    session.end_stroke();
}

#[test]
fn a_stroke_has_no_gaps_wraps_and_erases_from_a_live_cell() {
    let mut session = empty(8, Edges::Torus);
    draw(&mut session, &[[6, 1], [9, 1], [9, 3]]);
    assert_eq!(live(&mut session), [(0, 1), (1, 1), (6, 1), (7, 1), (1, 2), (1, 3)]);
    draw(&mut session, &[[0, 1], [7, 1]]);
    assert_eq!(live(&mut session), [(1, 2), (1, 3)]);
}

#[test]
fn edits_are_undone_in_order_on_small_and_large_grids() {
    for side in [8, 6000] {
        let mut session = empty(side, Edges::Dead);
        draw(&mut session, &[[1, 1], [2, 1]]);
        draw(&mut session, &[[0, 1], [3, 1]]);
        session.set_rule("seeds".parse().unwrap()).unwrap();
        session
            .start_soup(Soup::new(1, 0.5).unwrap(), Size::new(5, 5).unwrap(), Edges::Torus)
            .unwrap();
        assert!(!session.unsaved);
        assert!(session.undo().unwrap() && session.unsaved && live(&mut session).len() == 4);
        assert!(session.undo().unwrap() && session.simulation.rule() == Rule::life());
        assert!(session.undo().unwrap());
        assert_eq!(live(&mut session), [(1, 1), (2, 1)]);
        assert!(
            session.undo().unwrap() && live(&mut session).is_empty() && !session.undo().unwrap()
        );
    }
}

#[test]
fn the_start_includes_what_was_drawn_before_running() {
    let mut session = empty(8, Edges::Torus);
    draw(&mut session, &[[1, 2], [3, 2]]);
    session.advance(1).unwrap();
    draw(&mut session, &[[6, 6]]);
    session.reset().unwrap();
    assert_eq!(
        (session.simulation.generation(), live(&mut session)),
        (0, vec![(1, 2), (2, 2), (3, 2)])
    );
}

#[test]
fn a_stamp_is_never_clipped() {
    let mut session = empty(8, Edges::Dead);
    let block = Pattern::named("block").unwrap().to_grid().unwrap();
    assert!(session.stamp(&block, [7, 0]).is_err() && live(&mut session).is_empty());
    session.stamp(&block, [6, 0]).unwrap();
    assert_eq!(live(&mut session), [(6, 0), (7, 0), (6, 1), (7, 1)]);
}

#[test]
fn a_dropped_file_is_a_pattern_or_a_rule_and_a_bad_one_changes_nothing() {
    let mut session = empty(8, Edges::Torus);
    let folder = tempfile::tempdir().unwrap();
    let mut open = |contents: &str| {
        let path = folder.path().join("dropped.txt");
        std::fs::write(&path, contents).unwrap();
        (session.open(&path).ok(), session.simulation.rule().to_string(), live(&mut session).len())
    };
    assert_eq!(
        open("x = 3, y = 1, rule = B36/S23\n3o!"),
        (Some(Opened::Pattern), "B36/S23".into(), 3)
    );
    assert_eq!(open("1 0\n1\n"), (None, "B36/S23".into(), 3));
    assert_eq!(
        open(&Rule::life().digit_rows().join("\n")),
        (Some(Opened::Rule), "B3/S23".into(), 3)
    );
}
