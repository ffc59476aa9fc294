//! The distance tile: distances from a few points to a panel of [`WIDTH`] others.
//!
//! Lanes run across points, so the number of variables need not suit the vector width, and no
//! horizontal sums are needed. Differences are taken directly: the form |x|² − 2x′y + |y|² is no
//! faster here, and cancels for near points far from the origin. Each lane adds its variables in
//! order, so a distance is symmetric to the bit and the same on every processor.
//!
//! Everything that takes a `simd` token must be inlined into [`dispatch`](crate::simd::dispatch).

mod lanes;
mod panels;
mod tile;
mod transpose;

pub use lanes::{Lanes, Least, WIDTH};
pub use panels::Panels;
pub use tile::{Chebyshev, Kernel, Manhattan, Squared, gaps, tile, tile_with};
pub use transpose::transposed;
