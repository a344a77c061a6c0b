//! Which row of the lines view each spot and call belongs to.

use crate::model::{FunctionId, Interner, NodeId, Profile, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LineKey {
    Line(Site),
    /// The part of a function that has no lines.
    Function(FunctionId),
}

pub(super) struct Keys {
    pub lines: Vec<LineKey>,
    pub line_in_project: Vec<bool>,
    pub spot_line: Vec<u32>,
    pub spot_in_project: Vec<bool>,
    pub call_line: Vec<u32>,
    pub call_in_project: Vec<bool>,
}

impl Keys {
    /// `in_project` is indexed by file.
    pub(super) fn new(profile: &Profile, in_project: &[bool]) -> Self {
        let mut lines = Interner::default();
        let mut line = |node: NodeId, site: Option<Site>| {
            lines
                .intern(site.map_or(LineKey::Function(profile.nodes[node as usize]), LineKey::Line))
        };
        let spot_line: Vec<u32> =
            profile.spots.iter().map(|spot| line(spot.node, spot.site)).collect();
        let call_line: Vec<u32> =
            profile.calls.iter().map(|call| line(call.caller, call.site)).collect();
        let is_inside = |key: &LineKey| match *key {
            // With no files at all, nothing tells the project's code from other code.
            _ if in_project.is_empty() => true,
            LineKey::Line(site) => in_project[site.file as usize],
            LineKey::Function(function) => {
                profile.definition(function).0.is_some_and(|file| in_project[file as usize])
            }
        };
        let line_in_project: Vec<bool> = lines.items.iter().map(is_inside).collect();
        let inside =
            |lines: &[u32]| lines.iter().map(|line| line_in_project[*line as usize]).collect();
        let (spot_in_project, call_in_project) = (inside(&spot_line), inside(&call_line));
        Self {
            lines: lines.items,
            line_in_project,
            spot_line,
            spot_in_project,
            call_line,
            call_in_project,
        }
    }
}
