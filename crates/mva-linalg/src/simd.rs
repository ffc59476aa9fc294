//! The choice of instruction set, made once at run time.
//!
//! A kernel is written once against [`pulp::Simd`]. Whatever it calls must be `#[inline(always)]`,
//! or that part is compiled for the baseline processor.

use std::sync::LazyLock;

pub use pulp;
use pulp::{Arch, Simd, WithSimd};

/// The best instruction set, unless `MVA_SIMD` is `avx2` or `scalar`, which tests the other paths.
static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("MVA_SIMD").as_deref() {
    Ok("scalar") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

/// Runs a kernel on the chosen instruction set.
#[inline]
pub fn dispatch<Kernel: WithSimd>(kernel: Kernel) -> Kernel::Output {
    ARCH.dispatch(kernel)
}

/// Runs plain loops, in an `#[inline(always)]` closure, compiled for the chosen instruction set.
#[inline]
pub fn vectorized<T>(loops: impl FnOnce() -> T) -> T {
    dispatch(loops)
}

/// The inner product of two equally long slices, inside a kernel.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
    let ((a_fours, a), (b_fours, b)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f64s(a[lane], b[lane], sums[lane]);
        }
    }
    let mut sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    if !a_rest.is_empty() {
        let (a, b) = (simd.partial_load_f64s(a_rest), simd.partial_load_f64s(b_rest));
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    simd.reduce_sum_f64s(sum)
}

/// `target += factor · source`, inside a kernel.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, target: &mut [f64], factor: f64, source: &[f64]) {
    let (target, target_rest) = S::as_mut_simd_f64s(target);
    let (source, source_rest) = S::as_simd_f64s(source);
    let factors = simd.splat_f64s(factor);
    for (target, &source) in target.iter_mut().zip(source) {
        *target = simd.mul_add_e_f64s(factors, source, *target);
    }
    for (target, source) in target_rest.iter_mut().zip(source_rest) {
        *target += factor * source;
    }
}

/// `target += Σ factors[k] · column k`, inside a kernel. Column k starts at `columns[k * stride]`,
/// and the length of `target` is a multiple of 8.
#[inline(always)]
pub fn add_combination<S: Simd>(
    simd: S,
    target: &mut [f64],
    factors: &[f64],
    columns: &[f64],
    stride: usize,
) {
    #[inline(always)]
    fn add<S: Simd, const V: usize>(
        simd: S,
        target: &mut [S::f64s],
        factors: &[f64],
        columns: &[f64],
        stride: usize,
    ) -> usize {
        let mut sums = [target[0]; V];
        sums.copy_from_slice(&target[..V]);
        for (k, &factor) in factors.iter().enumerate() {
            let column = S::as_simd_f64s(&columns[k * stride..k * stride + V * S::F64_LANES]).0;
            for v in 0..V {
                sums[v] = simd.mul_add_e_f64s(simd.splat_f64s(factor), column[v], sums[v]);
            }
        }
        target[..V].copy_from_slice(&sums);
        V
    }
    debug_assert!(target.len().is_multiple_of(8));
    let (target, mut done) = (S::as_mut_simd_f64s(target).0, 0);
    while done < target.len() && !factors.is_empty() {
        let (rest, columns) = (&mut target[done..], &columns[done * S::F64_LANES..]);
        done += match rest.len() {
            1 => add::<S, 1>(simd, rest, factors, columns, stride),
            2 => add::<S, 2>(simd, rest, factors, columns, stride),
            3 => add::<S, 3>(simd, rest, factors, columns, stride),
            4 | 5 => add::<S, 4>(simd, rest, factors, columns, stride),
            6 => add::<S, 6>(simd, rest, factors, columns, stride),
            7 => add::<S, 7>(simd, rest, factors, columns, stride),
            _ => add::<S, 8>(simd, rest, factors, columns, stride),
        };
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch(address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// A 4 × 4 block of single-precision numbers with its rows and columns exchanged.
#[inline(always)]
#[allow(unsafe_code)]
pub fn transposed(rows: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    cfg_select! {
        target_arch = "x86_64" => {
            let [mut a, mut b, mut c, mut d]: [std::arch::x86_64::__m128; 4] = bytemuck::cast(rows);
            // SAFETY: these are shuffles of registers, and SSE is part of x86-64.
            unsafe { std::arch::x86_64::_MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
            bytemuck::cast([a, b, c, d])
        }
        _ => std::array::from_fn(|j| rows.map(|row| row[j])),
    }
}
