//! Pictures as PNG.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, Family, Query};
use resvg::usvg::{FontdbResolver, Group, Node, Options, Resolvers, Text, Tree};

use crate::draw::text::{self, Font};
use crate::{Error, Picture};

/// Pixels for each unit of the SVG: 1280 across most pictures.
const SCALE: f32 = 2.0;

static FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut installed = Database::new();
    installed.load_system_fonts();
    // For a character that the chosen face lacks, resvg takes the first face that has it.
    let mut faces: Vec<_> = installed.faces().cloned().collect();
    let is_listed = |name: &str| text::FONTS.split(", ").any(|listed| listed == name);
    faces.sort_by_key(|face| {
        (!face.families.iter().any(|own| is_listed(&own.0)), face.weight.0.abs_diff(400))
    });
    let mut fonts = Database::new();
    for face in faces {
        fonts.push_face_info(face);
    }
    // resvg drops text without a word if none of the listed families is installed.
    if fonts.query(&Query { families: &[Family::SansSerif], ..Query::default() }).is_none() {
        let families = fonts.faces().flat_map(|face| &face.families).map(|family| &family.0);
        if let Some(family) = families.min_by_key(|name| (!name.ends_with("Sans"), *name)).cloned()
        {
            fonts.set_sans_serif_family(family);
        }
    }
    Arc::new(fonts)
});

impl Picture {
    /// The picture as a PNG file, at twice the size of the SVG, in the fonts of this machine. It is
    /// an error if those fonts cannot draw all of its text.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        render(&self.svg, FONTS.clone())
    }
}

fn render(svg: &str, fonts: Arc<Database>) -> Result<Vec<u8>, Error> {
    let failed = |cause: &dyn ToString| Error::Png(cause.to_string());
    if fonts.is_empty() {
        return Err(Error::NoFont);
    }
    let resolvers = Resolvers { font: &FontdbResolver::new(|| fonts), ..Resolvers::default() };
    let parse = |svg: &str| {
        Tree::from_str(svg, &Options::default(), &resolvers).map_err(|error| failed(&error))
    };
    let mut tree = parse(&with_attributes(svg, |index| format!("id=\"{index}\"")))?;
    let texts = texts(tree.root());
    if let Some(character) = texts.iter().find_map(|text| missing_character(text)) {
        return Err(Error::NoGlyph(character));
    }
    // The picture was laid out for Helvetica. Text that this machine's font sets wider is condensed
    // to the room that it was given.
    let narrowed: HashMap<usize, f64> = texts
        .iter()
        .filter_map(|text| Some((text.id().parse().ok()?, exceeded_room(text)?)))
        .collect();
    if !narrowed.is_empty() {
        let length = |room| format!("textLength=\"{room}\" lengthAdjust=\"spacingAndGlyphs\"");
        tree = parse(&with_attributes(svg, |index| narrowed.get(&index).map_or_default(length)))?;
    }
    let [width, height] = [tree.size().width(), tree.size().height()].map(|s| (s * SCALE) as u32);
    let mut pixels = Pixmap::new(width, height).ok_or_else(|| failed(&"it is too large"))?;
    resvg::render(&tree, Transform::from_scale(SCALE, SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| failed(&error))
}

/// The SVG with `attributes(i)` added to text element i. Users' text is escaped, so it holds no tag.
fn with_attributes(svg: &str, attributes: impl Fn(usize) -> String) -> String {
    let mut parts = svg.split("<text ");
    let start = parts.next().unwrap_or_default().to_owned();
    parts
        .enumerate()
        .fold(start, |svg, (index, rest)| svg + "<text " + &attributes(index) + " " + rest)
}

fn texts(group: &Group) -> Vec<&Text> {
    let nested = group.children().iter().map(|node| match node {
        Node::Group(inner) => texts(inner),
        Node::Text(text) => vec![&**text],
        _ => Vec::new(),
    });
    nested.flatten().collect()
}

/// The first character that would be drawn as glyph 0, the empty box.
fn missing_character(text: &Text) -> Option<char> {
    let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
    glyphs.filter(|glyph| glyph.id.0 == 0).find_map(|glyph| glyph.text.chars().next())
}

/// The width that the layout allowed for a text, if it is set wider by more than half a pixel.
fn exceeded_room(text: &Text) -> Option<f64> {
    let chunk = text.chunks().first()?;
    let span = chunk.spans().first()?;
    let (size, bold) = (span.font_size().get().into(), span.font().weight() > 400);
    let room = Font { size, bold, ..Font::START }.width(chunk.text());
    (f64::from(text.bounding_box().width()) > room + 0.5).then_some(room)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::{Canvas, WIDTH};

    #[test]
    fn a_machine_without_fonts_is_an_error() {
        let picture = Canvas::new("name", "Title", WIDTH).finish();
        assert_eq!(render(picture.svg(), Arc::default()), Err(Error::NoFont));
    }

    #[test]
    #[ignore = "needs any font; one wider than Helvetica, such as DejaVu Sans, tells most"]
    fn real_fonts_keep_a_caption_on_the_page() {
        let mut canvas = Canvas::new("name", "Title", WIDTH);
        canvas.note("a long caption that fills its lines, ".repeat(20));
        let pixels = Pixmap::decode_png(&canvas.finish().png().unwrap()).unwrap();
        let has_ink = |x| (0..pixels.height()).any(|y| pixels.pixel(x, y).unwrap().red() < 250);
        assert!((1100..1250).any(has_ink) && !(1256..1280).any(has_ink));
    }
}
