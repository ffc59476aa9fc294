//! From rows to columns and back, a square of registers at a time.
#![allow(unsafe_code)]

use faer::{MatMut, MatRef};
use pulp::{Simd, WithSimd};

use crate::simd::dispatch;

/// Exchanges rows and columns in the square that the first `S::F64_LANES` vectors form.
#[inline(always)]
pub fn transpose_square<S: Simd>(_: S, square: &mut [S::f64s; 8]) {
    let lanes = S::F64_LANES;
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;
        // The type of the token proves that the processor has the instructions. Its number of
        // lanes does not: pulp also has portable tokens with four and eight.
        let token = std::any::TypeId::of::<S>();
        if token == std::any::TypeId::of::<pulp::x86::V4>() {
            let mut v: [__m512d; 8] = bytemuck::cast(*square);
            // SAFETY: the caller holds the token of AVX-512.
            unsafe {
                for i in [0, 2, 4, 6] {
                    let (a, b) = (v[i], v[i + 1]);
                    (v[i], v[i + 1]) = (_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b));
                }
                for (i, j) in [(0, 2), (1, 3), (4, 6), (5, 7), (0, 4), (1, 5), (2, 6), (3, 7)] {
                    let (a, b) = (v[i], v[j]);
                    v[i] = _mm512_shuffle_f64x2::<0x88>(a, b);
                    v[j] = _mm512_shuffle_f64x2::<0xdd>(a, b);
                }
            }
            *square = bytemuck::cast(v);
            return;
        }
        if token == std::any::TypeId::of::<pulp::x86::V3>() {
            let mut v: [__m256d; 8] = bytemuck::cast(*square);
            // SAFETY: the caller holds the token of AVX2.
            unsafe {
                for i in [0, 2] {
                    let (a, b) = (v[i], v[i + 1]);
                    (v[i], v[i + 1]) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
                }
                for i in [0, 1] {
                    let (a, b) = (v[i], v[i + 2]);
                    v[i] = _mm256_permute2f128_pd::<0x20>(a, b);
                    v[i + 2] = _mm256_permute2f128_pd::<0x31>(a, b);
                }
            }
            *square = bytemuck::cast(v);
            return;
        }
    }
    let numbers: &mut [f64] = bytemuck::cast_slice_mut(square);
    for i in 0..lanes {
        (0..i).for_each(|j| numbers.swap(i * lanes + j, j * lanes + i));
    }
}

/// Copies a matrix with any strides into one of the same shape whose columns are contiguous.
pub fn copy_to_columns(source: MatRef<'_, f64>, mut target: MatMut<'_, f64>) {
    assert!(source.shape() == target.shape());
    if source.col_stride() == 1 && source.row_stride() != 1 && target.row_stride() == 1 {
        dispatch(Transposition { source, target });
    } else {
        target.copy_from(source);
    }
}

struct Transposition<'a, 'b> {
    source: MatRef<'a, f64>,
    target: MatMut<'b, f64>,
}

impl WithSimd for Transposition<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { source, target } = self;
        let ((n, p), lanes) = (source.shape(), S::F64_LANES);
        let (from, down) = (source.as_ptr(), source.row_stride());
        let (to, across) = (target.as_ptr_mut(), target.col_stride());
        if n < lanes || p < lanes {
            // The inner loop takes the longer side.
            let (outer, inner) = if n < p { (n, p) } else { (p, n) };
            let (reads, writes) =
                if n < p { ([down, 1], [1, across]) } else { ([1, down], [across, 1]) };
            for a in 0..outer as isize {
                for b in 0..inner as isize {
                    // SAFETY: both offsets are those of one entry, by its matrix's own strides.
                    unsafe {
                        *to.offset(a * writes[0] + b * writes[1]) =
                            *from.offset(a * reads[0] + b * reads[1]);
                    }
                }
            }
            return;
        }
        // The last squares overlap those before them.
        for i in (0..n).step_by(lanes).map(|i| i.min(n - lanes) as isize) {
            for j in (0..p).step_by(lanes).map(|j| j.min(p - lanes) as isize) {
                let mut square = [simd.splat_f64s(0.0); 8];
                for (row, line) in (i..).zip(&mut square[..lanes]) {
                    // SAFETY: the square lies within the source, whose rows are contiguous.
                    *line =
                        unsafe { from.offset(row * down + j).cast::<S::f64s>().read_unaligned() };
                }
                transpose_square(simd, &mut square);
                for (column, line) in (j..).zip(&square[..lanes]) {
                    // SAFETY: and within the target, whose columns are.
                    unsafe {
                        to.offset(column * across + i).cast::<S::f64s>().write_unaligned(*line)
                    };
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use pulp::Simd;

    #[test]
    fn portable_tokens_transpose_their_squares_too() {
        fn check<S: Simd>(simd: S) {
            let (lanes, mut square) = (S::F64_LANES, [simd.splat_f64s(0.0); 8]);
            let numbers: &mut [f64] = bytemuck::cast_slice_mut(&mut square);
            (0..lanes * lanes).for_each(|at| numbers[at] = at as f64);
            super::transpose_square(simd, &mut square);
            let numbers: &[f64] = bytemuck::cast_slice(&square);
            let origin = |at: usize| (at % lanes * lanes + at / lanes) as f64;
            assert!((0..lanes * lanes).all(|at| numbers[at] == origin(at)));
        }
        check(pulp::Scalar128b);
        check(pulp::Scalar256b);
        check(pulp::Scalar512b);
    }

    #[test]
    fn every_shape_is_copied_and_nothing_beside_it() {
        let x = Mat::from_fn(20, 20, |i, j| (1 + i + 20 * j) as f64);
        for (n, p) in (0..19).flat_map(|n| (0..19).map(move |p| (n, p))) {
            for whole in [x.as_ref(), x.transpose(), x.transpose().reverse_rows()] {
                let mut target = Mat::zeros(20, 20);
                super::copy_to_columns(
                    whole.submatrix(1, 1, n, p),
                    target.as_mut().submatrix_mut(1, 1, n, p),
                );
                let is_inside = |i, j| (1..=n).contains(&i) && (1..=p).contains(&j);
                assert!(
                    target
                        == Mat::from_fn(20, 20, |i, j| whole[(i, j)] * f64::from(is_inside(i, j)))
                );
            }
        }
    }
}
