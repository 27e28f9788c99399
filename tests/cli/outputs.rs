//! Pipes, devices, links and disks that fill.

use std::io::Read;
use std::os::unix::fs::symlink;

use crate::common::command::Folder;

/// Far more rows than a pipe holds.
const LONG: &str = "--size 40 --seed 1 --rule B34/S34 -n 20000";
const SHORT: &str = "blinker --size 5 -n 1";
const ROWS: &str = "generation,population,density\n0,3,0.12\n1,3,0.12\n";

fn generation(folder: &Folder, name: &str) -> u64 {
    folder.summary(&format!("{name} -n 0"))["generation"].as_u64().unwrap()
}

#[test]
fn a_closed_pipe_does_not_cut_short_what_else_is_owed() {
    for stats in ["/dev/stdout", "-"] {
        for (option, file) in [("-o", "out.rle"), ("--checkpoint", "c.lgrid")] {
            let folder = Folder::new();
            folder.shell(&format!(
                "(run {LONG} --stats {stats} {option} {file}; echo $? > status) | head -3"
            ));
            assert_eq!((&*folder.read("status"), generation(&folder, file)), ("0\n", 20_000));
        }
    }
    let folder = Folder::new();
    let summary = folder
        .shell(&format!("mkfifo p; head -1 p > /dev/null & run {LONG} --stats p --json"))
        .json();
    assert_eq!(summary["generation"], 20_000);
    let script = format!("ln -s p a.gif; head -c 9 p > /dev/null & run {LONG} -o a.gif -o out.rle");
    folder.shell(&script).succeeded();
    assert_eq!(generation(&folder, "out.rle"), 20_000);
}

