//! Large buffers: refused if they cannot fit, and on huge pages where they do.
#![allow(unsafe_code)]

use faer::Mat;
use mva_core::DataError;

use crate::lookahead::LINE;
use crate::memory_check::{check_memory, too_large};
use crate::{map_parts, threads_for};

const HUGE_PAGE: usize = 2 << 20;

/// `len` zeros, described as `what`. The pages are not touched until they are written.
pub fn zeroed_buffer(len: usize, what: &str) -> Result<Vec<f64>, DataError> {
    check_memory(len as u128, what)?;
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| too_large(len as u128, what))?;
    advise_huge_pages(buffer.as_mut_ptr(), len);
    Ok(buffer)
}

/// A matrix of zeros, described as `what`. A large one is filled by all threads.
pub fn zeroed_matrix(rows: usize, columns: usize, what: &str) -> Result<Mat<f64>, DataError> {
    // SAFETY: each part is within the matrix, and together they cover it.
    unsafe { new_matrix(rows, columns, what, &|start, len| start.write_bytes(0, len)) }
}

/// A matrix, described as `what`, whose pages are in place but whose entries are not yet written.
///
/// # Safety
///
/// No entry may be read, or referred to, before it is written.
pub(crate) unsafe fn unwritten_matrix(
    rows: usize,
    columns: usize,
    what: &str,
) -> Result<Mat<f64>, DataError> {
    const PAGE: usize = 512;
    // Threads that fill rows would meet on every page, and each would wait for it.
    let touch = |start: *mut f64, len| {
        // SAFETY: the offsets are within the part.
        (0..len).step_by(PAGE).for_each(|at| unsafe { start.add(at).write(0.0) })
    };
    // SAFETY: the caller promises it.
    unsafe { new_matrix(rows, columns, what, &touch) }
}

/// A small matrix of zeros, or a large one whose parts all threads have given to `prepare`.
///
/// # Safety
///
/// An entry that `prepare` leaves unwritten must be written before it is read.
unsafe fn new_matrix(
    rows: usize,
    columns: usize,
    what: &str,
    prepare: &(dyn Fn(*mut f64, usize) + Sync),
) -> Result<Mat<f64>, DataError> {
    let values = rows as u128 * columns as u128;
    if values < 1 << 12 {
        return Ok(Mat::zeros(rows, columns));
    }
    check_memory(values, what)?;
    let mut matrix = Mat::<f64>::new();
    matrix.try_reserve(rows, columns).map_err(|_| too_large(values, what))?;
    let len = matrix.col_stride() as usize * (columns - 1) + rows;
    advise_huge_pages(matrix.as_ptr_mut(), len);
    let address = matrix.as_ptr_mut().expose_provenance();
    map_parts(len, threads_for(8 * len), |part| {
        let start = std::ptr::with_exposed_provenance_mut::<f64>(address);
        prepare(start.wrapping_add(part.start), part.len());
    });
    // SAFETY: the capacity was reserved, and the caller answers for the entries.
    unsafe { matrix.set_dims(rows, columns) };
    Ok(matrix)
}

/// Numbers that start on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(crate) struct Aligned {
    storage: Vec<f64>,
    start: usize,
}

impl Aligned {
    pub(crate) fn zeros(len: usize) -> Self {
        let mut storage = vec![0.0; len + LINE];
        advise_huge_pages(storage.as_mut_ptr(), len);
        Self { start: storage.as_ptr().align_offset(8 * LINE).min(LINE), storage }
    }

    #[inline(always)]
    pub(crate) fn get(&mut self) -> &mut [f64] {
        let len = self.storage.len() - LINE;
        &mut self.storage[self.start..][..len]
    }
}

/// The entries of a matrix, if its rows lie one after another in memory.
pub fn as_row_major_slice(x: faer::MatRef<'_, f64>) -> Option<&[f64]> {
    let (n, p) = x.shape();
    let is_packed = n * p > 0 && (p == 1 || x.col_stride() == 1) && x.row_stride() == p as isize;
    // SAFETY: with these strides the view borrows exactly the n·p entries from its first on.
    is_packed.then(|| unsafe { std::slice::from_raw_parts(x.as_ptr(), n * p) })
}

/// Faulting in 4 KB pages takes longer than computing most results that are stored in them.
fn advise_huge_pages(start: *mut f64, len: usize) {
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let bytes = (8 * len).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies within the allocation, and the advice changes no contents.
        unsafe {
            libc::madvise(start.byte_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE);
        }
    }
}
