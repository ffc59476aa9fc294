//! The zip archive of XML files that an xlsx or ods workbook is.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::shared_file::{Reader, SharedFile};
use crate::{Error, limits};

pub(super) fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("workbook", why)
}

pub(super) struct Archive {
    zip: ZipArchive<BufReader<Reader>>,
    /// Each file's place in the archive, by the [`key`] of its name.
    places: HashMap<String, usize>,
}

/// Writers differ in the case of names, and in their slashes.
fn key(path: &str) -> String {
    path.replace('\\', "/").trim_prefix('/').to_ascii_lowercase()
}

/// A piece of XML. Elements go by their names without a prefix.
pub(super) enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Text(&'a str),
    Close(&'a str),
}

pub(super) struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    pub(super) fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut all = self.0.attributes();
        let found =
            all.with_checks(false).flatten().find(|own| own.key.local_name().as_ref() == name);
        found?.normalized_value(XmlVersion::Implicit1_0).ok()
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().into()
    }

    pub(super) fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }
}

impl Archive {
    pub(super) fn open(file: &SharedFile) -> Result<Self, Error> {
        let zip = ZipArchive::new(BufReader::new(file.reader(0))).map_err(malformed)?;
        let names = zip.file_names().zip(0..).filter_map(|(name, i)| Some((key(&name.ok()?), i)));
        Ok(Self { places: names.collect(), zip })
    }

    /// Unpacks everything once and keeps nothing, since calamine holds whole files of the archive
    /// in memory and the sizes that they declare bind nobody.
    pub(super) fn refuse_bomb(&mut self, packed_bytes: u64) -> Result<(), Error> {
        let mut allowed = limits::unpacked_bytes(packed_bytes);
        for place in 0..self.zip.len() {
            let file = self.zip.by_index(place).map_err(malformed)?;
            let size = io::copy(&mut file.take(allowed + 1), &mut io::sink()).map_err(malformed)?;
            allowed = allowed.checked_sub(size).ok_or(Error::Inflated)?;
        }
        Ok(())
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.places.contains_key(&key(path))
    }

    /// Goes through an XML file, if the archive has it.
    pub(super) fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Node<'_>),
    ) -> Result<(), Error> {
        let Some(&place) = self.places.get(&key(path)) else { return Ok(()) };
        let file = BufReader::new(self.zip.by_index(place).map_err(malformed)?);
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(file), Vec::new());
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().check_end_names = false;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(malformed)? {
                Event::Start(tag) => visit(Node::Open(tag.local_name().as_ref(), Attributes(&tag))),
                Event::Text(text) => visit(Node::Text(&text)),
                Event::CData(text) => visit(Node::Text(&text)),
                Event::GeneralRef(entity) => {
                    let character = quick_xml::escape::resolve_xml_entity(&entity);
                    visit(Node::Text(character.unwrap_or(" ")));
                }
                Event::End(tag) => visit(Node::Close(tag.local_name().as_ref())),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}
