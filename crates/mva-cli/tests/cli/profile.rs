//! `mva profile`. The reference values are R's.

use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

const LONG: &str = "--subject Subject --time age --value distance --group Sex";

/// The orthodontic data with a row for each child.
fn wide() -> String {
    let long = sample("orthodont.csv");
    let records: Vec<Vec<&str>> =
        long.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let row =
        |r: &[Vec<&str>]| format!("{},{},{},{},{}\n", r[0][1], r[0][3], r[1][3], r[2][3], r[3][3]);
    "Sex,8,10,12,14\n".to_owned() + &records.chunks(4).map(row).collect::<String>()
}

#[test]
fn long_wide_and_moments_agree() {
    let scratch = Scratch::new();
    scratch.write("wide.csv", wide()).mva("moments wide.csv --group Sex --save m.json").text();
    let long = format!("{{data}}/orthodont.csv {LONG}");
    for input in [&long, "wide.csv --group Sex", "m.json --input moments"] {
        let result = scratch.mva(&format!("profile {input}")).json();
        assert_close(&result["parallel"]["f"], &[2.6952704695771], 1e-12);
        assert_close(&result["coincident"]["f"], &[9.2920988433896], 1e-12);
        assert_eq!((&result["n"], &result["flat"]["applicable"]), (&json!(27), &json!(false)));
        assert_eq!(numbers(&result["times"]), [8.0, 10.0, 12.0, 14.0]);
    }
    let one = scratch.mva("profile wide.csv").json();
    assert_close(&one["flat"]["statistic"], &[93.778806456573], 1e-12);
    assert!(one.get("parallel").is_none());
}

#[test]
fn incomplete_subjects_are_left_out_or_refused() {
    let call = "profile chickweight.csv --subject Chick --time Time --value weight";
    let result = mva(call).json();
    assert_eq!(result["n"], 45);
    assert!(result["warnings"][0].as_str().unwrap().contains("\"44\""));
    mva(&format!("{call} --missing error")).refuses(&["subject \"8\""]);
    mva("profile chickweight.csv --subject Chick").rejects_usage(&["--time"]);
    mva("profile chickweight.csv --subject Diet --time Time --value weight")
        .refuses(&["second value"]);
}

#[test]
fn times_may_be_names_in_order() {
    let scratch = Scratch::new();
    scratch.write("long.csv", "s,t,y\n1,post,9\n1,pre,1\n1,mid,4\n2,pre,2\n2,mid,3\n2,post,7\n3,mid,5\n3,pre,1\n3,post,6\n");
    scratch.write("wide.csv", "mid,post,pre\n4,9,1\n3,7,2\n5,6,1\n");
    let long = "long.csv --subject s --time t --value y";
    scratch.mva(&format!("profile {long}")).refuses(&["not clear", "--times"]);
    for input in [long, "wide.csv"] {
        let call = |times: &str| scratch.mva(&format!("profile {input} --times {times}"));
        for (given, times) in
            [("pre,mid,post", [1.0, 2.0, 3.0]), ("pre=0,mid=1,post=6", [0.0, 1.0, 6.0])]
        {
            let result = call(given).json();
            assert_eq!(result["variables"], json!(["pre", "mid", "post"]));
            assert_eq!(numbers(&result["times"]), times);
            assert_close(&result["means"], &[4.0 / 3.0, 4.0, 22.0 / 3.0], 1e-15);
        }
        call("pre,post").refuses(&["\"mid\""]);
    }
    scratch.mva("profile wide.csv --plots out --plot-dimensions 1,3").rejects_usage(&["no effect"]);
}
