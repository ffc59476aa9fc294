//! Points are where their coordinates say, and labels keep apart.

use std::assert_matches;

use mva_ca::Ca;
use mva_discrim::Lda;
use mva_pca::Pca;
use mva_plot::ca::Principal;
use mva_plot::faer::{Mat, MatRef};
use mva_plot::{Data, Error, Picture, ca, discrim, pca};
use mva_tests::data::load;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::drawn::{Drawn, Point, assert_legible};

fn points(values: MatRef<'_, f64>, pair: [usize; 2]) -> Vec<Point> {
    values.row_iter().map(|row| pair.map(|k| row[k])).collect()
}

/// Spread evenly over the unit square, without a pattern that a grid would catch.
pub(crate) fn scattered(n: usize) -> Mat<f64> {
    Mat::from_fn(n, 2, |i, j| (i as f64 * [0.754_877_666_2, 0.569_840_291][j]).fract())
}

#[test]
fn scores_lie_at_their_coordinates_in_any_dimensions() {
    let iris = load("iris");
    let model = Pca::builder().fit(iris.data()).unwrap();
    let scores = model.transform(iris.data()).unwrap();
    let plot = || pca::scores(&model, iris.data()).classes(iris.classes("Species"));

    let drawn = Drawn::new(&plot().dimensions([3, 1]).draw().unwrap());
    drawn.assert_equal_scales();
    drawn.assert_at("point", 0, 0, &points(scores.as_ref(), [2, 0]));
    assert_eq!(drawn.texts("y-title"), ["PC1 (73.0% of variance)"]);
    // Setosa, which is first in the legend, is all that lies below −1.5.
    let setosa = &drawn.all("key")[0].fill;
    assert!(
        drawn.all("point").iter().all(|p| (drawn.value(p, 0, 1) < -1.5) == (p.fill == *setosa))
    );

    let drawn = Drawn::new(&plot().dimensions([1, 2, 4]).draw().unwrap());
    drawn.assert_equal_scales();
    for (panel, pair) in [[0, 1], [0, 3], [1, 3]].into_iter().enumerate() {
        drawn.assert_at("point", panel, 0, &points(scores.as_ref(), pair));
    }
}

#[test]
fn loadings_are_arrows_from_the_origin() {
    let sample = load("usarrests");
    let model = Pca::builder().fit(sample.data()).unwrap();
    let drawn = Drawn::new(&pca::loadings(&model).draw().unwrap());
    drawn.assert_equal_scales();
    drawn.assert_at("arrow", 0, 0, &[[0.0; 2]; 4]);
    drawn.assert_at("arrow", 0, 1, &points(model.loadings().as_ref(), [0, 1]));
}

#[test]
fn a_biplot_of_two_variables_reproduces_them() {
    let x = [[1.0, 12.0], [4.0, 11.0], [2.0, 19.0], [9.0, 23.0], [4.0, 10.0]];
    for whiten in [false, true] {
        let model = Pca::builder().standardize(false).whiten(whiten).fit(&x).unwrap();
        let picture = pca::biplot(&model, &x).draw().unwrap();
        let factor: f64 = picture
            .caption()
            .split(' ')
            .find_map(|word| word.strip_prefix("0.").and(word.parse().ok()))
            .unwrap();
        let drawn = Drawn::new(&picture);
        drawn.assert_equal_scales();
        // The longer arrow, of the second variable, is drawn first.
        let arrows = drawn.all("arrow");
        let product = |point, arrow| {
            (0..2)
                .map(|k| drawn.value(point, 0, k) * drawn.value(arrow, 1, k) / factor)
                .sum::<f64>()
        };
        for [first, second] in x {
            assert!(drawn.all("point").iter().any(|point| {
                (product(point, arrows[1]) - (first - 4.0)).abs() < 0.03
                    && (product(point, arrows[0]) - (second - 15.0)).abs() < 0.03
            }));
        }
    }
}

#[test]
fn ellipses_lie_at_the_chi_squared_distance_from_their_centroids() {
    let iris = load("iris");
    let lda = Lda::builder().fit(iris.data(), iris.classes("Species")).unwrap();
    let drawn =
        Drawn::new(&discrim::scores(&lda, iris.data(), iris.classes("Species")).draw().unwrap());
    drawn.assert_equal_scales();
    let centroids = points(lda.fisher().centroids(), [0, 1]);
    drawn.assert_at("centroid", 0, 0, &centroids);
    let scores = points(lda.transform(iris.data()).unwrap().as_ref(), [0, 1]);
    for ((ellipse, mean), class) in
        drawn.all("ellipse").iter().zip(centroids).zip(scores.chunks(50))
    {
        let s = |a: usize, b: usize| {
            class.iter().map(|p| (p[a] - mean[a]) * (p[b] - mean[b])).sum::<f64>() / 49.0
        };
        for corner in 0..ellipse.points.len() {
            let [x, y] = [0, 1].map(|axis| drawn.value(ellipse, corner, axis) - mean[axis]);
            let squared = (s(1, 1) * x * x - 2.0 * s(0, 1) * x * y + s(0, 0) * y * y)
                / (s(0, 0) * s(1, 1) - s(0, 1).powi(2));
            // qchisq(0.95, 2)
            assert!((squared - 5.991).abs() < 0.06, "{squared}");
        }
    }
}

