//! What all commands share: choosing columns, missing rows, refusals and the files written.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

const GAPS: &str = "name;a;b;note\nAnn;1,5;2;=1+1\nBob;;4;x\nCy;3;1.200,5;\"x;y\"\nDi;4;1;-1\n";

#[test]
fn the_report_lists_what_was_used_left_out_and_dropped() {
    let (report, warning) = mva("moments - --label name").stdin(GAPS).exits(0);
    insta::assert_snapshot!(report);
    assert!(warning.contains("1 of 4 rows dropped") && warning.contains("\"Bob\" (line 3)"));
    mva("pca - --label name --missing error").stdin(GAPS).refuses(&["\"a\"", "Bob", "line 3"]);
}

#[test]
fn columns_are_chosen_by_name() {
    let used =
        |options: &str| mva(&format!("moments usarrests.csv {options}")).json()["variables"].take();
    assert_eq!(used("--columns Rape,Murder"), json!(["Rape", "Murder"]));
    assert_eq!(used("--exclude Rape --exclude Murder"), json!(["Assault", "UrbanPop"]));
    let commas = "\"mass, kg\",b,c\n1,5,2\n3,4,9\n";
    assert_eq!(
        mva("moments - --columns").arg("mass, kg,c").stdin(commas).json()["variables"],
        json!(["mass, kg", "c"])
    );
    mva("pca usarrests.csv --columns Asault").refuses(&["Asault", "\"Assault\"?"]);
    mva("pca usarrests.csv --columns State,Rape").refuses(&["State", "not numeric"]);
    mva("pca usarrests.csv --columns Rape,Rape").refuses(&["twice"]);
    mva("pca -").stdin("a,a\n1,5\n3,4\n").refuses(&["more than one"]);
    let part = mva("pca ability.csv --input covariance --columns maze,vocab").json();
    assert_eq!(part["variables"], json!(["maze", "vocab"]));
}

#[test]
fn a_symmetric_table_is_taken_as_observations_only_on_request() {
    for call in ["hclust uscities.csv", "pca ability.csv"] {
        mva(call).refuses(&["symmetric", "--input correlation", "--input data"]);
        mva(&format!("{call} --input data")).exits(0);
    }
    assert_eq!(mva("moments ability.csv").json()["n"], 6);
}

#[test]
fn east_asian_typing_is_pointed_out() {
    mva("pca -").stdin("a，b\n1，2\n3，5\n").refuses(&["full-width"]);
    let report = mva("moments - --group g").stdin("a,g\n1,A\n5,Ａ\n").text();
    assert!(report.contains("how they are typed"));
}

#[test]
fn classes_that_differ_only_in_case_get_a_warning() {
    let text = "a,g\n5,u\n3,U\n9,v\n1,v\n";
    let result = mva("moments - --group g").stdin(text).json();
    assert!(result["warnings"].to_string().contains("differ only"));
}

#[test]
fn identifiers_are_left_out_in_any_order_unless_they_are_named() {
    let is_left_out = |name: &str, values: [f64; 6]| {
        let text = values.iter().fold(format!("{name},a\n"), |all, x| format!("{all}{x},0.5\n"));
        let named = mva("moments - --columns").arg(name).stdin(text.clone()).json();
        assert_eq!(named["variables"], json!([name]));
        mva("moments -").stdin(text).text().contains(&format!("Left out: {name} (an identifier)"))
    };
    let unordered = [1017.0, 1002.0, 61.0, 1002.0, 930.0, 4.0];
    for name in ["ID", "patient_id", "PatientID", "customerId", "编号"] {
        assert!(is_left_out(name, unordered), "{name}");
    }
    for name in ["No", "case", "heat index", "LIPID", "acid"] {
        assert!(!is_left_out(name, unordered), "{name}");
    }
    let within_groups = [1.0, 2.0, 3.0, 1.0, 2.0, 3.0];
    assert!(is_left_out("index", within_groups));
    assert!(!is_left_out("dose", within_groups));
    assert!(!is_left_out("ID", [1.5, 2.0, 3.0, 1.0, 2.0, 3.0]));
}

