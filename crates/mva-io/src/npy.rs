//! NumPy's array format, memory-mapped.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use half::f16;
use memmap2::Mmap;
use mva_core::Progress;
use mva_core::faer::MatRef;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;

use crate::batch::{Lines, Numbers, are_finite};
use crate::source::Schema;
use crate::{Batch, Column, Error, Kind, Options, Selection, Texts, pipeline};

const BATCH_BYTES: usize = 1 << 20;
const LEAST_BATCH_ROWS: usize = 512;
/// Sums cost as much to start and to merge as some hundred rows, so they get larger batches.
const SUMMED_BATCHES: usize = 8;
/// NumPy itself refuses a header of more than 10,000 bytes.
const HEADER_BYTES: usize = 10_000;

/// An array of one or two dimensions, whose bytes are known to be in the file.
#[derive(Clone, Debug)]
pub(crate) struct Npy {
    map: Arc<Mmap>,
    offset: usize,
    n: usize,
    p: usize,
    order: Order,
    item_bytes: usize,
    decode: fn(&[u8]) -> f64,
    /// Whether the items are aligned doubles in this machine's byte order.
    is_native: bool,
    is_single: bool,
    /// Whether any column has codes for a missing value.
    has_codes: bool,
}

/// Part of an array of native doubles.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    array: Npy,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Window {
    pub(crate) fn view(&self) -> MatRef<'_, f64> {
        let Npy { ref map, offset, n, p, order, .. } = self.array;
        let values = bytemuck::cast_slice(&map[offset..][..n * p * size_of::<f64>()]);
        let whole = match order {
            Order::C => MatRef::from_row_major_slice(values, n, p),
            Order::Fortran => MatRef::from_column_major_slice(values, n, p),
        };
        whole.get(self.rows.clone(), self.columns.clone())
    }
}

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("npy", why)
}

fn decoder(kind: TypeChar, bytes: u64, is_big: bool) -> Option<fn(&[u8]) -> f64> {
    macro_rules! from {
        ($item:ty) => {
            Some(match is_big {
                true => |b| b.try_into().map_or(f64::NAN, |b| <$item>::from_be_bytes(b) as f64),
                false => |b| b.try_into().map_or(f64::NAN, |b| <$item>::from_le_bytes(b) as f64),
            })
        };
    }
    match (kind, bytes) {
        (TypeChar::Float, 8) => from!(f64),
        (TypeChar::Float, 2) if is_big => {
            Some(|b| b.try_into().map_or(f64::NAN, |b| f16::from_be_bytes(b).into()))
        }
        (TypeChar::Float, 2) => {
            Some(|b| b.try_into().map_or(f64::NAN, |b| f16::from_le_bytes(b).into()))
        }
        (TypeChar::Float, 4) => from!(f32),
        (TypeChar::Int, 8) => from!(i64),
        (TypeChar::Int, 4) => from!(i32),
        (TypeChar::Int, 2) => from!(i16),
        (TypeChar::Int, 1) => from!(i8),
        (TypeChar::Uint, 8) => from!(u64),
        (TypeChar::Uint, 4) => from!(u32),
        (TypeChar::Uint, 2) => from!(u16),
        (TypeChar::Uint | TypeChar::Bool, 1) => from!(u8),
        _ => None,
    }
}

/// Reads the header, and leaves `bytes` at the data.
fn header(bytes: &mut &[u8]) -> Result<NpyHeader, Error> {
    // The library allocates the length that the file claims, and multiplies out its shape.
    let length = match *bytes {
        [_, _, _, _, _, _, 1, _, a, b, ..] => u32::from_le_bytes([*a, *b, 0, 0]),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => u32::from_le_bytes([*a, *b, *c, *d]),
        _ => u32::MAX,
    };
    if length as usize > HEADER_BYTES.min(bytes.len()) {
        return Err(malformed("its header is damaged"));
    }
    crate::error::guard("npy", || NpyHeader::from_reader(bytes).map_err(malformed))
}

