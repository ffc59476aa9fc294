//! npy, Parquet and xlsx, as their own tools write them.

use std::ops::Range;

use mva_io::{Batch, Error, Kind, Options, Progress, Selection, Source};
use parquet::data_type::DoubleType;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::{fixture, options, read, refuses, try_read};

#[test]
fn arrays_of_any_order_and_type() {
    for name in ["rows.npy", "columns.npy", "big-endian-single.npy"] {
        let array = read(fixture(name));
        assert_eq!(array.numbers(), "1.5 2 -3; 4 NaN 6; 7 8 9.25; 0.5 -99 1", "{name}");
        assert_eq!((array.names(), array.batch.incomplete()), (vec!["x1", "x2", "x3"], &[1][..]));
        let coded = try_read(fixture(name), &options(|o| o.missing = vec!["-99".into()]));
        assert_eq!(coded.unwrap().batch.incomplete(), [1, 3]);
    }
    assert_eq!(read(fixture("vector.npy")).numbers(), "3; -1; 2");
    refuses(fixture("complex.npy"), &["not real numbers"]);
}

#[test]
fn doubles_are_not_copied() {
    let source = read(fixture("columns.npy")).source;
    let selection = Selection { numbers: vec![1, 2], ..Selection::default() };
    let [a, b] = [(); 2].map(|()| source.load(&selection, &Progress::default()).unwrap());
    assert_eq!(a.numbers().as_ptr(), b.numbers().as_ptr());
    assert_eq!(a.numbers()[(2, 1)], 9.25);
}

#[test]
fn a_header_that_claims_a_huge_shape_is_refused() {
    for shape in
        ["(4000000000, 3)", "(3, 4000000000)", "(9999999999999, 9999999999999)", "(0, 9999999999)"]
    {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n");
        let length = (header.len() as u16).to_le_bytes();
        let bytes =
            [b"\x93NUMPY\x01\x00".as_slice(), &length, header.as_bytes(), &[0; 96]].concat();
        assert!(try_read(bytes, &Options::default()).is_err(), "{shape}");
    }
    refuses(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", &["header is damaged"]);
}

#[test]
fn parquet_types() {
    refuses(fixture("types.parquet"), &["\"spelt\"", "\"oops\"", "row 4"]);
    let table =
        try_read(fixture("types.parquet"), &options(|o| o.missing = vec!["oops".into()])).unwrap();
    assert_eq!(
        table.numbers(),
        "1.5 0.5 4000000000 -1.25 1; NaN 1.5 1 0.05 2; 3 2.5 2 NaN 3; 4 3.5 3 10 NaN"
    );
    assert_eq!(table.texts(0), ["a", "b", "", "a"]);
    assert_eq!(table.texts(6)[0], "2024-01-01");
    assert_eq!(table.source.label_column(), Some(8));
    assert_eq!(table.texts(7), ["[1]", "[2,3]", "[]", ""]);
}

#[test]
fn parquet_kinds_rest_on_the_whole_file() {
    let table = read(fixture("late.parquet"));
    let kinds: Vec<Kind> = table.source.columns().iter().map(|column| column.kind()).collect();
    assert_eq!(kinds, [Kind::Numeric, Kind::Text, Kind::Empty, Kind::Numeric, Kind::Numeric]);
    assert!(table.numbers().starts_with("NaN -5000000000 -7; "));
    assert!(table.numbers().ends_with("; 2 NaN 7"));
}

#[test]
fn a_sheet_is_read_like_text() {
    let sheet = read(fixture("book.xlsx"));
    assert_eq!(sheet.names(), ["name", "day", "height (m)", "weight"]);
    assert_eq!(sheet.numbers(), "1.725 61.5; 1.8 NaN; 1.65 NaN");
    assert_eq!((sheet.texts(0)[0], sheet.texts(1)[0]), ("Ann \"A\", Jr", "2024-01-31"));
    assert_eq!((sheet.source.columns()[1].kind(), sheet.batch.line(0)), (Kind::Text, 4));
}

#[test]
fn sheets_are_chosen_by_name_or_number() {
    let chosen =
        |name: &str| try_read(fixture("book.xlsx"), &options(|o| o.sheet = Some(name.into())));
    assert_eq!(chosen("Other").unwrap().numbers(), "1; 2");
    assert_eq!(chosen("3").unwrap().numbers(), "1; 2");
    assert!(chosen("other").err().unwrap().to_string().contains("mean \"Other\""));
    let misplaced = Source::from_reader(&b"a\n1"[..], &options(|o| o.sheet = Some("1".into())));
    assert!(misplaced.unwrap_err().to_string().contains("does not apply"));
}

/// A cell of a large table, which has gaps in two of its rows.
fn cell(row: usize, column: usize) -> Option<f64> {
    (![7, 150_001].contains(&row) || column != 2).then(|| (8 * row + column) as f64)
}

/// Scans on `threads` threads, checks every cell, and gives the incomplete rows.
fn scan_cells(source: &Source, n: usize, threads: usize) -> Vec<u64> {
    let selection =
        Selection { numbers: source.numeric_columns(), is_summed: true, ..Selection::default() };
    let map = |batch: Batch| {
        let (first, values) = (batch.line(0) as usize - 1, batch.numbers());
        for (i, j) in (0..batch.n()).flat_map(|i| (0..values.ncols()).map(move |j| (i, j))) {
            assert_eq!(Some(values[(i, j)]).filter(|value| !value.is_nan()), cell(first + i, j));
        }
        let gaps: Vec<u64> = batch.incomplete().iter().map(|&row| batch.line(row)).collect();
        match gaps.is_empty() && !values.is_all_finite() {
            true => Err(Error::Empty),
            false => Ok((first..first + batch.n(), gaps)),
        }
    };
    let (mut done, mut all) = (0, Vec::new());
    let fold = |(rows, gaps): (Range<usize>, Vec<u64>)| {
        assert_eq!(std::mem::replace(&mut done, rows.end), rows.start);
        all.extend(gaps);
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| source.scan(&selection, &Progress::default(), map, fold)).unwrap();
    assert_eq!(done, n);
    all
}

#[test]
fn a_summed_array_is_searched_for_gaps_once_the_sum_fails() {
    let (n, p) = (250_000, 5);
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({n}, {p}), }}");
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    bytes.extend((0..n * p).flat_map(|at| cell(at / p, at % p).unwrap_or(f64::NAN).to_le_bytes()));
    let source = Source::from_reader(bytes.as_slice(), &Options::default()).unwrap();
    for threads in [1, 3] {
        assert_eq!(scan_cells(&source, n, threads), [8, 150_002]);
    }
}

