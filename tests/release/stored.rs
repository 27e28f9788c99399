//! Files that commits 9377204 and 0a2b359 wrote, and the seeds and digests that their users noted down.

use std::path::Path;

use serde_json::json;

use crate::common::command::Folder;
use crate::common::reference::{self, Board};

/// What wrote the files named `soup`.
const SOUP: &str = "--size 45x20 --seed 2026 --density 0.3 --rule B36/S23 --edges dead";

fn soup_at(generation: u64) -> Board {
    Board::soup(45, 20, 2026, 0.3).after(generation, &reference::counting(&[3, 6], &[2, 3]), false)
}

fn stored_files() -> Folder {
    files_of("release-0.1")
}

fn files_of(release: &str) -> Folder {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release);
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
fn text_formats_are_written_as_they_were_apart_from_their_labels() {
    let stored = stored_files();
    let fresh = Folder::new();
    for extension in ["rle", "mc", "lif", "cells", "txt", "csv", "tsv"] {
        let name = format!("soup.{extension}");
        fresh.run(&format!("{SOUP} -n 7 -o {name}")).succeeded();
        let labels = match extension {
            "cells" => "!Position: -22,-10\n!Rule: B36/S23:P45,20\n",
            "txt" => "#Rule: B36/S23:P45,20\n",
            _ => "",
        };
        let before = stored.read(&name).replace("!Rule: B36/S23\n", "");
        assert_eq!(fresh.read(&name), format!("{labels}{before}"));
    }
}

#[test]
fn a_snapshot_of_a_margin_keeps_its_credits_and_opens_as_the_plane() {
    let folder = stored_files();
    folder.run("glider.lgrid -n 0 -o now.rle").succeeded();
    assert_eq!(
        folder.read("now.rle"),
        "#CXRLE Pos=0,0 Gen=4\n#N glider\n#C The smallest spaceship. Richard Guy, 1969.\n\
         x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
    let later = folder.summary("glider.lgrid -n 4000");
    assert_eq!(
        json!([later["edges"], later["x"], later["population"]]),
        json!(["unbounded", 1000, 5])
    );
}

#[test]
fn every_snapshot_that_stood_for_the_plane_opens_as_the_plane() {
    let folder = files_of("release-0a2b359");
    for (file, origin) in [
        ("acorn.lgrid", "acorn"),
        ("gun.lgrid", "gosper-gun"),
        ("in-the-corner.lgrid", "northwest.rle"),
        ("b0-tree.lgrid", "glider --rule B03/S23"),
        ("b0-margin.lgrid", "glider --rule B03/S23"),
    ] {
        let generation = folder.summary(&format!("{file} -n 0"))["generation"].as_u64().unwrap();
        for last in [generation, generation + 301] {
            let [stored, fresh] = [file, origin].map(|start| {
                let summary = folder.summary(&format!("{start} --to-generation {last}"));
                ["edges", "x", "y", "live_background", "population", "digest", "rule"]
                    .map(|key| summary[key].clone())
            });
            assert_eq!(stored, fresh, "{file} at {last}");
        }
    }
    // This one had been run past its margin, and round its torus.
    let outlasted = folder.summary("outlasted.lgrid -n 0");
    assert_eq!(
        json!([outlasted["edges"], outlasted["width"], outlasted["population"]]),
        json!(["torus", 13, 5])
    );
}

#[test]
fn statistics_of_the_plane_are_continued_only_in_the_same_meaning() {
    let folder = files_of("release-0a2b359");
    folder.run("gun.lgrid -n 10000 --every 10000 --stats gun.csv").succeeded();
    assert_eq!(folder.read("gun.csv").lines().count(), 6);
    let before = folder.read("acorn.csv");
    folder.run("acorn.lgrid -n 5 --stats acorn.csv").failed(1, "its densities");
    assert_eq!(folder.read("acorn.csv"), before);
}

#[test]
fn an_unfinished_sweep_carries_on() {
    let folder = files_of("release-0a2b359");
    let sweep = "sweep --rules life near:life:isotropic --size 16 --patch 5x4 -n 9 --seeds 3..5 \
        --densities 0.25,1 --until-stable --measure bounds,births --shard 0/2 --json -o";
    let whole_rows = folder.read("sweep.csv").matches('\n').count() - 1;
    assert_eq!(folder.lifegrid(&format!("{sweep} sweep.csv")).json()["resumed_rows"], whole_rows);
    assert_eq!(folder.read("sweep.csv"), folder.lifegrid(&format!("{sweep} -")).stdout);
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
        // A pattern's digest was that of a torus with a margin of one cell more than its generations.
        let size = arguments.strip_suffix(" -n 61").map(|name| {
            let size = lifegrid::Pattern::named(name).unwrap().size();
            format!("--size {}x{}", size.width() + 124, size.height() + 124)
        });
        let summary = folder.summary(&format!("{arguments} {}", size.unwrap_or_default()));
        assert_eq!(summary["digest"], digest, "{arguments}");
    }
}
