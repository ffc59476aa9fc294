//! The saved forms of the models, and the checks on reading them.

mod results;

use faer::Mat;
use mva_core::saved::{Saved, require, require_matrix, require_vector};
use mva_core::{Names, saved_form};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::classifier::Basis;
use crate::decision::Decision;
use crate::error::positions;
use crate::geometry::{Geometry, Method, Pooled, Separate};
use crate::stepwise::{MOST_CANDIDATES, Search};
use crate::{BayesRule, Classifier, Fisher, Lda, Qda, Rule, Step, Stepwise, Warning};

/// For `#[serde(with)]`: a matrix as a list of rows, or null.
pub(crate) mod optional_matrix {
    use super::*;

    #[derive(Deserialize)]
    struct Matrix(#[serde(with = "mva_core::saved::matrix")] Mat<f64>);

    pub(crate) fn serialize<S: Serializer>(a: &Option<Mat<f64>>, to: S) -> Result<S::Ok, S::Error> {
        a.as_ref().map(|a| mva_core::saved::Rows(a.as_ref())).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Mat<f64>>, D::Error> {
        Ok(Option::<Matrix>::deserialize(from)?.map(|matrix| matrix.0))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Decision")]
struct DecisionFields {
    classes: Names,
    rule: Rule,
    priors: Vec<f64>,
    #[serde(with = "optional_matrix")]
    costs: Option<Mat<f64>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Basis")]
struct BasisFields {
    variables: Names,
    sizes: Option<Vec<usize>>,
    #[serde(with = "DecisionFields")]
    decision: Decision,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Classifier")]
struct ClassifierFields {
    #[serde(with = "BasisFields")]
    basis: Basis,
    method: Method,
    geometry: Geometry,
    has_closed_form: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "BayesRule")]
struct BayesRuleFields(#[serde(with = "DecisionFields")] Decision);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Lda")]
struct LdaFields {
    #[serde(with = "ClassifierFields")]
    classifier: Classifier,
    fisher: Fisher,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Qda")]
struct QdaFields {
    #[serde(with = "ClassifierFields")]
    classifier: Classifier,
}

/// The classifier over all candidates is not saved: it follows from the rest.
#[derive(Serialize, Deserialize)]
struct StepwiseFields {
    variables: Names,
    columns: Vec<usize>,
    search: Search,
    steps: Vec<Step>,
    wilks: f64,
    lda: Lda,
}

impl StepwiseFields {
    fn serialize<S: Serializer>(model: &Stepwise, to: S) -> Result<S::Ok, S::Error> {
        let Stepwise { lda, columns, search, steps, wilks, .. } = model.clone();
        let variables = model.variables().clone();
        Serialize::serialize(&Self { variables, columns, search, steps, wilks, lda }, to)
    }

    fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Stepwise, D::Error> {
        let Self { variables, columns, search, steps, wilks, lda } =
            Deserialize::deserialize(from)?;
        let is_sound = variables.len() <= MOST_CANDIDATES
            && columns.iter().all(|&j| j < variables.len())
            && variables.select(&columns).iter().eq(lda.variables().iter());
        if !is_sound {
            return Err(D::Error::custom(
                "it is damaged: the selection is not among the variables",
            ));
        }
        Ok(Stepwise::new(lda, variables, columns, search, steps, wilks))
    }
}

saved_form!(BayesRule, BayesRuleFields);
saved_form!(Classifier, ClassifierFields);
saved_form!(Lda, LdaFields);
saved_form!(Qda, QdaFields);
saved_form!(Stepwise, StepwiseFields);

fn is_share(value: &f64) -> bool {
    (0.0..=1.0).contains(value)
}

impl Saved for BayesRule {
    const KIND: &'static str = "bayes-rule";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        check_decision(&self.0).map(drop)
    }
}

impl Saved for Classifier {
    const KIND: &'static str = "classifier";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (p, g) = check_basis(&self.basis)?;
        match (&self.geometry, &self.method) {
            (Geometry::Pooled(pooled), Method::Linear { shrinkage, .. }) => {
                require(is_share(shrinkage), "the shrinkage is out of range")?;
                let can_downdate = pooled.covariance.is_some()
                    && self.basis.degrees().is_none_or(|df| df > self.rank());
                require(can_downdate || !self.has_closed_form, "leave-one-out has no closed form")?;
                check_pooled(pooled, p, g)
            }
            (Geometry::Pooled(pooled), Method::Stepwise(search)) => {
                require(!self.has_closed_form, "leave-one-out has no closed form")?;
                check_search(search, p)?;
                check_pooled(pooled, p, g)
            }
            (Geometry::Separate(separate), Method::Quadratic { shrinkage, pooling }) => {
                let is_in_range =
                    shrinkage.len() == g && shrinkage.iter().chain([pooling]).all(is_share);
                require(is_in_range, "the shrinkage or the pooling is out of range")?;
                check_separate(separate, p, g)
            }
            _ => Err("its geometry is not that of its method".into()),
        }
    }
}

impl Saved for Lda {
    const KIND: &'static str = "lda";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        require(matches!(self.method, Method::Linear { .. }), "it should be a linear model")?;
        self.classifier.check()?;
        let (p, g) = (self.variables().len(), self.classes().len());
        let (fisher, s) = (&self.fisher, self.pooled().eigenvalues.len());
        require_vector("eigenvalues", &fisher.eigenvalues, s)?;
        require_vector("proportions", &fisher.proportions, s)?;
        require_vector("canonical_correlations", &fisher.canonical_correlations, s)?;
        require_matrix("coefficients", &fisher.coefficients, p, s)?;
        require_matrix("standardized", &fisher.standardized, p, s)?;
        require_matrix("structure", &fisher.structure, p, s)?;
        require_matrix("centroids", &fisher.centroids, g, s)
    }
}

impl Saved for Qda {
    const KIND: &'static str = "qda";
    /// Version 1 lacks the `scales` of the low-rank form.
    const VERSION: u32 = 2;

    fn check(&self) -> Result<(), String> {
        require(matches!(self.method, Method::Quadratic { .. }), "it should be a quadratic model")?;
        self.classifier.check()
    }
}

impl Saved for Stepwise {
    const KIND: &'static str = "stepwise";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        require(is_share(&self.wilks), "Wilks' lambda is out of range")?;
        check_search(&self.search, self.variables().len())
    }
}

fn check_search(search: &Search, p: usize) -> Result<(), String> {
    let is_in_range = [search.enter, search.stay, search.tolerance].iter().all(is_share);
    require(is_in_range, "a level or the tolerance is out of range")?;
    require(search.forced.iter().all(|&j| j < p), "a forced variable is not among the variables")
}

/// Returns the number of classes.
fn check_decision(Decision { classes, priors, costs, .. }: &Decision) -> Result<usize, String> {
    let g = classes.len();
    require_vector("priors", priors, g)?;
    let are_distinct = positions("class", classes, "", classes.iter()).is_ok();
    require(g >= 2 && are_distinct, "there should be two or more distinct classes")?;
    let sums_to_one = (priors.iter().sum::<f64>() - 1.0).abs() < 1e-9;
    require(sums_to_one && priors.iter().all(is_share), "the priors should be probabilities")?;
    if let Some(costs) = costs {
        require_matrix("costs", costs, g, g)?;
        require(costs.as_ref().min().is_some_and(|least| least >= 0.0), "a cost is negative")?;
    }
    Ok(g)
}

/// Returns the numbers of variables and of classes.
fn check_basis(basis: &Basis) -> Result<(usize, usize), String> {
    let g = check_decision(&basis.decision)?;
    if let Some(sizes) = &basis.sizes {
        let is_possible = |&size: &usize| size > 0 && (size as u64) < (1 << 53) / g as u64;
        require(sizes.len() == g && sizes.iter().all(is_possible), "each class should have rows")?;
    }
    Ok((basis.variables.len(), g))
}

fn check_pooled(pooled: &Pooled, p: usize, g: usize) -> Result<(), String> {
    let (rank, s) = (pooled.whitening.ncols(), pooled.eigenvalues.len());
    require_vector("origin", &pooled.means.origin, p)?;
    require_matrix("offsets", &pooled.means.offsets, g, p)?;
    require_vector("weights", &pooled.means.weights, g)?;
    require(pooled.means.weights.iter().all(|&weight| weight > 0.0), "a class has no weight")?;
    require_matrix("whitening", &pooled.whitening, p, rank)?;
    require_matrix("axes", &pooled.axes, p, s)?;
    require_matrix("centroids", &pooled.centroids, g, s)?;
    if let Some(covariance) = &pooled.covariance {
        require_matrix("covariance", covariance, p, p)?;
    }
    let fit = pooled.used <= s && s <= rank.min(g - 1) && rank <= p && pooled.band <= p;
    require(fit, "the numbers of dimensions disagree")
}

fn check_separate(separate: &Separate, p: usize, g: usize) -> Result<(), String> {
    let classes: Vec<_> = separate.classes.iter().flatten().collect();
    require(classes.len() == g && separate.classes.len() == g, "each class should have its fit")?;
    require((1..=p).contains(&separate.rank), "the rank is out of range")?;
    classes.iter().try_for_each(|class| {
        require_vector("mean", &class.mean, p)?;
        require_vector("residual", &class.residual, p)?;
        require_vector("log_determinant", &[class.log_determinant], 1)?;
        if class.scales.is_empty() {
            return require_matrix("whitening", &class.whitening, p, separate.rank);
        }
        require_vector("scales", &class.scales, p)?;
        require_matrix("whitening", &class.whitening, p, class.whitening.ncols())
    })
}
