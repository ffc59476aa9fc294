//! The page.

use mva_pca::Pca;
use mva_plot::{Data, Report, pca};

use crate::drawn::Drawn;

pub(crate) const X: [[f64; 3]; 4] =
    [[1.0, 2.0, 0.0], [2.0, 1.0, 5.0], [4.0, 7.0, 1.0], [0.0, 3.0, 3.0]];

#[test]
fn names_stay_text() {
    let names = ["<script>", "a&b", "]]></svg>\u{1}\"'"];
    let data = Data::from(&X).with_variables(names).unwrap();
    let model = Pca::builder().fit(&data).unwrap();
    let pictures = pca::pictures(&model, &data)
        .classes(&[names[0], names[1], names[2], names[0]])
        .draw()
        .unwrap();
    let biplot = Drawn::new(&pictures[3]);
    for role in ["label", "legend"] {
        assert!(biplot.texts(role).contains(&"<script>") && biplot.texts(role).contains(&"a&b"));
    }
    let summary = model.summary().warn(names);
    let page = Report::new(&summary, &pictures).note(names[0]).command(names[0]).to_html();
    assert!(!page.contains("<script") && !page.contains("a&b"));
    assert_eq!(page.matches("</svg>").count(), pictures.len());
    assert!(["src=", "href=", "url(", "@import"].iter().all(|fetch| !page.contains(fetch)));
}

#[test]
fn the_page_has_its_sections_in_order() {
    let summary = Pca::builder()
        .components(1)
        .whole_spectrum(true)
        .fit(&X)
        .unwrap()
        .summary()
        .warn(["A doubt"]);
    let page = Report::new(&summary, &[]).note("Input: x.csv").command("mva pca x.csv").to_html();
    insta::assert_snapshot!(page.split_once("</head>").unwrap().1);
}
