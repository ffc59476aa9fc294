//! `mva test` and `mva distribution`. The reference values are R's, or mpmath's for distributions.

use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers};

#[test]
fn distributions_give_tails_and_quantiles() {
    assert_close(
        &mva("distribution wilks 3 3 12 --at 0.2").json()["cdf"],
        &[0.031797127793188],
        1e-12,
    );
    assert_close(&mva("distribution f 2 100 --upper 1e-50").json()["quantile"], &[450.0], 1e-12);
    assert_close(&mva("distribution chi2 2 --lower 0.5").json()["quantile"], &[4f64.ln()], 1e-12);
    assert_eq!(mva("distribution t2 4 19 --at -1").json()["sf"], 1.0);
    insta::assert_snapshot!(mva("distribution wilks 9 9 12 --at 1e-5").text());
    mva("distribution chi2 3").rejects_usage(&["--at"]);
    mva("distribution chi2 3 --upper 5").rejects_usage(&["probability"]);
    mva("distribution wilks 5 3 4 --at 0.5").rejects_usage(&["degrees of freedom"]);
}

#[test]
fn classes_are_tested_from_rows_or_moments() {
    let scratch = Scratch::new();
    scratch.mva("moments {data}/iris.csv --group Species --save m.json").text();
    for input in ["{data}/iris.csv --group Species", "m.json --input moments"] {
        let manova = scratch.mva(&format!("test manova {input}")).json();
        assert_close(&manova["wilks"]["statistic"], &[0.023438630650878], 1e-12);
        assert_eq!((&manova["roy"]["df"], &manova["n"]), (&json!([4.0, 145.0]), &json!(150)));
        let box_m = scratch.mva(&format!("test box-m {input}")).json();
        assert_close(&box_m["statistic"], &[140.9430499235], 1e-11);
        scratch.mva(&format!("test hotelling {input}")).refuses(&["MANOVA"]);
    }
    mva("test manova iris.csv").rejects_usage(&["--group"]);
}

#[test]
fn hotelling_takes_each_kind_of_hypothesis() {
    let one = mva("test hotelling iris.csv --mean=5.8,3.1,3.8,1.2").json();
    assert_close(&one["statistic"], &[19.558154314139], 1e-12);
    let two = mva("test hotelling pima.csv --group type").json();
    assert_close(&two["statistic"], &[103.57886865217], 1e-12);
    assert!(
        numbers(&mva("test hotelling pima.csv --group type --unequal").json()["df"])[1] < 192.0
    );

    let scratch = Scratch::new();
    scratch.write("c.csv", "name,CW,BD,FL,CL\nfront,0,-1,1,0\nshell,-1,0,0,1\n");
    let paired = mva("test hotelling crabs.csv --paired FL:BD,CL:CW --difference=1.5,-4").json();
    let call = "test hotelling {data}/crabs.csv --exclude RW --contrasts c.csv --mean=1.5,-4";
    let contrasts = scratch.mva(call).json();
    assert_close(&contrasts["statistic"], &numbers(&paired["statistic"]), 1e-10);
    assert_eq!(contrasts["tested"], json!(["front", "shell"]));
    scratch
        .mva("test hotelling {data}/crabs.csv --columns FL,BD --contrasts c.csv")
        .refuses(&["CW"]);
    mva("test hotelling iris.csv").rejects_usage(&["--mean"]);
    mva("test hotelling iris.csv --mean=1,2").refuses(&["4", "2"]);
}

#[test]
fn checks_of_assumptions() {
    let overall = mva("test normality iris.csv").json();
    assert_close(&overall["kurtosis"]["statistic"], &[-0.23011211448105], 1e-10);
    assert_eq!(mva("test normality iris.csv --group Species").json()["by_class"][2]["n"], 50);
    let outliers =
        mva("test outliers usarrests.csv --label State --alpha 0.1 --rows --classical").json();
    assert!(outliers["outliers"][0]["label"].as_str().unwrap().contains("Alaska"));
    assert_close(
        &json!(numbers(&outliers["squared_distances"]).iter().sum::<f64>()),
        &[196.0],
        1e-12,
    );
    assert_eq!(
        mva("test sphericity ability.csv --input covariance --n 112").json()["df"],
        json!([15.0])
    );
    mva("test sphericity ability.csv --input covariance").rejects_usage(&["--n"]);
    assert_close(
        &mva("test independence caith.csv --label Eyes").json()["statistic"],
        &[1240.039],
        1e-6,
    );
    assert_eq!(mva("test independence crabs.csv --cross sp,sex").json()["p_value"], 1.0);
}

