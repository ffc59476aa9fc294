use serde_json::json;

use crate::helpers::{Scratch, assert_close, mva, numbers, sample};

#[test]
fn report() {
    let call = "ca smoke.csv --dimensions 2 --supplementary-rows SC --distances --reconstitute";
    insta::assert_snapshot!(mva(call).text());
}

/// The inertias are those of R's `ca::ca`.
#[test]
fn records_are_cross_tabulated_with_their_weights() {
    let result = mva("ca haireye.csv --cross Hair,Eye --weight Freq --tables").json();
    assert_close(&result["principal_inertias"], &[0.208772652, 0.022226615, 0.002598439], 1e-8);
    assert_eq!(result["row_names"], json!(["Black", "Blond", "Brown", "Red"]));
    assert_eq!((&result["total"], &result["counts"][0][0]), (&json!(592.0), &json!(20.0)));
    mva("ca haireye.csv --cross Hair").rejects_usage(&["two columns"]);
    mva("ca - --cross a,b --weight w")
        .stdin("a,b,w\nx,y,1\ny,x,-2\n")
        .refuses(&["\"w\"", "line 3"]);
}

#[test]
fn totals_and_empty_rows_change_nothing_and_keep_their_lines() {
    let plain = mva("ca -").stdin("g,a,b,c\nx,5,1,2\ny,1,7,3\nz,2,2,9\n").json();
    let saved =
        "g,a,b,c,Total\nx,5,1,2,8\nnone,0,0,0,0\ny,1,7,3,11\nz,2,2,9,13\nTotal,8,10,14,32\n";
    let result = mva("ca - --rows").stdin(saved).json();
    assert_close(&result["row_coordinates"], &numbers(&plain["row_coordinates"]), 1e-13);
    assert_eq!((&result["n"], &result["coordinates"][1]), (&json!(3), &json!([null, null])));
    let warnings = result["warnings"].to_string();
    assert!(warnings.contains("total of the other columns") && warnings.contains("Total row"));
    let lines = mva("ca - --out -").stdin(saved).text();
    assert_eq!(lines.lines().nth(2), Some("none,0,0,0,0,,"));
}

#[test]
fn empty_cells_can_be_zeros() {
    let (blank, full) = ("g,a,b\nx,5,\ny,1,7\nz,2,2\n", "g,a,b\nx,5,0\ny,1,7\nz,2,2\n");
    let result = mva("ca - --missing zero").stdin(blank).json();
    assert_eq!(result["test"], mva("ca -").stdin(full).json()["test"]);
    let placed = |text| mva("ca - --missing zero --rows").stdin(text).json()["coordinates"].clone();
    assert_close(&placed(blank), &numbers(&placed(full)), 1e-13);
    mva("ca -").stdin(blank).refuses(&["--missing zero", "--missing drop"]);
    assert_eq!(mva("ca - --missing drop").stdin(blank).json()["row_names"], json!(["y", "z"]));
}

#[test]
fn a_saved_model_places_its_own_rows_where_they_were() {
    let scratch = Scratch::new();
    let fitted = scratch.mva("ca {data}/caith.csv --dimensions 2 --save model.json").json();
    let applied = scratch.mva("apply model.json {data}/caith.csv").json();
    assert_close(&applied["row_coordinates"], &numbers(&fitted["row_coordinates"]), 1e-13);
}

/// The inertias are those of R's `ca::mjca`.
#[test]
fn multiple_analysis_of_the_farms() {
    let result = mva("mca farms.csv --dimensions 2 --rows").json();
    assert_close(&result["principal_inertias"], &[0.649917422, 0.555195382], 1e-8);
    assert_close(&result["adjusted_inertias"], &[0.284327013, 0.165589726], 1e-8);
    assert_eq!(numbers(&result["row_coordinates"]).len(), 40);
}

