//! What `lifegrid bench` reports. No rate is held to any value.

use serde_json::Value;

use crate::common::command::{Folder, Outcome};
use crate::common::reference::{self, Board};

/// Without adapters or bgolly, so that it is quick and the same everywhere.
fn on_cpu_alone(mut command: std::process::Command) -> Outcome {
    command.env("WGPU_BACKEND", "noop").env("PATH", "").output().unwrap().into()
}

#[test]
fn the_json_has_a_true_result_for_each_class_and_path() {
    let folder = Folder::new();
    let report = on_cpu_alone(folder.command("bench --size 70x40 --json")).json();
    assert_eq!(report["digests_agree"], true);
    assert!(
        report["cpu"].is_string()
            && report["adapter"].is_null()
            && report["software_adapter"].is_null()
    );
    let results = report["results"].as_array().unwrap();
    let on_one_thread = || results.iter().filter(|result| result["path"] == "cpu, 1 thread");
    let classes: Vec<&Value> = on_one_thread().map(|result| &result["class"]).collect();
    assert_eq!(classes, ["life", "life-like", "isotropic", "random"]);

    let tables = [reference::life(), reference::counting(&[3, 5, 6, 7, 8], &[5, 6, 7, 8])];
    for (result, table) in on_one_thread().zip(tables) {
        assert_eq!(result["digest"], Board::soup(70, 40, 1, 0.5).after(32, &table, true).digest());
    }
    for result in results {
        let rates = ["slowest", "cell_updates_per_second", "fastest"]
            .map(|key| result[key].as_f64().unwrap());
        assert!(rates[0] > 0.0 && rates.is_sorted(), "{result}");
        assert_eq!([&result["width"], &result["height"], &result["generations"]], [70, 40, 256]);
        assert!(result["samples"].as_u64() >= Some(3));
    }
}

#[test]
fn the_table_ends_with_its_verdict() {
    let folder = Folder::new();
    let outcome = on_cpu_alone(folder.command("bench --size 40")).succeeded();
    assert!(outcome.stdout.contains("\nrandom     cpu, 1 thread"), "{}", outcome.stdout);
    assert!(outcome.stdout.ends_with("The digests agree on every path.\n"));
    assert!(outcome.stderr.contains("only the CPU is measured"));
}
