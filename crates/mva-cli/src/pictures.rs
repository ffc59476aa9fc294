//! Which pictures a result has, given what the input holds. Nothing here runs unless asked for.

use anyhow::Result;
use mva::discrim::{Lda, Qda, Stepwise};
use mva::factor::FactorAnalysis;
use mva::pca::Pca;
use mva::plot::{self, Picture, Plot};

use crate::input::{Input, Rows};
use crate::options::InputKind;

type Pictures = Result<Vec<Picture>>;

/// The rows, unless the input is a matrix or moments.
fn rows(input: &Input) -> Result<Option<&Rows>> {
    (input.kind() == InputKind::Data).then(|| input.rows()).transpose()
}

/// Draws in the chosen dimensions, with rows coloured by `--group`.
pub(crate) fn draw(plot: Plot<'_, Vec<Picture>>, input: &Input) -> Pictures {
    let plot = input.options().page.view(plot).seed(input.seed());
    let group = input.loaded().and_then(Rows::group);
    Ok(group.into_iter().fold(plot, Plot::classes).draw()?)
}

pub(crate) fn pca(pca: &Pca, input: &Input) -> Pictures {
    match rows(input)? {
        Some(rows) => draw(plot::pca::pictures(pca, rows.data()), input),
        None => draw(plot::pca::pictures_without_rows(pca), input),
    }
}

pub(crate) fn factor(model: &FactorAnalysis, input: &Input) -> Pictures {
    match rows(input)? {
        Some(rows) => draw(plot::factor::pictures(model, rows.data()), input),
        None => draw(plot::factor::pictures_without_rows(model), input),
    }
}

pub(crate) fn lda(lda: &Lda, input: &Input) -> Pictures {
    match rows(input)? {
        Some(rows) => draw(plot::discrim::pictures(lda, rows.data(), rows.classes()?), input),
        None if lda.fisher().eigenvalues().is_empty() => Ok(Vec::new()),
        None => Ok(vec![input.options().page.view(plot::discrim::loadings(lda)).draw()?]),
    }
}

pub(crate) fn qda(qda: &Qda, input: &Input) -> Pictures {
    let Some(rows) = rows(input)? else { return Ok(Vec::new()) };
    draw(plot::discrim::quadratic_pictures(qda, rows.data(), rows.classes()?), input)
}

pub(crate) fn stepwise(model: &Stepwise, input: &Input) -> Pictures {
    match rows(input)? {
        Some(rows) => {
            draw(plot::discrim::stepwise_pictures(model, rows.data(), rows.classes()?), input)
        }
        None => {
            Ok(plot::discrim::steps(model).into_iter().chain(lda(model.lda(), input)?).collect())
        }
    }
}

pub(crate) fn qq(input: &Input) -> Pictures {
    let rows = input.rows()?;
    Ok(vec![match rows.group() {
        Some(classes) => plot::stats::qq_within_classes(rows.data(), classes)?,
        None => plot::stats::qq(rows.data())?,
    }])
}