#[test]
fn a_closed_pipe_ends_a_run_quietly_when_nothing_else_is_owed() {
    for stats in ["/dev/stdout", "-"] {
        let folder = Folder::new();
        let outcome = folder.shell(&format!(
            "(run --size 40 --seed 1 -n 1e15 --stats {stats}; echo $? > status) | head -1"
        ));
        assert_eq!((&*folder.read("status"), &*outcome.stderr), ("0\n", ""));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_one_output_fails_the_run_and_spares_the_others() {
    for option in
        ["--stats full.csv", "--stats full.csv.gz", "-o full.gif", "--plot full.svg", "-o full.rle"]
    {
        let folder = Folder::new();
        let name = option.split(' ').nth(1).unwrap();
        symlink("/dev/full", folder.path(name)).unwrap();
        let outcome = folder.run(&format!("{LONG} {option} --checkpoint c.lgrid -o out.rle"));
        let reached = generation(&folder, "c.lgrid");
        assert_eq!(generation(&folder, "out.rle"), reached);
        outcome
            .failed(1, &format!("cannot write {name}"))
            .failed(1, &format!("c.lgrid, holds generation {reached}"));
    }
    Folder::new().shell(&format!("run {SHORT} > /dev/full")).failed(1, "cannot write the summary");
}

#[test]
fn statistics_that_hit_a_limit_are_continued_from_the_checkpoint() {
    let folder = Folder::new();
    let files = "--stats s.csv --checkpoint c.lgrid";
    folder.shell(&format!("ulimit -f 8; run {LONG} {files}")).failed(1, "cannot write s.csv");
    assert!((100..20_000).contains(&generation(&folder, "c.lgrid")));
    folder.run(&format!("c.lgrid --to-generation 20000 {files}")).succeeded();
    folder.run(&format!("{LONG} --stats whole.csv")).succeeded();
    assert_eq!(folder.read("s.csv"), folder.read("whole.csv"));
}

#[test]
fn what_the_shell_has_opened_is_added_to() {
    for script in [
        "--stats /dev/stdout >> log",
        "--stats /dev/fd/1 >> log",
        "--stats - >> log",
        "--stats log >> log",
        "--stats /dev/stderr 2>> log",
        "--stats /dev/fd/3 3>> log",
    ] {
        let folder = Folder::new().with("log", "before\n");
        let outcome = folder.shell(&format!("run {SHORT} {script}")).succeeded();
        assert_eq!(folder.read("log"), format!("before\n{ROWS}"), "{script}");
        assert!((outcome.stdout + &outcome.stderr).contains("digest"), "{script}");
        assert_eq!(folder.names(), ["log"]);
    }
    let folder = Folder::new();
    assert!(folder.run(&format!("{SHORT} --plot -")).succeeded().stdout.ends_with("</svg>\n"));
}

#[test]
fn every_name_of_standard_output_is_the_same() {
    let folder = Folder::new();
    for option in ["-o", "--frames", "--plot", "--stats", "--checkpoint"] {
        let [dash, named] = ["-", "/dev/stdout"].map(|name| {
            let outcome = folder.run(&format!("{SHORT} {option} {name}"));
            (outcome.code, outcome.stdout)
        });
        assert_eq!(dash.0, Some(if option == "--checkpoint" { 2 } else { 0 }), "{option}");
        assert_eq!(dash, named, "{option}");
    }
}

#[test]
fn statistics_are_gzipped_by_their_name_and_continued() {
    let folder = Folder::new();
    let unzipped = |name: &str| {
        let mut text = String::new();
        flate2::read::MultiGzDecoder::new(std::fs::File::open(folder.path(name)).unwrap())
            .read_to_string(&mut text)
            .unwrap();
        text
    };
    folder.run(&format!("{LONG} --stats whole.csv")).succeeded();
    folder
        .run(&format!("{} --stats s.csv.gz -o c.lgrid", LONG.replace("20000", "9000")))
        .succeeded();
    // A kill has left the start of another member.
    let torn = [std::fs::read(folder.path("s.csv.gz")).unwrap(), vec![0x1f, 0x8b, 8]].concat();
    std::fs::write(folder.path("s.csv.gz"), torn).unwrap();
    folder.run("c.lgrid --to-generation 20000 --stats s.csv.gz").succeeded();
    assert_eq!(unzipped("s.csv.gz"), folder.read("whole.csv"));
    folder.run("diehard --size 64 -n 1000 --until-stable --stats d.csv.gz").succeeded();
    assert!(unzipped("d.csv.gz").ends_with("\n130,0,0\n131,0,0\n"));
}

#[test]
fn no_output_destroys_an_input_or_another_output() {
    let folder = Folder::new().with("r.txt", "B36/S23\n").with("b.txt", "1 0\n");
    symlink("r.txt", folder.path("soft.csv")).unwrap();
    std::fs::hard_link(folder.path("r.txt"), folder.path("hard.csv")).unwrap();
    symlink("new.rle", folder.path("new.png")).unwrap();
    symlink("new.csv", folder.path("new.tsv")).unwrap();
    for arguments in [
        "--rule r.txt --stats r.txt",
        "--rule r.txt -o ./r.txt",
        "--rule r.txt --stats soft.csv",
        "--rule r.txt --stats hard.csv",
        "--rule soft.csv -o r.txt",
        "- --stats b.txt < b.txt",
        "--stats new.csv -o new.tsv",
        "-o new.rle -o new.png",
        "--stats - -o -",
        "--stats /dev/stdout -o -",
        "--stats x --checkpoint x",
    ] {
        folder.shell(&format!("run -n 1 {arguments}")).failed(2, "two different purposes");
    }
    folder.run("-n 1 --checkpoint -").failed(2, ".lgrid");
    assert_eq!([folder.read("r.txt"), folder.read("b.txt")], ["B36/S23\n", "1 0\n"]);
    assert_eq!(folder.names(), ["b.txt", "hard.csv", "new.png", "new.tsv", "r.txt", "soft.csv"]);
}

#[test]
fn a_dangling_link_is_written_through() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("real")).unwrap();
    let names = ["a.rle", "a.gif", "s.csv", "p.svg", "c.lgrid"];
    names.iter().for_each(|name| symlink(format!("real/{name}"), folder.path(name)).unwrap());
    folder
        .run(&format!("{SHORT} -o a.rle -o a.gif --stats s.csv --plot p.svg --checkpoint c.lgrid"))
        .succeeded();
    for name in names {
        assert!(
            folder.path(name).is_symlink() && folder.path("real").join(name).is_file(),
            "{name}"
        );
    }
    symlink("circle.rle", folder.path("circle.rle")).unwrap();
    folder.run(&format!("{SHORT} -o circle.rle")).failed(1, "circle");
}

#[test]
fn what_a_kill_left_of_any_output_is_cleared_away() {
    let mut folder = Folder::new();
    for name in [
        ".a.rle.x1.partial",
        ".a.gif.x2.partial",
        ".p.svg.x3.partial",
        ".s.csv.lock",
        ".other.rle.x4.partial",
    ] {
        folder = folder.with(name, "");
    }
    folder.run(&format!("{SHORT} -o a.rle -o a.gif --plot p.svg --stats s.csv")).succeeded();
    assert_eq!(folder.names(), [".other.rle.x4.partial", "a.gif", "a.rle", "p.svg", "s.csv"]);
}
