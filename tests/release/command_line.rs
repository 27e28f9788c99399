//! The flags, JSON keys and exit statuses of commit 9377204.

use serde_json::{Value, json};

use crate::common::command::Folder;

const WORLD: &str = "--rule --size --edges --seed --density --engine --kernel --adapter --threads";
const WINDOW: &str = "--windowed --paused";
const RUN: &str = "-n --generations --to-generation --until-stable --verify --mpi -o --output --json \
    --stats --plot --every --scale --region --checkpoint --checkpoint-every";

#[test]
fn every_subcommand_keeps_its_flags() {
    for (subcommand, flags) in [
        ("", format!("{WORLD} {WINDOW} -V --version view run rule devices bench completions")),
        ("view", format!("{WORLD} {WINDOW}")),
        ("run", format!("{WORLD} {RUN}")),
        ("rule", "--json".into()),
        ("devices", "-h --help".into()),
        ("bench", "--size --adapter --json".into()),
        ("completions", "bash elvish fish powershell zsh".into()),
    ] {
        let help = Folder::new().lifegrid(&format!("{subcommand} --help")).succeeded().stdout;
        let words: Vec<&str> = help.split([' ', '\n', ',', ']']).collect();
        for flag in flags.split_whitespace() {
            assert!(words.contains(&flag), "`lifegrid {subcommand}` has lost {flag}");
        }
    }
}

#[test]
fn values_keep_their_spellings() {
    let folder = Folder::new();
    let plain = folder.summary("--size 40x40 --seed 1000 --density 0.25 --edges dead -n 10");
    for arguments in [
        "--size 40 --seed 1e3 --density 25% --edges DEAD --generations 1e1",
        "--size=40X40 --seed 1_000 --density .25 --edges dead --to-generation 10 --threads 1",
        "--rule 23/3:P40 --seed 1000 --density 0.25 -n10 --kernel auto --verify",
        "--rule life:T9,9 --size 40 --edges dead --seed 1000 --density 0.25 -n 10 --output a.rle",
        "--size 40 --seed 1000 --density 0.25 --edges dead -n 10 --stats s.csv --plot p.svg \
         --every 1e1 -o a.png -o a.gif --scale 1/2 --region 0,0,8x8 \
         --checkpoint c.lgrid --checkpoint-every 1h30m",
    ] {
        assert_eq!(folder.summary(arguments)["digest"], plain["digest"], "{arguments}");
    }
}

/// Asserts that `object` has each key of `examples`, with a value of the same type.
#[track_caller]
fn assert_has_keys(object: &Value, examples: Value) {
    let kind = |value: &Value| (std::mem::discriminant(value), value.is_f64());
    for (key, example) in examples.as_object().unwrap() {
        assert_eq!(object.get(key).map(kind), Some(kind(example)), "{key} in {object}");
    }
}

#[test]
fn a_summary_keeps_its_keys() {
    let folder = Folder::new();
    let plain = folder.summary("glider -n 4");
    assert_has_keys(
        &plain,
        json!({
            "width": 0, "height": 0, "rule": "", "edges": "", "generation": 0, "population": 0,
            "digest": "", "engine": "", "kernel": "", "adapter": "", "software_adapter": false,
            "seconds": 0.5, "cell_updates_per_second": 0.5, "interrupted": false,
        }),
    );
    for key in ["seed", "density", "period", "stable_at", "verified_regions"] {
        assert_eq!(plain.get(key), None, "{key}");
    }
    assert_has_keys(
        &folder.summary("--size 8 --seed 1 --density 1 -n 9 --until-stable --verify"),
        json!({"seed": 0, "density": 0.5, "period": 0, "stable_at": 0, "verified_regions": 0}),
    );
    assert_has_keys(
        &folder.summary("glider -n 4 --until-stable"),
        json!({"period": null, "stable_at": null}),
    );
    for (rule, kernel) in [("life", "life"), ("highlife", "totalistic"), ("tlife", "general")] {
        let summary = folder.summary(&format!("glider -n 1 --rule {rule}"));
        assert_eq!([&summary["engine"], &summary["kernel"]], ["cpu", kernel]);
    }
}

