//! Serves the request in each folder that a line of input names.

mod discrim;
mod hclust;
mod kmeans;
mod pca;
#[path = "../../../src/protocol.rs"]
mod protocol;

use std::fs;

use anyhow::{Context, Result, bail};
use ndarray::{Array2, ShapeBuilder};

use crate::protocol::{DONE, REQUEST, RESPONSE, Request, Response, TIMING};

type Answer = Vec<(&'static str, Vec<f64>)>;

/// The inputs and the stopwatch of one peer function.
struct Case {
    request: Request,
    seconds: f64,
}

impl Case {
    /// Reads a matrix, in the layout that mva had it in.
    fn matrix(&self, name: &str) -> Result<Array2<f64>> {
        let form = self.request.inputs.get(name).with_context(|| format!("no input {name}"))?;
        let values = bytemuck::pod_collect_to_vec(&fs::read(name)?);
        Ok(Array2::from_shape_vec((form.rows, form.columns).set_f(form.column_major), values)?)
    }

    fn param<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        Ok(T::deserialize(
            self.request.params.get(name).with_context(|| format!("no parameter {name}"))?,
        )?)
    }

    /// Keeps the best time of the call, and returns its last result.
    fn time<T, E: Into<anyhow::Error>>(&mut self, call: impl FnMut() -> Result<T, E>) -> Result<T> {
        fs::write(TIMING, "")?;
        let unmark = || fs::remove_file(TIMING).expect("the marker was just written");
        let (seconds, result) = self.request.repeat.best(call, unmark).map_err(Into::into)?;
        self.seconds = seconds;
        Ok(result)
    }
}

fn version(package: &str) -> Option<&'static str> {
    let entry = format!("name = \"{package}\"\nversion = \"");
    include_str!("../Cargo.lock").rsplit_once(&entry)?.1.split('"').next()
}

fn main() -> Result<()> {
    for folder in std::io::stdin().lines() {
        std::env::set_current_dir(folder?)?;
        serve()?;
        fs::write(DONE, "")?;
    }
    Ok(())
}

fn serve() -> Result<()> {
    let request: Request = serde_json::from_slice(&fs::read(REQUEST)?)?;
    let peer = match request.function.as_str() {
        "kodama_linkage" => hclust::kodama_linkage,
        "linfa_default" => kmeans::linfa_default,
        "linfa_predict" => kmeans::linfa_predict,
        "smartcore_default" => kmeans::smartcore_default,
        "linfa_fit" => pca::linfa_fit,
        "linfa_lloyd" => kmeans::linfa_lloyd,
        "smartcore_fit" => pca::smartcore_fit,
        "smartcore_lda" => discrim::smartcore_lda,
        "smartcore_lda_transform" => discrim::smartcore_lda_transform,
        other => bail!("there is no Rust peer {other}"),
    };
    let version = version(&request.package).context("the package is not a dependency")?.into();
    let mut case = Case { request, seconds: f64::INFINITY };
    let answer = peer(&mut case)?.into_iter();
    let answer = answer.map(|(name, values)| (name.into(), values.into_iter().map(Some).collect()));
    let response = Response { version, seconds: case.seconds, answer: answer.collect() };
    Ok(fs::write(RESPONSE, serde_json::to_vec(&response)?)?)
}
