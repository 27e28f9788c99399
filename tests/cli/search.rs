//! `sweep`, `identify` and `census`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::common::command::Folder;

type Row = BTreeMap<String, String>;

fn rows(csv: &str) -> Vec<Row> {
    let mut lines = csv.lines().map(|line| line.split(',').map(String::from));
    let heading = lines.next().unwrap();
    lines.map(|values| heading.clone().zip(values).collect()).collect()
}

fn sweep(folder: &Folder, arguments: &str) -> Vec<Row> {
    rows(&folder.lifegrid(&format!("sweep {arguments} -o -")).succeeded().stdout)
}

fn rules_of(folder: &Folder, set: &str) -> Vec<lifegrid::Rule> {
    let rows = sweep(folder, &format!("--size 1 -n 0 --rules {set}"));
    rows.iter().map(|row| row["rule"].parse().unwrap()).collect()
}

fn identify(folder: &Folder, arguments: &str, keys: &[&str]) -> Value {
    let report = folder.lifegrid(&format!("identify {arguments} --json")).json();
    keys.iter().map(|&key| report[key].clone()).collect()
}

#[test]
fn each_row_is_what_a_run_gives() {
    let folder = Folder::new();
    let world = "--size 12x9 --edges dead -n 90 --until-stable";
    let rows = sweep(
        &folder,
        &format!("{world} --rules life B0/S8 random:1 --seeds 5..7 --densities 0.1:0.3:0.2"),
    );
    let soups: Vec<String> =
        rows.iter().map(|row| format!("{} {}", row["initial_density"], row["seed"])).collect();
    assert_eq!(soups, ["0.1 5", "0.1 6", "0.3 5", "0.3 6"].repeat(3));
    for row in rows {
        let soup = format!(
            "--rule {} --seed {} --density {}",
            row["rule"], row["seed"], row["initial_density"]
        );
        let run = folder.summary(&format!("{world} {soup}"));
        for key in ["generation", "population", "digest", "period", "stable_at"] {
            assert_eq!(
                row[key],
                run[key].to_string().replace('"', "").replace("null", ""),
                "{key} of {soup}"
            );
        }
    }
}

#[test]
fn sets_have_their_rules() {
    let folder = Folder::new()
        .with("rules.txt", "\u{feff}# Mine\r\nlife # Conway's\r\n\r\n\"B36/S23\"\r\n")
        .with("bad.txt", "life\nB9/S2");
    let life = lifegrid::Rule::life();
    let distance = |rule: &lifegrid::Rule| {
        (0..512).filter(|&index| rule.entry(index) != life.entry(index)).count()
    };
    assert_eq!(rules_of(&folder, "@rules.txt"), [life, "highlife".parse().unwrap()]);
    assert_eq!(rules_of(&folder, "near:life").iter().map(distance).collect::<Vec<_>>(), [1; 512]);
    assert_eq!(rules_of(&folder, "near:life:isotropic").iter().map(distance).sum::<usize>(), 512);
    assert_eq!(rules_of(&folder, "near:life:isotropic:changes=2").len(), 102 * 101 / 2);
    for rule in rules_of(&folder, "random:5:isotropic:lambda=0.9:seed=3") {
        assert_eq!((rule.symmetry(), rule.entry(0)), (lifegrid::Symmetry::Isotropic, false));
    }
    let last = sweep(&folder, "--size 1 -n 0 --rules life-like --shard 255/256");
    assert_eq!((last.len(), &*last[1023]["rule"]), (1024, "B01234/S01234V"));
    assert_eq!(last.iter().map(|row| &row["rule"]).collect::<BTreeSet<_>>().len(), 1024);
    folder.lifegrid("sweep --size 1 -n 0 --rules @bad.txt -o -").failed(1, "bad.txt: line 2");
    folder
        .lifegrid("sweep --size 1 -n 0 --rules @rules.txt -o rules.txt")
        .failed(2, "two different purposes");
    let folder = folder.with("mine.txt", "B36/S23");
    folder
        .lifegrid("sweep --size 1 -n 0 --rules near:mine.txt:isotropic -o mine.txt")
        .failed(2, "two different purposes");
    folder
        .lifegrid("sweep --size 1 -n 0 --rules random:5:lambda=2 -o -")
        .failed(2, "lambda is from 0 to 1");
}

