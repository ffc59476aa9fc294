use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

#[test]
fn report() {
    insta::assert_snapshot!(mva("lda pima.csv --group type").text());
}

/// The values are those of `lda` and `qda` in MASS.
#[test]
fn iris_agrees_with_mass() {
    let lda = mva("lda iris.csv --group Species --rows").json();
    assert_close(&lda["fisher"]["eigenvalues"], &[32.1919292, 0.2853910], 1e-8);
    assert_close(&lda["posteriors"][70], &[0.0, 0.2532282, 0.7467718], 1e-7);
    assert_eq!(lda["cv"]["confusion"], json!([[50, 0, 0], [0, 48, 2], [0, 1, 49]]));
    assert_eq!(lda["predicted"][70], "virginica");
    assert!(lda["box_m"]["m"].is_number() && lda["manova"]["wilks"]["p_value"].is_number());
    let qda = mva("qda iris.csv --group Species --cv 150 --rows").json();
    assert_eq!(qda["cv"]["confusion"], json!([[50, 0, 0], [0, 47, 3], [0, 1, 49]]));
    assert_eq!(numbers(&qda["cv"]["posteriors"]).len(), 450);
}

#[test]
fn costs_go_by_name_and_amount_to_other_priors() {
    let scratch = Scratch::new();
    scratch.write("costs.csv", "true,Yes,No\nNo,1,0\nYes,0,4\n");
    let confusion = |how: &str| {
        scratch.mva(&format!("lda {{data}}/pima.csv --group type {how}")).json()["confusion"].take()
    };
    assert_eq!(confusion("--priors equal --costs costs.csv"), confusion("--priors Yes=0.8,No=0.2"));
    assert_ne!(confusion("--priors equal"), confusion("--priors Yes=0.8,No=0.2"));
}

#[test]
fn saved_models_and_moments_give_the_same_results() {
    let scratch = Scratch::new();
    scratch.write("pima.csv", sample("pima.csv"));
    scratch.mva("moments pima.csv --group type --save moments.json").text();
    for command in ["lda", "qda", "stepwise", "stepwise --enter 0"] {
        let fitted =
            scratch.mva(&format!("{command} pima.csv --group type --rows --cv none")).json();
        let call = format!(
            "{command} moments.json --input moments --group type --test pima.csv --save m.json"
        );
        assert_eq!(scratch.mva(&call).json()["test"]["confusion"], fitted["confusion"]);
        let applied = scratch.mva("apply m.json pima.csv").json();
        assert_close(&applied["posteriors"], &numbers(&fitted["posteriors"]), 1e-12);
    }
}

#[test]
fn stepwise_says_that_validation_repeats_the_selection() {
    let says = |cv| {
        mva(&format!("stepwise pima.csv --group type --cv {cv}")).text().contains("repeats the")
    };
    assert!(says("loo") && says("5") && !says("none"));
}

#[test]
fn stepwise_reports_its_steps_and_a_block_test() {
    let result = mva("stepwise pima.csv --group type --block bp,skin --holdout 0.25").json();
    assert_eq!(result["selected"], json!(["glu", "age", "ped", "bmi"]));
    assert_eq!(result["steps"][0]["action"], "enter");
    assert_eq!(result["block"]["f_test"]["df"], json!([2.0, 192.0]));
    assert_eq!(numbers(&result["cv"]["confusion"]).iter().sum::<f64>(), 50.0);
}

/// The file is sorted by class, so most batches lack some.
#[test]
fn a_streamed_file_gives_what_the_library_gives() {
    let (n, p) = (60_000, 20);
    let value =
        |i: usize, j: usize| ((i * i + 7 * j * j * i + j) % 1009 % 10 + i * 3 / n * (j % 2)) as f64;
    let (x, labels) =
        (mva::faer::Mat::from_fn(n, p, value), Vec::from_iter((0..n).map(|i| i * 3 / n)));
    let mut text = (0..p).map(|j| format!("v{j},")).collect::<String>() + "class\n";
    for (row, label) in x.row_iter().zip(&labels) {
        text.extend(
            row.iter().map(|&value| format!("{},", value as u8)).chain([format!("{label}\n")]),
        );
    }
    let scratch = Scratch::new();
    scratch.write("large.csv", text);
    let lda = mva::discrim::Lda::builder().fit(&x, &labels).unwrap();
    for (cv, scheme) in
        [("loo", mva::discrim::Scheme::LeaveOneOut), ("4", mva::discrim::Scheme::Folds(4))]
    {
        let found = scratch.mva(&format!("lda large.csv --group class --cv {cv}")).json();
        let expected = lda.cross_validate(&x, &labels, scheme).unwrap();
        assert_eq!(found["cv"]["confusion"], json!(expected.rates().confusion()));
    }
}

#[test]
fn priors_are_weights_and_set_the_baseline() {
    for priors in ["1,1,2", "virginica=50,setosa=25,versicolor=25"] {
        let result = mva(&format!("qda iris.csv --group Species --priors {priors}")).json();
        assert_close(&result["priors"], &[0.25, 0.25, 0.5], 0.0);
    }
    let result = mva("lda pima.csv --group type --priors No=0.05,Yes=0.95 --test pima.csv").json();
    for rates in [&result, &result["cv"], &result["test"]] {
        assert_close(&rates["baseline_cost"], &[0.05], 1e-14);
        assert_eq!(rates["baseline_class"], "Yes");
    }
}

