//! What a rule says of some rows.

use std::borrow::Cow;
use std::str::FromStr;

use faer::{Mat, MatRef};
use mva_core::Names;

use crate::rows::RowResults;

/// The class that was assigned to each of some rows.
///
/// It gives the classes by name, or as the labels that the model was fitted on.
///
/// ```
/// let (x, labels) = ([[0.0], [1.0], [5.0], [6.0]], [1u32, 1, 2, 2]);
/// let predictions = mva_discrim::Lda::builder().fit(&x, &labels)?.predict(&x)?;
/// assert_eq!(predictions.labels::<u32>()?, labels);
/// assert_eq!(predictions.get(3), "2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It is not a list of numbers, since a class's position could be taken for a label, or for its
/// position among the classes of another sample.
///
/// ```compile_fail
/// let (x, labels) = ([[0.0], [1.0], [5.0], [6.0]], [1u32, 1, 2, 2]);
/// let predictions = mva_discrim::Lda::builder().fit(&x, &labels).unwrap().predict(&x).unwrap();
/// let _ = predictions == labels;
/// ```
///
/// ```compile_fail
/// let (x, labels) = ([[0.0], [1.0], [5.0], [6.0]], mva_discrim::Classes::new([1, 1, 2, 2]));
/// let predictions = mva_discrim::Lda::builder().fit(&x, &labels).unwrap().predict(&x).unwrap();
/// let _ = predictions.get(0) == labels.codes()[0];
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predictions {
    pub(crate) classes: Names,
    /// Each row's index into `classes`.
    pub(crate) assigned: Vec<u32>,
}

impl Predictions {
    /// The number of rows.
    pub fn n(&self) -> usize {
        self.assigned.len()
    }

    /// All the classes of the model, whether or not any row was assigned to them.
    pub fn classes(&self) -> &Names {
        &self.classes
    }

    /// The name of the class of a row, which must be in range.
    pub fn get(&self, row: usize) -> Cow<'_, str> {
        self.classes.get(self.assigned[row] as usize)
    }

    /// The name of the class of each row.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.n()).map(|row| self.get(row))
    }

    /// The class of each row as a label of your own type, parsed from its name.
    pub fn labels<T: FromStr + Clone>(&self) -> Result<Vec<T>, T::Err> {
        let labels: Vec<T> =
            self.classes.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        Ok(self.posterior_columns().map(|class| labels[class].clone()).collect())
    }

    /// For each row, the column of its class in the posteriors and in the distances.
    pub fn posterior_columns(&self) -> impl ExactSizeIterator<Item = usize> {
        self.assigned.iter().map(|&class| class as usize)
    }
}

/// The assigned classes and the posteriors of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Classification {
    pub(crate) predicted: Predictions,
    pub(crate) posteriors: Mat<f64>,
}

impl Classification {
    pub(crate) fn new(classes: &Names, RowResults { assigned, values }: RowResults) -> Self {
        Self { predicted: Predictions { classes: classes.clone(), assigned }, posteriors: values }
    }

    /// The classes, in the order of the columns of the posteriors.
    pub fn classes(&self) -> &Names {
        self.predicted.classes()
    }

    /// The assigned class of each row.
    pub fn predicted(&self) -> &Predictions {
        &self.predicted
    }

    /// The name of the assigned class of each row.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        self.predicted.names()
    }

    /// The posterior probabilities, n × g.
    pub fn posteriors(&self) -> MatRef<'_, f64> {
        self.posteriors.as_ref()
    }

    /// The assigned classes and the posteriors, without a copy.
    pub fn into_parts(self) -> (Predictions, Mat<f64>) {
        (self.predicted, self.posteriors)
    }
}
