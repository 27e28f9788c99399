//! Statistics, stability, pictures and verification.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;

use crate::common::command::{Folder, Outcome};
use crate::common::reference::{self, Board};

fn stability(arguments: &str) -> (Option<u64>, Option<u64>, u64) {
    let summary = Folder::new().summary(&format!("{arguments} --until-stable"));
    assert!(summary.get("period").is_some() && summary.get("stable_at").is_some());
    (
        summary["period"].as_u64(),
        summary["stable_at"].as_u64(),
        summary["generation"].as_u64().unwrap(),
    )
}

#[test]
fn known_cycles_are_found_and_the_run_ends_at_the_first_repeat() {
    assert_eq!(stability("glider --size 8 -n 1000"), (Some(32), Some(0), 32));
    assert_eq!(stability("diehard -n 1000"), (Some(1), Some(130), 131));
    assert_eq!(stability("pentadecathlon --size 30 -n 1e9"), (Some(15), Some(0), 15));
    assert_eq!(stability("glider --size 37x41 -n 1e9"), (Some(4 * 37 * 41), Some(0), 4 * 37 * 41));
}

#[test]
fn the_cap_is_exact() {
    assert_eq!(stability("glider --size 9 -n 36"), (Some(36), Some(0), 36));
    assert_eq!(stability("glider --size 9 -n 35"), (None, None, 35));
    assert_eq!(stability("diehard --size 64 -n 131"), (Some(1), Some(130), 131));
    assert_eq!(stability("diehard --size 64 -n 130"), (None, None, 130));
    assert_eq!(stability("block -n 0"), (None, None, 0));
    let folder = Folder::new();
    assert_eq!(
        folder.summary("glider --size 9 -n 35 --until-stable")["digest"],
        folder.summary("glider --size 9 -n 35")["digest"]
    );
}

#[test]
fn cycles_agree_with_remembering_every_generation() {
    for seed in 0..24 {
        let (rule, table) = if seed % 2 == 0 {
            ("life", reference::life())
        } else {
            ("B1/S1", reference::counting(&[1], &[1]))
        };
        let (width, height) = if seed % 2 == 0 { (19, 17) } else { (7, 5) };
        let mut board = Board::soup(width, height, seed, 0.3);
        let mut seen = HashMap::new();
        while !seen.contains_key(&board) {
            seen.insert(board.clone(), seen.len() as u64);
            board = board.step(&table, true);
        }
        let first = seen[&board];
        let repeat = seen.len() as u64;
        let cap = if seed % 3 == 0 { repeat } else { 1_000_000 };
        let found = stability(&format!(
            "--size {width}x{height} --seed {seed} --density 0.3 --rule {rule} -n {cap}"
        ));
        assert_eq!(found, (Some(repeat - first), Some(first), repeat), "seed {seed}");
    }
}

#[test]
fn statistics_continue_after_a_resume_without_gaps_or_repeats() {
    let folder = Folder::new();
    let soup = "--size 40x25 --seed 1";
    folder.run(&format!("{soup} -n 45 --stats whole.csv --every 10 --plot whole.svg")).succeeded();
    let row = |generation| {
        let population =
            Board::soup(40, 25, 1, 0.5).after(generation, &reference::life(), true).population();
        format!("{generation},{population},{}\n", population as f64 / 1000.0)
    };
    assert_eq!(
        folder.read("whole.csv"),
        "generation,population,density\n".to_owned() + &[0, 10, 20, 30, 40, 45].map(row).concat()
    );

    // The file is ahead of the snapshot and ends in a torn line, as after a kill.
    for stop in [20, 23] {
        folder
            .run(&format!("{soup} -n {stop} -o part.lgrid --stats part.csv --every 10"))
            .succeeded();
        std::fs::write(folder.path("part.csv"), folder.read("whole.csv") + "50,1").unwrap();
        folder
            .run("part.lgrid --to-generation 45 --stats part.csv --every 10 --plot part.svg")
            .succeeded();
        assert_eq!(folder.read("part.csv"), folder.read("whole.csv"));
        assert_eq!(folder.read("part.svg"), folder.read("whole.svg"));
    }
    let folder = folder.with("notes.csv", "mine\n");
    folder.run("part.lgrid -n 5 --stats notes.csv").failed(1, "cannot continue");
    assert_eq!(folder.read("notes.csv"), "mine\n");
    folder.run("part.lgrid --to-generation 5").failed(2, "is at generation 23");
}