#[test]
fn missing_answers_are_dropped_or_one_category() {
    let text = sample("farms.csv") + "NA,SF,U1,C1\n,BF,U2,C2\n";
    assert_eq!(mva("mca -").stdin(text.clone()).json()["n"], 20);
    let result = mva("mca - --missing category --rows").stdin(text).json();
    assert_eq!(
        (&result["n"], &result["category_names"][4]),
        (&json!(22), &json!("Mois: (missing)"))
    );
    assert_eq!(result["row_coordinates"].as_array().unwrap().len(), 22);
}

#[test]
fn identifiers_are_refused_by_name() {
    mva("mca usarrests.csv").refuses(&["\"State\"", "identifier", "--label"]);
}

#[test]
fn a_saved_multiple_analysis_keeps_its_rule_for_missing_answers() {
    let scratch = Scratch::new();
    scratch.write("gaps.csv", sample("farms.csv") + "NA,SF,U1,C1\n");
    for (rule, n) in [("drop", 20), ("category", 21)] {
        let fit = format!("mca gaps.csv --missing {rule} --rows --save m.json");
        let fitted = scratch.mva(&fit).json();
        let applied = scratch.mva("apply m.json gaps.csv").json();
        assert_eq!(applied["row_coordinates"], fitted["row_coordinates"]);
        assert_eq!(applied["n"], n);
    }
    let unseen = "Mois,Manag,Use,Manure\nM1,SF,U9,C4\n";
    let applied = scratch.mva("apply m.json -").stdin(unseen).json();
    assert!(applied["n"] == 1 && applied["warnings"].to_string().contains("Use: U9"));
}

#[test]
fn spaces_inside_quoted_answers_do_not_delimit() {
    for answer in ["R on L", "about 3 times"] {
        let line = |a, b| format!("\"{a}\",\"{b}\",\"{answer}\",\"u\",\"v\"\n");
        let rows = [line("f", "x"), line("m", "y"), line("f", "y")].concat().repeat(3);
        let result = mva("mca -").stdin(format!("\"a\",\"b\",\"c\",\"d\",\"e\"\n{rows}")).json();
        assert_eq!(result["variables"], json!(["a", "b", "c", "d", "e"]));
    }
}

#[test]
fn years_are_not_taken_as_counts_unasked() {
    let text = "year,a,b\n2019,10,20\n2020,25,10\n2022,17,18\n";
    for call in ["ca -", "test independence -"] {
        mva(call).stdin(text).refuses(&["\"year\"", "--label", "--columns"]);
    }
    assert_eq!(mva("ca - --label year").stdin(text).json()["warnings"], json!([]));
    assert_eq!(mva("ca - --columns year,a,b").stdin(text).json()["total"], 6161.0);
    let is_refused = |first: &[u32]| {
        let rows =
            first.iter().zip(1..).map(|(x, i)| format!("{x},{},{}\n", 40 + 7 * i, 90 - i * i));
        let text = format!("g,a,b\n{}", rows.collect::<String>());
        mva("ca -").stdin(text).run().2.contains("--label")
    };
    assert!(is_refused(&[2022, 2021, 2020]) && is_refused(&[0, 10, 50, 100]));
    assert!(is_refused(&[1, 2, 3]) && is_refused(&[1, 2, 3, 4]));
    assert!(!is_refused(&[12, 31, 47, 90]) && !is_refused(&[40, 30, 20, 10]));
}

#[test]
fn supplementary_rows_beside_totals_and_empty_rows() {
    let text = "g,a,b\nx,50,10\ny,10,70\nz,20,20\nnone,0,0\nextra,30,40\nTotal,80,100\n";
    let result = mva("ca - --supplementary-rows extra").stdin(text).json();
    assert_eq!(result["row_names"], json!(["x", "y", "z"]));
    assert!(!result["warnings"].to_string().contains("is not the sum"));
    mva("ca - --supplementary-rows none").stdin(text).refuses(&["\"none\" is empty"]);
}