#[test]
fn random_rules_never_change() {
    let first =
        "MAPqTOvnskZdz7pu5aLLQYN8mqPz9lIYNd3Sda1zqDZlaEE2k9mjneJW+ePXhBHQWXG6cORlATz3EIPkHhyeqmSCg";
    assert_eq!(rules_of(&Folder::new(), "random:3")[0].map_string(), first);
}

#[test]
fn shards_and_threads_change_nothing() {
    let folder = Folder::new();
    let all = "--size 8 -n 5 --rules near:life:isotropic --seeds 0..99 --measure activity,bounds";
    let parts: Vec<Row> = (0..3)
        .flat_map(|part| sweep(&folder, &format!("{all} --shard {part}/3 --threads 3")))
        .collect();
    assert_eq!(parts, sweep(&folder, &format!("{all} --threads 1")));
}

#[test]
fn a_sweep_that_could_not_finish_is_refused() {
    let folder = Folder::new();
    folder
        .lifegrid("sweep --size 256 -n 1e6 --rules life-like --seeds 0..1e6 -o a.csv")
        .failed(2, "too large to finish");
    folder.lifegrid("sweep --size 8 -n 1 --seeds 5..5 -o a.csv").failed(2, "not including B");
    assert!(folder.names().is_empty());
}

#[cfg(unix)]
#[test]
fn a_sweep_that_is_cut_short_carries_on() {
    let folder = Folder::new();
    let command = "sweep --size 16 -n 9 --seeds 0..3000 -o";
    // The limit on a file's size cuts a row in two.
    folder.shell(&format!("ulimit -f 64; \"$0\" {command} a.csv"));
    assert!(folder.path("a.csv.resume").exists());
    let cut = folder.read("a.csv");
    folder
        .lifegrid(&format!("{command} a.csv --densities 0.4"))
        .failed(1, "an unfinished sweep with other options");
    assert_eq!(folder.read("a.csv"), cut);
    let report = folder.lifegrid(&format!("{command} a.csv --json")).json();
    assert_eq!(report["resumed_rows"], cut.matches('\n').count() - 1);
    assert_eq!(folder.read("a.csv"), folder.lifegrid(&format!("{command} -")).stdout);
    assert_eq!(folder.names(), ["a.csv"]);

    // A finished file outlasts a repeat that fails, and gives way to one that does not.
    let whole = folder.read("a.csv");
    assert_eq!(folder.lifegrid(&format!("{command} a.csv --quiet")).succeeded().stdout, "");
    assert_eq!(folder.names(), ["a.csv"]);
    folder.shell(&format!("ulimit -f 64; \"$0\" {command} a.csv"));
    assert_eq!(folder.read("a.previous.csv"), whole);
}

#[test]
fn objects_are_identified() {
    let folder =
        Folder::new().with("b0.rle", "x = 7, y = 4, rule = B013568/S01\nbo4bo$b2ob3o$2o3bo$2bobo!");
    let keys = [
        "kind",
        "period",
        "dx",
        "dy",
        "apgcode",
        "speed",
        "min_population",
        "max_population",
        "heat",
    ];
    assert_eq!(
        identify(&folder, "glider", &keys),
        json!(["spaceship", 4, 1, 1, "xq4_153", "c/4 diagonal", 5, 5, 4.0])
    );
    assert_eq!(
        identify(&folder, "xp15_4r4z4r4", &keys),
        json!(["oscillator", 15, 0, 0, "xp15_4r4z4r4", null, 12, 40, 22.4])
    );
    assert_eq!(
        identify(&folder, "xq4_6frc", &["apgcode", "speed"]),
        json!(["xq4_6frc", "c/2 orthogonal"])
    );
    assert_eq!(
        identify(&folder, "xs8_33yzy033", &["kind", "apgcode"]),
        json!(["still life", "xs8_33yzy033"])
    );
    assert_eq!(identify(&folder, "b0.rle", &["kind", "period"]), json!(["spaceship", 168]));
}

#[test]
fn an_object_is_the_same_just_in_its_range_of_rules() {
    let folder = Folder::new();
    let ends = identify(
        &folder,
        "glider",
        &["min_life_like_rule", "max_life_like_rule", "min_rule", "max_rule"],
    );
    assert_eq!([&ends[0], &ends[1], &ends[2]], ["B3/S23", "B3678/S0235678", "B3aijn/S2ae3jnr"]);
    for rule in ends.as_array().unwrap() {
        assert_eq!(
            identify(&folder, &format!("glider --rule {}", rule.as_str().unwrap()), &["apgcode"]),
            json!(["xq4_153"])
        );
    }
    assert_eq!(identify(&folder, "glider --rule B3aijn/S2ae3jn", &["apgcode"]), json!([null]));
}

