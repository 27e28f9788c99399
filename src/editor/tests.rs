use super::state::Editor;
use crate::engine::Processor;
use crate::format::Pattern;
use crate::grid::{Edges, Place, Rectangle, Size, Soup, Space, Topology};
use crate::rule::Rule;
use crate::simulation::Simulation;

fn empty(side: u32, edges: Edges) -> Editor {
    Editor::new(
        Simulation::builder()
            .processor(Processor::Cpu)
            .soup(Soup::EMPTY)
            .size(Size::new(side, side).unwrap())
            .edges(edges),
    )
    .unwrap()
}

fn live(editor: &mut Editor) -> Vec<(u32, u32)> {
    let whole = editor.world.layout().area;
    editor.world.read(whole).unwrap().live_cells().collect()
}

fn draw(editor: &mut Editor, places: &[[i128; 2]]) {
    places.iter().for_each(|&[x, y]| editor.stroke_to(Place { x, y }).unwrap());
    editor.end_stroke();
}

#[test]
fn a_stroke_has_no_gaps_wraps_and_erases_from_a_live_cell() {
    let mut editor = empty(8, Edges::Torus);
    draw(&mut editor, &[[6, 1], [9, 1], [9, 3]]);
    assert_eq!(live(&mut editor), [(0, 1), (1, 1), (6, 1), (7, 1), (1, 2), (1, 3)]);
    draw(&mut editor, &[[0, 1], [7, 1]]);
    assert_eq!(live(&mut editor), [(1, 2), (1, 3)]);
}

#[test]
fn edits_are_undone_in_order_on_small_and_large_grids() {
    for side in [8, 6000] {
        let mut editor = empty(side, Edges::Dead);
        draw(&mut editor, &[[1, 1], [2, 1]]);
        draw(&mut editor, &[[0, 1], [3, 1]]);
        editor.set_rule("seeds".parse().unwrap()).unwrap();
        editor
            .start_soup(
                Soup::new(1, 0.5).unwrap(),
                Topology::new(Size::clamped(5, 5), Edges::Torus),
            )
            .unwrap();
        assert!(!editor.has_unsaved_drawing());
        assert!(
            editor.undo().unwrap() && editor.has_unsaved_drawing() && live(&mut editor).len() == 4
        );
        assert!(editor.undo().unwrap() && editor.world.rule() == Rule::life());
        assert!(editor.undo().unwrap());
        assert_eq!(live(&mut editor), [(1, 1), (2, 1)]);
        assert!(editor.undo().unwrap() && live(&mut editor).is_empty() && !editor.undo().unwrap());
    }
}

#[test]
fn the_start_includes_what_was_drawn_before_running() {
    let mut editor = empty(8, Edges::Torus);
    draw(&mut editor, &[[1, 2], [3, 2]]);
    editor.world_to_step().unwrap().advance(1).unwrap();
    draw(&mut editor, &[[6, 6]]);
    editor.reset().unwrap();
    assert_eq!((editor.world.generation(), live(&mut editor)), (0, vec![(1, 2), (2, 2), (3, 2)]));
}

#[test]
fn a_stamp_is_never_clipped() {
    let mut editor = empty(8, Edges::Dead);
    let block = Pattern::named("block").unwrap().cells().unwrap();
    assert!(editor.stamp(&block, Place { x: 7, y: 0 }).is_err() && live(&mut editor).is_empty());
    editor.stamp(&block, Place { x: 6, y: 0 }).unwrap();
    assert_eq!(live(&mut editor), [(6, 0), (7, 0), (6, 1), (7, 1)]);
}

#[test]
fn a_replaced_drawing_is_shelved_until_it_is_saved_or_brought_back() {
    let mut editor = empty(8, Edges::Torus);
    draw(&mut editor, &[[1, 2], [3, 2]]);
    editor.world_to_step().unwrap().advance(1).unwrap();
    editor.reset().unwrap();
    assert!(editor.has_unsaved_drawing() && editor.shelved().is_none());

    editor.world_to_step().unwrap().advance(1).unwrap();
    draw(&mut editor, &[[6, 6]]);
    editor.reset().unwrap();
    assert!(editor.shelved().is_some());
    editor.undo().unwrap();
    assert!(editor.has_unsaved_drawing() && editor.shelved().is_none());

    editor.start_pattern(Pattern::named("glider").unwrap()).unwrap();
    assert!(!editor.has_unsaved_drawing());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shelved.rle");
    editor.save_shelved(&path).unwrap();
    assert_eq!(Pattern::open(path).unwrap().cells().unwrap().population(), 4);
    assert!(editor.shelved().is_none());
}

#[test]
fn the_plane_is_edited_anywhere_and_comes_back_after_a_soup() {
    let mut editor =
        Editor::new(Simulation::builder().pattern(Pattern::named("block").unwrap())).unwrap();
    let far = 1 << 80;
    draw(&mut editor, &[[far, -far], [far + 2, -far]]);
    editor.world_to_step().unwrap().advance(1_000_000_001).unwrap();
    let blinker = Rectangle::new(far + 1, -far - 1, 1, 3).unwrap();
    assert_eq!(editor.world.read(blinker).unwrap().population(), 3);

    editor.start_soup(Soup::new(1, 0.5).unwrap(), editor.soup_topology()).unwrap();
    assert!(editor.space().grid().is_some());
    assert_eq!(editor.shelved().unwrap().extension, "mc");
    editor.undo().unwrap();
    assert_eq!((editor.space(), editor.world.generation()), (Space::Plane, 1_000_000_001));
    assert_eq!(editor.world.count().unwrap().population, 7);

    editor.clear().unwrap();
    assert_eq!((editor.space(), editor.world.live_area().unwrap()), (Space::Plane, None));
    editor.stroke_to(Place { x: 0, y: 0 }).unwrap();
    assert!(editor.stroke_to(Place { x: far, y: 0 }).is_err() && !editor.is_drawing());
}