pub fn frames(folder: &Folder, name: &str) -> Vec<Board> {
    let decoder =
        gif::DecodeOptions::new().read_info(File::open(folder.path(name)).unwrap()).unwrap();
    let to_board = |frame: gif::Frame| {
        Board::from_fn(frame.width.into(), frame.height.into(), |x, y| {
            frame.buffer[y * usize::from(frame.width) + x] == 0
        })
    };
    decoder.into_iter().map(|frame| to_board(frame.unwrap())).collect()
}

#[test]
fn an_animation_has_a_frame_for_each_sample() {
    let folder = Folder::new();
    folder.run("--size 33x20 --seed 2 -n 6 --every 3 --scale 1 -o a.gif").succeeded();
    assert_eq!(
        frames(&folder, "a.gif"),
        [0, 3, 6].map(|generation| Board::soup(33, 20, 2, 0.5).after(
            generation,
            &reference::life(),
            true
        ))
    );
}

#[test]
fn records_end_where_a_stable_run_ends() {
    let folder = Folder::new();
    folder
        .run("diehard --size 64 -n 1000 --until-stable --every 50 --stats s.csv -o a.gif")
        .succeeded();
    let generations: Vec<String> = folder
        .read("s.csv")
        .lines()
        .skip(1)
        .map(|row| row.split(',').next().unwrap().into())
        .collect();
    assert_eq!(generations, ["0", "50", "100", "131"]);
    assert_eq!(frames(&folder, "a.gif").len(), 4);
}

#[test]
fn pictures_are_cropped_enlarged_and_shaded() {
    let folder = Folder::new().with("board.txt", "11001\n11001\n10000\n00000\n");
    folder.run("board.txt -n 0 --region 1,1,4x2 --scale 2 -o large.png").succeeded();
    assert_eq!(
        folder.run("large.png -n 0 -o -").board(),
        Board::parse("11000011/11000011/00000000/00000000")
    );

    folder.run("board.txt -n 0 --scale 1/2 -o small.png").succeeded();
    let mut greys = [0; 6];
    png::Decoder::new(BufReader::new(File::open(folder.path("small.png")).unwrap()))
        .read_info()
        .unwrap()
        .next_frame(&mut greys)
        .unwrap();
    assert_eq!(greys, [0, 255, 0, 127, 255, 255]);
    assert!(
        folder.run("glider --size 70000x100 -n 0 -o wide.png").succeeded().stderr.contains("1/18")
    );
}

#[test]
fn verifying_catches_a_wrong_cell_at_the_wrap_and_at_a_seam() {
    for (grid, cell) in [
        ("1000x1000", "999,999"),
        ("1000x1000 --edges dead", "0,0"),
        // Tile heights differ between SIMD levels, but all of them cut 700 rows in half.
        ("100x700", "50,350"),
        ("1x1", "0,0"),
    ] {
        let folder = Folder::new();
        let arguments =
            format!("run --engine cpu --seed 1 --rule B03/S23 -n 40 --verify --json --size {grid}");
        assert_eq!(folder.lifegrid(&arguments).json()["generation"], 40);
        let outcome: Outcome =
            folder.faulty(cell, 0, &format!("{arguments} -o out.rle")).output().unwrap().into();
        outcome.failed(1, &format!("cell ({}) is wrong", cell.replace(',', ", ")));
        assert!(folder.names().is_empty());
    }
}

#[test]
fn statistics_without_their_last_line_end_are_refused_for_that() {
    let folder = Folder::new();
    folder.run("--size 20 --seed 1 -n 4 --stats s.csv -o a.lgrid").succeeded();
    let rows = folder.read("s.csv");
    let folder = folder.with("s.csv", rows.trim_end());
    folder.run("a.lgrid -n 4 --stats s.csv").failed(1, "its last row has no line end");
}
