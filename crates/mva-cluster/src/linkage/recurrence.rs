//! The Lance–Williams recurrence: the distance from a merged cluster to a third.

use super::Linkage;

/// The merge of two clusters A and B.
#[derive(Clone, Copy)]
pub(super) struct Union {
    /// The distance between them.
    pub(super) height: f64,
    sizes: [f64; 2],
    /// The weights of d(A, C) and d(B, C), of their absolute difference, and the constant term.
    alpha: [f64; 2],
    gamma: f64,
    constant: f64,
}

/// The forms that the recurrence takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Greater,
    /// A weighted mean, written so that equal distances stay exactly equal.
    Mean,
    Ward,
    General,
}

impl Linkage {
    #[inline(always)]
    pub(super) fn form(self) -> Form {
        match self {
            Self::Complete => Form::Greater,
            Self::Average | Self::AverageSquared | Self::Weighted => Form::Mean,
            Self::Ward => Form::Ward,
            _ => Form::General,
        }
    }

    #[inline(always)]
    pub(super) fn union(self, height: f64, sizes: [f64; 2]) -> Union {
        let shares = sizes.map(|size| size / (sizes[0] + sizes[1]));
        let (alpha, beta, gamma) = match self {
            Self::Weighted => ([0.5; 2], 0.0, 0.0),
            Self::Centroid => (shares, -shares[0] * shares[1], 0.0),
            Self::Median => ([0.5; 2], -0.25, 0.0),
            Self::Flexible { beta } => ([(1.0 - beta) / 2.0; 2], beta, 0.0),
            Self::LanceWilliams { alpha, beta, gamma } => (alpha, beta, gamma),
            _ => (shares, 0.0, 0.0),
        };
        Union { height, sizes, alpha, gamma, constant: beta * height }
    }
}

impl Union {
    #[inline(always)]
    pub(super) fn size(&self) -> f64 {
        self.sizes[0] + self.sizes[1]
    }

    /// d(A ∪ B, C), from d(A, C), d(B, C) and the size of C.
    #[inline(always)]
    pub(super) fn distance(&self, form: Form, to_a: f64, to_b: f64, size: f64) -> f64 {
        match form {
            Form::Greater => std::hint::select_unpredictable(to_a > to_b, to_a, to_b),
            Form::Mean => to_a + self.alpha[1] * (to_b - to_a),
            Form::Ward => {
                let [a, b] = self.sizes;
                ((a + size) * to_a + (b + size) * to_b - size * self.height) / (a + b + size)
            }
            Form::General => {
                let mean = self.alpha[0] * to_a + self.alpha[1] * to_b;
                mean + self.constant + self.gamma * (to_a - to_b).abs()
            }
        }
    }
}
