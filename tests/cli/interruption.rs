//! Signals, kills and full disks.

use std::time::Duration;

use crate::common::command::{BINARY, Folder, Outcome, Running, wait_until};

/// A soup that never settles.
const SOUP: &str = "--size 700x500 --seed 1 --rule B34/S34";

fn endless(folder: &Folder, options: &str) -> Running {
    // The tests may themselves have been started under nohup.
    let mut command =
        folder.program("env", if cfg!(target_os = "linux") { "--default-signal" } else { "" });
    command
        .arg(BINARY)
        .args(format!("run --engine cpu {SOUP} -n 1e15 {options}").split_whitespace());
    let run = Running::start(&mut command);
    wait_until("there is a checkpoint", || folder.path("c.lgrid").exists());
    run
}

fn assert_resumes(folder: &Folder) -> u64 {
    let generation = folder.summary("c.lgrid -n 0")["generation"].as_u64().unwrap();
    let resumed = folder
        .summary(&format!("c.lgrid --to-generation {} --checkpoint c.lgrid", generation + 10));
    let direct = folder.summary(&format!("{SOUP} -n {}", generation + 10));
    assert_eq!([&resumed["digest"], &resumed["seed"]], [&direct["digest"], &direct["seed"]]);
    generation
}

#[test]
fn a_signal_writes_everything_and_exits_130() {
    for signal in ["INT", "TERM", "HUP", "XCPU", "USR1"] {
        let folder = Folder::new();
        let mut run = endless(&folder, "--checkpoint c.lgrid --checkpoint-every 50ms -o out.rle");
        run.signal(signal);
        let outcome = run.finish();
        let generation = assert_resumes(&folder);
        outcome.failed(130, &format!("c.lgrid and out.rle hold generation {generation}"));
        assert_eq!(folder.summary("out.rle -n 0")["generation"], generation);
    }
}

#[test]
fn a_kill_at_any_moment_leaves_a_snapshot_that_resumes() {
    for moment in 0..12 {
        let folder = Folder::new();
        let run = endless(&folder, "--checkpoint c.lgrid --checkpoint-every 0s");
        std::thread::sleep(Duration::from_micros(1300 * moment));
        drop(run);
        assert_resumes(&folder);
        assert_eq!(folder.names(), ["c.lgrid"], "a half-written file was not cleared away");
    }
}

#[test]
fn a_full_disk_keeps_the_previous_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{SOUP} -n 5 --checkpoint c.lgrid")).succeeded();
    let before = std::fs::read(folder.path("c.lgrid")).unwrap();
    // A limit on file size makes writes fail part of the way through, as a full disk does.
    let script = "ulimit -f 8; exec \"$0\" run c.lgrid --engine cpu -n 1e15 --checkpoint c.lgrid --checkpoint-every 0s";
    let outcome: Outcome =
        folder.program("sh", "-c").args([script, BINARY]).output().unwrap().into();
    outcome
        .failed(1, "cannot write c.lgrid")
        .failed(1, "the last checkpoint, c.lgrid, is as it was");
    assert_eq!(std::fs::read(folder.path("c.lgrid")).unwrap(), before);
    assert_eq!(folder.names(), ["c.lgrid"]);
}

#[test]
fn under_nohup_a_closed_terminal_does_not_stop_the_run() {
    let folder = Folder::new();
    let script = format!("trap '' HUP; exec \"$0\" run --engine cpu {SOUP} -n 1e15 --stats s.csv");
    let mut run = Running::start(&mut folder.script(&script));
    let length = || folder.path("s.csv").metadata().map_or(0, |file| file.len());
    wait_until("there are rows", || length() > 100);
    run.signal("HUP");
    let before = length();
    wait_until("there are many more", || length() > before + 50_000);
    run.signal("TERM");
    run.finish().failed(130, "interrupted");
}

#[test]
fn a_second_signal_stops_a_write_and_leaves_no_partial_files() {
    let folder = Folder::new();
    // Nobody reads the pipe, so writing to it would take for ever. The animation is still unfinished.
    folder.shell("mkfifo pipe.rle").succeeded();
    let mut run = endless(
        &folder,
        "--checkpoint c.lgrid --checkpoint-every 50ms -o pipe.rle -o out.rle -o a.gif --every 1e9",
    );
    run.signal("INT");
    wait_until("the files before it are written", || folder.path("out.rle").exists());
    // Signals that come within 25 ms of each other count as one.
    std::thread::sleep(Duration::from_millis(50));
    run.signal("INT");
    run.finish().failed(130, "stopped at once");
    assert_eq!(folder.names(), ["c.lgrid", "out.rle", "pipe.rle"]);
}

#[test]
fn two_runs_cannot_share_statistics_or_a_checkpoint() {
    let folder = Folder::new();
    let mut run = endless(&folder, "--checkpoint c.lgrid --checkpoint-every 50ms --stats s.csv");
    for option in
        ["--stats s.csv", "--stats ./s.csv", "--checkpoint c.lgrid", "-o s.csv", "-o c.lgrid"]
    {
        folder.run(&format!("glider -n 5 {option}")).failed(1, "another run is using it");
    }
    run.signal("TERM");
    run.finish().failed(130, "interrupted");
    let generation = assert_resumes(&folder);
    folder.run(&format!("{SOUP} -n {generation} --stats alone.csv")).succeeded();
    assert_eq!(folder.read("s.csv"), folder.read("alone.csv"));
}

#[test]
fn repeating_a_first_command_by_mistake_loses_nothing() {
    let folder = Folder::new();
    let files = "--checkpoint c.lgrid --stats s.csv --plot p.svg -o out.rle";
    folder.run(&format!("{SOUP} -n 30 {files}")).succeeded();
    let contents = |suffix: &str| {
        ["c*.lgrid", "s*.csv", "p*.svg", "out*.rle"]
            .map(|name| std::fs::read(folder.path(&name.replace('*', suffix))).unwrap())
    };
    let first = contents("");
    for other_name in ["s.previous.csv", "s.previous-2.csv"] {
        let mut run = Running::start(
            &mut folder.command(&format!("run --engine cpu {SOUP} -n 1e15 {files}")),
        );
        wait_until("it has run for a while", || {
            let rows = folder.read("s.csv");
            // For a moment, both names hold the earlier file.
            folder.path(other_name).exists()
                && rows != folder.read(other_name)
                && rows.lines().count() > 40
        });
        run.signal("INT");
        run.finish()
            .failed(130, "c.lgrid will be replaced")
            .failed(130, &format!("kept as {other_name}"));
        assert_eq!(contents(".previous"), first);
    }
}

#[test]
fn an_interrupted_run_carries_on_from_its_rle_and_spares_a_finished_one() {
    let folder = Folder::new();
    folder.run(&format!("{SOUP} -n 0 -o start.lgrid")).succeeded();
    folder.run("start.lgrid -n 9 -o out.rle").succeeded();
    let files = "--stats s.csv --every 1001 -o out.rle";
    let mut run = Running::start(
        &mut folder.command(&format!("run --engine cpu start.lgrid -n 1e15 {files}")),
    );
    wait_until("there are rows", || {
        folder.path("s.csv").exists() && folder.read("s.csv").lines().count() > 2
    });
    run.signal("INT");
    run.finish().failed(130, "kept as out.previous.rle");
    assert_eq!(folder.summary("out.previous.rle -n 0")["generation"], 9);
    folder.run(&format!("out.rle -n 1 {files}")).succeeded();
}
