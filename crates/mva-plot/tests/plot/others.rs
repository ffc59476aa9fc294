//! Scree plots, mosaics, heat maps, densities and Q–Q plots.

use mva_ca::Contingency;
use mva_discrim::Lda;
use mva_factor::FactorAnalysis;
use mva_pca::Pca;
use mva_plot::discrim::Assessment;
use mva_plot::faer::Mat;
use mva_plot::{ca, discrim, factor, pca, profile, stats};
use mva_profile::Profile;
use mva_stats::ParallelAnalysis;
use mva_tests::data::load;

use crate::drawn::{Drawn, Shape, assert_legible};

#[test]
fn the_scree_plot_has_variances_shares_and_thresholds() {
    let sample = load("usarrests");
    let model = Pca::builder().components(2).whole_spectrum(true).fit(sample.data()).unwrap();
    let drawn = Drawn::new(&pca::scree(&model).draw().unwrap());
    // prcomp(USArrests, scale. = TRUE)
    drawn.assert_at("point", 0, 0, &[[1.0, 2.4802], [2.0, 0.9898], [3.0, 0.3566], [4.0, 0.1734]]);
    drawn.assert_at("point", 1, 0, &[[1.0, 0.6201], [2.0, 0.8675], [3.0, 0.9566], [4.0, 1.0]]);
    let analysis = ParallelAnalysis::builder().fit(sample.data()).unwrap();
    for (k, &threshold) in analysis.thresholds().iter().enumerate() {
        assert!(drawn.is_at(drawn.all("reference")[0], k, [k as f64 + 1.0, threshold]));
    }
}

#[test]
fn tiles_have_the_area_of_their_counts_and_the_shade_of_their_residuals() {
    let sample = load("caith");
    let table = Contingency::new(sample.data()).unwrap();
    let drawn = Drawn::new(&ca::mosaic(&table).unwrap());
    let (tiles, keys, residuals) = (drawn.all("tile"), drawn.all("key"), table.pearson_residuals());
    let area =
        |tile: &Shape| (0..2).map(|k| tile.points[1][k] - tile.points[0][k]).product::<f64>();
    let whole: f64 = tiles.iter().map(|tile| area(tile)).sum();
    assert_eq!(tiles.len(), 20);
    for (index, tile) in tiles.into_iter().enumerate() {
        let cell = (index / 5, index % 5);
        assert!((area(tile) / whole - sample.values[cell] / 5387.0).abs() < 2e-4);
        let bin = [-4.0, -2.0, 2.0, 4.0].iter().filter(|&&edge| residuals[cell] > edge).count();
        assert_eq!(tile.fill, keys[bin].fill);
    }
}

#[test]
fn a_large_mosaic_is_pooled() {
    let counts = Mat::from_fn(200, 60, |i, j| ((i * j) % 7 + i / 50) as f64 + 1.0);
    let picture = ca::mosaic(&Contingency::new(&counts).unwrap()).unwrap();
    assert_legible(&picture);
    let drawn = Drawn::new(&picture);
    assert_eq!(drawn.all("tile").len(), 30 * 20);
    assert_eq!(drawn.texts("y-tick").last(), Some(&"(171 others)"));
}

#[test]
fn the_confusion_matrix_has_true_classes_in_rows() {
    let iris = load("iris");
    let lda = Lda::builder().fit(iris.data(), iris.classes("Species")).unwrap();
    let rates = lda.error_rates(iris.data(), iris.classes("Species")).unwrap();
    let drawn = Drawn::new(&discrim::confusion(&rates, Assessment::Resubstitution));
    let cells = drawn.all("value");
    // MASS::lda
    assert_eq!(drawn.texts("value"), ["50", "0", "0", "0", "48", "2", "0", "1", "49"]);
    assert_eq!(
        cells[5].points[0],
        [drawn.all("x-tick")[2].points[0][0], drawn.all("y-tick")[1].points[0][1]]
    );
}

#[test]
fn the_heat_map_groups_the_items_of_each_factor() {
    let sample = load("bfi").complete();
    let model = FactorAnalysis::builder().factors(5).fit(sample.data()).unwrap();
    let drawn = Drawn::new(&factor::heat_map(&model));
    let (items, values) = (drawn.texts("y-tick"), drawn.texts("value"));
    assert!(items.chunks(5).all(|scale| scale.iter().all(|item| item[..1] == scale[0][..1])));
    for (index, value) in values.iter().enumerate() {
        let loading =
            model.loadings()[(model.variables().position(items[index / 5]).unwrap(), index % 5)];
        assert!((value.replace('−', "-").parse::<f64>().unwrap() - loading).abs() <= 0.005);
    }
}

