//! The settings of a hierarchical clustering, and the fit.

use mva_core::{DataError, Names, Progress};

use super::Hierarchical;
use crate::distances::Measure;
use crate::linkage::Joins;
use crate::{By, Error, Linkage, Metric, Objects, Warning};

/// Objects are numbered in 31 bits, which halves the memory that searches touch.
const MOST_OBJECTS: usize = i32::MAX as usize;

/// The settings of a [`Hierarchical`] clustering.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct HierarchicalBuilder {
    linkage: Option<Linkage>,
    measure: Measure,
    progress: Progress,
}

impl HierarchicalBuilder {
    /// The linkage. The default is Ward's for Euclidean distances between observations, and
    /// average linkage otherwise.
    pub fn linkage(self, linkage: Linkage) -> Self {
        Self { linkage: Some(linkage), ..self }
    }

    /// The metric; Euclidean by default.
    pub fn metric(self, metric: Metric) -> Self {
        Self { measure: Measure { metric, ..self.measure }, ..self }
    }

    /// Whether to cluster observations (the default) or variables.
    pub fn by(self, by: By) -> Self {
        Self { measure: Measure { by, ..self.measure }, ..self }
    }

    /// Whether to centre each variable and divide it by its standard deviation first; off by default.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { measure: Measure { standardize, ..self.measure }, ..self }
    }

    /// Reports the progress of the fit, and afterwards that of each pass over all pairs of objects,
    /// such as [`Hierarchical::silhouette`].
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Refuses settings that no data could suit, as [`fit`](Self::fit) would.
    pub fn check(&self) -> Result<(), Error> {
        let metric = self.measure.metric.checked()?;
        self.linkage.map_or(Ok(()), |linkage| linkage.check(Some(metric)))
    }

    /// Grows the tree from data, or from [`&Distances`](crate::Distances), which are taken as they
    /// are: the metric and its options then play no part.
    pub fn fit<'a>(&self, objects: impl Into<Objects<'a>>) -> Result<Hierarchical, Error> {
        self.grow(&objects.into())
    }

    fn grow(&self, objects: &Objects<'_>) -> Result<Hierarchical, Error> {
        let measure = match objects {
            Objects::Data(_) => {
                Some(Measure { metric: self.measure.metric.checked()?, ..self.measure })
            }
            Objects::Distances(distances) => distances.measure(),
        };
        let linkage = self.linkage.unwrap_or(match measure {
            Some(Measure { metric: Metric::Euclidean, by: By::Observations, .. }) => Linkage::Ward,
            _ => Linkage::Average,
        });
        linkage.check(measure.map(|measure| measure.metric))?;
        let (joins, variables, labels, mut warnings) = match objects {
            Objects::Data(data) => {
                let n = self.measure.shape(data).0;
                if n > MOST_OBJECTS {
                    let (what, bytes) = (format!("a tree of {n} objects"), 200 * n as u128);
                    return Err(DataError::TooLarge { what, bytes }.into());
                }
                let mut joins = Joins::new(n, self.progress.clone());
                let warnings = linkage.join_data(self.measure, data, &mut joins)?;
                (joins, data.variables().clone(), self.measure.labels(data), warnings)
            }
            Objects::Distances(distances) => {
                let mut joins = Joins::new(distances.n(), self.progress.clone());
                linkage.join_distances(distances, &mut joins)?;
                let labels = distances.labels().cloned();
                (joins, Names::numbered(0), labels, distances.warnings().to_vec())
            }
        };
        let merges = joins.into_merges(linkage.is_order_free());
        if measure.is_none() && linkage.has_centres() {
            warnings.push(Warning::AssumedEuclidean);
        }
        if !linkage.is_order_free() {
            let falls = |from: f64, to: f64| from - to > 1e-12 * from.abs();
            let count = merges.array_windows().filter(|[a, b]| falls(a.height, b.height)).count();
            warnings.extend((count > 0).then_some(Warning::Inversions { count }));
        }
        let progress = self.progress.clone();
        Ok(Hierarchical { merges, linkage, measure, variables, labels, warnings, progress })
    }
}