#[test]
fn a_rule_without_a_symmetry_tells_images_apart() {
    // Everything stays as it is, but for one neighbourhood that these do not have.
    let rule = lifegrid::Rule::from_fn(|index| (index & 16 != 0) != (index == 0b111_111_001));
    let folder = Folder::new().with("across.rle", "3o!").with("down.rle", "o$o$o!");
    let codes = ["across", "down"]
        .map(|name| identify(&folder, &format!("{name}.rle --rule {rule}"), &["apgcode"]));
    assert_eq!(codes, [json!(["xs3_111"]), json!(["xs3_7"])]);
}

#[test]
fn other_patterns_meet_their_fates() {
    let folder = Folder::new().with("far.rle", "bo$2bo$3o3000$3002b2o$3002b2o!");
    assert_eq!(identify(&folder, "diehard", &["kind", "generation"]), json!(["dies", 130]));
    assert_eq!(
        identify(&folder, "acorn", &["kind", "generation", "population"]),
        json!(["settles", 5206, 633])
    );
    assert_eq!(
        identify(&folder, "r-pentomino", &["objects"])[0][1],
        json!({"apgcode": "xq4_153", "count": 6})
    );
    assert_eq!(identify(&folder, "gosper-gun", &["kind"]), json!(["grows"]));
    assert_eq!(identify(&folder, "glider --rule seeds", &["kind"]), json!(["grows"]));
    assert!(
        folder.lifegrid("identify acorn -n 500").stdout.contains("a larger -n gives it longer")
    );
    // The population is steady long before the glider reaches the block.
    assert!(identify(&folder, "far.rle", &["generation"])[0].as_u64() > Some(11_000));
}

#[test]
fn growth_that_ends_is_not_taken_for_growth_without_end() {
    let gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o";
    let folder = Folder::new()
        .with("eaten.rle", format!("{gun}600$622b2o$622bobo$624bo$624b2o!"))
        .with("lidka.rle", "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!");
    assert_eq!(identify(&folder, "eaten.rle", &["kind"]), json!(["settles"]));
    assert_eq!(identify(&folder, "lidka.rle -n 10000", &["kind"]), json!(["unknown"]));
    assert!(
        folder
            .lifegrid("identify glider --rule B012345678/S012345678")
            .stdout
            .contains("live background")
    );
}

#[test]
fn a_replicator_is_no_explosion() {
    let command = "census --rule highlife --root k_lifegrid --first 115 --soups 1 --each -";
    assert_eq!(Folder::new().lifegrid(command).stdout, "k_lifegrid115 zz_LINEAR:1\n");
}

/// These are the digests of apgsearch's soups.
#[test]
fn soups_never_change() {
    let folder = Folder::new();
    for (symmetry, digest) in [
        ("C1", "cee5dedc4dacc803"),
        ("C2_1", "ec9f600160cc3bb8"),
        ("C2_2", "4e935777e74a5cee"),
        ("C2_4", "71a9766ce7cb2656"),
        ("C4_1", "3c44b0562f3878c9"),
        ("C4_4", "7e9b309963df9d5c"),
        ("D2_+1", "bc8f3dcb2cf9ba5f"),
        ("D2_+2", "ab8df3f8c74ed607"),
        ("D2_x", "318b1bea820c8345"),
        ("D4_+1", "62df3baffa648244"),
        ("D4_+2", "08380f2a51d10e00"),
        ("D4_+4", "742a8cea11b70ef2"),
        ("D4_x1", "c219f5f1f9236c5c"),
        ("D4_x4", "cce34cf1424e2a6c"),
        ("D8_1", "a75ad0ddba673c53"),
        ("D8_4", "442f1207f31fb61e"),
        ("8x32", "8980cc8f4780a62b"),
        ("4x64", "2946c324587b15f0"),
        ("2x128", "ef633c8c2e2feb90"),
        ("1x256", "c17c8d1d0f30c549"),
        ("iC1", "d3603473150ded8f"),
    ] {
        let soup = format!("soup:{symmetry}:k_lifegrid0 -n 0 --edges unbounded");
        assert_eq!(folder.summary(&soup)["digest"], digest, "{symmetry}");
    }
}

