//! XML as a stream of elements, in memory that does not grow with the file.

use std::error::Error;
use std::io::{BufRead, Read, Take};

use quick_xml::events::{BytesStart, Event};

/// Of one tag or text.
const LONGEST: u64 = 64 << 20;
const DEEPEST: usize = 100_000;

pub(super) enum Step {
    Open(Tag),
    /// An element's name, and the text since its last child.
    Close(String, String),
}

pub(super) struct Tag(BytesStart<'static>);

impl Tag {
    pub(super) fn name(&self) -> String {
        self.0.name().as_ref().to_owned()
    }

    pub(super) fn text(&self, attribute: &str) -> Option<String> {
        let value = self.0.try_get_attribute(attribute).ok()??.value;
        Some(quick_xml::escape::unescape(&value).ok()?.into_owned())
    }

    pub(super) fn number<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.text(attribute)?.trim().parse().ok()
    }
}

pub(super) struct Xml<'a> {
    reader: quick_xml::Reader<Take<Box<dyn BufRead + 'a>>>,
    buffer: Vec<u8>,
    /// The elements around the place that has been read up to.
    pub open: Vec<String>,
}

impl<'a> Xml<'a> {
    /// The bytes may be gzipped, and may hold several documents.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut reader = quick_xml::Reader::from_reader(super::inflate::plain(bytes).take(LONGEST));
        let config = reader.config_mut();
        (config.expand_empty_elements, config.allow_dangling_amp) = (true, true);
        Self { reader, buffer: Vec::new(), open: Vec::new() }
    }

    pub(super) fn next(&mut self) -> Result<Option<Step>, String> {
        let mut text = String::new();
        self.reader.get_mut().set_limit(LONGEST);
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().limit() == 0 {
                return Err("an element is over 64 MiB long".to_owned());
            }
            match event.map_err(|error| error.source().unwrap_or(&error).to_string())? {
                Event::Start(_) if self.open.len() == DEEPEST => {
                    return Err(format!("elements are nested over {DEEPEST} deep"));
                }
                Event::Start(start) => {
                    let tag = Tag(start.into_owned());
                    self.open.push(tag.name());
                    return Ok(Some(Step::Open(tag)));
                }
                Event::End(_) => return Ok(self.open.pop().map(|name| Step::Close(name, text))),
                Event::Text(part) => text += &part,
                Event::CData(part) => text += &part,
                Event::GeneralRef(name) => {
                    let written = format!("&{};", &*name);
                    text += &quick_xml::escape::unescape(&written).unwrap_or((&written).into());
                }
                Event::Eof if self.open.is_empty() => return Ok(None),
                Event::Eof => return Err("it ends within an element".to_owned()),
                _ => {}
            }
        }
    }

    pub(super) fn parent(&self) -> &str {
        self.open.last().map_or("", String::as_str)
    }
}
