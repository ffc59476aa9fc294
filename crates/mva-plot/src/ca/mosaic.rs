//! The mosaic of a table of counts, shaded by residual.

use mva_ca::Contingency;
use mva_core::Names;
use mva_core::faer::Mat;
use mva_core::summary::number;

use crate::chart::largest;
use crate::draw::style::{Colour, GREY, GRID};
use crate::draw::text::{self, Font, LINE};
use crate::draw::{Axis, Canvas, Key, Panel, Range, Rect, WIDTH};
use crate::{Error, Picture};

const MOST_ROWS: usize = 30;
const MOST_COLUMNS: usize = 20;
/// Pixels between bands.
const BAND_GAP: f64 = 5.0;
/// The share of the width between tiles.
const TILE_GAP: f64 = 0.006;
/// The height of the band of the average profile.
const AVERAGE: f64 = 14.0;

/// Friendly's shading: residuals beyond 2 and 4 are significant at about 0.05 and 0.0001.
fn shade(residual: f64) -> Colour {
    let strength = match residual.abs() {
        ..2.0 => 0.0,
        2.0..4.0 => 0.4,
        _ => 1.0,
    };
    Colour::diverging(strength * residual.signum())
}

/// The place of each category, and the names of the places. The lightest share the last.
fn pooled(names: &Names, totals: &[f64], most: usize) -> (Vec<usize>, Vec<String>) {
    let own = if names.len() > most { most - 1 } else { most };
    let mut heaviest = largest(names.len(), own, |index| totals[index]);
    heaviest.sort_unstable();
    let place = |index| heaviest.binary_search(&index).unwrap_or(heaviest.len());
    let mut shown = names.select(&heaviest).to_vec();
    if shown.len() < names.len() {
        shown.push(format!("({} others)", text::count(names.len() - shown.len())));
    }
    ((0..names.len()).map(place).collect(), shown)
}

/// The ends of pieces with these shares of `length`, once the gaps are taken out of it.
fn pieces(shares: &[f64], length: f64, gap: f64) -> Vec<[f64; 2]> {
    let room = length - gap * (shares.len() - 1) as f64;
    let piece = |start: &mut f64, share: &f64| {
        let ends = [*start, *start + share * room];
        *start = ends[1] + gap;
        Some(ends)
    };
    shares.iter().scan(0.0, piece).collect()
}

/// The middles of the pieces, moved where needed to stand `apart`.
fn name_places(pieces: &[[f64; 2]], length: f64, apart: f64) -> Vec<f64> {
    let mut places: Vec<f64> = pieces.iter().map(|[from, to]| from.midpoint(*to)).collect();
    for index in 1..places.len() {
        places[index] = places[index].max(places[index - 1] + apart);
    }
    let mut limit = length;
    for place in places.iter_mut().rev() {
        *place = place.min(limit);
        limit = *place - apart;
    }
    places
}

/// A band for each row, cut into a tile for each column, so that a tile's area is its count. Tiles
/// are shaded by Pearson residual. The lightest categories of a large table are pooled.
pub fn mosaic(table: &Contingency<'_>) -> Result<Picture, Error> {
    let (row_of, rows) = pooled(&table.row_names(), table.row_totals(), MOST_ROWS);
    let (column_of, columns) = pooled(&table.column_names(), table.column_totals(), MOST_COLUMNS);
    let (given, mut counts) = (table.counts(), Mat::<f64>::zeros(rows.len(), columns.len()));
    for (j, &column) in column_of.iter().enumerate() {
        row_of.iter().enumerate().for_each(|(i, &row)| counts[(row, column)] += given[(i, j)]);
    }
    let total = table.total();
    let row_masses: Vec<f64> = counts.row_iter().map(|row| row.sum() / total).collect();
    let column_masses: Vec<f64> = counts.col_iter().map(|column| column.sum() / total).collect();

    let mut canvas = Canvas::new("mosaic", "Mosaic", WIDTH);
    let bins = [
        (-5.0, "below −4"),
        (-3.0, "−4 to −2"),
        (0.0, "−2 to 2"),
        (3.0, "2 to 4"),
        (5.0, "above 4"),
    ];
    let keys = bins.map(|(residual, name)| (Key::Patch(shade(residual)), name));
    canvas.legend([(Key::Heading, "Pearson residual")].into_iter().chain(keys));
    canvas.note(
        "The area of a tile is its count. Blue tiles hold more than independence predicts, and \
         orange ones fewer. The grey band is the average profile.",
    );
    if let Some([rows, columns]) = table.titles() {
        let (rows, columns) = (text::name(rows), text::name(columns));
        canvas.note(format!("Bands: {rows}. Tiles: {columns}."));
    }
    if rows.len() < row_of.len() || columns.len() < column_of.len() {
        canvas.note("The lightest categories are pooled.");
    }

    // y is in pixels from the top, and x is a share of the width.
    let height = (22.0 * rows.len() as f64).max(380.0);
    let bands = pieces(&row_masses, height, BAND_GAP);
    let whole_height = height + 2.0 * BAND_GAP + AVERAGE;
    let y = Axis::names_at(
        Range::new(whole_height, 0.0),
        name_places(&bands, height, LINE).into_iter().zip(&rows),
    );
    let room = canvas.room(whole_height);
    let line = (LINE + 1.0) / (room.width() - Panel::indent(&y, whole_height));
    let average = pieces(&column_masses, 1.0, TILE_GAP);
    let x = Axis::names_at(
        Range::new(0.0, 1.0),
        name_places(&average, 1.0, line).into_iter().zip(&columns),
    );
    let panel = Panel::new(&mut canvas, room, &x, &y);
    for [left, right] in average {
        let tile = panel.rect([left, whole_height - AVERAGE], [right, whole_height]);
        canvas.rect("average", tile, Some(GRID), Some(GREY));
    }
    for (i, [top, bottom]) in bands.into_iter().enumerate() {
        let profile: Vec<f64> = counts.row(i).iter().map(|c| c / total / row_masses[i]).collect();
        for (j, [left, right]) in pieces(&profile, 1.0, TILE_GAP).into_iter().enumerate() {
            let (count, expected) = (counts[(i, j)], total * row_masses[i] * column_masses[j]);
            let (tile, fill) = (
                panel.rect([left, top], [right, bottom]),
                shade((count - expected) / expected.sqrt()),
            );
            // A coloured rim lets a sliver, or an empty cell, show its residual.
            let rim =
                if fill == shade(0.0) { GREY } else { shade(5.0 * (count - expected).signum()) };
            canvas.rect(
                "tile",
                tile.grown(if count == 0.0 { 0.1 } else { 0.0 }, 0.0),
                Some(fill),
                Some(rim),
            );
            let figure =
                if count.fract() == 0.0 { text::count(count as usize) } else { number(count) };
            write_in(&mut canvas, tile, [text::name(&columns[j]), figure], fill.contrast());
        }
    }
    Ok(canvas.finish())
}

/// Writes both the name of a tile's column and its count, or else the first of them that fits.
fn write_in(canvas: &mut Canvas, tile: Rect, texts: [String; 2], colour: Colour) {
    let fitting = texts.iter().filter(|line| text::width(line) + 6.0 < tile.width());
    let lines: Vec<_> = fitting.take((tile.height() / LINE) as usize).collect();
    let [x, middle] = tile.centre();
    for (place, line) in lines.iter().enumerate() {
        let y = middle + LINE * (place as f64 - (lines.len() - 1) as f64 / 2.0);
        canvas.text("value", [x, y], line, Font::MIDDLE.coloured(colour));
    }
}