#[test]
fn an_infinity_is_refused_in_a_summed_row_that_has_no_class() {
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }";
    for row in 0..3 {
        let mut cells = [[1.0, 2.0]; 3];
        cells[row] = [f64::INFINITY, f64::NAN];
        let mut bytes =
            [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
        bytes.extend(cells.as_flattened().iter().flat_map(|cell| cell.to_le_bytes()));
        let source = Source::from_reader(bytes.as_slice(), &Options::default()).unwrap();
        let selection =
            Selection { numbers: vec![0], texts: vec![1], is_summed: true, ..Selection::default() };
        let scanned = source.scan(&selection, &Progress::default(), |_| Ok::<_, Error>(()), Ok);
        let message = scanned.unwrap_err().to_string();
        assert!(message.contains(&format!("\"inf\" in row {}", row + 1)), "{message}");
    }
}

#[test]
fn row_groups_of_any_size_come_in_order() {
    let (bounds, p) = ([0, 3, 3, 900, 40_000, 160_000], 5);
    let fields: String = (0..p).map(|j| format!("optional double x{j};")).collect();
    let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    for rows in bounds.windows(2).map(|pair| pair[0]..pair[1]) {
        let mut group = file.next_row_group().unwrap();
        for j in 0..p {
            let values: Vec<f64> = rows.clone().filter_map(|i| cell(i, j)).collect();
            let levels: Vec<i16> = rows.clone().map(|i| cell(i, j).is_some().into()).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<DoubleType>().write_batch(&values, Some(&levels), None).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    let bytes = file.into_inner().unwrap();
    let source = Source::from_reader(bytes.as_slice(), &Options::default()).unwrap();
    for threads in [1, 2, 4] {
        assert_eq!(scan_cells(&source, bounds[5], threads), [8, 150_002]);
    }
}