/// These are apgsearch's results.
#[test]
fn soups_leave_their_objects() {
    let folder = Folder::new();
    for (arguments, objects) in [
        ("--first 1", "xp2_7:4 xq4_153:5 xs4_33:10 xs6_356:1 xs6_696:5"),
        ("--first 0 --symmetry D8_1", "xs12_g8o653z11:8"),
        ("--first 0 --rule tlife", "xs4_33:2 xs6_696:2 xs7_2596:1 xs8_33cc:1"),
        ("--first 2 --rule highlife", "xq4_153:1 xs4_33:1 xs8_6996:1"),
    ] {
        let line = folder
            .lifegrid(&format!("census --root k_lifegrid --soups 1 --each - {arguments}"))
            .stdout;
        assert_eq!(line.trim_end().split_once(' ').unwrap().1, objects, "{arguments}");
    }
}

#[test]
fn blocks_in_a_square_are_four_although_no_three_are_still() {
    let folder = Folder::new().with("blocks.rle", "2ob2o$2ob2o2$2ob2o$2ob2o9$o!");
    assert_eq!(
        identify(&folder, "blocks.rle", &["objects"]),
        json!([[{"apgcode": "xs4_33", "count": 4}]])
    );
}

#[test]
fn a_census_adds_up_however_it_is_shared_out() {
    let folder = Folder::new();
    let census =
        |rest: &str| folder.lifegrid(&format!("census --root t --soups 300 {rest}")).succeeded();
    let report = census("--threads 1 --each whole.txt -o counts.csv --json").json();
    let parts = [0, 1].map(|part| census(&format!("--threads 3 --shard {part}/2 --each -")).stdout);
    assert_eq!(parts.concat(), folder.read("whole.txt"));
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    for (code, count) in parts.concat().split_whitespace().filter_map(|found| found.split_once(':'))
    {
        *counts.entry(code.into()).or_default() += count.parse::<u64>().unwrap();
    }
    let table = rows(&folder.read("counts.csv"));
    assert_eq!(
        counts,
        table.iter().map(|row| (row["apgcode"].clone(), row["count"].parse().unwrap())).collect()
    );

    let longest = &report["longest_lived"][0];
    let soup = format!("soup:C1:{}", longest["seed"].as_str().unwrap());
    assert!(census("").stdout.contains(&format!("lifegrid {soup} --rule B3/S23")));
    let population =
        |generation: u64| folder.summary(&format!("{soup} -n {generation}"))["population"].clone();
    let lifespan = longest["lifespan"].as_u64().unwrap();
    assert_eq!(population(lifespan), population(lifespan + 30));
    assert_ne!(population(lifespan - 1), population(lifespan + 29));
}

#[test]
fn a_census_of_many_rules_marks_those_that_explode() {
    let folder = Folder::new();
    let report = folder.lifegrid("census --root t --soups 20 --rules life seeds B/S --json").json();
    let found =
        |rule: usize| json!([report["rules"][rule]["status"], report["rules"][rule]["soups"]]);
    assert_eq!(
        [0, 1, 2].map(found),
        [json!(["settles", 20]), json!(["explosive", 4]), json!(["settles", 20])]
    );
    assert!(
        folder
            .lifegrid("census --root t --soups 20 --rules life seeds")
            .stdout
            .contains("xq4_153 in t")
    );
    let status = |rule: &str| {
        folder.lifegrid(&format!("census --root t --soups 20 --rule {rule} --json")).json()["status"].clone()
    };
    assert_eq!(["seeds", "B37/S23"].map(status), ["explosive", "mixed"]);
    folder.lifegrid("census --soups 1 --root =1+1").failed(2, "ASCII letters");
    folder.lifegrid("census --soups 1 --symmetry C3").failed(2, "D8_4");
}

#[cfg(unix)]
#[test]
fn a_sweep_loses_no_finished_file_and_notices_missing_rows() {
    let folder = Folder::new();
    let command = "sweep --size 16 -n 9 --seeds 0..3000 -o a.csv";
    folder.lifegrid(command).succeeded();
    let first = folder.read("a.csv");
    folder.lifegrid(&format!("{command} --densities 0.4")).succeeded();
    assert_eq!(folder.read("a.previous.csv"), first);

    folder.shell(&format!("ulimit -f 64; \"$0\" {command}"));
    let mut lines: Vec<String> = folder.read("a.csv").lines().map(String::from).collect();
    lines.remove(5);
    let folder = folder.with("a.csv", lines.join("\n"));
    folder.lifegrid(command).failed(1, "its row 5 is not the one");
}

