//! Pictures of a simple or multiple correspondence analysis.

mod mosaic;

pub use mva_ca::{Answers, Ca, Contingency, Mca, Points};

pub use self::mosaic::mosaic;
use crate::chart::map::{Groups, Kind, Layer, Map};
use crate::chart::scree::Scree;
use crate::chart::space::{Scores, map_or_bars};
use crate::draw::style::{Colour, Marker};
use crate::draw::text;
use crate::plot::View;
use crate::{Error, Picture, Plot};

/// Which points of a map are in principal coordinates. The others are in standard coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Principal {
    /// The symmetric map. Distances among rows, and among columns, approximate χ² distances.
    Both,
    /// An asymmetric map, in which each row lies at the weighted mean of the columns.
    Rows,
    /// An asymmetric map, in which each column lies at the weighted mean of the rows.
    Columns,
}

/// The symmetric map, both asymmetric maps, the inertias, and the mosaic of the fitted table.
/// The table's [`titles`](Contingency::titles) name the rows and the columns.
pub fn pictures<'a>(ca: &'a Ca, table: &'a Contingency<'_>) -> Plot<'a, Vec<Picture>> {
    Plot::new(|view| {
        let map = |principal| draw_map(ca, principal, table.titles(), [None; 2], view);
        let mut pictures = vec![map(Principal::Both)?, mosaic(table)?];
        pictures.extend([map(Principal::Rows)?, map(Principal::Columns)?]);
        let total = ca.total_inertia();
        pictures.extend(inertias("Principal inertia", ca.principal_inertias(), total, ""));
        Ok(pictures)
    })
}

/// The rows and columns on one map.
pub fn map(ca: &Ca, principal: Principal) -> Plot<'_> {
    Plot::new(move |view| draw_map(ca, principal, None, [None; 2], view))
}

/// The symmetric map with rows or columns that took no part in finding its axes.
pub fn supplementary_map<'a>(
    ca: &'a Ca,
    rows: Option<&'a Points>,
    columns: Option<&'a Points>,
) -> Plot<'a> {
    Plot::new(move |view| {
        let picture = draw_map(ca, Principal::Both, None, [rows, columns], view)?;
        Ok(Picture { name: "map-supplementary".into(), ..picture })
    })
}

/// The map of categories, the map of rows, and the adjusted inertias.
pub fn multiple_pictures<'a>(mca: &'a Mca, answers: &'a Answers) -> Plot<'a, Vec<Picture>> {
    Plot::new(|view| {
        let mut pictures = vec![draw_categories(mca, view)?, draw_rows(mca, answers, view)?];
        let total = mca.adjusted_total_inertia();
        let note = "The shares are Greenacre's, of the inertia of the two-way tables. With three \
                    variables or more, the dimensions need not reproduce those tables, so the \
                    shares can stop short of 100%.";
        pictures.extend(inertias("Adjusted inertia", &mca.adjusted_inertias(), total, note));
        Ok(pictures)
    })
}

/// The categories of a multiple correspondence analysis, coloured by variable.
pub fn categories(mca: &Mca) -> Plot<'_> {
    Plot::new(|view| draw_categories(mca, view))
}

/// The rows of a multiple correspondence analysis.
pub fn rows<'a>(mca: &'a Mca, answers: &'a Answers) -> Plot<'a> {
    Plot::new(|view| draw_rows(mca, answers, view))
}

fn axes(shares: Vec<f64>, whole: &str) -> Vec<String> {
    let title =
        |(share, k): (f64, usize)| text::with_share(&format!("Dimension {k}"), share, whole);
    shares.into_iter().zip(1..).map(title).collect()
}

fn inertias(measure: &str, eigenvalues: &[f64], total: f64, note: &str) -> Option<Picture> {
    let (unit, kept) = ("Dimension", eigenvalues.len());
    let scree =
        Scree { unit, measure, eigenvalues, total: Some(total), kept, thresholds: None, note };
    (kept > 1 && total > 0.0).then(|| scree.draw())
}