#[test]
fn correspondence_maps_use_the_coordinates_that_they_name() {
    let model = Ca::builder().fit(load("caith").data()).unwrap();
    let sides = [model.rows(), model.columns()];
    let [rows, columns] = sides.map(|side| points(side.coordinates(), [0, 1]));
    let [standard_rows, standard_columns] =
        sides.map(|side| points(side.standard_coordinates().as_ref(), [0, 1]));
    for (principal, expected) in [
        (Principal::Both, [&rows[..], &columns]),
        (Principal::Rows, [&rows, &standard_columns]),
        (Principal::Columns, [&standard_rows, &columns]),
    ] {
        let drawn = Drawn::new(&ca::map(&model, principal).draw().unwrap());
        drawn.assert_equal_scales();
        drawn.assert_at("mark", 0, 0, &expected.concat());
    }
}

#[test]
fn many_rows_are_thinned_but_keep_outliers_and_rare_classes() {
    let n = 1_000_000;
    let mut x = scattered(n);
    x[(123_456, 0)] = 1.3;
    let classes: Vec<u8> = (0..n).map(|row| u8::from(row % 100_000 == 7)).collect();
    let model = Pca::builder().fit(&x).unwrap();
    let picture = pca::scores(&model, &x).classes(&classes).draw().unwrap();
    assert!(picture.svg().len() < 2 << 20);
    assert!(picture.caption().contains("Thinned from 1,000,000 points"));
    let drawn = Drawn::new(&picture);
    let (marks, rare) = (drawn.all("point"), &drawn.all("key")[1].fill);
    assert_eq!(marks.iter().filter(|mark| mark.fill == *rare).count(), 10);
    let outlier = points(model.transform(x.subrows(123_456, 1)).unwrap().as_ref(), [0, 1])[0];
    let (x_scale, y_scale) = (drawn.scale(0, 0), drawn.scale(0, 1));
    let at = [(outlier[0] - x_scale.1) / x_scale.0, (outlier[1] - y_scale.1) / y_scale.0];
    assert!(
        marks.iter().any(|mark| (mark.points[0][0] - at[0]).hypot(mark.points[0][1] - at[1]) < 0.5)
    );
}

#[test]
fn rows_with_gaps_are_counted() {
    let sample = load("airquality");
    let model = Pca::builder().pairwise(true).fit(sample.data()).unwrap();
    let picture =
        pca::scores(&model, sample.data()).classes(sample.classes("Temp")).draw().unwrap();
    assert_eq!(Drawn::new(&picture).all("point").len(), 111);
    assert_eq!(picture.caption(), "Rows left out for missing values: 42.");
}

#[test]
fn bad_choices_are_refused() {
    let x = scattered(9);
    let model = Pca::builder().fit(&x).unwrap();
    let error =
        |chosen: &[usize]| pca::biplot(&model, &x).dimensions(chosen.to_vec()).draw().unwrap_err();
    assert_eq!(error(&[1, 3]), Error::NoSuchDimension { asked: 3, available: 2 });
    assert_eq!(error(&[0, 1]), Error::NoSuchDimension { asked: 0, available: 2 });
    assert_eq!(error(&[1, 1]), Error::Dimensions(vec![1, 1]));
    assert_eq!(error(&[]), Error::Dimensions(vec![]));
    assert_eq!(error(&[2]), Error::OneDimension("a biplot"));
    assert_matches!(pca::scores(&model, &x).classes(&[1, 2]).draw(), Err(Error::Data(_)));
    assert!(pca::scores(&model, x.subrows(0, 0)).draw().is_err());
}

/// Draws crowded maps of long names in three scripts, at any scale.
pub(crate) fn for_each_crowded_map(check: fn(&Picture)) {
    let config = ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let name = "[内蒙古自治区黑龙江]{1,20}|[WMil<&A-Z ]{1,30}x|[Жшщюж]{2,9}";
    let rows = prop::collection::vec((-1.0..1.0f64, -1.0..1.0f64, name), 4..50);
    proptest!(config, |(rows in rows, power in -100..100)| {
        // Cubes crowd the middle.
        let x = Mat::from_fn(rows.len(), 2, |i, j| [rows[i].0, rows[i].1][j].powi(3) * 10f64.powi(power));
        let names: Vec<_> = rows.iter().map(|row| &row.2).collect();
        let data = Data::from(&x).with_labels(&names).unwrap();
        let model = Pca::builder().standardize(false).fit(&data).unwrap();
        let picture = pca::scores(&model, &data).classes(&names).draw().unwrap();
        check(&picture);
        let drawn = Drawn::new(&picture);
        drawn.assert_equal_scales();
        drawn.assert_at("point", 0, 0, &points(model.transform(&data).unwrap().as_ref(), [0, 1]));
        prop_assert_eq!(drawn.all("label").len() < rows.len(), picture.caption().contains("Labels are left out"));
    });
}

#[test]
fn labels_never_meet_at_any_scale() {
    for_each_crowded_map(assert_legible);
}

#[test]
fn supplementary_rows_join_the_map() {
    let counts = load("smoke").values;
    let model = Ca::builder().fit(counts.subrows(0, 4)).unwrap();
    let more = model.supplementary_rows(counts.subrows(4, 1)).unwrap();
    let drawn = Drawn::new(&ca::supplementary_map(&model, Some(&more), None).draw().unwrap());
    let expected =
        [model.rows(), model.columns(), &more].map(|set| points(set.coordinates(), [0, 1]));
    drawn.assert_at("mark", 0, 0, &expected.concat());
    assert_eq!(drawn.texts("legend"), ["Rows", "Columns", "Supplementary rows"]);
}
