//! Mahalanobis distances of rows from the centres of their classes.

use mva_core::faer::Mat;
use mva_core::faer::reborrow::Reborrow;
use mva_core::{Classes, Data, DataError};
use mva_linalg::{Moments, Whitening, map_row_blocks, multiply, product, row_square_sums};

use crate::Error;
use crate::distribution::Beta;

/// Some rows, each in one of several classes or all in one.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) data: &'a Data<'a>,
    /// The class of each row, if there are classes.
    pub(crate) codes: Option<&'a [u32]>,
    /// The number of classes, or 1.
    pub(crate) classes: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn of_classes(data: &'a Data<'a>, labels: &'a Classes) -> Result<Self, DataError> {
        labels.check_rows(data.n())?;
        Ok(Self { data, codes: Some(labels.codes()), classes: labels.names().len().max(1) })
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.codes.map_or(0, |codes| codes[row] as usize)
    }

    /// The rows of each class that has any.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.classes];
        (0..self.data.n()).for_each(|row| members[self.class(row)].push(row));
        members.retain(|members| !members.is_empty());
        members
    }

    /// The moments of each class, over the rows that are `kept`.
    pub(crate) fn moments(&self, kept: &[bool]) -> Result<Vec<Moments>, DataError> {
        let code = |row| if kept[row] { self.class(row) } else { self.classes } as u32;
        let codes = Vec::from_fn(kept.len(), code);
        let mut moments = Moments::of_subsets(self.data, &codes, self.classes + 1)?;
        moments.pop();
        Ok(moments)
    }
}

/// A centre for each class, and the covariance matrix that they share.
#[derive(Clone)]
pub(crate) struct Ellipsoid {
    pub(crate) classes: Vec<Moments>,
    pub(crate) whitening: Whitening,
    /// The variables that are constant in every class, or are ignored.
    pub(crate) blank: Vec<usize>,
}

impl Ellipsoid {
    /// Pools the covariances of the classes, in the variables that are not `ignored`.
    pub(crate) fn new(classes: Vec<Moments>, ignored: &[usize]) -> Result<Self, DataError> {
        let mut covariance = pooled_covariance(&classes);
        // The rounding error of a constant must not pass for a variance.
        let is_constant = |&j: &usize| classes.iter().all(|class| class.columns().is_constant(j));
        let mut blank: Vec<usize> = (0..covariance.ncols()).filter(is_constant).collect();
        blank.extend(ignored);
        for &j in &blank {
            covariance.col_mut(j).fill(0.0);
            covariance.row_mut(j).fill(0.0);
        }
        Ok(Self { whitening: Whitening::new(covariance.as_ref())?, classes, blank })
    }

    /// The number of rows behind each centre.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        self.classes.iter().map(Moments::n).collect()
    }

    /// The squared distance D² of each row from the centre of its class.
    pub(crate) fn distances(&self, rows: Rows<'_>) -> Result<Vec<f64>, DataError> {
        let (classes, whitening) = (&self.classes, self.whitening.matrix());
        let ((p, rank), origin) = (whitening.shape(), classes[0].means());
        // The whitened centre of each class, seen from the origin of the blocks.
        let offset = |class: usize, j: usize| {
            classes[class].means()[j] - origin[j] + classes[class].columns().mean_residuals()[j]
        };
        let centres = product(Mat::from_fn(classes.len(), p, offset).as_ref(), whitening);
        let ones = vec![1.0; rank];
        let result = map_row_blocks(rows.data, origin, 1, p * rank, &|first, block, result| {
            let mut z = Mat::zeros(block.nrows(), rank);
            multiply(z.as_mut(), block.rb(), whitening);
            for j in 0..rank {
                let (cells, centres) = (z.col_as_slice_mut(j).iter_mut(), centres.col_as_slice(j));
                match rows.codes {
                    None => cells.for_each(|z| *z -= centres[0]),
                    Some(codes) => cells
                        .zip(&codes[first..])
                        .for_each(|(z, &class)| *z -= centres[class as usize]),
                }
            }
            row_square_sums(z.as_ref(), &ones, result.col_mut(0));
        })?;
        Ok(result.col_as_slice(0).to_vec())
    }
}

/// The error degrees of freedom of a pooled covariance matrix.
fn degrees(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.map(|size| size.saturating_sub(1)).sum()
}

pub(crate) fn pooled_covariance(classes: &[Moments]) -> Mat<f64> {
    let (p, df) = (classes[0].p(), degrees(classes.iter().map(Moments::n)).max(1) as f64);
    let mut pooled = Mat::<f64>::zeros(p, p);
    for (j, class) in classes.iter().flat_map(|class| (0..p).map(move |j| (j, class))) {
        let cells = pooled.col_as_slice_mut(j).iter_mut().zip(class.scatter().col(j).iter());
        cells.for_each(|(sum, own)| *sum += own / df);
    }
    pooled
}

/// The distribution of D² in normal data, for a class of m rows and ν pooled degrees of freedom.
///
/// For one of the rows that gave the estimates, D²·m/((m − 1)ν) is Beta(p/2, (ν − p)/2). For any
/// other row T² = D²·m/(m + 1) is Hotelling's, so that ν/(ν + T²) is Beta((ν − p + 1)/2, p/2).
pub(crate) struct Null<'a> {
    sizes: &'a [usize],
    df: f64,
    inside: Beta,
    outside: Beta,
}

impl<'a> Null<'a> {
    /// For classes of these `sizes`, in `rank` dimensions.
    pub(crate) fn new(sizes: &'a [usize], rank: usize) -> Result<Self, Error> {
        let (df, p) = (degrees(sizes.iter().copied()) as f64, rank as f64);
        let inside = Beta::new(p / 2.0, (df - p) / 2.0)?;
        Ok(Self { sizes, df, inside, outside: Beta::new((df - p + 1.0) / 2.0, p / 2.0)? })
    }

    pub(crate) fn p_value(&self, squared_distance: f64, class: usize, is_inside: bool) -> f64 {
        let scaled = squared_distance / self.scale(class, is_inside);
        if is_inside { self.inside.sf(scaled) } else { self.outside.cdf((1.0 + scaled).recip()) }
    }

    /// For each class, the D² that has this p-value.
    pub(crate) fn limits(&self, level: f64, is_inside: bool) -> Result<Vec<f64>, Error> {
        let scaled = if is_inside {
            self.inside.upper_quantile(level)?
        } else {
            self.outside.quantile(level)?.recip() - 1.0
        };
        Ok(Vec::from_fn(self.sizes.len(), |class| scaled * self.scale(class, is_inside)))
    }

    fn scale(&self, class: usize, is_inside: bool) -> f64 {
        let m = self.sizes.get(class).map_or(1, |&size| size.max(1)) as f64;
        self.df * if is_inside { (m - 1.0).max(1.0) } else { m + 1.0 } / m
    }
}