impl Npy {
    pub(crate) fn open(file: &File, options: &Options, schema: &mut Schema) -> Result<Self, Error> {
        #[allow(unsafe_code)]
        // SAFETY: the map is only read, and any bits are a valid number. As with every mapped file,
        // another process must not shorten it meanwhile.
        let map = Arc::new(unsafe { Mmap::map(file) }?);
        let mut data = &map[..];
        let header = header(&mut data)?;
        let unsupported =
            || malformed(format!("its items are {}, not real numbers", header.dtype().descr()));
        let DType::Plain(item) = header.dtype() else { return Err(unsupported()) };
        let is_big = item.endianness() == Endianness::Big;
        let decode =
            decoder(item.type_char(), item.size_field(), is_big).ok_or_else(unsupported)?;
        let (n, p) = match *header.shape() {
            [n] => (n, 1),
            [n, p] => (n, p),
            ref shape => return Err(malformed(format!("it has {} dimensions", shape.len()))),
        };
        let bytes = n.checked_mul(p).and_then(|items| items.checked_mul(item.size_field()));
        if bytes.is_none_or(|bytes| bytes > data.len() as u64) {
            let has = data.len();
            return Err(malformed(format!(
                "it claims {n} by {p} numbers, but has only {has} bytes"
            )));
        }
        if n == 0 || p == 0 {
            return Err(Error::Empty);
        }
        let (n, p, item_bytes) = (n as usize, p as usize, item.size_field() as usize);
        Error::check_columns(p)?;
        let column = |j| Column::new(format!("x{}", j + 1), Kind::Numeric, j);
        schema.set_columns(Vec::from_fn(p, column), options)?;
        schema.estimated_rows = n as u64;
        let is_native = (item.type_char(), item_bytes) == (TypeChar::Float, 8)
            && item.endianness() == Endianness::of_machine()
            && data.as_ptr().cast::<f64>().is_aligned();
        let (offset, order) = (map.len() - data.len(), header.order());
        let is_single = (item.type_char(), item_bytes) == (TypeChar::Float, 4);
        let has_codes = schema.columns.iter().any(|column| column.missing.has_codes());
        let array =
            Self { map, offset, n, p, order, item_bytes, decode, is_native, is_single, has_codes };
        for (j, column) in schema.columns.iter_mut().enumerate() {
            // A code such as −99.9 is stored as the nearest number that the type has.
            match (item.type_char(), item_bytes) {
                (TypeChar::Float, 4) => column.missing.round_codes(|code| f64::from(code as f32)),
                (TypeChar::Float, 2) => {
                    column.missing.round_codes(|code| f16::from_f64(code).into())
                }
                _ => {}
            }
            let mut start = [f64::NAN; 2];
            array.copy(&mut start, (0..n).map(|row| (row, j)));
            column.missing.blank_codes(&mut start);
            column.varies = (start[0] - start[1]).abs() > 0.0;
        }
        Ok(array)
    }

    /// Fills `to` with the numbers at `cells`.
    fn copy(&self, to: &mut [f64], cells: impl Iterator<Item = (usize, usize)>) {
        let (down, across) = if self.order == Order::C { (self.p, 1) } else { (1, self.n) };
        let items = &self.map[self.offset..][..self.n * self.p * self.item_bytes];
        let places = to.iter_mut().zip(cells.map(|(row, column)| row * down + column * across));
        match bytemuck::try_cast_slice::<u8, f64>(items) {
            Ok(values) if self.is_native => places.for_each(|(to, index)| *to = values[index]),
            _ => places.for_each(|(to, index)| {
                *to = (self.decode)(&items[index * self.item_bytes..][..self.item_bytes]);
            }),
        }
    }

    fn batch_rows(&self) -> usize {
        (BATCH_BYTES / size_of::<f64>() / self.p).max(LEAST_BATCH_ROWS)
    }

    pub(crate) fn scan<T: Send, E: From<Error> + Send>(
        &self,
        schema: &Schema,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let step = self.batch_rows() * if selection.is_summed { SUMMED_BATCHES } else { 1 };
        let pieces = (0..self.n).step_by(step).map(|start| start..self.n.min(start + step));
        // A search for gaps waits for memory, while arithmetic on the same rows hides that wait.
        let is_hopeful = AtomicBool::new(selection.is_summed);
        let work = |rows: Range<usize>| {
            let batch = || self.batch(schema, selection, rows.clone());
            let _pages = Pages::new(self, rows.clone());
            if is_hopeful.load(Ordering::Relaxed) {
                // A row without a class may be dropped, and an infinity in it would go unseen.
                let is_whole = |batch: &Batch| !batch.texts.iter().any(Texts::has_empty);
                match Some(batch()).filter(is_whole).map(&map) {
                    Some(Ok(result)) => return Ok((rows.end, result)),
                    _ => is_hopeful.store(false, Ordering::Relaxed),
                }
            }
            Ok((rows.end, map(checked(batch(), schema, selection)?)?))
        };
        pipeline::run(pieces, step * self.p * size_of::<f64>(), work, |(end, result)| {
            progress.report(end as u64, self.n as u64);
            fold(result)
        })
    }

