//! Turning rows into lanes, and back.

/// A 4 × 4 block with its rows and columns exchanged.
#[inline(always)]
#[allow(unsafe_code)]
pub fn transposed(rows: [[f64; 4]; 4]) -> [[f64; 4]; 4] {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{__m128d, _mm_unpackhi_pd as high, _mm_unpacklo_pd as low};
            let [a, b, c, d]: [[__m128d; 2]; 4] = bytemuck::cast(rows);
            // SAFETY: these are shuffles of registers, and SSE2 is part of x86-64.
            bytemuck::cast(unsafe {
                [
                    [low(a[0], b[0]), low(c[0], d[0])],
                    [high(a[0], b[0]), high(c[0], d[0])],
                    [low(a[1], b[1]), low(c[1], d[1])],
                    [high(a[1], b[1]), high(c[1], d[1])],
                ]
            })
        }
        _ => std::array::from_fn(|j| rows.map(|row| row[j])),
    }
}
