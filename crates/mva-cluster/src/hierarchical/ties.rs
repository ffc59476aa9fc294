//! Whether a cut depends on how ties among the distances were broken.

use mva_core::DEFAULT_SEED;
use mva_linalg::random_stream;
use rand::RngExt;

use super::Hierarchical;
use crate::{Distances, Error, Linkage, Objects, Warning, adjusted_rand_index};

/// Heights that agree to this share of their size are tied, whatever rounding made of them.
const TIED: f64 = 1e-12;

/// The largest share by which a distance is changed to break its ties. That is far above rounding,
/// and far below the precision of any measurement.
const JITTER: f64 = 1e-9;

/// A tie need not show as two equal heights, so trees of this few objects are always grown again.
const FEW: usize = 100;

/// Growing a tree again takes its distance matrix, so it is done for no more objects than this.
const MOST_REGROWN: usize = 3000;

fn are_tied(a: f64, b: f64) -> bool {
    a > 0.0 && (a - b).abs() <= TIED * a
}

impl Hierarchical {
    /// The warning that tied distances, as between ratings, make this cut one of several.
    ///
    /// That is so if the cut falls between two merges of one height. Ties lower in the tree can
    /// change it too, so the tree is grown again up to eight times with the ties broken at random.
    /// One of more than 3,000 objects is only checked for how many of its heights are tied.
    pub fn tie_warning<'a>(
        &self,
        objects: impl Into<Objects<'a>>,
        clusters: usize,
    ) -> Result<Option<Warning>, Error> {
        self.find_ties(&objects.into(), clusters)
    }

    fn find_ties(&self, objects: &Objects<'_>, clusters: usize) -> Result<Option<Warning>, Error> {
        let (n, measure, heights) = (self.n(), self.recognize(objects)?, self.heights());
        Error::check_clusters(clusters, n)?;
        // A cut that separates identical objects has a warning of its own.
        if clusters == 1 || clusters == n || heights[n - clusters] == 0.0 {
            return Ok(None);
        }
        if are_tied(heights[n - clusters - 1], heights[n - clusters]) {
            return Ok(Some(Warning::ArbitraryCut { clusters, agreement: None }));
        }
        // The clusters of single linkage are those connected below a height, in whatever order.
        if self.linkage == Linkage::Single {
            return Ok(None);
        }
        let tied = heights.array_windows().filter(|&&[a, b]| are_tied(a, b)).count();
        if n > MOST_REGROWN {
            let merges = heights.iter().filter(|&&height| height > 0.0).count();
            return Ok((2 * tied >= merges).then_some(Warning::ManyTies { tied, merges }));
        }
        if tied == 0 && n > FEW {
            return Ok(None);
        }
        let distances = match objects {
            Objects::Data(data) => measure.computed(data)?.0.into_condensed()?,
            Objects::Distances(distances) => distances.condensed().to_vec(),
        };
        let labels = self.cut(clusters)?;
        for trial in 0..(2 * MOST_REGROWN / n).min(8) {
            let mut random = random_stream(DEFAULT_SEED, trial as u64);
            let jittered = distances.iter().map(|d| d * (1.0 + JITTER * random.random::<f64>()));
            let jittered = Distances::trusted(jittered.collect(), n, None);
            let other = Self::builder().linkage(self.linkage).fit(&jittered)?.cut(clusters)?;
            if other != labels {
                let agreement = Some(adjusted_rand_index(&labels, &other)?);
                return Ok(Some(Warning::ArbitraryCut { clusters, agreement }));
            }
        }
        Ok(None)
    }
}