    pub(crate) fn load(&self, schema: &Schema, selection: &Selection) -> Result<Batch, Error> {
        checked(self.batch(schema, selection, 0..self.n), schema, selection)
    }

    /// The rows, not yet [`checked`].
    fn batch(&self, schema: &Schema, selection: &Selection, rows: Range<usize>) -> Batch {
        let (n, p, columns) = (rows.len(), selection.numbers.len(), &selection.numbers);
        let are_adjacent = p > 0 && columns.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let numbers = if self.is_native && are_adjacent && !self.has_codes {
            let columns = columns[0]..columns[0] + p;
            Numbers::Mapped(Window { array: self.clone(), rows: rows.clone(), columns })
        } else {
            let mut values = vec![0.0; n * p];
            let fill = |(i, row): (usize, &mut [f64])| {
                self.copy(row, columns.iter().map(|&j| (rows.start + i, j)));
                if self.has_codes {
                    let cells = row.chunks_mut(1).zip(columns);
                    cells.for_each(|(cell, &j)| schema.columns[j].missing.blank_codes(cell));
                }
            };
            match n > self.batch_rows() {
                true => values.par_chunks_mut(p.max(1)).enumerate().for_each(fill),
                false => values.chunks_mut(p.max(1)).enumerate().for_each(fill),
            }
            Numbers::RowMajor(values)
        };
        let text = |(place, &column): (usize, &usize)| {
            // Fetched first, the values' cache misses overlap.
            let mut values = vec![0.0; n];
            self.copy(&mut values, rows.clone().map(|row| (row, column)));
            if !selection.is_copied(place) {
                schema.columns[column].missing.blank_codes(&mut values);
            }
            Texts::of_numbers(&values, self.is_single)
        };
        let texts = selection.texts.iter().enumerate().map(text).collect();
        let lines = Lines::From(rows.start as u64 + 1);
        Batch { n, p, numbers, texts, lines, incomplete: Vec::new() }
    }
}

/// Lists the incomplete rows, and refuses infinity.
fn checked(mut batch: Batch, schema: &Schema, selection: &Selection) -> Result<Batch, Error> {
    let (view, n) = (batch.numbers(), batch.n);
    let least = if view.row_stride() == 1 { LEAST_BATCH_ROWS } else { 8 };
    let step = (BATCH_BYTES / size_of::<f64>() / batch.p.max(1)).max(least);
    let doubtful = |start: usize| not_finite_rows(view, start..n.min(start + step));
    batch.incomplete = match n > step {
        true => (0..n).into_par_iter().step_by(step).flat_map_iter(doubtful).collect(),
        false => doubtful(0),
    };
    batch.refuse_infinity(schema, selection)?;
    Ok(batch)
}

/// The pages of some rows, which leave the process with this. Otherwise one thread would unmap the
/// whole file at the end.
struct Pages<'a>(&'a Mmap, Range<usize>);

impl<'a> Pages<'a> {
    fn new(array: &'a Npy, rows: Range<usize>) -> Option<Self> {
        let at = |row: usize| array.offset + row * array.p * array.item_bytes;
        let bytes = at(rows.start)..at(rows.end);
        let is_worthwhile = array.order == Order::C && bytes.len() > 2 * BATCH_BYTES;
        is_worthwhile.then(|| Self(&array.map, bytes))
    }
}

impl Drop for Pages<'_> {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        #[cfg(unix)]
        // SAFETY: the map is of a file and is never written, so a page comes back as it was.
        let _ = unsafe {
            self.0.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                self.1.start,
                self.1.len(),
            )
        };
    }
}

fn not_finite_rows(values: MatRef<'_, f64>, rows: Range<usize>) -> Vec<usize> {
    let block = values.get(rows.clone(), ..);
    let lanes = if block.row_stride() == 1 { block } else { block.transpose() };
    let mut lanes = lanes.col_iter().map(|lane| lane.try_as_col_major());
    if lanes.all(|lane| lane.is_some_and(|lane| are_finite(lane.as_slice()))) {
        return Vec::new();
    }
    rows.filter(|&row| values.row(row).iter().any(|value| !value.is_finite())).collect()
}
