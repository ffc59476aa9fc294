#![doc = include_str!("../README.md")]

mod budget;
mod centred;
mod cholesky;
pub mod distance;
mod eigen;
pub mod elementary;
mod gram;
mod jacobi;
pub mod layout;
mod leading;
mod lookahead;
mod memory;
mod memory_check;
mod moments;
mod orthonormal;
mod panel;
mod product;
mod projection;
mod random;
mod residuals;
mod row_qr;
mod rows;
mod semidefinite;
mod sign;
pub mod simd;
mod small_inverse;
mod svd;
mod thin;
mod threads;
mod whitening;

pub use budget::{lanczos_may_pay, leading_eigen, leading_eigen_if_quicker};
pub use centred::Centred;
pub use cholesky::Cholesky;
pub use eigen::{Eigen, eigen, eigenvalues, graded_eigen, partial_eigen};
pub use faer;
pub use leading::{Operator, leading_eigen_of, leading_eigen_within};
pub use memory::{as_row_major_slice, zeroed_buffer, zeroed_matrix};
pub use memory_check::check_memory;
pub use moments::{ClassMoments, ColumnMoments, Moments};
pub use mva_core::{Classes, Covariance, Data, DataError, DataWarning, Names};
pub use orthonormal::orthonormalize;
pub use product::{
    cross_product, multiply, multiply_add, multiply_subtract, product, to_correlation,
};
pub use projection::{project, project_back};
pub use random::{Random, random_stream};
pub use residuals::{Margins, NO_INERTIA, Residuals, adjusted_residual};
pub use row_qr::RowQr;
pub use rows::{for_each_part, map_row_blocks, row_square_sums};
pub use semidefinite::{semidefinite, with_least_eigenvalue};
pub use sign::{axis_sign, fix_signs};
pub use small_inverse::invert_transposed;
pub use svd::{Svd, svd};
pub use threads::{map_parts, threads_for};
pub use whitening::Whitening;
