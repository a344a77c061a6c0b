//! What the viewer's page draws.

use crate::report::{Activity, Row, Summary};

crate::messages! {
    /// Asks for the boxes of the flame graph.
    pub struct FlameParams {
        /// The project.
        pub project: Option<String>,
        /// The `id` of the top-down node that fills the width. Absent: the whole.
        pub node: Option<String>,
        /// The width. Boxes under half a pixel are left out.
        pub pixels: Option<u32>,
    }

    /// A flame graph, as columns with an entry for each box. A box comes before those below it,
    /// and siblings come largest first. Box 0 is the whole.
    pub struct Flame {
        /// What holds for every box. Absent where there is no profile.
        pub summary: Option<Summary>,
        /// The box that fills the width.
        pub focus: u32,
        /// Some boxes were left out.
        pub cut: bool,
        /// The functions that `function` indexes.
        pub functions: Vec<FlameFunction>,
        /// The files that `callFile` indexes.
        pub files: Vec<String>,
        /// Each box's function.
        pub function: Vec<u32>,
        /// How many boxes lie above it.
        pub depth: Vec<u32>,
        /// Its width.
        pub total: Vec<f64>,
        /// The part of that which is its own.
        #[serde(rename = "self")]
        pub self_cost: Vec<f64>,
        /// Calls along its path; 0 where not known.
        pub calls: Vec<u64>,
        /// Whether the call was inlined.
        pub inlined: Vec<bool>,
        /// The file of the call.
        pub call_file: Vec<u32>,
        /// The line of the call; 0 where not known.
        pub call_line: Vec<u32>,
    }

    /// A function of a flame graph.
    pub struct FlameFunction {
        /// Joined by dots from a root down, these make a node's `id`.
        pub id: u32,
        /// Its name.
        pub name: String,
        /// The file of its definition, as rows name it.
        pub file: Option<String>,
        /// Its first line.
        pub line: Option<u32>,
        /// Whether it is the project's code.
        pub in_project: bool,
        /// Its `self` on all paths, against the hottest function's: from 0 to 1.
        pub intensity: f64,
    }

    /// The ranks side by side or, where one is shown, its threads.
    pub struct Ranks {
        /// What holds for all. Absent where there is no profile.
        pub summary: Option<Summary>,
        /// Rows as in the views of ranks and threads, in rising order. Of more than 8,192, each run of
        /// neighbours is stood for by the one that works most.
        pub members: Vec<Row>,
        /// What they spend most on, largest first.
        pub bands: Vec<Band>,
        /// The first rows of the view of events.
        pub events: Vec<Row>,
    }

    /// One of the program's functions itself, or one of a library with all that it calls.
    pub struct Band {
        /// The function.
        pub name: String,
        /// What kind of code it is.
        pub activity: Activity,
        /// The file of the project's line that accounts for most of it, as rows name it.
        pub file: Option<String>,
        /// That line.
        pub line: Option<u32>,
        /// Its cost on all that are shown.
        pub total: f64,
        /// Its cost on each member.
        pub costs: Vec<f64>,
    }

    /// Names a line as the run recorded it.
    pub struct LocateParams {
        /// The project.
        pub project: Option<String>,
        /// The file, as rows name it.
        pub file: String,
        /// The line.
        pub line: u32,
    }

    /// Asks for the profile that is shown as a file.
    pub struct ExportParams {
        /// The project.
        pub project: Option<String>,
        /// Where to write it.
        pub uri: String,
        /// "html" (the default), or "filter" for the functions that are too short to measure.
        pub format: Option<String>,
    }
}