#[test]
fn independence_leaves_out_totals_and_takes_weights() {
    let table = "Sex,yes,no,Total\nf,30,10,40\nm,10,30,40\nTotal,40,40,80\n";
    let result = mva("test independence -").stdin(table).json();
    assert_close(&result["statistic"], &[20.0], 1e-14);
    assert_eq!((&result["df"], &result["rows"]), (&json!([1.0]), &json!(["f", "m"])));
    // One round margin alone may be chance.
    let one = "Sex,yes,no,both\nf,30,10,40\nm,20,50,70\n";
    mva("test independence -").stdin(one).refuses(&["\"both\"", "--exclude", "--keep-totals"]);
    assert_eq!(mva("test independence - --keep-totals").stdin(one).json()["df"], json!([2.0]));
    let crossed = mva("test independence haireye.csv --cross Hair,Eye --weight Freq").json();
    assert_close(&crossed["statistic"], &[138.28984], 1e-7);
}

#[test]
fn box_cox_is_saved_and_applied() {
    let scratch = Scratch::new();
    let fitted = scratch.mva("test box-cox {data}/usarrests.csv --rows --save b.json").json();
    let applied = scratch.mva("apply b.json {data}/usarrests.csv").json();
    assert_close(&applied["transformed"], &numbers(&fitted["transformed"]), 1e-14);
    mva("test box-cox pima.csv").refuses(&["npreg", "line", "positive"]);
}

#[test]
fn parallel_analysis_chooses_components() {
    for how in ["--parallel", "--parallel --permute --draws 50"] {
        let pca = mva(&format!("pca usarrests.csv {how}")).json();
        assert_eq!(
            (numbers(&pca["variances"]).len(), &pca["parallel_analysis"]["retained"]),
            (1, &json!(1))
        );
    }
    assert_eq!(mva("test parallel harman74.csv --input correlation --n 145").json()["draws"], 200);
    mva("pca usarrests.csv --columns Murder,UrbanPop --parallel").refuses(&["no component"]);
    mva("pca usarrests.csv --permute").rejects_usage(&["--parallel"]);
}

#[test]
fn outliers_are_robust_and_their_picture_names_only_them() {
    let scratch = crate::helpers::Scratch::new();
    for (options, count) in [("", 14), ("--classical", 1), ("--classical --alpha 1e-12", 0)] {
        let call = format!("test outliers {{data}}/hbk.csv --plots plots {options}");
        assert_eq!(scratch.mva(&call).json()["outliers"].as_array().unwrap().len(), count);
        let picture = scratch.read("plots/qq.svg");
        assert!(picture.contains("class=\"limit\""));
        assert_eq!(picture.matches("class=\"label\"").count(), count, "{options}");
    }
}

#[test]
fn independence_needs_whole_counts() {
    mva("test independence -").stdin("name,a,b\nx,10,20.5\ny,30,7\n").refuses(&["20.5", "whole"]);
}

#[test]
fn options_without_an_effect_are_refused() {
    for (call, option) in [
        ("test manova iris.csv --group Species --plots plots", "--plots"),
        ("test outliers iris.csv --report page.html --plot-dimensions 1,2", "--plot-dimensions"),
        ("test box-cox usarrests.csv --no-standardize", "--no-standardize"),
        ("distribution normal --at 1 --plots plots", "--plots"),
        ("pca usarrests.csv --whiten", "--whiten"),
        ("pca usarrests.csv --solver truncated", "--components"),
        ("pca ability.csv --input covariance --solver svd", "--solver"),
        ("pca harman74.csv --input correlation --no-standardize", "--no-standardize"),
        ("factor bfi.csv --method pc --max-iterations 9", "--max-iterations"),
        ("factor bfi.csv --rotation none --no-kaiser", "--no-kaiser"),
        ("factor bfi.csv --factors 1 --restarts 5", "--restarts"),
        ("factor bfi.csv --sort --json", "--sort"),
        ("factor bfi.csv --residuals --out -", "--residuals"),
    ] {
        mva(call).rejects_usage(&[option]);
    }
}

#[test]
fn every_command_takes_a_matrix_as_it_was_printed_and_says_what_it_did() {
    let printed = "a,b,c\n1,0.61,0.80\n0.60,1,0.97\n0.80,0.97,1\n";
    for command in ["pca", "factor --factors 1", "test sphericity", "test parallel"] {
        let call = format!("{command} - --input correlation --n 100");
        let warnings = mva(&call).stdin(printed).json()["warnings"].to_string();
        assert!(warnings.contains("averaged") && warnings.contains("smoothed"), "{warnings}");
    }
}
