//! Input past 16 MiB, which is not held in memory.

use std::io::Write;
use std::process::Stdio;

use crate::common::command::{Folder, Outcome, Running};

fn through_a_pipe(folder: &Folder, bytes: &[u8]) -> Outcome {
    let mut running =
        Running::start(folder.command("run - -n 3 --engine cpu --json").stdin(Stdio::piped()));
    // The program may refuse the input without reading all of it.
    _ = running.child().stdin.take().unwrap().write_all(bytes);
    running.finish()
}

#[test]
fn a_large_file_and_a_long_pipe_give_every_cell() {
    let folder = Folder::new();
    let soup = "--size 5000 --seed 1";
    folder.run(&format!("{soup} -n 0 -o large.rle")).succeeded();
    let bytes = std::fs::read(folder.path("large.rle")).unwrap();
    assert!(bytes.len() > 17 << 20, "{}", bytes.len());
    let expected = &folder.summary(&format!("{soup} -n 3"))["digest"];
    assert_eq!(&folder.summary("large.rle -n 3")["digest"], expected);
    assert_eq!(&through_a_pipe(&folder, &bytes).json()["digest"], expected);
}

#[test]
fn a_long_pipe_of_something_else_is_refused() {
    through_a_pipe(&Folder::new(), &vec![0; 20 << 20]).failed(1, "zero bytes");
}
