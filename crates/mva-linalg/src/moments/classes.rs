//! The moments of each class.

use std::collections::HashMap;

use faer::Mat;
use mva_core::{Classes, Data, DataError, Names};

use super::{ColumnMoments, Moments, divided};
use crate::cross_product;

/// The [`Moments`] of each class that has rows, with the classes sorted as in [`Classes`].
#[derive(Clone, Debug, PartialEq)]
pub struct ClassMoments {
    pub(super) variables: Names,
    pub(super) classes: Names,
    pub(super) moments: Vec<Moments>,
}

impl ClassMoments {
    /// Reads the data once. NaN and infinity are refused by name.
    pub fn new<'a>(
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Self, DataError> {
        let (data, labels) = (data.into(), labels.into());
        let moments = Moments::of_subsets(&data, labels.codes(), labels.names().len())?;
        Ok(Self { variables: data.variables().clone(), classes: labels.names().clone(), moments })
    }

    /// The moments of no rows, for merging into.
    pub fn empty(variables: impl Into<Names>) -> Self {
        Self { variables: variables.into(), classes: Vec::new().into(), moments: Vec::new() }
    }

    /// Collects moments by class name, in any order. Those with the same name are merged.
    pub fn from_classes<S: AsRef<str>>(
        classes: impl IntoIterator<Item = (S, Moments)>,
    ) -> Result<Self, DataError> {
        let (names, moments): (Vec<S>, Vec<Moments>) = classes.into_iter().unzip();
        let first = moments.first().ok_or(DataError::TooFewRows { needed: 1, found: 0 })?;
        let mut all = Self::empty(first.variables());
        all.merge_classes(&names.into_iter().collect(), &moments)?;
        Ok(all)
    }

    /// Adds the rows behind `other`, matching classes by name. It may bring new classes.
    pub fn merge(&mut self, other: &Self) -> Result<(), DataError> {
        DataError::check_variables(&self.variables, &other.variables)?;
        self.merge_classes(&other.classes, &other.moments)
    }

    fn merge_classes(&mut self, classes: &Names, moments: &[Moments]) -> Result<(), DataError> {
        let mut names = self.classes.to_vec();
        let mut positions: HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
        let mut merged = self.moments.clone();
        for (name, moments) in classes.iter().zip(moments).filter(|(_, moments)| moments.n() > 0) {
            let position = *positions.entry(name.into_owned()).or_insert_with_key(|name| {
                names.push(name.clone());
                merged.push(Moments::empty(&self.variables));
                merged.len() - 1
            });
            merged[position].merge(moments)?;
        }
        let order = Classes::order(&names);
        let mut merged: Vec<_> = merged.into_iter().map(Some).collect();
        self.moments = order.iter().filter_map(|&class| merged[class].take()).collect();
        self.classes = order.iter().map(|&class| &names[class]).collect();
        Ok(())
    }

    /// The moments of the variables at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            variables: self.variables.select(indices),
            classes: self.classes.clone(),
            moments: self.moments.iter().map(|class| class.select(indices)).collect(),
        }
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.moments.iter().map(Moments::n).sum()
    }

    /// The number of variables.
    pub fn p(&self) -> usize {
        self.variables.len()
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The names of the classes.
    pub fn classes(&self) -> &Names {
        &self.classes
    }

    /// The moments of each class.
    pub fn by_class(&self) -> &[Moments] {
        &self.moments
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> Vec<usize> {
        self.moments.iter().map(Moments::n).collect()
    }

    /// The moments of all rows as one sample.
    pub fn total(&self) -> Moments {
        let mut total = Moments::empty(&self.variables);
        self.moments.iter().for_each(|class| total.absorb(class));
        total
    }

    /// The grand means and total sums of squares, without the cost of [`total`](Self::total).
    pub fn total_columns(&self) -> ColumnMoments {
        let mut total = ColumnMoments::empty(self.variables.clone());
        self.moments.iter().for_each(|class| total.absorb(class.columns()));
        total
    }

    /// Each class's means less the grand means, g × p, keeping their digits far from the origin.
    pub fn centred_means(&self) -> Mat<f64> {
        let total = self.total_columns();
        let rows: Vec<_> = self.moments.iter().map(|m| m.columns().difference(&total)).collect();
        Mat::from_fn(rows.len(), self.p(), |class, j| rows[class][j])
    }

    /// E, the sums of squares and products within the classes.
    pub fn within(&self) -> Mat<f64> {
        let zeros = Mat::zeros(self.p(), self.p());
        self.moments.iter().fold(zeros, |mut sum, class| {
            sum += &class.scatter;
            sum
        })
    }

    /// H = Σnᵢ(x̄ᵢ − x̄)(x̄ᵢ − x̄)′, the sums of squares and products between the classes.
    pub fn between(&self) -> Mat<f64> {
        let d = self.centred_means();
        let weighted = |i: usize, j: usize| (self.moments[i].n() as f64).sqrt() * d[(i, j)];
        cross_product(Mat::from_fn(d.nrows(), d.ncols(), weighted).as_ref())
    }

    /// E/(n − g); an error unless there are more rows than classes.
    pub fn pooled_covariance(&self) -> Result<Mat<f64>, DataError> {
        DataError::check_rows(self.moments.len() + 1, self.n())?;
        divided(&self.within(), self.n() - self.moments.len())
    }

    /// The first variable that is constant, to within rounding, inside every class.
    pub fn constant_within_classes(&self) -> Option<usize> {
        (0..self.p()).find(|&j| self.moments.iter().all(|class| class.columns().is_constant(j)))
    }
}
