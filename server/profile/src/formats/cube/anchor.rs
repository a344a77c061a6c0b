//! `anchor.xml`: the metrics, regions, call paths and threads.

use rustc_hash::FxHashMap;

use crate::formats::xml::{Step, Tag, Xml};

#[derive(Default)]
pub(super) struct Metric {
    pub id: u32,
    pub name: String,
    pub title: String,
    pub unit: String,
    pub value_type: String,
    /// `INCLUSIVE`, `EXCLUSIVE`, or some kind of formula.
    pub storage: String,
}

#[derive(Default)]
pub(super) struct Region {
    pub name: String,
    pub symbol: String,
    /// A source file, a binary, or a word such as `MPI`.
    pub module: String,
    pub line: Option<u32>,
    pub last_line: Option<u32>,
    pub paradigm: String,
    pub role: String,
}

pub(super) struct CallPath {
    pub region: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub call: Option<(String, u32)>,
}

#[derive(Default)]
pub(super) struct Anchor {
    pub metrics: Vec<Metric>,
    pub regions: Vec<Region>,
    /// In pre-order, whatever their ids.
    pub paths: Vec<CallPath>,
    /// The rank and thread of each column of values.
    pub locations: Vec<(u32, u32)>,
    pub is_clustered: bool,
}

#[derive(Default)]
struct Parser {
    anchor: Anchor,
    open_metrics: Vec<usize>,
    open_paths: Vec<usize>,
    region_ids: FxHashMap<u64, usize>,
    rank: u32,
    /// Each with its id.
    locations: Vec<(usize, (u32, u32))>,
}

impl Anchor {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (mut xml, mut parser) = (Xml::new(bytes), Parser::default());
        while let Some(step) = xml.next()? {
            let (element, is_sound) = match step {
                Step::Open(tag) => (tag.name(), parser.open(&tag)),
                Step::Close(name, text) => {
                    (xml.parent().to_owned(), parser.close(xml.parent(), &name, text.trim()))
                }
            };
            is_sound.ok_or_else(|| format!("a <{element}> of its anchor.xml is wrong"))?;
        }
        let Parser { mut anchor, mut locations, .. } = parser;
        locations.sort_unstable();
        if locations.is_empty()
            || !locations.iter().map(|location| location.0).eq(0..locations.len())
        {
            return Err("its threads are not numbered from 0 on".to_owned());
        }
        anchor.locations = locations.into_iter().map(|location| location.1).collect();
        Ok(anchor)
    }
}

impl Parser {
    fn open(&mut self, tag: &Tag) -> Option<()> {
        let anchor = &mut self.anchor;
        let line = |attribute| tag.number(attribute).filter(|line| *line > 0);
        match tag.name().as_str() {
            "metric" => {
                self.open_metrics.push(anchor.metrics.len());
                let storage = tag.text("type").unwrap_or_default();
                anchor.metrics.push(Metric { id: tag.number("id")?, storage, ..Metric::default() });
            }
            "region" => {
                self.region_ids.insert(tag.number("id")?, anchor.regions.len());
                let module = tag.text("mod").unwrap_or_default();
                anchor.regions.push(Region {
                    module,
                    line: line("begin"),
                    last_line: line("end"),
                    ..Region::default()
                });
            }
            "cnode" => {
                let (path, parent) = (anchor.paths.len(), self.open_paths.last().copied());
                anchor.paths.push(CallPath {
                    region: *self.region_ids.get(&tag.number("calleeId")?)?,
                    parent,
                    children: Vec::new(),
                    call: tag.text("mod").filter(|file| !file.is_empty()).zip(line("line")),
                });
                if let Some(parent) = parent {
                    anchor.paths[parent].children.push(path);
                }
                self.open_paths.push(path);
            }
            "location" | "thread" => self.locations.push((tag.number("Id")?, (self.rank, 0))),
            "attr" if tag.text("key").is_some_and(|key| key == "CLUSTERING") => {
                anchor.is_clustered = tag.text("value")? == "ON";
            }
            _ => {}
        }
        Some(())
    }

    fn close(&mut self, parent: &str, element: &str, text: &str) -> Option<()> {
        match (parent, element) {
            (_, "metric") => drop(self.open_metrics.pop()),
            (_, "cnode") => drop(self.open_paths.pop()),
            ("locationgroup" | "process", "rank") => self.rank = text.parse().ok()?,
            ("location" | "thread", "rank") => {
                self.locations.last_mut()?.1.1 = text.parse().ok()?
            }
            ("metric", _) => {
                let metric = &mut self.anchor.metrics[*self.open_metrics.last()?];
                *match element {
                    "uniq_name" => &mut metric.name,
                    "disp_name" => &mut metric.title,
                    "uom" => &mut metric.unit,
                    "dtype" => &mut metric.value_type,
                    _ => return Some(()),
                } = text.to_owned();
            }
            ("region", _) => {
                let region = self.anchor.regions.last_mut()?;
                *match element {
                    "name" => &mut region.name,
                    "mangled_name" => &mut region.symbol,
                    "paradigm" => &mut region.paradigm,
                    "role" => &mut region.role,
                    _ => return Some(()),
                } = text.to_owned();
            }
            _ => {}
        }
        Some(())
    }
}