#[test]
fn each_density_has_area_one_about_its_centroid() {
    let pima = load("pima");
    let lda = Lda::builder().fit(pima.data(), pima.classes("type")).unwrap();
    let drawn =
        Drawn::new(&discrim::scores(&lda, pima.data(), pima.classes("type")).draw().unwrap());
    assert_eq!(drawn.all("density").len(), 2);
    for (class, curve) in drawn.all("density").into_iter().enumerate() {
        let at = |corner, axis| drawn.value(curve, corner, axis);
        let strips =
            (1..curve.points.len()).map(|c| (at(c, 0), at(c, 1) * (at(c, 0) - at(c - 1, 0))));
        let (area, mean) =
            strips.fold((0.0, 0.0), |(area, mean), (x, mass)| (area + mass, mean + x * mass));
        assert!((area - 1.0).abs() < 0.01);
        assert!((mean - lda.fisher().centroids()[(class, 0)]).abs() < 0.01);
    }
}

#[test]
fn the_qq_plot_pairs_sorted_distances_with_quantiles() {
    // The covariance is diagonal, with variances 2 and 0.5; χ²₂ has the quantile −2 ln(1 − p).
    let x = [[2.0, 0.0], [-2.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.0, 0.0]];
    let quantile = |rank: usize| -2.0 * (1.0 - (rank as f64 + 0.5) / 5.0).ln();
    let expected: Vec<_> =
        (0..5).map(|rank| [quantile(rank), if rank == 0 { 0.0 } else { 2.0 }]).collect();
    Drawn::new(&stats::qq(&x).unwrap()).assert_at("point", 0, 0, &expected);
}

#[test]
fn the_qq_plot_of_a_reduced_rule_follows_its_line() {
    let iris = load("iris");
    let lda = Lda::builder().dimensions(1).fit(iris.data(), iris.classes("Species")).unwrap();
    let drawn = Drawn::new(&discrim::qq(&lda, iris.data(), iris.classes("Species")).unwrap());
    let mean =
        |axis| drawn.all("point").iter().map(|p| drawn.value(p, 0, axis)).sum::<f64>() / 150.0;
    assert!((mean(1) / mean(0) - 147.0 / 150.0).abs() < 0.01, "{} {}", mean(0), mean(1));
}

#[test]
fn profiles_have_their_intervals_at_their_times() {
    let x = [[1.0, 5.0, 2.0], [2.0, 9.0, 2.5], [3.0, 7.0, 6.0], [2.0, 7.0, 1.5]];
    let model = Profile::builder().times(&[0.0, 1.0, 4.0]).fit(&x).unwrap();
    let drawn = Drawn::new(&profile::profiles(&model));
    let bars = drawn.all("interval");
    // t.test(c(5, 9, 7, 7))
    assert!((drawn.value(bars[1], 0, 1) - 4.4015).abs() < 0.01);
    assert!((drawn.value(bars[1], 1, 1) - 9.5985).abs() < 0.01);
    let across: Vec<f64> = bars.iter().map(|bar| bar.points[0][0]).collect();
    assert!(((across[2] - across[0]) / (across[1] - across[0]) - 4.0).abs() < 0.01);
}

#[test]
fn two_close_times_do_not_turn_every_name() {
    let x =
        [[1.0, 5.0, 2.0, 3.0], [2.0, 9.0, 2.5, 1.0], [3.0, 7.0, 6.0, 4.0], [2.0, 7.0, 1.5, 8.0]];
    let model = Profile::builder().times(&[0.0, 50.0, 51.0, 100.0]).fit(&x).unwrap();
    let picture = profile::profiles(&model);
    assert_legible(&picture);
    let drawn = Drawn::new(&picture);
    let ticks = drawn.all("x-tick");
    assert_eq!(ticks.len(), 3);
    assert!(ticks.iter().all(|tick| tick.points[0][1] == ticks[0].points[0][1]));
    assert_eq!(picture.svg().matches("rotate").count(), 1, "only the title of y is turned");
}