#[test]
fn a_rule_keeps_its_keys_and_the_names_of_its_symmetries() {
    let folder = Folder::new();
    let named = json!({
        "name": "", "rule": "", "map": "", "table": "", "symmetry": "", "gates": 0, "description": "",
    });
    assert_has_keys(&folder.lifegrid("rule life --json").json(), named.clone());
    assert_has_keys(&folder.lifegrid("rule --json").json()[15], named);
    assert_has_keys(
        &folder.lifegrid("rule B1/S --json").json(),
        json!({"name": null, "description": null}),
    );
    // Each rule makes a cell alive if all of these neighbours are.
    for (neighbours, symmetry) in [
        (0b111_101_111, "outer-totalistic"),
        (0b101_000_101, "isotropic"),
        (0b000_101_000, "left-right and top-bottom mirrors"),
        (0b100_000_001, "both diagonal mirrors"),
        (0b110_000_011, "a half turn"),
        (0b010_000_000, "a left-right mirror"),
        (0b000_100_000, "a top-bottom mirror"),
        (0b100_000_000, "one diagonal mirror"),
        (0b001_000_000, "one diagonal mirror"),
        (0b110_000_000, "none"),
    ] {
        let rule = lifegrid::Rule::from_fn(|index| index & neighbours == neighbours);
        assert_eq!(folder.lifegrid(&format!("rule {rule} --json")).json()["symmetry"], symmetry);
    }
    let pinwheel = folder.lifegrid("rule pinwheel --json").json();
    assert_eq!(pinwheel["symmetry"], "quarter turns, but no mirror");
}

#[test]
fn a_benchmark_keeps_its_keys() {
    let report = Folder::new().lifegrid("bench --size 64 --json").json();
    assert_has_keys(&report, json!({"cpu": "", "results": [], "digests_agree": true}));
    let has_gpu = crate::common::gpu().is_ok();
    if has_gpu {
        assert_has_keys(&report, json!({"adapter": "", "software_adapter": true}));
    } else {
        assert_has_keys(&report, json!({"adapter": null, "software_adapter": null}));
    }
    let find = |class: &str, path: &str| -> &Value {
        let mut results = report["results"].as_array().unwrap().iter();
        results.find(|result| result["class"] == class && result["path"] == path).unwrap()
    };
    for class in ["life", "life-like", "isotropic", "random"] {
        assert_has_keys(
            find(class, "cpu, 1 thread"),
            json!({
                "width": 0, "height": 0, "generations": 0, "samples": 0, "digest": "",
                "cell_updates_per_second": 0.5, "slowest": 0.5, "fastest": 0.5,
                "shape": null, "instructions_per_word": null,
            }),
        );
        if has_gpu {
            assert_has_keys(find(class, "gpu table"), json!({"shape": null}));
            let circuit = json!({"shape": "", "instructions_per_word": 0.5});
            assert_has_keys(find(class, "gpu circuit"), circuit);
        }
    }
}

/// `tests/cli/interruption.rs` holds status 130.
#[test]
fn exit_statuses_keep_their_meanings() {
    let folder = Folder::new().with("bad.rle", "x = 1, y = 1\n?").with("bad.txt", "B9");
    for (status, arguments) in [
        (0, "--version"),
        (0, "devices"),
        (0, "run glider --engine cpu -n 1 --until-stable"),
        (1, "run absent.rle -n 1"),
        (1, "run bad.rle -n 1"),
        (1, "run -n 1 --rule bad.txt"),
        (1, "run -n 1 --adapter no-such-card"),
        (1, "run -n 1 --engine cpu --size 2000000000"),
        (1, "run -n 1 -o absent/out.rle"),
        (1, "rule bad.txt"),
        (1, "bench --adapter no-such-card"),
        (2, "--no-such-flag"),
        (2, "run glider"),
        (2, "run -n 1 --to-generation 1"),
        (2, "run -n 1 --rule B9"),
        (2, "run -n 1 --engine cpu --kernel table"),
        (2, "run -n 1 -o out.bmp"),
        (2, "rule B9"),
    ] {
        let outcome = folder.lifegrid(arguments);
        assert_eq!(outcome.code, Some(status), "{arguments}: {}", outcome.stderr);
    }
}
