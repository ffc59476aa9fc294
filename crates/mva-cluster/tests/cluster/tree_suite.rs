//! Trees and silhouettes in the suite that every model shares.

use mva_cluster::{Data, Distances, Hierarchical, Linkage, Metric, Silhouette};
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Outcome, Units};

fn figures(tree: &Hierarchical, data: Data<'_>) -> Outcome<Vec<f64>> {
    let heights = tree.heights();
    let mut figures: Vec<f64> = heights.iter().map(|h| h / heights[heights.len() - 1]).collect();
    figures.push(tree.criteria(&data)?.at(3)?.r_squared);
    figures.push(tree.silhouette(&data, &tree.cut(3)?)?.mean());
    figures.push(tree.cophenetic_correlation(&data)?);
    Ok(figures)
}

const WARD: Model<Hierarchical> = Model {
    fit: |data, _| Ok(Hierarchical::builder().fit(data)?),
    figures,
    origin_free: true,
    units: Units::CommonFree,
    constant: Expect::Result,
    wide: Expect::Result,
};

model_suite!(ward, WARD);

model_suite!(
    standardized_diana,
    Model {
        fit: |data, _| Ok(Hierarchical::builder()
            .linkage(Linkage::Divisive)
            .standardize(true)
            .fit(data)?),
        units: Units::EachFree,
        constant: Expect::Refusal,
        ..WARD
    }
);

model_suite!(
    mahalanobis_average,
    Model {
        fit: |data, _| Ok(Hierarchical::builder().metric(Metric::Mahalanobis).fit(data)?),
        units: Units::EachFree,
        wide: Expect::Refusal,
        ..WARD
    }
);

const SILHOUETTE: Model<Silhouette> = Model {
    fit: |data, classes| Ok(Silhouette::new(data, classes)?),
    figures: |silhouette, _| Ok([silhouette.widths(), &silhouette.cluster_means()].concat()),
    origin_free: true,
    units: Units::CommonFree,
    constant: Expect::Result,
    wide: Expect::Result,
};

model_suite!(silhouette, SILHOUETTE);

model_suite!(
    standardized_silhouette,
    Model {
        fit: |data, classes| Ok(Distances::builder()
            .standardize(true)
            .silhouette(data, classes)?),
        units: Units::EachFree,
        constant: Expect::Refusal,
        ..SILHOUETTE
    }
);
