//! Saved models and moments.
//!
//! `saved/` keeps a file of each kind and format version, as the call beside it in `MODELS` first
//! wrote it. Never write one again: a new version gets a new file.

use serde_json::{Value, json};

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

/// The kept file, the command and options that fit it, the data, and a key of per-row numbers.
#[rustfmt::skip]
const MODELS: &[(&str, &str, &str, &str)] = &[
    ("ca-1.json", "ca --dimensions 2", "smoke.csv", "row_coordinates"),
    ("ca-2.json", "ca --dimensions 2", "usarrests.csv", "row_coordinates"),
    ("mca-1.json", "mca --dimensions 2", "farms.csv", "row_coordinates"),
    ("kmeans-1.json", "kmeans --clusters 3 --standardize", "usarrests.csv", "labels"),
    ("pca-1.json", "pca --components 2", "usarrests.csv", "scores"),
    ("factor-1.json", "factor --factors 2 --method pc", "usarrests.csv", "scores"),
    ("lda-1.json", "lda --group Species", "iris.csv", "posteriors"),
    ("qda-1.json", "qda --group Species", "iris.csv", "posteriors"),
    ("qda-2.json", "qda --group Species", "iris.csv", "posteriors"),
    ("stepwise-1.json", "stepwise --group Species --enter 0.001 --stay 0.001", "iris.csv", "posteriors"),
    ("box-cox-1.json", "test box-cox", "usarrests.csv", "transformed"),
];

fn kept(name: &str) -> String {
    sample(&format!("../../crates/mva-cli/tests/cli/saved/{name}"))
}

#[test]
fn a_round_trip_is_exact_whatever_the_order_of_the_columns() {
    for (_, fit, data, key) in MODELS {
        let scratch = Scratch::new();
        let fitted = scratch.mva(&format!("{fit} {{data}}/{data} --rows --save m.json")).json();
        let reverse = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
        let reversed: String = sample(data).lines().map(reverse).collect();
        let applied = scratch.mva("apply m.json -").stdin(reversed).json();
        assert!(!numbers(&applied[key]).is_empty() && applied[key] == fitted[key], "{fit}");
    }
}

#[test]
fn files_of_every_version_are_still_read() {
    let scratch = Scratch::new();
    for (name, fit, data, key) in MODELS {
        let fitted = mva(&format!("{fit} {data} --rows")).json();
        let applied = scratch
            .write("m.json", kept(name))
            .mva(&format!("apply m.json {{data}}/{data}"))
            .json();
        assert_close(&applied[key], &numbers(&fitted[key]), 1e-5);
    }
    for name in ["moments-1.json", "class-moments-1.json"] {
        let merged = mva("pca - --input moments").stdin(kept(name)).json();
        assert_close(
            &merged["variances"],
            &numbers(&mva("pca iris.csv").json()["variances"]),
            1e-13,
        );
    }
}

#[test]
fn a_wrong_damaged_or_newer_file_is_refused() {
    let (scratch, model) = (Scratch::new(), kept("pca-1.json"));
    for (text, word) in [
        (model.replace("\"version\":1", "\"version\":99"), "newer"),
        (model.replace("\"pca\"", "\"tarot\""), "tarot"),
        (model.replace("\"Rape\"", "\"Rape\",\"More\""), "damaged"),
        (model[..model.len() / 2].into(), "damaged"),
        (kept("moments-1.json"), "--input moments"),
        (sample("iris.csv"), "--save"),
        (String::new(), "--save"),
    ] {
        scratch
            .write("m.json", text)
            .mva("apply m.json {data}/usarrests.csv")
            .refuses(&["m.json", word]);
    }
    scratch.write("m.json", &model);
    scratch.mva("apply m.json {data}/iris.csv").refuses(&["Murder"]);
    scratch.mva("apply m.json {data}/usarrests.csv --out m.json").refuses(&["over the input"]);
    scratch
        .mva("apply m.json -")
        .stdin("Murder,Assault,UrbanPop,Rape\n")
        .refuses(&["no complete rows"]);
}

/// The JSON pointers of a value and of all that it holds.
fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items
                .iter()
                .take(2)
                .zip(0..)
                .for_each(|(v, i)| pointers(v, format!("{path}/{i}"), found));
        }
        Value::Object(keys) => {
            keys.iter().for_each(|(k, v)| pointers(v, format!("{path}/{k}"), found))
        }
        _ => {}
    }
    found.push(path);
}

/// A damaged file gives finite results or a refusal. `MVA_FUZZ_ROUNDS` makes the run longer.
#[test]
fn mutated_files_never_panic() {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    let rounds = std::env::var("MVA_FUZZ_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let strange = json!([
        null,
        0,
        1,
        -1,
        7,
        0.0,
        1e308,
        5e-324,
        4_000_000_000u64,
        u64::MAX,
        "x",
        true,
        [],
        [[]],
        {}
    ]);
    let apply =
        MODELS.iter().map(|(name, _, data, _)| (*name, format!("apply m.json {{data}}/{data}")));
    let merge = ["moments-1.json", "class-moments-1.json"]
        .map(|name| (name, "pca m.json --input moments".into()));
    let scratch = Scratch::new();
    for (name, call) in apply.chain(merge) {
        let sound: Value = serde_json::from_str(&kept(name)).unwrap();
        let mut places = Vec::new();
        pointers(&sound["model"], "/model".into(), &mut places);
        for seed in 0..rounds {
            let rng = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed);
            let (mut damaged, place) = (sound.clone(), places.choose(rng).unwrap());
            match (damaged.pointer_mut(place).unwrap(), rng.random_range(0..3)) {
                (Value::Array(items), 0) => drop(items.pop()),
                (Value::Array(items), 1) => items.extend(items.first().cloned()),
                (value, _) => *value = strange.as_array().unwrap().choose(rng).unwrap().clone(),
            }
            let (status, stdout, stderr) =
                scratch.write("m.json", damaged.to_string()).mva(&call).arg("--json").run();
            let is_sound = status == Some(0) && !stdout.contains("null");
            let is_refused = status == Some(1) && !stderr.contains("a bug in mva");
            assert!(
                is_sound || is_refused,
                "{name}, {place} = {:?}: {status:?} {stderr}",
                damaged.pointer(place)
            );
        }
    }
}
