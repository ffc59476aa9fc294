//! Runs the recipe `docs/spark.py` on a local cluster, and compares it with a single process.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{self, Run};
use crate::workspace::Workspace;

const ROWS: usize = 60_000;
const TOLERANCE: f64 = 1e-10;
/// Two worker processes, each with one core and 1 GB, and partitions small enough to be many.
const CLUSTER: &str = "--master local-cluster[2,1,1024] --conf spark.ui.enabled=false \
    --conf spark.log.level=ERROR --conf spark.sql.files.maxPartitionBytes=1m";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder of the `mva` to try [default: a release build]
    #[arg(long, value_name = "FOLDER")]
    bin: Option<PathBuf>,
}

pub(crate) fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let bin = match &options.bin {
        Some(folder) => folder.canonicalize()?,
        None => {
            workspace.cargo("build --release --package mva-cli").run()?;
            workspace.target.join("release")
        }
    };
    let python = dirs::cache_dir().context("there is no cache folder")?.join("mva-peers/spark");
    if !python.join("bin/spark-submit").exists() {
        workspace.command("python3", "-m venv").arg(&python).run()?;
        shell::command(".", python.join("bin/pip"), "install --quiet pyspark==4.3.0").run()?;
    }
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("data.csv"), data()?)?;

    let path = env::var_os("PATH").unwrap_or_default();
    let path = [bin.clone(), python.join("bin")].into_iter().chain(env::split_paths(&path));
    shell::command(&folder, python.join("bin/spark-submit"), CLUSTER)
        .arg(workspace.root.join("docs/spark.py"))
        .args(["data.csv", "parts.moments", "class"])
        .env("PATH", env::join_paths(path)?)
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .env("SPARK_LOCAL_HOSTNAME", "localhost")
        // A local cluster cannot find this out from the layout that pip installs.
        .env("SPARK_SCALA_VERSION", "2.13")
        .run()?;
    let partitions = fs::read_to_string(folder.path().join("parts.moments"))?.lines().count();
    ensure!(partitions > 2, "Spark made only {partitions} partitions");

    let mva = |words: String| -> Result<Value> {
        let output = shell::command(&folder, bin.join("mva"), &words).arg("--json").read()?;
        Ok(serde_json::from_str(&output)?)
    };
    for (command, options, keys) in [
        ("moments", "--group class", ["/n", "/sizes", "/means"].as_slice()),
        ("pca", "", &["/variances", "/axes"]),
        ("lda", "--group class --cv none", &["/fisher/eigenvalues", "/fisher/coefficients"]),
    ] {
        let single = mva(format!("{command} data.csv {options}"))?;
        let merged = mva(format!("{command} parts.moments --input moments {options}"))?;
        for key in keys {
            let [single, merged] = [&single, &merged].map(|all| all.pointer(key).map(numbers));
            let (single, merged) = single.zip(merged).with_context(|| format!("no {key}"))?;
            let size = single.iter().fold(0.0, |size, value| value.abs().max(size));
            let gap = single.iter().zip(&merged).fold(0.0, |gap, (a, b)| (a - b).abs().max(gap));
            eprintln!("{command} {key}: {partitions} partitions differ by {:.1e}", gap / size);
            ensure!(single.len() == merged.len() && gap / size <= TOLERANCE, "they do not agree");
        }
    }
    Ok(())
}

/// Sorted classes, so that a partition lacks some; a large offset; and a few missing values.
fn data() -> Result<String> {
    let mut text = "a,b.c,far away,class\n".to_owned();
    for row in 0..ROWS {
        let class = 3 * row / ROWS;
        let [u, v, w] = [1.1, 2.3, 3.7].map(|frequency: f64| (frequency * row as f64).sin());
        let a = if row % 1000 == 7 { "NA".into() } else { (u + class as f64).to_string() };
        let (b, far) = (0.5 * u + v + (class % 2) as f64, 1e9 + w + 0.2 * v);
        writeln!(text, "{a},{b},{far},\"kind, {class}\"")?;
    }
    Ok(text)
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => Vec::from_iter(value.as_f64()),
    }
}
