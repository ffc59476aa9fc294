//! T² and its intervals, from the moments of one or two samples.

use mva_core::faer::{Mat, unzip, zip};
use mva_core::{DataError, Names};
use mva_linalg::{Moments, Whitening, product};

use super::{Hotelling, Interval};
use crate::distribution::HotellingT2;
use crate::error::check_rows;
use crate::{Error, T2Test, rank};

pub(super) struct Hypothesis<'a> {
    pub(super) mean: &'a [f64],
    pub(super) unequal_covariances: bool,
    pub(super) confidence: f64,
}

impl Hypothesis<'_> {
    pub(super) fn test(
        &self,
        samples: &[Moments],
        classes: Option<&Names>,
    ) -> Result<Hotelling, Error> {
        let (variables, p) = (samples[0].variables(), samples[0].p());
        let sizes: Vec<usize> = samples.iter().map(Moments::n).collect();
        self.check_sizes(&sizes, p, classes)?;
        rank::check_varying(samples)?;
        let (estimates, residuals) = match samples {
            [first, second] => (first.difference(second), &vec![0.0; p][..]),
            _ => (samples[0].means().to_vec(), samples[0].columns().mean_residuals()),
        };
        let gaps = Vec::from_fn(p, |j| estimates[j] - self.mean[j] + residuals[j]);

        // The covariance of the estimates is a weighted sum of the samples' scatter matrices.
        let pooled_df = (sizes.iter().sum::<usize>() - sizes.len()) as f64;
        let reciprocals: f64 = sizes.iter().map(|&n| 1.0 / n as f64).sum();
        let weight = |sample: &Moments| {
            if self.unequal_covariances {
                1.0 / (sample.n() as f64 * (sample.n() - 1) as f64)
            } else {
                reciprocals / pooled_df
            }
        };
        let mut covariance = Mat::<f64>::zeros(p, p);
        for sample in samples {
            let weight = weight(sample);
            zip!(&mut covariance, sample.scatter())
                .for_each(|unzip!(sum, own)| *sum += weight * *own);
        }
        let (whitening, warnings) = rank::reduced(covariance.as_ref(), variables)?;
        if !whitening.is_full_rank() {
            let effect = Mat::from_fn(p, p, |i, j| gaps[i] * gaps[j] / pooled_df);
            rank::check_effect(&whitening, covariance.as_ref(), effect.as_ref(), variables)?;
        }
        let statistic = whitening.squared_distance(&gaps);
        if statistic.is_nan() || statistic == f64::INFINITY {
            return Err(DataError::Numerical { routine: "distance from the hypothesis" }.into());
        }
        let df = if self.unequal_covariances { matched_df(samples, &whitening) } else { pooled_df };
        let test = T2Test::new(statistic, whitening.rank(), df)?;

        let alpha = 1.0 - self.confidence;
        let critical_value = test.critical_value(alpha)?;
        let bonferroni = |df| HotellingT2::new(1, df)?.upper_quantile(alpha / p as f64);
        let common = bonferroni(pooled_df)?;
        let interval = |j: usize| {
            let (estimate, variance) = (estimates[j], covariance[(j, j)]);
            // Welch's degrees of freedom are 1/Σ of this.
            let term = |s: &Moments| {
                (weight(s) * s.scatter()[(j, j)] / variance).powi(2) / (s.n() - 1) as f64
            };
            let own = if self.unequal_covariances && variance > 0.0 {
                bonferroni(1.0 / samples.iter().map(term).sum::<f64>())?
            } else {
                common
            };
            let standard_error = variance.sqrt();
            let about =
                |t2: f64| [-1.0, 1.0].map(|side| estimate + side * t2.sqrt() * standard_error);
            let (simultaneous, bonferroni) = (about(critical_value), about(own));
            let hypothesis = self.mean[j];
            Ok(Interval { estimate, hypothesis, standard_error, simultaneous, bonferroni })
        };
        Ok(Hotelling {
            test,
            critical_value,
            squared_distance: statistic * reciprocals,
            intervals: (0..p).map(interval).collect::<Result<_, Error>>()?,
            sizes,
            classes: classes.cloned(),
            unequal_covariances: self.unequal_covariances,
            variables: variables.clone(),
            confidence: self.confidence,
            warnings,
        })
    }

    fn check_sizes(&self, sizes: &[usize], p: usize, classes: Option<&Names>) -> Result<(), Error> {
        check_rows(sizes.iter().sum(), p, sizes.len())?;
        for (index, &n) in sizes.iter().enumerate() {
            let enough = if self.unequal_covariances {
                check_rows(n, p, 1)
            } else {
                DataError::check_rows(1, n).map_err(Error::Data)
            };
            let name = || classes.map_or(["first", "second"][index].into(), |c| c.get(index));
            enough.map_err(|error| error.in_class(name()))?;
        }
        Ok(())
    }
}

/// Krishnamoorthy and Yu's ν = (p + p²)/Σᵢ[tr(Aᵢ²) + (tr Aᵢ)²]/(nᵢ − 1), where Aᵢ is Sᵢ/nᵢ whitened
/// by their sum. Unlike Nel and van der Merwe's, it does not depend on the units.
fn matched_df(samples: &[Moments], whitening: &Whitening) -> f64 {
    let (w, p) = (whitening.matrix(), whitening.rank());
    let term = |sample: &Moments| {
        let n = sample.n() as f64;
        let a = product(w.transpose(), product(sample.scatter(), w).as_ref());
        let trace: f64 = (0..p).map(|j| a[(j, j)]).sum();
        (a.squared_norm_l2() + trace * trace) / (n * (n - 1.0)).powi(2) / (n - 1.0)
    };
    (p + p * p) as f64 / samples.iter().map(term).sum::<f64>()
}
