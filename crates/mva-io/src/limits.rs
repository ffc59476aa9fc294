//! The sizes past which a file is refused.

/// The most columns in a file.
pub const COLUMNS: usize = 2_000_000;
/// The most bytes in one cell of text.
pub const CELL_BYTES: usize = 1 << 20;
/// The most bytes in one row of text.
pub const ROW_BYTES: usize = 64 << 20;
/// The most bytes that a sheet may unpack to.
pub const SHEET_BYTES: usize = 2 << 30;
/// The most cells from the first to the last in the sheets of an xls or ods workbook, empty ones
/// included, and the most that merged cells may cover in any sheet.
pub const SHEET_CELLS: usize = 20_000_000;
/// The bytes that any compressed file or workbook may unpack to.
pub const UNPACKED_BYTES: u64 = 256 << 20;
/// Past [`UNPACKED_BYTES`], the most bytes that it may unpack to for each of its own.
pub const UNPACKED_RATIO: u64 = 200;

/// The most bytes that so many `packed` ones may unpack to.
pub(crate) fn unpacked_bytes(packed: u64) -> u64 {
    packed.saturating_mul(UNPACKED_RATIO).max(UNPACKED_BYTES)
}
