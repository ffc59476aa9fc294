//! Seeded data for benchmarks. The values depend on the seed alone, not on the layout or the
//! number of threads (products of matrices may differ by rounding).
//!
//! ```
//! use mva_bench_data::{Generator, Kind, Layout};
//!
//! let points = Generator::default().points(1000, 10);
//! let (x, labels) = Generator::new(7).kind(Kind::Tied).layout(Layout::ColumnMajor).classes(600, 5, 3);
//! assert_eq!((points.view().shape(), x.view().shape(), labels.len()), ((1000, 10), (600, 5), 600));
//! ```

mod matrix;

use faer::{Accum, MatMut, MatRef, Par};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_distr::{Distribution, Poisson, StandardNormal, StudentT};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use matrix::{Layout, Matrix};

/// A variant of a generator's data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// As the generator describes it.
    #[default]
    Standard,
    /// The structure is five times as strong.
    Separated,
    /// Noise alone.
    Structureless,
    /// The noise is Student's t with three degrees of freedom.
    HeavyTailed,
    /// Values are rounded to whole numbers.
    Tied,
}

impl Kind {
    /// Every variant.
    pub const ALL: [Self; 5] =
        [Self::Standard, Self::Separated, Self::Structureless, Self::HeavyTailed, Self::Tied];

    fn signal(self) -> f64 {
        match self {
            Self::Separated => 5.0,
            Self::Structureless => 0.0,
            _ => 1.0,
        }
    }
}

/// Makes data sets: some structure plus unit normal noise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Generator {
    seed: u64,
    kind: Kind,
    layout: Layout,
}

/// About this many values share a random stream and a task.
const BLOCK: usize = 1 << 16;

impl Generator {
    /// Standard, row-major data from a seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Chooses the variant.
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Chooses the order in memory.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Rows about `groups` normal centres with standard deviation `spread`, and each row's group.
    /// Groups are shuffled, and differ in size by at most one.
    pub fn blobs(&self, n: usize, p: usize, groups: usize, spread: f64) -> (Matrix, Vec<u32>) {
        let mut rng = self.stream(0);
        let centers = normals(&mut rng, groups * p, spread * self.kind.signal());
        let mut labels: Vec<u32> = (0..n).map(|i| (i % groups) as u32).collect();
        labels.shuffle(&mut rng);
        let x = self.noisy(n, p, |first, block, _| {
            for (row, &label) in block.chunks_mut(p).zip(&labels[first..]) {
                row.copy_from_slice(&centers[label as usize * p..][..p]);
            }
        });
        (x, labels)
    }

    /// For PCA, distances and trees: 20 centres of standard deviation 2.
    pub fn points(&self, n: usize, p: usize) -> Matrix {
        self.blobs(n, p, 20, 2.0).0
    }

    /// For k-means with `k` clusters: k/2 overlapping centres of standard deviation 1.
    pub fn overlapping(&self, n: usize, p: usize, k: usize) -> Matrix {
        self.blobs(n, p, (k / 2).max(1), 1.0).0
    }

    /// For classifiers and tests: class means of standard deviation 0.3, and labels from 0.
    pub fn classes(&self, n: usize, p: usize, classes: usize) -> (Matrix, Vec<u32>) {
        self.blobs(n, p, classes, 0.3)
    }

    /// For truncated decompositions: rank 200 (or all, if that is less), with variance p/j along
    /// the jth direction.
    pub fn low_rank(&self, n: usize, p: usize) -> Matrix {
        let mut rng = self.stream(0);
        let directions = (1..=200.min(n).min(p))
            .flat_map(|j| normals(&mut rng, p, self.kind.signal() / (j as f64).sqrt()));
        self.latent(n, p, &directions.collect::<Vec<_>>())
    }

    /// For factor analysis: each variable loads about 1 on one of the factors, and has normal
    /// loadings of standard deviation 0.15 on all of them besides.
    pub fn factors(&self, n: usize, p: usize, factors: usize) -> Matrix {
        let mut loadings = normals(&mut self.stream(0), factors * p, 0.15 * self.kind.signal());
        for j in 0..p {
            loadings[j % factors * p + j] += self.kind.signal();
        }
        self.latent(n, p, &loadings)
    }