/// As a reader would, with the digits of the report.
#[test]
fn the_printed_functions_and_cut_off_give_the_predictions() {
    let scratch = Scratch::new();
    scratch.write("pima-costs.csv", "true,No,Yes\nNo,0,1\nYes,4,0\n");
    scratch.write(
        "iris-costs.csv",
        "true,setosa,versicolor,virginica\nsetosa,0,1,1\nversicolor,1,0,1\nvirginica,30,30,0\n",
    );
    for (name, group) in [("pima", "type"), ("iris", "Species")] {
        let call = format!("lda {{data}}/{name}.csv --group {group} --costs {name}-costs.csv");
        let (report, result) = (scratch.mva(&call).text(), scratch.mva(&call).arg("--rows").json());
        let table = report.split("Linear classification functions\n").nth(1).unwrap();
        let figures = |line: &str, separator| -> Vec<f64> {
            line.split(separator)
                .filter_map(|cell| cell.trim_matches(['"', ',']).parse().ok())
                .collect()
        };
        let terms = 1 + result["variables"].as_array().unwrap().len();
        let weights: Vec<_> =
            table.lines().skip(1).take(terms).map(|line| figures(line, ' ')).collect();
        let cut_off =
            table.lines().find(|line| line.contains("at least")).map(|line| figures(line, ' ')[0]);
        let classes = result["classes"].as_array().unwrap();
        assert_eq!(cut_off.is_some(), classes.len() == 2);
        for (line, predicted) in sample(&format!("{name}.csv"))
            .lines()
            .skip(1)
            .zip(result["predicted"].as_array().unwrap())
        {
            let row = [vec![1.0], figures(line, ',')].concat();
            let value = |k: usize| weights.iter().zip(&row).map(|(own, x)| own[k] * x).sum::<f64>();
            let largest =
                (0..classes.len()).max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap();
            assert_eq!(&classes[largest], predicted);
            assert!(cut_off.is_none_or(|cut_off| (value(2) >= cut_off) == (largest == 0)));
        }
    }
}

#[test]
fn a_class_that_the_fit_lacks_is_classified_and_counted_wrong() {
    let scratch = Scratch::new();
    scratch.write("two.csv", sample("iris.csv").lines().take(101).collect::<Vec<_>>().join("\n"));
    let call = "lda two.csv --group Species --test {data}/iris.csv --save m.json --report r.html";
    let result = scratch.mva(call).json();
    assert_eq!(result["test"]["confusion"], json!([[50, 0], [0, 50]]));
    assert_eq!(result["test"]["unseen"], json!({"virginica": [0, 50]}));
    assert_close(&result["test"]["error_rate"], &[1.0 / 3.0], 1e-15);
    assert!(result["warnings"].to_string().contains("virginica"));
    assert_eq!(scratch.mva("apply m.json {data}/iris.csv").json()["predicted"][149], "versicolor");
}

#[test]
fn stepwise_passes_over_constants_and_reports_an_empty_selection() {
    let scratch = Scratch::new();
    scratch.write(
        "d.csv",
        "x,y,same,code,g\n1,3,0,1,a\n2,1,0,1,a\n3,3,0,1,a\n1,2,0,2,b\n2,1,0,2,b\n4,3,0,2,b\n",
    );
    let call =
        "stepwise d.csv --group g --columns x,y,same,code --block y --report r.html --out o.csv";
    let result = scratch.mva(call).json();
    assert_eq!((&result["selected"], &result["block"]["given"]), (&json!([]), &json!(["x"])));
    assert!(["same", "code"].iter().all(|name| result["warnings"].to_string().contains(name)));
    assert!(scratch.read("r.html").contains("Confusion matrix: leave-one-out"));
    scratch.mva("moments d.csv --group g --columns x,y --save m.json").text();
    scratch.mva("stepwise m.json --input moments --report r.html").text();
}

#[test]
fn options_without_effect_are_refused() {
    for (options, word) in [
        ("--direction forward --stay 0.2", "--stay"),
        ("--direction forward --enter 0.1 --stay 0.2", "--stay"),
        ("--direction backward --enter 0.2", "--enter"),
    ] {
        mva(&format!("stepwise pima.csv --group type {options}"))
            .rejects_usage(&[word, "no effect"]);
    }
    mva("stepwise pima.csv --group type --direction forward --enter 0.1 --stay 0.1").text();
    mva("lda m.json --input moments --rule distance --priors equal").rejects_usage(&["no effect"]);
    mva("qda m.json --input moments --shrinkage ledoit-wolf").rejects_usage(&["needs rows"]);
}

#[test]
fn refusals() {
    let lda = |options: &str| mva(&format!("lda pima.csv --group type {options}"));
    lda("--priors 1,1,2").refuses(&["2 priors"]);
    lda("--priors No=0.5,Maybe=0.5").refuses(&["Maybe", "Yes"]);
    lda("--priors No,Yes").rejects_usage(&["a=0.8"]);
    lda("--cv 1").rejects_usage(&["at least 2"]);
    lda("--cv 201").refuses(&["200"]);
    lda("--dimensions 2").refuses(&["dimensions"]);
    lda("--share 0").rejects_usage(&["above 0"]);
    mva("stepwise pima.csv --group type --tolerance 0").rejects_usage(&["1e-12"]);
    mva("qda pima.csv").rejects_usage(&["--group"]);
    mva("qda pima.csv --group npreg").refuses(&["too small"]);
}
