//! Signals, kills and full disks.

use std::time::Duration;

use crate::common::command::{BINARY, Folder, Outcome, Running, wait_until};

/// A soup that never settles.
const SOUP: &str = "--size 700x500 --seed 1 --rule B34/S34";

fn endless(folder: &Folder, options: &str) -> Running {
    let run =
        Running::start(&mut folder.command(&format!("run --engine cpu {SOUP} -n 1e15 {options}")));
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
    for signal in ["INT", "TERM"] {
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
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" run c.lgrid --engine cpu -n 1e15 --checkpoint c.lgrid --checkpoint-every 0s";
    let outcome: Outcome =
        folder.program("sh", "-c").args([script, BINARY]).output().unwrap().into();
    outcome
        .failed(1, "cannot write c.lgrid")
        .failed(1, "the last checkpoint, c.lgrid, is as it was");
    assert_eq!(std::fs::read(folder.path("c.lgrid")).unwrap(), before);
    assert_eq!(folder.names(), ["c.lgrid"]);
}
