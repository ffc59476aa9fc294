//! How many dimensions an analysis keeps.

use crate::{Error, Warning};

/// By default all dimensions are kept if there are no more than this. Beyond it the coordinates
/// run to millions, and take far longer to find than those that anyone reads.
const MOST_IN_FULL: usize = 500;

/// The number that are then kept.
const LEADING: usize = 10;

/// The number to keep of the `most` that there are, and a warning if the default leaves some out.
pub(crate) fn choose(asked: Option<usize>, most: usize) -> Result<(usize, Option<Warning>), Error> {
    match asked.unwrap_or(most) {
        _ if asked.is_none() && most > MOST_IN_FULL => {
            Ok((LEADING, Some(Warning::LeadingDimensions { kept: LEADING, of: most })))
        }
        kept if (1..=most).contains(&kept) => Ok((kept, None)),
        asked => Err(Error::Dimensions { asked, most }),
    }
}
