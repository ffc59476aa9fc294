//! `mva hclust`. The figures are those of R's `hclust`, `cutree` and `cluster::silhouette`.

use serde_json::{Value, json};

use crate::helpers::{Scratch, assert_close, mva, numbers};

const ARRESTS: &str = "hclust usarrests.csv --label State";

fn from_r(linkage: &str) -> Value {
    let fixture = include_str!("../../../mva-cluster/tests/cluster/fixtures/hclust.json");
    serde_json::from_str::<Value>(fixture).unwrap()["trees"][linkage].take()
}

#[test]
fn report() {
    insta::assert_snapshot!(
        mva(&format!("{ARRESTS} --standardize --clusters 4 --diagnostics")).text()
    );
}

#[test]
fn a_cut_is_compared_with_known_classes() {
    // Ward's clusters hold 50 setosa; 49 versicolor and 15 virginica; and 1 and 35.
    let pairs = |counts: &[f64]| counts.iter().map(|n| n * (n - 1.0) / 2.0).sum::<f64>();
    let (clusters, classes) = (pairs(&[50.0, 64.0, 36.0]), pairs(&[50.0; 3]));
    let chance = clusters * classes / pairs(&[150.0]);
    let both = pairs(&[50.0, 49.0, 15.0, 1.0, 35.0]);
    let expected = (both - chance) / ((clusters + classes) / 2.0 - chance);
    let result = mva("hclust iris.csv --group Species --clusters 3").json();
    assert!((result["adjusted_rand_index"].as_f64().unwrap() - expected).abs() < 1e-12);
    mva("hclust iris.csv --group Species").rejects_usage(&["--clusters or --height"]);
}

#[test]
fn linkages_cuts_and_diagnostics_agree_with_r() {
    for (name, linkage) in [
        ("ward", ""),
        ("average_squared", "--linkage average-squared"),
        ("flexible", "--linkage flexible --beta -0.25"),
        ("general", "--linkage lance-williams --coefficients 0.55,0.55,-0.1,0.15"),
        ("divisive", "--linkage divisive --metric minkowski --power 2"),
    ] {
        let call = format!("{ARRESTS} --standardize {linkage} --clusters 4 --diagnostics --rows");
        let (found, expected) = (mva(&call).json(), from_r(name));
        for (ours, theirs) in [
            ("/heights", "/heights"),
            ("/silhouette_widths", "/widths"),
            ("/cophenetic_correlation", "/cophenetic_correlation"),
            ("/r_squared", "/criteria/0"),
            ("/pseudo_f", "/criteria/2"),
            ("/criteria/3/pseudo_t2", "/criteria/3"),
        ] {
            assert_close(
                found.pointer(ours).unwrap(),
                &numbers(expected.pointer(theirs).unwrap()),
                1e-11,
            );
        }
        let labels: Vec<_> = numbers(&expected["labels"]).iter().map(|label| label + 1.0).collect();
        assert_eq!(numbers(&found["labels"]), labels);
    }
}

#[test]
fn variables_get_a_label_each() {
    let call = format!("{ARRESTS} --by variables --metric abs-correlation --clusters 2 --out -");
    assert_eq!(mva(&call).text(), ",cluster\nMurder,1\nAssault,1\nUrbanPop,2\nRape,1\n");
}

#[test]
fn given_distances_are_cut_at_a_height() {
    let call = mva("hclust - --input distances --height 2 --rows");
    let found = call.stdin("name,a,b,c\na,0,,\nb,2,0,\nc,6,8,0\n").json();
    assert_eq!(found["merges"], json!([[0, 1, 2.0, 2], [2, 3, 7.0, 3]]));
    assert_eq!((&found["labels"], &found["n"]), (&json!([1, 1, 2]), &json!(3)));
}

#[test]
fn a_dropped_row_keeps_its_line_in_the_output() {
    let scratch = Scratch::new();
    scratch
        .write("x.csv", "x,y\n0,0\n1,NA\n0,1\n9,9\n")
        .mva("hclust x.csv --clusters 2 --out o.csv")
        .text();
    assert_eq!(
        scratch
            .read("o.csv")
            .lines()
            .map(|line| line.rsplit(',').next().unwrap())
            .collect::<Vec<_>>(),
        ["cluster", "1", "", "1", "2"]
    );
}

#[test]
fn doubts_are_warnings() {
    assert!(mva(ARRESTS).text().contains("\"Assault\" carries 95.6%"));
    let twins = |k: usize| mva(&format!("hclust - --clusters {k}")).stdin("x\n1\n1\n1\n5\n").json();
    assert_eq!(twins(2)["warnings"], json!([]));
    assert!(twins(3)["warnings"][0].as_str().unwrap().contains("only 2 distinct"));
    let same = mva("hclust - --clusters 1 --diagnostics").stdin("x,y\n1,2\n1,2\n1,2\n").json();
    assert_eq!(
        (&same["heights"], same["warnings"].as_array().unwrap().len()),
        (&json!([0.0, 0.0]), 3)
    );
}

#[test]
fn refusals() {
    let call = |options: &str| mva(&format!("{ARRESTS} {options}"));
    call("--clusters 51").refuses(&["from 1 to 50"]);
    call("--clusters 0").rejects_usage(&["--clusters", "1 or more"]);
    call("--linkage ward --metric manhattan").rejects_usage(&["Euclidean"]);
    call("--linkage flexible --beta 1").rejects_usage(&["beta"]);
    call("--beta 0.1").rejects_usage(&["flexible"]);
    call("--rows").rejects_usage(&["--clusters"]);
    call("--input distances --standardize").rejects_usage(&["given distances"]);
    mva("hclust - --input distances").stdin("a,b\n0,-1\n-1,0\n").refuses(&["\"a\"", "negative"]);
    let holed = "a,b,c\n0,1,NaN\n1,0,3\n2,3,0\n";
    mva("hclust - --input distances").stdin(holed).refuses(&["\"a\" with \"c\"", "missing"]);
    let rows = "id,x,y,z\nfirst,1,2,3\nflat,4,4,4\nlast,3,1,1\n";
    mva("hclust - --label id --metric correlation").stdin(rows).refuses(&["\"flat\" (line 3)"]);
}
