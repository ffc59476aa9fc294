use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva};

#[test]
fn report() {
    insta::assert_snapshot!(
        mva("kmeans iris.csv --clusters 3 --group Species --diagnostics").text()
    );
}

/// The sum of squares is that of R's `kmeans(iris[1:4], 3, nstart = 500)`.
#[test]
fn every_start_reaches_the_best_partition_of_the_irises() {
    for start in ["--clusters 3", "--partition Species", "--clusters 3 --from-tree"] {
        let result = mva(&format!("kmeans iris.csv {start}")).json();
        assert_close(&result["within_ss"], &[78.851441426146], 1e-12);
    }
}

#[test]
fn given_centres_match_by_name_and_keep_their_order() {
    let scratch = Scratch::new();
    scratch.write("x.csv", "a,b\n0,0\n1,0\nNA,0\n10,3\n").write("start.csv", "b,a\n3,9\n0,0\n");
    let result = scratch.mva("kmeans x.csv --centers start.csv --rows --out y.csv").json();
    assert_eq!((&result["labels"], &result["restarts"]), (&json!([2, 2, 1]), &json!(1)));
    assert_eq!(result["centers"], json!([[10.0, 3.0], [0.5, 0.0]]));
    assert_eq!(scratch.read("y.csv").lines().nth(3), Some("NA,0,"));
    scratch.mva("kmeans x.csv --centers start.csv --clusters 3").refuses(&["3 starting centres"]);
}

#[test]
fn a_saved_model_gives_the_fitted_rows_their_labels() {
    let scratch = Scratch::new();
    let call = "kmeans {data}/usarrests.csv --clusters 4 --standardize --rows --save model.json";
    let fitted = scratch.mva(call).json();
    assert_eq!(
        scratch.mva("apply model.json {data}/usarrests.csv").json()["labels"],
        fitted["labels"]
    );
}

#[test]
fn a_sweep_agrees_with_the_fits() {
    let result = mva("kmeans iris.csv --sweep 4 --clusters 3").json();
    assert_eq!(result["sweep"][2]["within_ss"], result["within_ss"]);
    assert_eq!(mva("kmeans iris.csv --sweep 4").json()["sweep"], result["sweep"]);
    mva("kmeans iris.csv --sweep 4 --rows").rejects_usage(&["--clusters"]);
}

#[test]
fn impossible_numbers_of_clusters_are_refused() {
    mva("kmeans iris.csv").rejects_usage(&["--clusters"]);
    mva("kmeans iris.csv --clusters 0").rejects_usage(&["--clusters", "1 or more"]);
    mva("kmeans iris.csv --sweep 0").rejects_usage(&["--sweep", "1 or more"]);
    mva("kmeans iris.csv --clusters 151").refuses(&["from 1 to 150"]);
    mva("kmeans iris.csv --clusters 150").refuses(&["distinct", "149"]);
}

/// The widths are those of R's `cluster::silhouette` for the best partitions into 2 and 3.
#[test]
fn diagnostics_give_the_silhouettes_that_exist() {
    let sweep = &mva("kmeans iris.csv --sweep 3 --diagnostics").json()["sweep"];
    assert!(sweep[0]["silhouette"].is_null());
    assert_close(
        &json!([sweep[1]["silhouette"], sweep[2]["silhouette"]]),
        &[0.6810462, 0.552819],
        1e-6,
    );
    let one = mva("kmeans iris.csv --clusters 1 --diagnostics").json();
    assert!(one["sizes"] == json!([150]) && one["warnings"].to_string().contains("silhouette"));
}
