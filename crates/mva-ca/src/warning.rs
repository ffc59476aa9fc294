//! Doubts that do not stop an analysis.

use std::fmt;

use mva_core::quoted_list;
use mva_core::summary::number;

use crate::Side;

/// A doubt that does not stop an analysis.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// Rows or columns without counts were left out.
    Empty {
        /// Which they are.
        side: Side,
        /// Their names.
        names: Vec<String>,
    },
    /// A row or column that is the sum of the others was left out.
    Total {
        /// Which it is.
        side: Side,
        /// Its name.
        name: String,
    },
    /// A row or column is about the sum of the others, but that may be chance, so it was kept.
    NotTotal {
        /// Which it is.
        side: Side,
        /// Its name.
        name: String,
    },
    /// Some expected counts are below 5, so χ² approximates the test statistic poorly.
    SmallExpected {
        /// The number of such cells.
        cells: usize,
        /// The number of cells in the table.
        of: usize,
        /// The least expected count.
        least: f64,
    },
    /// The table falls into blocks that share no row or column.
    Disconnected,
    /// Variables of a multiple analysis have one category.
    Constant {
        /// The variables.
        variables: Vec<String>,
    },
    /// Categories of a multiple analysis have under 2% of the rows.
    Rare {
        /// The categories, as `variable: category`.
        categories: Vec<String>,
    },
    /// The table holds amounts that are not whole numbers, so there is no χ² test.
    NotCounts,
    /// The table has very many dimensions, and no number was asked for.
    LeadingDimensions {
        /// The number kept.
        kept: usize,
        /// The number that there are.
        of: usize,
    },
    /// New rows have categories that the fitted data did not.
    Unseen {
        /// The categories, as `variable: category`.
        categories: Vec<String>,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty { side, names } if names.len() == 1 => {
                write!(f, "{side} {} is empty, and was left out", quoted_list(names))
            }
            Self::Empty { side, names } => {
                write!(f, "{side}s {} are empty, and were left out", quoted_list(names))
            }
            Self::Total { side, name } => {
                write!(f, "{side} \"{name}\" is the total of the other {side}s, and was left out")
            }
            Self::NotTotal { side, name } => write!(
                f,
                "{side} \"{name}\" is about the sum of the other {side}s, which may be chance, so it \
                 was analysed as a category; if it is a total, leave it out"
            ),
            Self::SmallExpected { cells, of, least } => write!(
                f,
                "{cells} of {of} expected counts are below 5 (the least is {}), so the p-value \
                 is only rough; the coordinates do not depend on it",
                number(*least)
            ),
            Self::NotCounts => f.write_str(
                "the table holds amounts that are not whole counts, such as weights or \
                 percentages, so it has a map but no χ² test",
            ),
            Self::LeadingDimensions { kept, of } => {
                write!(
                    f,
                    "the first {kept} of {of} dimensions are kept, as no number was asked for"
                )
            }
            Self::Unseen { categories } => write!(
                f,
                "categories that the fitted data did not have are passed over, and their rows \
                 placed by the other answers: {}",
                quoted_list(categories)
            ),
            Self::Disconnected => f.write_str(
                "the table falls into blocks that share no row or column; a dimension with \
                 inertia 1 only separates them, so analyse each block by itself",
            ),
            Self::Constant { variables } => write!(
                f,
                "everybody gives the same answer to {}, which only dilutes the inertias",
                quoted_list(variables)
            ),
            Self::Rare { categories } => write!(
                f,
                "categories with under 2% of the rows lie far out, and can take a dimension for \
                 themselves: {}",
                quoted_list(categories)
            ),
        }
    }
}
