//! The rules for the number of factors, on data whose number is known.

use mva_factor::faer::Mat;
use mva_factor::{Count, Error, FactorAnalysis};
use mva_stats::MultivariateNormal;
use mva_tests::data::load;
use mva_tests::normal_matrix;
use rayon::prelude::*;

use crate::harman;

/// Factors that each have their own variables, with loadings from 0.1 below `loading` to 0.1 above.
#[derive(Clone, Copy)]
struct Design {
    factors: usize,
    variables_each: usize,
    loading: f64,
    correlation: f64,
    flaw: Flaw,
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    /// Answers on a scale of five, each item with its own skew.
    Ratings,
    /// Answers of yes or no, with from 16% to 84% of yes.
    Binary,
    /// Fifty minor factors, each 0.9 as strong as the last, hold a tenth of each unique variance.
    MinorFactors,
    /// The unique parts of two items of each factor correlate by 0.3.
    SimilarItems,
}

impl Design {
    fn new(factors: usize, variables_each: usize, loading: f64, correlation: f64) -> Self {
        Self { factors, variables_each, loading, correlation, flaw: Flaw::None }
    }

    fn with(self, flaw: Flaw) -> Self {
        Self { flaw, ..self }
    }

    fn sample(self, n: usize, seed: u64) -> Mat<f64> {
        let (each, p) = (self.variables_each, self.factors.max(1) * self.variables_each);
        // From −1 to 1, evenly and in no order.
        let spread = |j: usize, step: f64| 2.0 * ((j as u64 + seed) as f64 * step).fract() - 1.0;
        let loading = |j| f64::from(self.factors > 0) * (self.loading + 0.1 * spread(j, 0.618));
        let noise = normal_matrix(p, 50, seed + 1_000_000);
        let minor = Mat::from_fn(p, 50, |j, k| noise[(j, k)] * 0.9f64.powi(k as i32));
        let unique = |i: usize, j: usize| match self.flaw {
            Flaw::MinorFactors => {
                0.1 * (minor.row(i) * minor.row(j).transpose())
                    / (minor.row(i).norm_l2() * minor.row(j).norm_l2())
            }
            Flaw::SimilarItems if i / each == j / each && i % each + j % each == 1 => 0.3,
            _ => 0.0,
        };
        let r = Mat::from_fn(p, p, |i, j| {
            let common = if i / each == j / each { 1.0 } else { self.correlation };
            let room = ((1.0 - loading(i).powi(2)) * (1.0 - loading(j).powi(2))).sqrt();
            if i == j { 1.0 } else { loading(i) * loading(j) * common + unique(i, j) * room }
        });
        let x = MultivariateNormal::new(&vec![0.0; p], &r).unwrap().sample(n, seed).unwrap();
        Mat::from_fn(n, p, |i, j| {
            let shifted = x[(i, j)] + spread(j, 0.414);
            match self.flaw {
                Flaw::Ratings => (shifted / 0.8).round().clamp(-2.0, 2.0),
                Flaw::Binary => f64::from(shifted > 0.0),
                _ => x[(i, j)],
            }
        })
    }

    /// The percentages of samples in which the rule finds the right number, and too many.
    fn rates(self, rule: Count, n: usize, samples: u64) -> [u64; 2] {
        let find = |seed| {
            let builder = FactorAnalysis::builder().factors(rule).seed(seed);
            match builder.fit(&self.sample(n, seed)) {
                Err(Error::NoFactor(_)) => 0,
                fitted => fitted.unwrap().factors(),
            }
        };
        let found: Vec<usize> = (0..samples).into_par_iter().map(find).collect();
        let right = found.iter().filter(|&&m| m == self.factors).count();
        let too_many = found.iter().filter(|&&m| m > self.factors).count();
        [right, too_many].map(|count| 100 * count as u64 / samples)
    }
}

#[test]
fn the_default_finds_correlated_factors_that_horn_misses() {
    let design = Design::new(3, 4, 0.7, 0.7);
    assert!(design.rates(Count::default(), 500, 20)[0] >= 90);
    assert!(design.rates(Count::Parallel, 500, 20)[0] <= 10);
}

#[test]
fn the_default_takes_neither_noise_nor_a_pair_of_items_for_a_factor() {
    assert!(Design::new(0, 12, 0.0, 0.0).rates(Count::default(), 200, 20)[0] >= 85);
    let design = Design::new(3, 5, 0.7, 0.3).with(Flaw::SimilarItems);
    assert!(design.rates(Count::default(), 2000, 10)[0] >= 90);
}

#[test]
fn the_default_gives_the_accepted_numbers_for_real_data() {
    assert_eq!(FactorAnalysis::builder().fit_covariance(&harman()).unwrap().factors(), 4);
    assert_eq!(FactorAnalysis::builder().fit(load("bfi").complete().data()).unwrap().factors(), 5);
}

/// Prints the table in docs/factor.md.
#[test]
#[ignore = "a simulation of about a minute"]
#[allow(clippy::print_stdout)]
fn hit_rates() {
    let (plain, correlated) = (Design::new(3, 5, 0.7, 0.3), Design::new(3, 5, 0.7, 0.7));
    let designs = [
        ("Noise, 12 variables", Design::new(0, 12, 0.0, 0.0)),
        ("Noise, 40 variables", Design::new(0, 40, 0.0, 0.0)),
        ("1 × 10, 0.7", Design::new(1, 10, 0.7, 0.0)),
        ("3 × 5, 0.7, 0.3", plain),
        ("3 × 5, 0.7, 0.7", correlated),
        ("3 × 3, 0.7, 0.6", Design::new(3, 3, 0.7, 0.6)),
        ("5 × 8, 0.6, 0.6", Design::new(5, 8, 0.6, 0.6)),
        ("3 × 5, 0.4, 0.3 (weak)", Design::new(3, 5, 0.4, 0.3)),
        ("3 × 5, 0.7, 0.7, skewed ratings", correlated.with(Flaw::Ratings)),
        ("3 × 5, 0.7, 0.3, binary", plain.with(Flaw::Binary)),
        ("3 × 5, 0.7, 0.7, minor factors", correlated.with(Flaw::MinorFactors)),
        ("1 × 10, 0.7, minor factors", Design::new(1, 10, 0.7, 0.0).with(Flaw::MinorFactors)),
        ("3 × 5, 0.7, 0.3, similar items", plain.with(Flaw::SimilarItems)),
    ];
    for (name, design) in designs {
        let cells = [Count::Sequential, Count::Parallel, Count::Map].map(|rule| {
            let rates = [150, 400, 2000].map(|n| design.rates(rule, n, 100));
            let text = |[right, too_many]: [u64; 2]| match too_many {
                0..10 => format!("{right}"),
                _ => format!("{right}↑"),
            };
            rates.map(text).join(", ")
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}
