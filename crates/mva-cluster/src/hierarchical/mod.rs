//! The tree of a hierarchical clustering.

mod builder;
mod cophenetic;
mod criteria;
#[cfg(feature = "serde")]
mod saved;
mod summary;
mod ties;

use mva_core::{Classes, DataError, Names, Progress};

pub use builder::HierarchicalBuilder;
pub use criteria::{Criteria, Criterion};

use crate::distances::{Measure, Pairs};
use crate::{By, Error, Linkage, Metric, Objects, Silhouette, Warning};

/// One row of SciPy's linkage matrix.
///
/// Numbers below n are the objects; the cluster made by merge i is number n + i.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Merge {
    /// The part with the lower number.
    pub left: usize,
    /// The part with the higher number.
    pub right: usize,
    /// The distance between the parts.
    pub height: f64,
    /// The number of objects in their union.
    pub size: usize,
}

/// A hierarchical clustering: the n − 1 merges that join n objects into one tree.
///
/// The tree holds no copy of the data, so the methods that judge it take the same data, or the
/// same distances, again.
#[derive(Clone, Debug)]
pub struct Hierarchical {
    merges: Vec<Merge>,
    linkage: Linkage,
    /// How the distances were computed, unless they were given.
    measure: Option<Measure>,
    variables: Names,
    labels: Option<Names>,
    warnings: Vec<Warning>,
    progress: Progress,
}

impl Hierarchical {
    /// Starts the settings.
    pub fn builder() -> HierarchicalBuilder {
        HierarchicalBuilder::default()
    }

    /// The number of objects: rows, or variables if those were clustered.
    pub fn n(&self) -> usize {
        self.merges.len() + 1
    }

    /// The names of the variables; none if the tree was grown from distances.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The names of the objects, if they have any.
    pub fn labels(&self) -> Option<&Names> {
        self.labels.as_ref()
    }

    /// An object as a table or picture names it: its label, or its number counted from 1.
    pub fn label(&self, object: usize) -> String {
        self.labels().map_or_else(|| (object + 1).to_string(), |names| names.get(object).into())
    }

    /// The linkage that was used.
    pub fn linkage(&self) -> Linkage {
        self.linkage
    }

    /// The metric, unless the distances were given.
    pub fn metric(&self) -> Option<Metric> {
        self.measure.map(|measure| measure.metric)
    }

    /// Whether the variables were standardised before the distances were computed.
    pub fn is_standardized(&self) -> bool {
        self.measure.is_some_and(|measure| measure.standardize)
    }

    /// Whether observations or variables were clustered.
    pub fn by(&self) -> By {
        self.measure.unwrap_or_default().by
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The merges in order.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The height of each merge. They ascend, unless the linkage allows inversions.
    pub fn heights(&self) -> Vec<f64> {
        self.merges.iter().map(|merge| merge.height).collect()
    }

    /// The objects from left to right in a dendrogram, as SciPy's `leaves_list`.
    pub fn order(&self) -> Vec<usize> {
        let mut order = vec![0; self.n()];
        for (object, &place) in self.starts()[..self.n()].iter().enumerate() {
            order[place] = object;
        }
        order
    }

    /// Each object's cluster when there are `clusters` of them, numbered from 0 as they first appear.
    pub fn cut(&self, clusters: usize) -> Result<Vec<usize>, Error> {
        let n = self.n();
        Error::check_clusters(clusters, n)?;
        let made = n - clusters;
        let mut tops: Vec<usize> = (0..n + made).collect();
        for (step, merge) in self.merges[..made].iter().enumerate().rev() {
            (tops[merge.left], tops[merge.right]) = (tops[n + step], tops[n + step]);
        }
        let (mut numbers, mut unused) = (vec![None; n + made], 0..);
        let number = |&top: &usize| *numbers[top].get_or_insert_with(|| unused.next().unwrap_or(0));
        Ok(tops[..n].iter().map(number).collect())
    }

    /// The number of clusters that remain when merging stops at the first merge above `height`.
    pub fn clusters_at_height(&self, height: f64) -> Result<usize, Error> {
        if height.is_nan() {
            return Err(Error::Setting { name: "the height", allowed: "a number", value: height });
        }
        Ok(self.n() - self.merges.iter().take_while(|merge| merge.height <= height).count())
    }

    /// The [`cut`](Self::cut) into [`clusters_at_height`](Self::clusters_at_height).
    pub fn cut_at_height(&self, height: f64) -> Result<Vec<usize>, Error> {
        self.cut(self.clusters_at_height(height)?)
    }

    /// The silhouette of a labelling, such as a cut, under this tree's distances.
    pub fn silhouette<'a>(
        &self,
        objects: impl Into<Objects<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Silhouette, Error> {
        Silhouette::of(&self.pairs(&objects.into())?, labels.into(), &self.progress)
    }

    /// The number of objects under a node.
    fn size(&self, node: usize) -> usize {
        node.checked_sub(self.n()).map_or(1, |step| self.merges[step].size)
    }

    /// For each node, the place of its leftmost object in the dendrogram.
    fn starts(&self) -> Vec<usize> {
        let n = self.n();
        let mut starts = vec![0; 2 * n - 1];
        for (step, merge) in self.merges.iter().enumerate().rev() {
            starts[merge.left] = starts[n + step];
            starts[merge.right] = starts[n + step] + self.size(merge.left);
        }
        starts
    }

    /// Checks that these can be the objects of the tree, and says how they are measured.
    fn recognize(&self, objects: &Objects<'_>) -> Result<Measure, DataError> {
        let measure = self.measure.unwrap_or_default();
        let n = match objects {
            Objects::Distances(distances) => distances.n(),
            Objects::Data(data) => {
                if !self.variables.is_empty() {
                    data.check_variables(&self.variables)?;
                }
                measure.shape(data).0
            }
        };
        DataError::check_length("objects", self.n(), n).map(|()| measure)
    }

    fn pairs<'a>(&self, objects: &Objects<'a>) -> Result<Pairs<'a>, Error> {
        objects.pairs(self.recognize(objects)?)
    }
}
