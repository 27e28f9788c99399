use std::io::Read;

use crate::common::command::{Folder, Outcome, Running};
use crate::common::reference::{self, Board};

const BOARD: &str = "1 0 0\n0 0 1\n1 1 1\n1 0 1\n";

#[test]
fn a_board_from_standard_input_goes_to_standard_output() {
    let mut command = assert_cmd::Command::from_std(
        Folder::new()
            .program(crate::common::command::BINARY, "run - -n 1 --edges dead --engine cpu -o -"),
    );
    let outcome =
        Outcome::from(command.current_dir(".").write_stdin(BOARD).output().unwrap()).succeeded();
    assert_eq!(outcome.stdout, "0 0 0\n1 0 1\n1 0 1\n1 0 1\n");
    assert!(outcome.stderr.contains("population  6"), "{}", outcome.stderr);
}

#[test]
fn the_json_summary_has_its_promised_keys() {
    let summary = Folder::new()
        .summary("--size 70x33 --seed 5 --density 0.4 --rule highlife --edges dead -n 9");
    let expected =
        Board::soup(70, 33, 5, 0.4).after(9, &reference::counting(&[3, 6], &[2, 3]), false);
    let wanted = serde_json::json!({
        "width": 70, "height": 33, "rule": "B36/S23", "edges": "dead", "seed": 5, "density": 0.4, "generation": 9,
        "population": expected.population(), "digest": expected.digest(), "engine": "cpu", "kernel": "totalistic",
    });
    wanted
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&summary[key], value, "{key}"));
    assert!(
        summary["adapter"].is_string()
            && summary["seconds"].is_f64()
            && summary["cell_updates_per_second"].is_f64()
    );
    assert!(Folder::new().summary("glider -n 0").get("seed").is_none());
}

#[test]
fn a_fresh_seed_is_printed_and_repeats_the_soup() {
    let first = Folder::new().summary("-n 3");
    assert_eq!((&first["width"], &first["height"]), (&1024.into(), &1024.into()));
    assert_eq!(
        Folder::new().summary(&format!("-n 3 --seed {}", first["seed"]))["digest"],
        first["digest"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_gpu_driver_a_run_uses_the_cpu_and_says_so() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::new();
    let command = |arguments: &str| {
        let hidden = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
            .map(|name| (name, "/nonexistent"));
        let mut command = folder.command(arguments);
        command.envs(hidden).env_remove("WGPU_BACKEND");
        command
    };
    let without_drivers = |arguments: &str| Outcome::from(command(arguments).output().unwrap());

    // A short run never looks for a driver, so it has nothing to say about one.
    let outcome = without_drivers("run diehard -n 130 --json");
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.json()["population"], 0);

    let mut endless =
        Running::start(&mut command("run --rule B34/S34 --size 4096 --seed 1 --threads 1 -n 1e15"));
    let mut note = String::new();
    BufReader::new(endless.child().stderr.take().unwrap()).read_line(&mut note).unwrap();
    assert!(note.contains("no GPU driver was found, so this runs on the CPU"), "{note}");
    drop(endless);

    without_drivers("run glider -n 1 --engine gpu").failed(1, "mesa-vulkan-drivers");
    assert!(without_drivers("devices").succeeded().stdout.contains("uses the CPU"));
}

#[test]
fn wrong_usage_exits_2_and_a_failure_exits_1() {
    let folder = Folder::new().with("board.txt", BOARD).with("bad.txt", "0101010101010101010101");
    for (arguments, code, message) in [
        ("glider", 2, "--generations"),
        ("-n -1", 2, "whole number"),
        ("-n 1 --size 0x5", 2, "sides are from 1"),
        ("-n 1 --size big", 2, "WIDTHxHEIGHT"),
        ("-n 1 --density 1.5", 2, "from 0 to 1"),
        ("-n 1 --threads 0", 2, "from 1 to"),
        ("-n 1 --rule B39/S23", 2, "B39/S23"),
        ("-n 1 --kernel table", 2, "conflict"),
        ("-n 1 -o out.bmp", 2, ".rle"),
        ("-n 1 --every 5", 2, "--stats"),
        ("-n 1 --region 0,0,2000x5 -o a.png", 2, "outside"),
        ("-n 1 --checkpoint c.rle", 2, ".lgrid"),
        ("glider -n 1 --seed 1", 2, "make a soup"),
        ("board.txt -n 1 --stats board.txt", 2, "two different purposes"),
        ("absent.rle -n 1", 1, "absent.rle"),
        ("glyder -n 1", 1, "glider, lwss"),
        ("-n 1 --rule absent.txt", 1, "absent.txt"),
        ("-n 1 --rule bad.txt", 1, "has 22"),
        ("board.txt -n 1 --size 2x2", 1, "does not fit a 2x2 grid"),
        ("-n 1 --size 2000000000", 1, "of memory, and"),
        ("-n 1e18 --rule seeds -o no/such/folder.rle", 1, "does not exist"),
    ] {
        folder.run(arguments).failed(code, message);
    }
    assert_eq!(folder.names(), ["bad.txt", "board.txt"]);
    assert_eq!(folder.read("board.txt"), BOARD);
}

#[test]
fn an_output_may_replace_the_input() {
    let folder = Folder::new().with("board.txt", BOARD);
    folder.run("board.txt -n 1 -o board.txt -o copy.csv").succeeded();
    assert_eq!(folder.read("board.txt"), "1 0 0\n0 0 0\n0 0 0\n0 0 0\n");
    assert_eq!(folder.names(), ["board.txt", "copy.csv"]);
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_files_are_written() {
    let folder = Folder::new();
    let mut run =
        Running::start(&mut folder.command("run --engine cpu --seed 1 -n 0 -o - -o kept.pbm"));
    run.child().stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(run.finish().succeeded().stderr, "");
    assert_eq!(folder.names(), ["kept.pbm"]);
}

#[test]
fn rules_are_listed_and_explained() {
    let folder = Folder::new();
    let list = folder.lifegrid("rule").succeeded().stdout;
    assert!(list.contains("day-and-night") && list.contains("B3678/S34678"));
    let life = folder.lifegrid("rule 23/3 --json").json();
    let table: String =
        reference::life().iter().map(|&alive| if alive { '1' } else { '0' }).collect();
    assert_eq!(
        [&life["rule"], &life["table"], &life["symmetry"]],
        ["B3/S23", &table, "outer-totalistic"]
    );
    assert_eq!(life["gates"], 8);
    for (rule, symmetry) in [
        ("tlife", "isotropic"),
        ("north-south", "left-right and top-bottom"),
        ("pinwheel", "quarter turns"),
        ("W30", "symmetry    none"),
    ] {
        assert!(
            folder.lifegrid(&format!("rule {rule}")).succeeded().stdout.contains(symmetry),
            "{rule}"
        );
    }
}

#[test]
fn completions_know_the_options() {
    assert!(
        Folder::new().lifegrid("completions bash").succeeded().stdout.contains("--until-stable")
    );
}

#[test]
#[cfg(not(feature = "mpi"))]
fn without_the_feature_mpi_says_how_to_build_it() {
    Folder::new().run("-n 1 --mpi").failed(2, "--features mpi");
}

#[test]
fn a_misspelt_back_end_is_named_as_the_cause() {
    let folder = Folder::new();
    let mut command = folder.command("run glider -n 1 --engine gpu");
    Outcome::from(command.env("WGPU_BACKEND", "vulcan").output().unwrap())
        .failed(1, "unset WGPU_BACKEND=`vulcan`");
}
