//! Lines of CSV, in which only text is searched for what needs quotes.

use core::fmt::NumBuffer;

use mva_core::summary::spreadsheet_text;

/// Lines of two or more cells, in memory.
pub(super) struct Csv {
    pub(super) bytes: Vec<u8>,
    delimiter: u8,
}

impl Csv {
    pub(super) fn new(delimiter: u8) -> Self {
        Self { bytes: Vec::new(), delimiter }
    }

    /// Adds a cell that is empty, or the digits of a number.
    #[inline]
    pub(super) fn digits(&mut self, cell: &str) {
        self.bytes.extend_from_slice(cell.as_bytes());
        self.bytes.push(self.delimiter);
    }

    pub(super) fn integer(&mut self, value: usize) {
        self.digits(value.format_into(&mut NumBuffer::new()));
    }

    /// Adds a number with every digit. NaN is an empty cell.
    pub(super) fn number(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        self.digits(if value.is_nan() { "" } else { buffer.format(value) });
    }

    /// Adds a cell that a spreadsheet will not run as a formula.
    pub(super) fn text(&mut self, cell: &str) {
        let cell = spreadsheet_text(cell);
        match cell.bytes().any(|byte| byte == self.delimiter || b"\"\r\n".contains(&byte)) {
            true => self.digits(&format!("\"{}\"", cell.replace('"', "\"\""))),
            false => self.digits(&cell),
        }
    }

    pub(super) fn end_line(&mut self) {
        self.bytes.pop();
        self.bytes.push(b'\n');
    }
}
