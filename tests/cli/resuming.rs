//! Whose statistics a resumed run will continue, and what becomes of an earlier run's files.

use crate::common::command::{Folder, Running, wait_until};

#[test]
fn another_runs_statistics_are_refused_and_left_alone() {
    // Every other run has 0 to 100 by tens. The snapshots lie on a row, between rows, and past them.
    for (ours, theirs) in [
        ("--size 40 --seed 1", "--size 40 --seed 2"),
        ("--size 40 --seed 1", "--size 40 --seed 1 --rule highlife"),
        ("r-pentomino --size 40", "acorn --size 40"),
        ("glider --size 40", "glider --size 50"),
    ] {
        let folder = Folder::new();
        folder.run(&format!("{theirs} -n 100 --every 10 --stats theirs.csv")).succeeded();
        let before = folder.read("theirs.csv");
        for stop in [50, 55, 103, 500] {
            for own_stats in ["", "--every 7 --stats own.csv"] {
                folder
                    .run(&format!("{ours} -n {stop} -o c.lgrid -o c.rle {own_stats}"))
                    .succeeded();
                for start in ["c.lgrid", "c.rle"] {
                    folder
                        .run(&format!("{start} -n 1 --stats theirs.csv"))
                        .failed(1, "cannot continue");
                    assert_eq!(folder.read("theirs.csv"), before, "{ours} {stop} {start}");
                }
            }
        }
    }
}

#[test]
fn a_first_row_in_common_proves_nothing() {
    let folder = Folder::new();
    folder.run("--size 8 --seed 1 -n 2e7 --every 1e7 --stats s.csv").succeeded();
    folder.run("--size 8 --seed 1 --rule highlife -n 50 -o c.lgrid").succeeded();
    folder.run("c.lgrid -n 1 --stats s.csv").failed(1, "nothing shows");
}

#[test]
fn a_branch_keeps_the_rows_of_the_run_that_it_left() {
    let folder = Folder::new();
    folder.run("--size 40 --seed 1 -n 50 --stats s.csv -o c.lgrid").succeeded();
    folder.run("c.lgrid -n 50 --stats s.csv").succeeded();
    let trunk = folder.read("s.csv");
    folder.run("c.lgrid -n 99 --stats s.csv --rule highlife").succeeded();
    assert_eq!(folder.read("s.previous.csv"), trunk);
}

#[test]
fn a_run_knows_its_own_statistics_however_it_was_left() {
    let folder = Folder::new();
    folder.run("--size 40 --seed 1 -n 99 --every 10 --stats whole.csv").succeeded();
    folder.run("--size 40 --seed 1 -n 45 --every 10 --stats s.csv -o c.lgrid -o c.rle").succeeded();
    let finished = folder.read("s.csv");
    let interrupted = &finished[..finished.find("45,").unwrap()];
    for rows in
        [&finished, interrupted, &format!("{interrupted}50,3"), &format!("\u{feff}{interrupted}")]
    {
        // An RLE file is known only by the row of its own generation.
        for start in ["c.lgrid", "c.rle"].into_iter().take(1 + usize::from(rows == finished)) {
            std::fs::write(folder.path("s.csv"), rows).unwrap();
            folder.run(&format!("{start} --to-generation 99 --every 10 --stats s.csv")).succeeded();
            assert_eq!(
                folder.read("s.csv").trim_start_matches('\u{feff}'),
                folder.read("whole.csv")
            );
        }
    }
    assert_eq!(folder.names(), ["c.lgrid", "c.rle", "s.csv", "whole.csv"]);

    // A stretch may be run without them.
    folder.run("acorn --size 40 -n 15 --every 10 --stats g.csv --checkpoint g.lgrid").succeeded();
    folder.run("g.lgrid -n 50 --checkpoint g.lgrid").succeeded();
    assert!(
        folder
            .run("g.lgrid -n 5 --every 10 --stats g.csv")
            .succeeded()
            .stderr
            .contains("stops at generation 15")
    );

    // Densities on a grid mean something else than on the plane.
    folder.run("acorn -n 20 --stats a.csv -o a.lgrid -o a.rle").succeeded();
    folder.run("a.rle -n 50 --stats a.csv").succeeded();
    folder.run("a.lgrid -n 60 --size 300 --stats a.csv").failed(1, "its densities");
    assert_eq!(folder.read("a.csv").lines().count(), 72);
}

#[test]
fn files_that_had_gone_further_are_kept_and_others_are_replaced() {
    let folder = Folder::new();
    let run = |start: &str, generations: u64| {
        folder
            .run(&format!("{start} -n {generations} --stats s.csv --checkpoint c.lgrid"))
            .succeeded()
            .stderr
    };
    run("--size 40 --seed 1", 50);
    run("--size 40 --seed 1", 100);
    assert_eq!(folder.names(), ["c.lgrid", "s.csv"]);
    let long = folder.read("s.csv");

    assert!(
        run("--size 40 --seed 1", 20).contains("the earlier c.lgrid is kept as c.previous.lgrid")
    );
    run("--size 40 --seed 1", 10);
    assert_eq!(folder.read("s.previous.csv"), long);
    for (name, generation) in
        [("c.previous.lgrid", 100), ("c.previous-2.lgrid", 20), ("c.lgrid", 10)]
    {
        assert_eq!(folder.summary(&format!("{name} -n 0"))["generation"], generation);
    }

    // Going back to an early snapshot cuts the rows short.
    folder.run("c.lgrid -n 1 --stats s.previous.csv").succeeded();
    assert_eq!(folder.read("s.previous.previous.csv"), long);
}

#[test]
fn a_resumed_animation_keeps_the_frames_before_it() {
    let folder = Folder::new();
    folder.run("glider --size 9 -n 5 -o a.gif --checkpoint c.lgrid").succeeded();
    let first = std::fs::read(folder.path("a.gif")).unwrap();
    folder.run("c.lgrid -n 5 -o a.gif --checkpoint c.lgrid").succeeded();
    assert_eq!(std::fs::read(folder.path("a.previous.gif")).unwrap(), first);
}

#[test]
fn a_run_keeps_its_files_to_itself_and_resumes_after_a_kill() {
    let folder = Folder::new();
    let soup = "--size 300 --seed 1 --rule B34/S34";
    let files = "--checkpoint c.lgrid --stats s.csv --every 64";
    let endless = format!("run --engine cpu {soup} -n 1e15 {files} --checkpoint-every 10ms");
    let run = Running::start(&mut folder.command(&endless));
    wait_until("there is a checkpoint", || folder.path("c.lgrid").exists());
    for option in ["--stats s.csv", "--checkpoint c.lgrid"] {
        folder.run(&format!("glider -n 5 {option}")).failed(1, "another run is using it");
    }
    drop(run);

    let resumed = folder.summary(&format!("c.lgrid -n 64 {files} -o cells.rle"));
    let alone = folder
        .summary(&format!("{soup} -n {} --stats alone.csv --every 64", resumed["generation"]));
    assert_eq!(resumed["digest"], alone["digest"]);
    assert_eq!(folder.read("s.csv"), folder.read("alone.csv"));
    // Cells may replace the file that they came from, which is open as they are read.
    assert_eq!(folder.summary("cells.rle -n 0 -o cells.rle")["digest"], alone["digest"]);
}