/// Killed or interrupted, with a root or a fresh one, of one rule or of many.
#[cfg(unix)]
#[test]
fn a_census_that_is_cut_short_carries_on_to_the_same_files() {
    use crate::common::command::{Running, wait_until};

    for (census, growing, signal) in [
        ("--soups 4000 --each e.txt", "e.txt", "INT"),
        ("--soups 4000 --each e.txt --root k", "e.txt", "KILL"),
        (
            "--soups 600 --root k --rules life life B/S B/S highlife life life life life",
            "a.csv",
            "INT",
        ),
    ] {
        let command = format!("census --threads 1 -o a.csv --json {census}");
        let folder = Folder::new();
        let mut run = Running::start(&mut folder.command(&command));
        wait_until("it has written some", || {
            folder.path(growing).metadata().is_ok_and(|file| file.len() > 99)
        });
        run.signal(signal);
        run.finish();
        assert!(folder.path("a.csv.resume").exists(), "{census}");
        folder
            .lifegrid(&format!("{command} --symmetry C2_1"))
            .failed(1, "an unfinished census with other options");
        let mut resumed = folder.lifegrid(&command).json();

        let unbroken = Folder::new();
        let root = if census.contains("--root") {
            String::new()
        } else {
            format!("--root {}", resumed["root"].as_str().unwrap())
        };
        let whole = unbroken.lifegrid(&format!("{command} {root}")).json();
        resumed["seconds"] = whole["seconds"].clone();
        assert_eq!((resumed, folder.names()), (whole, unbroken.names()), "{census}");
        for name in folder.names() {
            assert!(folder.read(&name) == unbroken.read(&name), "{name} of {census}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_census_keeps_its_table_when_another_output_fails() {
    let folder = Folder::new();
    folder
        .lifegrid("census --soups 500 --root k --each /dev/full -o a.csv")
        .failed(1, "cannot write /dev/full");
    assert!(folder.read("a.csv").contains("xs4_33"));
}

#[cfg(unix)]
#[test]
fn a_census_carries_on_only_the_files_that_it_wrote() {
    use crate::common::command::{Running, wait_until};

    let folder = Folder::new();
    let census = "census --threads 1 --soups 1e7 --root k -o a.csv --each";
    let mut run = Running::start(&mut folder.command(&format!("{census} e.txt")));
    wait_until("it has written", || {
        folder.path("e.txt").metadata().is_ok_and(|file| file.len() > 0)
    });
    run.signal("INT");
    run.finish();
    let other = "another result\n".repeat(folder.read("e.txt").len());
    let folder = folder.with("e.txt", &other);
    folder.lifegrid(&format!("{census} e.txt")).failed(1, "e.txt has been changed");
    folder.lifegrid(&format!("{census} -")).failed(1, "with other options");
    assert!(folder.read("e.txt") == other);
}

#[test]
fn a_resume_file_replaces_nothing_else() {
    let folder = Folder::new();
    folder.lifegrid("census --soups 9 -o a.csv --each a.csv.resume").failed(2, "two different");
    let folder = folder.with("a.csv.resume", "mine");
    folder.lifegrid("sweep --size 8 -n 1 -o a.csv").failed(1, "another file has the name");
    assert_eq!(folder.read("a.csv.resume"), "mine");
}

#[test]
fn every_rule_in_a_range_runs_an_object_on_a_live_background() {
    let folder = Folder::new().with("a.rle", "x = 3, y = 3, rule = B0123478/S01234678\nbo$2bo$3o!");
    let keys = ["min_life_like_rule", "max_life_like_rule", "min_rule", "max_rule"];
    for rule in identify(&folder, "a.rle", &keys).as_array().unwrap() {
        let under = format!("a.rle --rule {}", rule.as_str().unwrap());
        for pattern in [under.replace("a.rle", "xq4_153"), under] {
            assert_eq!(identify(&folder, &pattern, &["apgcode"]), json!(["xq4_153"]), "{pattern}");
        }
    }
}

#[test]
fn a_hexagonal_object_has_one_code_along_all_three_axes() {
    for cells in ["2o!", "o$o!", "o$bo!"] {
        let folder = Folder::new().with("a.rle", format!("x = 0, y = 0, rule = B2/S34H\n{cells}"));
        assert_eq!(identify(&folder, "a.rle", &["apgcode"]), json!(["xp2_3"]), "{cells}");
    }
}

#[test]
fn only_an_object_past_lifelibs_limits_is_oversized() {
    let code = |cells: String| {
        let folder =
            Folder::new().with("a.rle", format!("x = 0, y = 0, rule = B/S012345678\n{cells}!"));
        identify(&folder, "a.rle", &["apgcode"])[0].as_str().unwrap().to_owned()
    };
    assert!(code("o300bo".into()).starts_with("xs2_"));
    assert!(code("o197$197bo".into()).starts_with("xs2_"));
    assert_eq!(code("o198$198bo".into()), "ov_s2");
    assert!(code("3200o".into()).starts_with("xs3200_"));
    assert_eq!(code("3205o".into()), "ov_s3205");
}

#[test]
fn a_pattern_is_identified_on_the_grid_that_it_names() {
    let folder = Folder::new()
        .with("torus.rle", "x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!")
        .with("board.txt", "0 1 0\n0 0 1\n1 1 1\n");
    let keys = ["kind", "period", "heat", "apgcode"];
    assert_eq!(identify(&folder, "torus.rle", &keys), json!(["oscillator", 32, 4.0, null]));
    for on_plane in ["torus.rle --unbounded", "board.txt"] {
        assert_eq!(identify(&folder, on_plane, &keys), json!(["spaceship", 4, 4.0, "xq4_153"]));
    }
    for (rule, kind) in
        [("B3/S23:P8,8", "settles"), ("B/S:T8,8", "dies"), ("B3/S23:T0,8", "unknown")]
    {
        let arguments = format!("torus.rle --rule {rule} -n 200");
        assert_eq!(identify(&folder, &arguments, &["kind"]), json!([kind]), "{rule}");
    }
}

#[test]
fn a_sweep_counts_the_worlds_that_did_not_settle() {
    let folder = Folder::new();
    let sweep = "sweep --size 24 --seeds 0..50 -n 200 --until-stable -o a.csv";
    let unsettled = folder.lifegrid(&format!("{sweep} --json")).json()["unsettled"].clone();
    let empty = rows(&folder.read("a.csv")).iter().filter(|row| row["period"].is_empty()).count();
    assert!(unsettled == empty && (1..50).contains(&empty), "{unsettled} {empty}");
    assert!(folder.lifegrid(sweep).stdout.contains(&format!("of which {empty} did not settle")));
}

#[test]
fn a_rules_example_is_particular_to_it() {
    let report =
        Folder::new().lifegrid("census --rules life B3/S2-i34q --soups 300 --root k").stdout;
    let row = report.lines().find(|row| row.contains("  B3/S2-i34q  ")).unwrap();
    let example = row.split_whitespace().nth(3).unwrap();
    let code = |rule| identify(&Folder::new(), &format!("{example} --rule {rule}"), &["apgcode"]);
    assert!(code("B3/S2-i34q") == json!([example]) && code("life") != json!([example]), "{row}");
}

#[test]
fn rows_are_not_written_under_another_formats_name() {
    let folder = Folder::new();
    for job in ["census --soups 1 -o", "sweep --size 8 -n 1 -o", "run glider -n 1 --stats"] {
        for name in ["a.rle", "a.json", "a.tsv", "a.HTML"] {
            folder.lifegrid(&format!("{job} {name}")).failed(2, "the rows are CSV");
        }
    }
    assert!(folder.names().is_empty());
}

#[test]
fn a_list_of_rules_may_have_names_or_a_heading_or_be_a_sweeps_file() {
    let folder = Folder::new();
    folder
        .lifegrid("sweep --rules life highlife --seeds 0..3 --size 8 -n 1 -o own.csv")
        .succeeded();
    let wanted = rules_of(&folder, "life highlife");
    for list in [
        &folder.read("own.csv"),
        "rule\nB3/S23\nB3,6/S2,3\n",
        "Name;Rule;Year\r\nLife;B3/S23;1970\r\n\"High, Life\";23/36;1994\r\n",
        "Life: B3/S23\nB36/S23\tHighLife\n",
        "Life,B3/S23\nHighLife,B36/S23\n",
    ] {
        assert_eq!(rules_of(&Folder::new().with("list", list), "@list"), wanted, "{list}");
    }
    for list in [
        "rule,year\nB3,6/S23,1994\n",
        "Mine B3,6/S2,3\n",
        "Either B3/S23 B2/S\n",
        "B2/S34 hexagonal\n",
        "B2/S C3 Brian\n",
        "B3/S23, seeds\n",
        "B3/S23 B36S23\n",
    ] {
        Folder::new()
            .with("list", list)
            .lifegrid("sweep --size 1 -n 0 --rules @list -o -")
            .failed(1, "line ");
    }
}
