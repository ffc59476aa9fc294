//! `--report` and `--plots`.

use crate::helpers::{Scratch, mva};

fn files(scratch: &Scratch, folder: &str) -> String {
    let entries = std::fs::read_dir(scratch.path().join(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn each_command_writes_its_pictures_and_a_report_of_them() {
    let calls = [
        ("pca {data}/iris.csv --group Species", "biplot loadings scores scree"),
        ("pca {data}/airquality.csv --missing pairwise --components 1", "loadings scores scree"),
        ("factor {data}/ability.csv --input covariance --n 112", "heat-map loadings scree"),
        ("lda {data}/iris.csv --group Species", "confusion-cv confusion loadings qq scores"),
        (
            "qda {data}/pima.csv --group type --cv none --test {data}/pima.csv",
            "confusion-test confusion qq scores",
        ),
        ("stepwise {data}/pima.csv --group type --cv none", "confusion loadings qq scores steps"),
        ("hclust {data}/iris.csv --clusters 3", "clusters dendrogram silhouettes statistics"),
        ("hclust {data}/uscities.csv --input distances", "dendrogram statistics"),
        ("kmeans {data}/iris.csv --clusters 3 --sweep 4", "clusters silhouettes statistics"),
        ("ca {data}/caith.csv --label Eyes", "map-columns map-rows map mosaic scree"),
        (
            "ca {data}/caith.csv --label Eyes --supplementary-columns red --dimensions 1",
            "map-columns map-rows map-supplementary map mosaic",
        ),
        ("mca {data}/farms.csv", "categories rows scree"),
        ("profile {data}/crabs.csv --group sp", "profiles"),
        ("test normality {data}/iris.csv --group Species", "qq"),
        ("test parallel {data}/usarrests.csv", "scree"),
        ("test manova {data}/iris.csv --group Species", ""),
        ("distribution chi2 3 --at 2", ""),
    ];
    for (call, names) in calls {
        let scratch = Scratch::new();
        let outputs =
            if names.is_empty() { "--report page.html" } else { "--report page.html --plots out" };
        let (text, _) = scratch.mva(&format!("{call} {outputs}")).exits(0);
        assert_eq!(text, scratch.mva(call).exits(0).0, "{call}");
        if !names.is_empty() {
            assert_eq!(files(&scratch, "out").replace(".svg", ""), names, "{call}");
        }
        let page = scratch.read("page.html");
        assert!(page.contains("<table>") && page.contains(&format!("{outputs}</pre>")));
        for name in names.split_whitespace() {
            assert!(page.contains(&scratch.read(&format!("out/{name}.svg"))), "{call}: {name}");
        }
    }
}

#[test]
fn the_report_has_the_input_the_warnings_and_a_quoted_command() {
    let scratch = Scratch::new();
    scratch.write("my data.csv", "<script>,a&b\n1,2\n2,\n4,1\n3,7\n");
    scratch.mva("pca --plots out --report out/page.html").arg("my data.csv").exits(0);
    let page = scratch.read("out/page.html");
    assert!(page.contains("Input: my data.csv") && page.contains("1 of 4 rows dropped"));
    assert!(page.contains("out/page.html &#39;my data.csv&#39;</pre>"));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("a&b"));
}

#[test]
fn dimensions_can_be_chosen() {
    let scratch = Scratch::new();
    scratch.mva("pca {data}/iris.csv --plots out --plot-dimensions 4,2").exits(0);
    let scores = scratch.read("out/scores.svg");
    assert!(scores.contains("PC4 (0.5%") && scores.contains("PC2") && !scores.contains("PC1"));
}

#[test]
fn a_png_that_the_fonts_cannot_draw_is_refused() {
    // Unicode will never assign this code point.
    let scratch = Scratch::new();
    scratch.write("x.csv", "a\u{fdd0},b\n1,2\n2,1\n4,4\n");
    scratch.mva("pca x.csv --plots out --plot-format png").refuses(&["font", "SVG"]);
    assert_eq!(files(&scratch, "."), "x.csv");
}

#[test]
#[ignore = "needs Liberation Sans or Arial"]
fn real_fonts_give_png_files() {
    let scratch = Scratch::new();
    scratch.mva("test normality {data}/usarrests.csv --plots png --plot-format png").exits(0);
    assert!(std::fs::read(scratch.path().join("png/qq.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_refused_call_writes_nothing() {
    let scratch = Scratch::new();
    let call = "pca {data}/iris.csv --components 2 --report r.html --plots out --save m.json";
    scratch.mva(&format!("{call} --plot-dimensions 1,3")).refuses(&["dimension 3", "has 2"]);
    scratch.mva(&format!("{call} --plot-dimensions 1,1")).rejects_usage(&["different"]);
    assert_eq!(files(&scratch, "."), "");
    mva("pca iris.csv --plot-dimensions 1,2").rejects_usage(&["--report or --plots"]);
    scratch.mva("pca {data}/iris.csv --report r.pdf").rejects_usage(&[".html"]);
    scratch.write("table", "a,b\n1,2\n2,1\n4,4\n");
    scratch.mva("pca table --report table").refuses(&["write over"]);
    scratch.mva("pca table --plots table").refuses(&["not a directory"]);
}

#[test]
fn crossed_columns_are_named_in_the_report_and_its_pictures() {
    let scratch = Scratch::new();
    let call = "ca {data}/haireye.csv --cross Hair,Eye --weight Freq --plots out";
    assert!(scratch.mva(call).text().contains("Rows: Hair; columns: Eye"));
    for name in ["map", "map-rows", "map-columns"] {
        let svg = scratch.read(&format!("out/{name}.svg"));
        assert!(svg.contains("Rows: Hair") && svg.contains("Columns: Eye"), "{name}");
    }
    assert!(scratch.read("out/mosaic.svg").contains("Hair"));
}

#[test]
fn the_rows_named_in_a_skewed_cloud_are_those_far_from_its_mean() {
    let crowd = (0..100).map(|i| format!("near{i},{},{}\n", i % 10, i / 10));
    let tail = (0..10).map(|i| format!("far{i},{},{}\n", 40 + 8 * i, 30 + 35 * (i % 2)));
    let text: String = ["name,a,b\n".into()].into_iter().chain(crowd).chain(tail).collect();
    let scratch = Scratch::new();
    scratch.mva("pca - --label name --no-standardize --plots out").stdin(text).exits(0);
    let svg = scratch.read("out/scores.svg");
    assert_eq!((svg.matches("far").count(), svg.matches("near").count()), (10, 0));
}

#[test]
fn column_names_head_the_legend_and_the_axis_of_times() {
    let long = "profile {data}/orthodont.csv --subject Subject --time age --value distance";
    let calls = [
        ("pca {data}/iris.csv", "Species", "scores", None),
        ("lda {data}/pima.csv", "type", "scores", None),
        ("test normality {data}/iris.csv", "Species", "qq", None),
        ("profile {data}/crabs.csv", "sp", "profiles", Some("Time or condition")),
        (long, "Sex", "profiles", Some("age")),
    ];
    for (call, group, name, axis) in calls {
        let scratch = Scratch::new();
        scratch.mva(&format!("{call} --group {group} --plots out")).exits(0);
        let svg = scratch.read(&format!("out/{name}.svg"));
        let first = |role: &str| {
            svg.split(&format!("class=\"{role}\"")).nth(1)?.split(['>', '<']).nth(1).map(str::trim)
        };
        assert_eq!(first("legend"), Some(group), "{call}");
        assert!(axis.is_none() || first("x-title") == axis, "{call}");
    }
}
