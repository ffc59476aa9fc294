use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

#[test]
fn means_and_deviations_are_those_of_r() {
    let result = mva("moments usarrests.csv").json();
    assert_close(&result["means"], &[7.788, 170.76, 65.54, 21.232], 1e-14);
    assert_close(&result["standard_deviations"], &[4.355510, 83.337661, 14.474763, 9.366385], 1e-8);
}

#[test]
fn partitions_merge_by_class_and_by_name() {
    let scratch = Scratch::new();
    let iris = sample("iris.csv");
    let lines: Vec<&str> = iris.lines().collect();
    let reversed = |line: &&str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    scratch.write("a.csv", lines[..71].join("\n"));
    scratch.write("b.csv", lines[..1].iter().chain(&lines[71..]).map(reversed).collect::<String>());
    scratch.mva("moments a.csv --group Species --save a.json").text();
    scratch.mva("moments - --group Species --save b.json").stdin(scratch.read("b.csv")).text();

    let merged = scratch.mva("moments a.json b.json --input moments").json();
    let whole = mva("moments iris.csv").json();
    assert_eq!(merged["sizes"], json!([50, 50, 50]));
    assert_close(&merged["standard_deviations"], &numbers(&whole["standard_deviations"]), 1e-14);
    scratch.mva("moments a.json ./a.json --input moments").refuses(&["twice"]);
}

#[test]
fn files_that_do_not_match_are_not_merged() {
    let scratch = Scratch::new();
    scratch.mva("moments {data}/iris.csv --save all.json").text();
    scratch.mva("moments {data}/iris.csv --exclude Petal.Width --save three.json").text();
    scratch.mva("moments {data}/iris.csv --group Species --save classes.json").text();
    scratch.mva("moments all.json three.json --input moments").refuses(&["Petal.Width"]);
    scratch.mva("moments all.json classes.json --input moments").refuses(&["--group"]);
    scratch.mva("moments {data}/iris.csv --input moments").refuses(&["iris.csv", "--save"]);
}

#[test]
fn piped_partitions_may_be_joined_and_may_be_empty() {
    let call = "moments - --header --columns a --group g --save -";
    let parts = ["a,g\n1,u\n3,v\n", "a,g\n", "a,g\nNA,u\n", "a,g\n8,u\n"];
    let joined = parts.map(|part| mva(call).stdin(part).text()).concat();
    let merged = mva("moments - --input moments").stdin(joined).json();
    assert_eq!((&merged["sizes"], &merged["means"]), (&json!([2, 1]), &json!([4.0])));
}

#[test]
fn many_classes_are_streamed_as_they_are_loaded() {
    // Long runs of three classes, then many classes in turn, so that batches take both routes.
    let (n, p) = (50_000, 30);
    let class = |i: usize| if i < 20_000 { i / 7000 } else { i % 400 };
    let digit = |i: usize, j: usize| (i * (i + j + 1) * (j + 3) + j) % 10_007 % 10;
    let row = |i| (0..p).map(|j| format!(",{}", digit(i, j))).collect::<String>();
    let header: String = (0..p).map(|j| format!(",v{j}")).collect();
    let lines: String = (0..n).map(|i| format!("{}{}\n", class(i), row(i))).collect();
    let scratch = Scratch::new();
    scratch.write("many.csv", format!("g{header}\n{lines}"));

    let x = mva::faer::Mat::from_fn(n, p, |i, j| digit(i, j) as f64);
    let loaded = mva::stats::box_m(&x, mva::Classes::new((0..n).map(class))).unwrap();
    let streamed = scratch.mva("test box-m many.csv --group g").json();
    assert_eq!(streamed["sizes"], json!(loaded.sizes));
    assert_close(&streamed["log_determinants"], &loaded.log_determinants, 1e-10);
}

#[test]
fn a_constant_column_of_moments_is_left_out_as_that_of_a_file_is() {
    let text = "g,a,site,b\nu,1.5,0.1,7\nu,2.5,0.1,3\nu,2.0,0.1,4\nv,6.5,0.1,2\nv,5.0,0.1,9\n";
    let moments = mva("moments - --group g --save -").stdin(text).text();
    let fitted = mva("pca - --input moments").stdin(moments.clone()).json();
    assert_eq!(fitted["left_out"], serde_json::json!(["site"]));
    mva("pca - --input moments --columns a,site").stdin(moments).refuses(&["site", "constant"]);
}