    /// For correspondence analysis: Poisson counts of mean about 5 with one weak dimension, so
    /// that all further dimensions lie in the noise. Heavy tails here mean log-normal margins, and
    /// ties a mean of 1.
    pub fn counts(&self, rows: usize, columns: usize) -> Matrix {
        let mut rng = self.stream(0);
        let margin = if self.kind == Kind::HeavyTailed { 1.0 } else { 0.2 };
        let mean = if self.kind == Kind::Tied { 1.0 } else { 5.0 };
        let mut side = |len| (normals(&mut rng, len, margin), normals(&mut rng, len, 1.0));
        let ((row_size, row_score), (column_size, column_score)) = (side(rows), side(columns));
        let strength = 0.1 * self.kind.signal();
        self.fill(rows, columns, |first, block, rng| {
            for (at, count) in block.iter_mut().enumerate() {
                let (i, j) = (first + at / columns, at % columns);
                let log = row_size[i] + column_size[j] + strength * row_score[i] * column_score[j];
                *count = Poisson::new(mean * log.exp()).expect("the mean is positive").sample(rng);
            }
        })
    }

    /// Normal scores times `directions` (rows of length p), plus noise.
    fn latent(&self, n: usize, p: usize, directions: &[f64]) -> Matrix {
        let rank = directions.len() / p;
        self.noisy(n, p, |_, block, rng| {
            let rows = block.len() / p;
            faer::linalg::matmul::matmul(
                MatMut::from_column_major_slice_mut(block, p, rows),
                Accum::Replace,
                MatRef::from_column_major_slice(directions, p, rank),
                MatRef::from_column_major_slice(&normals(rng, rank * rows, 1.0), rank, rows),
                1.0,
                Par::Seq,
            );
        })
    }

    fn noisy(
        &self,
        n: usize,
        p: usize,
        structure: impl Fn(usize, &mut [f64], &mut Rng) + Sync,
    ) -> Matrix {
        let student = StudentT::new(3.0).expect("the degrees of freedom are positive");
        self.fill(n, p, |first, block, rng| {
            structure(first, block, rng);
            for value in block {
                *value = match self.kind {
                    Kind::HeavyTailed => *value + student.sample(rng),
                    Kind::Tied => (*value + normal(rng)).round(),
                    _ => *value + normal(rng),
                };
            }
        })
    }

    /// Calls `fill` on blocks of whole rows, with the index of the first row and a stream.
    fn fill(
        &self,
        n: usize,
        p: usize,
        fill: impl Fn(usize, &mut [f64], &mut Rng) + Sync,
    ) -> Matrix {
        let rows = (BLOCK / p).max(64);
        let mut values = vec![0.0; n * p];
        values.par_chunks_mut(rows * p).enumerate().for_each(|(index, block)| {
            fill(index * rows, block, &mut self.stream(index as u64 + 1));
        });
        Matrix::from_rows(values, n, p, self.layout)
    }

    fn stream(&self, index: u64) -> Rng {
        Rng::seed_from_u64(self.seed.rotate_left(32) ^ index)
    }
}

fn normal(rng: &mut Rng) -> f64 {
    StandardNormal.sample(rng)
}

fn normals(rng: &mut Rng, len: usize, sd: f64) -> Vec<f64> {
    Vec::from_fn(len, |_| sd * normal(rng))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean_square(x: &Matrix) -> f64 {
        x.values().iter().map(|v| v * v).sum::<f64>() / x.values().len() as f64
    }

    #[test]
    fn values_depend_on_the_seed_and_not_on_layout_or_threads() {
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        for kind in Kind::ALL {
            let points =
                |seed, layout| Generator::new(seed).kind(kind).layout(layout).points(9000, 17);
            let rows = points(1, Layout::RowMajor);
            assert!(rows.view() == one_thread.install(|| points(1, Layout::ColumnMajor)).view());
            assert!(rows.view() != points(2, Layout::RowMajor).view());
        }
    }

    #[test]
    fn variances_are_as_described() {
        let standard = Generator::default();
        let harmonic: f64 = (1..=200).map(|j| 1.0 / f64::from(j)).sum();
        for (x, expected) in [
            (standard.kind(Kind::Structureless).points(500, 300), 1.0),
            (standard.points(500, 300), 5.0),
            (standard.overlapping(500, 300, 40), 2.0),
            (standard.classes(500, 300, 10).0, 1.09),
            (standard.low_rank(500, 300), 1.0 + harmonic),
            (standard.factors(500, 300, 10), 2.225),
        ] {
            assert!(
                (mean_square(&x) / expected - 1.0).abs() < 0.06,
                "{} for {expected}",
                mean_square(&x)
            );
        }
    }
}