#[test]
fn results_are_told_by_their_place_as_well_as_their_names() {
    let scores = mva("mca farms.csv --dimensions 2 --out -").text();
    let clustered = mva("kmeans - --columns Dim1,Dim2 --clusters 2 --out -").stdin(scores).text();
    mva("pca -").stdin(clustered.clone()).refuses(&["Dim1", "--columns"]);
    assert_eq!(
        mva("mca -").stdin(clustered).json()["left_out"],
        json!(["Dim1", "Dim2", "cluster"])
    );
    let row = |i: usize| {
        Vec::from_fn(4, |j| (9.0 * ((i * i + 7 * j) as f64).sin()).to_string()).join(",")
    };
    for names in ["Cz,Pz,F3,F4", "age,F1,F2,F3", "F1,F2,F3,F4"] {
        let text = format!("{names}\n{}\n", Vec::from_fn(9, row).join("\n"));
        assert_eq!(mva("moments -").stdin(text).json()["left_out"], json!([]), "{names}");
    }
}

#[test]
fn our_own_results_are_variables_only_if_they_are_named() {
    let measured = json!(["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]);
    for (call, result) in [
        ("hclust iris.csv --clusters 3", "cluster"),
        ("pca iris.csv --components 2", "PC1"),
        ("factor iris.csv --factors 1", "F1"),
        ("lda iris.csv --group Species", "LD1"),
        ("test outliers iris.csv", "p_value"),
    ] {
        let out = mva(&format!("{call} --out -")).text();
        assert_eq!(mva("moments -").stdin(out.clone()).json()["variables"], measured, "{call}");
        assert!(mva("moments -").stdin(out.clone()).text().contains("(an earlier result of mva)"));
        let named = mva(&format!("moments - --columns {result}")).stdin(out).json();
        assert_eq!(named["variables"], json!([result]));
    }
}

#[test]
fn a_constant_column_is_left_out_unless_it_is_named_or_summed() {
    for n in [20, 400_000] {
        let rows = (0..n).map(|i| format!("{}.5,7,{}\n", i % 11, i % 7));
        let text = format!("a,k,b\n{}", rows.collect::<String>());
        assert!(mva("pca -").stdin(text.clone()).text().contains("Left out: k (constant)"));
        mva("pca - --columns a:b").stdin(text.clone()).refuses(&["\"k\""]);
        assert_eq!(mva("moments -").stdin(text).json()["variables"], json!(["a", "k", "b"]));
    }
}

#[test]
fn missing_codes_and_truth_values_of_single_columns() {
    let text = "a,b,ok,g\n99,1,TRUE,u\n3,99,TRUE,u\n5,98,TRUE,u\n7,3,FALSE,u\n1,1,TRUE,99\n";
    let result = mva("moments - --na b=98,99 --na g=99 --group g --columns a,b,ok").stdin(text);
    assert_eq!(result.json()["means"], json!([53.0, 2.0, 0.5]));
}

#[test]
fn columns_left_out_for_one_reason_share_a_line() {
    let report = mva("moments crabs.csv --exclude FL,RW").text();
    assert!(report.contains("Left out: FL, RW (not chosen)\nLeft out: sp, sex (not numeric)\n"));
}

#[test]
fn a_useless_option_shows_the_usage_of_its_command() {
    mva("hclust iris.csv --save tree.json").rejects_usage(&["no use", "Usage: mva hclust"]);
    mva("test box-m iris.csv --rows").rejects_usage(&["no use", "Usage: mva test box-m"]);
}

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    for (text, option, answer) in [
        (b"2001,2002\n1,2\n3,4\n5,7\n".as_slice(), "--no-header", "--header"),
        (b"a;b\n1.234;5\n870;6\n", "--decimal", "--decimal comma"),
        (b"a,\xe9\n1,2\n3,5\n", "--encoding", "--encoding latin1"),
        (b"a,b\n1,2\n3,gone\n4,1\n", "--na", "--na -99,gone"),
    ] {
        mva("moments -").stdin(text).refuses(&[option]);
        mva(&format!("moments - {answer}")).stdin(text).text();
    }
}

#[test]
fn a_wrong_call_is_refused_before_the_file_is_opened() {
    for (call, word) in [
        ("test sphericity absent.csv --group g", "--group"),
        ("moments absent.csv --n 5", "--n"),
        ("pca absent.csv --input distances", "distances"),
        ("pca absent.csv --n 30", "--n"),
        ("pca absent.csv other.csv", "one FILE"),
        ("pca absent.csv --threads 0", "--threads"),
        ("pca absent.csv --out x.xlsx", "CSV"),
        ("pca absent.csv --out x --save ./x", "same file"),
        ("moments absent.csv --rows", "--rows"),
        ("moments absent.csv --missing pairwise", "pairwise"),
    ] {
        mva(call).rejects_usage(&[word]);
    }
    mva("pca absent.csv").refuses(&["absent.csv"]);
}

#[test]
fn out_has_a_line_for_each_input_row() {
    let scratch = Scratch::new();
    let result = scratch.mva("pca - --components 1 --rows --out out.csv").stdin(GAPS).json();
    let [ann, cy, di] = [0, 1, 2].map(|row| {
        let (t2, residual) = (&result["hotelling_t2"][row], &result["residual_distances"][row]);
        format!("{},{t2},{residual}", result["scores"][row][0])
    });
    assert_eq!(
        scratch.read("out.csv"),
        format!(
            "name,a,b,note,PC1,T2,residual\nAnn,1.5,2,'=1+1,{ann}\nBob,,4,x,,,\n\
             Cy,3,1200.5,x;y,{cy}\nDi,4,1,-1,{di}\n"
        )
    );
    assert_eq!(result["row_lines"], json!([2, 4, 5]));
    let again = scratch.mva("pca out.csv --columns a,b --out -").text();
    assert!(
        again.starts_with("name,a,b,note,PC1,T2,residual,PC1_2,PC2,T2_2\nAnn,1.5,2,'=1+1,"),
        "{again}"
    );
}

#[test]
fn out_copies_the_columns_that_are_not_variables_as_typed() {
    let own_cells = |text: &str| {
        let out = mva("kmeans - --columns x --clusters 1 --out -").stdin(text).text();
        out.lines()
            .skip(1)
            .map(|line| line.strip_suffix(",1").unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let points = "phone,picked,x\n+33 612 345 103,\"1,3\",\"1,200.5\"\n612 345 104,\"1,10\",2.5\n";
    assert_eq!(own_cells(points), ["'+33 612 345 103,\"1,3\",1200.5", "612 345 104,\"1,10\",2.5"]);
    assert_eq!(own_cells("price;x\n1.200,50;1,5\n3,10;2,5\n"), ["1200.50,1.5", "3.10,2.5"]);
    let amounts = "a,b,x\n-1.0%,\"-1,845.96\",1\n+5%,2.5,2\n";
    assert_eq!(own_cells(amounts), ["-1.0%,\"-1,845.96\",1", "+5%,2.5,2"]);
    let coded = mva("pca - --label code --out -").stdin("code;x\n1.100;1,5\n1.200;2,5\n").text();
    assert!(coded.contains("\n1.100,1.5,"), "{coded}");
    let report = mva("moments - --exclude phone").stdin(points).text();
    assert!(report.contains("Left out: picked (lists such as 1,3)"), "{report}");
}

#[test]
fn what_the_reader_skipped_is_told_in_every_form_of_output() {
    let (text, note) = (
        "g,a,b\nu,11,52\nv,37,41\nw,45,96\nTotal,93,189\n",
        "Line 5 on sums up the rows above, and is skipped",
    );
    assert!(mva("pca -").stdin(text).text().contains(note));
    assert_eq!(mva("pca -").stdin(text).json()["notes"], json!([note]));
    assert!(mva("pca - --out -").stdin(text).exits(0).1.contains(note));
}

#[test]
fn rows_that_sum_up_others_are_kept_where_they_are_wanted() {
    let text = "g,a,b\nu,117,503\nv,342,411\nN Total,459,914\nw,45,9\n";
    mva("pca -").stdin(text).refuses(&["line 4", "--keep-totals"]);
    assert_eq!(mva("pca - --keep-totals").stdin(text).json()["n"], json!(4));
    let placed = mva("ca - --supplementary-rows").arg("N Total").stdin(text).json();
    assert_eq!(placed["row_names"], json!(["u", "v", "w"]));
    let scratch = Scratch::new();
    scratch.write("centers.csv", "name,a,b\nLow,10,50\nHigh,50,10\nAverage,30,30\n");
    let fit = scratch.mva("kmeans - --keep-totals --centers centers.csv").stdin(text).json();
    assert_eq!(fit["sizes"].as_array().unwrap().len(), 3);
}

#[test]
fn a_category_may_be_spelt_like_a_missing_value() {
    let text = "region,a\nNA,1\nEU,2\nNA,4\nEU,7\nEU,NA\n";
    let (_, warning) = mva("moments - --group region").stdin(text).exits(0);
    assert!(warning.contains("3 of 5 rows") && warning.contains("--not-na NA"), "{warning}");
    let kept = mva("moments - --group region --not-na NA").stdin(text).json();
    assert_eq!((&kept["n"], &kept["classes"]), (&json!(4), &json!(["EU", "NA"])));
}

#[test]
fn nothing_is_written_over_the_input_or_after_a_refusal() {
    let scratch = Scratch::new();
    scratch.write("in.csv", sample("iris.csv")).write("old.csv", "old");
    scratch.mva("pca in.csv --out ./in.csv").refuses(&["over the input"]);
    scratch.mva("pca in.csv --save in.csv").refuses(&["over the input"]);
    scratch.mva("pca in.csv --out absent/out.csv").refuses(&["no directory"]);
    scratch.mva("pca in.csv --components 9 --out old.csv --save model.json").refuses(&["9"]);
    assert_eq!(
        (scratch.read("in.csv"), scratch.read("old.csv")),
        (sample("iris.csv"), "old".into())
    );
    assert_eq!(scratch.path().read_dir().unwrap().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    mva("pca iris.csv --out /dev/full").refuses(&["/dev/full", "No space"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let scratch = Scratch::new();
    scratch.write("in.csv", sample("iris.csv"));
    for options in ["--rows", "--json", "--out=-"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_mva"));
        command.current_dir(scratch.path()).args(["pca", "in.csv", options]);
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

/// Each sign pattern of x, y and z comes equally often, so the variances are known exactly.
#[test]
fn a_streamed_file_gets_a_second_pass_for_accuracy_and_for_its_rows() {
    const N: usize = 360_000;
    let sign = |i: usize, bit: usize| if i >> bit & 1 == 0 { 1.0 } else { -1.0 };
    let tiny = 2f64.powi(-24);
    let row = |i| {
        format!(
            "{},{},{}\n",
            sign(i, 0) + tiny * sign(i, 1),
            sign(i, 0) - tiny * sign(i, 1),
            sign(i, 2)
        )
    };
    let text = "a,b,c\n0,NA,0\n".to_owned() + &(0..8).map(row).collect::<String>().repeat(N / 8);
    let scratch = Scratch::new();
    scratch.write("big.csv", &text);

    let result = scratch.mva("pca - --no-standardize").stdin(text).json();
    let unbiased = N as f64 / (N - 1) as f64;
    assert_eq!((&result["n"], &result["dropped"]), (&json!(N), &json!(1)));
    assert_close(&result["variances"][2], &[2.0 * tiny * tiny * unbiased], 1e-7);

    let call = "pca big.csv --no-standardize --components 1 --rows --out out.csv --threads";
    let [one, three] = ["1", "3"].map(|threads| scratch.mva(call).arg(threads).json());
    assert!(one == three);
    let scores = Vec::from_fn(N, |i| 2f64.sqrt() * sign(i, 0));
    assert_close(&one["scores"], &scores, 1e-12);
    assert_eq!(numbers(&one["row_lines"]).last(), Some(&(N as f64 + 2.0)));
    assert_eq!(scratch.read("out.csv").lines().count(), N + 2);
}

#[test]
fn a_streamed_array_loses_its_gaps_and_refuses_infinity() {
    let (n, scratch) = (400_000, Scratch::new());
    let write = |odd: f64| {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({n}, 4), }}");
        let mut bytes =
            [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
        let row = |i: u32| {
            [
                if i == 300_000 { odd } else { f64::from(i % 7) },
                (i % 11).into(),
                (i % 13).into(),
                (i % 2).into(),
            ]
        };
        bytes.extend((0..n).flat_map(row).flat_map(f64::to_le_bytes));
        scratch.write("x.npy", bytes);
    };
    for call in ["pca x.npy", "test manova x.npy --group x4"] {
        write(f64::NAN);
        assert_eq!(scratch.mva(call).json()["n"], n - 1);
        scratch.mva(call).arg("--missing=error").refuses(&["x1", "row 300001"]);
        write(f64::INFINITY);
        scratch.mva(call).refuses(&["x1", "row 300001", "finite"]);
    }
}

#[test]
fn a_matrix_of_many_blocks_is_one_list_of_rows() {
    let (p, cell) =
        (9000, |i: usize, j: usize| ((i + 1) * (j + 3) * (j + i) % 101 + i).to_string());
    let line = |i| Vec::from_fn(p, |j| cell(i, j)).join(",") + "\n";
    let call = mva("pca - --no-header --no-standardize --components 4");
    let result = call.stdin((0..6).map(line).collect::<String>()).json();
    let rows = result["axes"].as_array().unwrap();
    assert!(rows.len() == p && rows.iter().all(|row| row.as_array().unwrap().len() == 4));
    let squares: f64 = crate::helpers::numbers(&result["axes"]).iter().map(|a| a * a).sum();
    assert!((squares - 4.0).abs() < 1e-10, "{squares}");
}
