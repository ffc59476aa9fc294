//! Hierarchical clustering.

use anyhow::{Result, anyhow};

use crate::{Answer, Case};

/// Takes `x` and the parameter `linkage`; gives a sample of the sorted `heights`. kodama starts
/// from distances and overwrites them, so its time includes making them or, if `given`, a copy.
pub(crate) fn kodama_linkage(case: &mut Case) -> Result<Answer> {
    let x = case.matrix("x")?.as_standard_layout().into_owned();
    let rows: Vec<_> = x.as_slice().expect("the layout is standard").chunks(x.ncols()).collect();
    let linkage: String = case.param("linkage")?;
    let is_squared = linkage == "average-squared";
    let name = linkage.trim_end_matches("-squared");
    let method = name.parse().map_err(|_| anyhow!("kodama has no {linkage} linkage"))?;
    let measure = || {
        let mut distances = Vec::with_capacity(rows.len() * (rows.len() - 1) / 2);
        for (i, a) in rows.iter().enumerate() {
            let squared = |b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
            let later = rows[i + 1..].iter().map(|b| squared(b));
            match is_squared {
                true => distances.extend(later),
                false => distances.extend(later.map(f64::sqrt)),
            }
        }
        distances
    };
    let given = case.param::<bool>("given")?.then(measure);
    let tree = case.time(|| {
        let mut distances = given.clone().unwrap_or_else(measure);
        anyhow::Ok(kodama::linkage(&mut distances, rows.len(), method))
    })?;
    let mut heights: Vec<_> = tree.steps().iter().map(|step| step.dissimilarity).collect();
    if is_squared {
        heights.iter_mut().for_each(|height| *height = height.sqrt());
    }
    heights.sort_by(f64::total_cmp);
    let shared = &heights[case.param::<usize>("from")?..case.param("to")?];
    let thinned = shared.iter().rev().step_by(shared.len().div_ceil(1000));
    Ok(vec![("heights", thinned.copied().collect())])
}