fn draw_map(
    ca: &Ca,
    principal: Principal,
    titles: Option<[&str; 2]>,
    supplementary: [Option<&Points>; 2],
    view: &View,
) -> Result<Picture, Error> {
    let (name, title, note) = match principal {
        Principal::Both => (
            "map",
            "Symmetric map",
            "Distances among rows, and among columns, approximate χ² distances. Between a row and \
             a column, read the direction from the origin and not the distance.",
        ),
        Principal::Rows => (
            "map-rows",
            "Asymmetric map of the rows",
            "Each row lies at the mean of the columns, weighted by its profile.",
        ),
        Principal::Columns => (
            "map-columns",
            "Asymmetric map of the columns",
            "Each column lies at the mean of the rows, weighted by its profile.",
        ),
    };
    let sides = [(ca.rows(), Principal::Columns), (ca.columns(), Principal::Rows)];
    let sides = sides.map(|(points, standard_in)| match principal == standard_in {
        true => (points.standard_coordinates(), points.names()),
        false => (points.coordinates().to_owned(), points.names()),
    });
    let more = supplementary.map(|points| points.map(|p| (p.coordinates().to_owned(), p.names())));
    let sets: Vec<_> = sides.into_iter().map(Some).chain(more).collect();
    let [rows, columns] = titles.map_or(["Rows".into(), "Columns".into()], |[rows, columns]| {
        [format!("Rows: {rows}"), format!("Columns: {columns}")]
    });
    let legends = [rows.as_str(), &columns, "Supplementary rows", "Supplementary columns"];
    let layer = |set: usize| {
        let (coordinates, names) = sets[set].as_ref()?;
        let kind = Kind::Marked(Marker::of_class(set).sized(4.0), Some(legends[set]));
        Some(Layer { coordinates: coordinates.as_ref(), names: Some(names), kind })
    };
    let layers: &Vec<_> = &(0..sets.len()).filter_map(layer).collect();
    if layers.iter().any(|layer| layer.coordinates.ncols() != ca.dimensions()) {
        return Err(Error::OtherAnalysis);
    }
    let axes = &axes(ca.proportions(), "inertia");
    let map = Map { name, title, note, axes, layers, unit_circle: false, seed: view.seed };
    Ok(map_or_bars(&map, &view.dimensions(ca.dimensions())?))
}

fn adjusted_axes(mca: &Mca) -> Vec<String> {
    let mut shares = mca.greenacre_proportions();
    shares.resize(mca.dimensions(), 0.0);
    axes(shares, "adjusted inertia")
}

fn draw_categories(mca: &Mca, view: &View) -> Result<Picture, Error> {
    let (coordinates, full_names) = (mca.categories().coordinates(), mca.categories().names());
    let variables = mca.variables().to_vec();
    let mut layers = Vec::new();
    if variables.len() > Colour::DISTINCT {
        let kind = Kind::Marked(Marker::of_class(0), None);
        layers.push(Layer { coordinates, names: Some(&full_names), kind });
    } else {
        let mut first = 0;
        for (index, (variable, levels)) in variables.iter().zip(mca.levels()).enumerate() {
            let coordinates = coordinates.subrows(first, levels.len());
            let kind = Kind::Marked(Marker::of_class(index).sized(4.0), Some(variable));
            layers.push(Layer { coordinates, names: Some(levels), kind });
            first += levels.len();
        }
    }
    let map = Map {
        name: "categories",
        title: "Categories",
        note: "Categories that lie close together tend to be chosen by the same rows.",
        axes: &adjusted_axes(mca),
        layers: &layers,
        unit_circle: false,
        seed: view.seed,
    };
    Ok(map_or_bars(&map, &view.dimensions(mca.dimensions())?))
}

fn draw_rows(mca: &Mca, answers: &Answers, view: &View) -> Result<Picture, Error> {
    Scores {
        name: "rows",
        title: "Rows",
        axes: &adjusted_axes(mca),
        scores: mca.transform(answers)?.as_ref(),
        labels: None,
        classes: view.classes.as_ref(),
        groups: Groups::Plain,
    }
    .draw(view)
}
