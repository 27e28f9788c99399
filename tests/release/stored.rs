//! Files that commit 9377204 wrote, and the seeds and digests that its users noted down.

use std::path::Path;

use crate::common::command::Folder;
use crate::common::reference::{self, Board};

/// What wrote the files named `soup`.
const SOUP: &str = "--size 45x20 --seed 2026 --density 0.3 --rule B36/S23 --edges dead";

fn soup_at(generation: u64) -> Board {
    Board::soup(45, 20, 2026, 0.3).after(generation, &reference::counting(&[3, 6], &[2, 3]), false)
}

fn stored_files() -> Folder {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-0.1");
    let mut folder = Folder::new();
    for entry in fixtures.read_dir().unwrap().map(Result::unwrap) {
        let contents = std::fs::read(entry.path()).unwrap();
        folder = folder.with(entry.file_name().to_str().unwrap(), contents);
    }
    folder
}

#[test]
fn every_format_opens_with_all_that_it_kept() {
    let folder = stored_files();
    for extension in ["rle", "rle.gz", "mc", "lif", "txt", "csv", "tsv", "pbm", "png", "lgrid"] {
        assert_eq!(folder.run(&format!("soup.{extension} -n 0 -o -")).board(), soup_at(7));
    }
    assert_eq!(folder.run("soup.cells -n 0 -o -").board().shape(), soup_at(7).shape());
    assert_eq!(folder.summary("soup.cells -n 0")["rule"], "B36/S23");
    for extension in ["rle", "mc", "lgrid"] {
        let resumed = folder.summary(&format!("soup.{extension} --to-generation 30"));
        assert_eq!(resumed["digest"], soup_at(30).digest(), "{extension}");
    }
    let snapshot = folder.summary("soup.lgrid -n 0");
    assert_eq!(snapshot["seed"], 2026);
    assert_eq!(snapshot["density"], 0.3);
}

#[test]
fn text_formats_are_written_as_they_were() {
    let stored = stored_files();
    let fresh = Folder::new();
    for extension in ["rle", "mc", "lif", "cells", "txt", "csv", "tsv"] {
        let name = format!("soup.{extension}");
        fresh.run(&format!("{SOUP} -n 7 -o {name}")).succeeded();
        assert_eq!(fresh.read(&name), stored.read(&name));
    }
}

#[test]
fn a_snapshot_of_a_margin_keeps_its_credits_and_still_stands_in_for_the_plane() {
    let folder = stored_files();
    folder.run("glider.lgrid -n 0 -o now.rle").succeeded();
    assert_eq!(
        folder.read("now.rle"),
        "#CXRLE Pos=0,0 Gen=4\n#N glider\n#C The smallest spaceship. Richard Guy, 1969.\n\
         x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
    let later = folder.run("glider.lgrid -n 4 -o later.rle").succeeded();
    assert!(
        later.stderr.contains("up to generation 4; --size gives more room"),
        "{}",
        later.stderr
    );
    assert!(folder.read("later.rle").contains("rule = B3/S23:T13,13"));
}

#[test]
fn a_b0_pattern_keeps_its_true_cells() {
    let expected = Board::soup(9, 7, 1, 0.5).after(1, &reference::counting(&[0, 3], &[2, 3]), true);
    assert_eq!(stored_files().run("b0.rle -n 0 -o -").board(), expected);
}

#[test]
fn statistics_are_continued() {
    let folder = stored_files();
    folder.run("soup.lgrid --to-generation 21 --every 7 --stats stats.csv").succeeded();
    folder.run(&format!("{SOUP} -n 21 --every 7 --stats unbroken.csv")).succeeded();
    assert_eq!(folder.read("stats.csv"), folder.read("unbroken.csv"));
}

#[test]
fn rule_files_and_names_give_their_tables() {
    let folder = stored_files();
    assert_eq!(folder.lifegrid("rule rule.txt --json").json()["rule"], "B3/S2-i34q");
    let names = folder.read("names.tsv");
    assert_eq!(names.lines().count(), 22);
    for (name, map) in names.lines().map(|line| line.split_once('\t').unwrap()) {
        assert_eq!(name.parse::<lifegrid::Rule>().unwrap(), map.parse().unwrap(), "{name}");
    }
}

#[test]
fn commands_give_their_digests() {
    let folder = stored_files();
    let digests = folder.read("digests.tsv");
    assert_eq!(digests.lines().count(), 19);
    for (arguments, digest) in digests.lines().map(|line| line.split_once('\t').unwrap()) {
        assert_eq!(folder.summary(arguments)["digest"], digest, "{arguments}");
    }
}
