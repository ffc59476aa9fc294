//! From a file to its principal components, within one process on both sides.
//!
//! A problem's layout chooses between the two usual ways of writing each format.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use faer::MatRef;
use mva_io::{Batch, Options, Progress, Selection, Source};
use mva_pca::{Moments, Names, Pca};
use npyz::{Order, WriterBuilder};
use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::DoubleType;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

type Writer = fn(&Path, MatRef<'_, f64>) -> Result<()>;

pub(crate) fn jobs() -> Vec<Job> {
    let job = |format: &'static str, write: Writer| {
        let allow = |Shape { n, p, .. }| n > p && n * p <= 10_000_000;
        Job::new(format!("files/{format}"), move |case| components(case, format, write))
            .sweep(Shapes { n: 20..=5_000_000, p: 2..=500, k: 0..=0, allow })
    };
    vec![
        job("csv", |path, x| write_csv(path, x, is_row_major(x).then_some(6)))
            .peer(Peer::python("polars", "polars_csv"))
            .peer(Peer::python("pyarrow", "pyarrow_csv"))
            .peer(Peer::python("numpy", "numpy_csv").only(|s| s.n * s.p <= 100_000)),
        job("parquet", write_parquet)
            .peer(Peer::python("polars", "polars_parquet"))
            .peer(Peer::python("pyarrow", "pyarrow_parquet")),
        job("npy", write_npy).peer(Peer::python("numpy", "numpy_mapped")),
    ]
}

fn components(case: &mut Case, format: &str, write: Writer) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let path = case.file(&format!("data.{format}"));
    write(&path, case.data().points(n, p).view())?;
    case.command_on_file(&format!("pca --no-standardize data.{format}"));
    let pca = case.time(|| -> Result<Pca> {
        let source = Source::open(&path, &Options::default())?;
        let numbers = source.numeric_columns();
        let selection = Selection { numbers, is_summed: true, ..Selection::default() };
        let mut all = Moments::empty(Names::numbered(p));
        let map = |batch: Batch| anyhow::Ok(Moments::new(batch.numbers())?);
        source.scan(&selection, &Progress::default(), map, |part| Ok(all.merge(&part)?))?;
        Ok(Pca::builder().standardize(false).fit_moments(&all)?)
    })?;
    case.agree("variances", pca.variances(), 1e-9);
    Ok(())
}

fn is_row_major(x: MatRef<'_, f64>) -> bool {
    x.col_stride() == 1
}

/// Without a number of `decimals`, every digit is written.
pub(super) fn write_csv(path: &Path, x: MatRef<'_, f64>, decimals: Option<usize>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let names: Vec<_> = (1..=x.ncols()).map(|j| format!("x{j}")).collect();
    writeln!(file, "{}", names.join(","))?;
    for row in x.row_iter() {
        for (j, value) in row.iter().enumerate() {
            let end = if j + 1 == names.len() { '\n' } else { ',' };
            match decimals {
                Some(decimals) => write!(file, "{value:.decimals$}{end}")?,
                None => write!(file, "{value}{end}")?,
            }
        }
    }
    Ok(file.flush()?)
}

/// With Snappy and dictionaries in large groups, like pyarrow, or with Zstandard, like Polars.
fn write_parquet(path: &Path, x: MatRef<'_, f64>) -> Result<()> {
    let (compression, group_rows) = match is_row_major(x) {
        true => (Compression::SNAPPY, 1 << 20),
        false => (Compression::ZSTD(ZstdLevel::try_new(3)?), 125_000),
    };
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_dictionary_enabled(is_row_major(x));
    let fields: String = (1..=x.ncols()).map(|j| format!("optional double x{j};")).collect();
    let schema = Arc::new(parse_message_type(&format!("message table {{ {fields} }}"))?);
    let mut file =
        SerializedFileWriter::new(File::create(path)?, schema, properties.build().into())?;
    for start in (0..x.nrows()).step_by(group_rows) {
        let mut group = file.next_row_group()?;
        for values in x.get(start..x.nrows().min(start + group_rows), ..).col_iter() {
            let values: Vec<f64> = values.iter().copied().collect();
            let mut column = group.next_column()?.context("a column is absent")?;
            column.typed::<DoubleType>().write_batch(
                &values,
                Some(&vec![1; values.len()]),
                None,
            )?;
            column.close()?;
        }
        group.close()?;
    }
    file.close()?;
    Ok(())
}

/// In one write, like NumPy: that decides the size of the pages in which the system keeps it.
fn write_npy(path: &Path, x: MatRef<'_, f64>) -> Result<()> {
    let (order, lanes) =
        if is_row_major(x) { (Order::C, x.transpose()) } else { (Order::Fortran, x) };
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::<f64>::new().default_dtype().order(order);
    let shape = [x.nrows() as u64, x.ncols() as u64];
    let mut writer = options.shape(&shape).writer(&mut bytes).begin_nd()?;
    writer.extend(lanes.col_iter().flat_map(|lane| lane.iter().copied()))?;
    writer.finish()?;
    Ok(fs::write(path, bytes)?)
}
