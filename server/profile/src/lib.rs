//! The profile model, its readers and its queries. Internal to heatline: any release may change it.
//!
//! Nothing here knows of networks, configuration or editors.

mod error;
mod formats;
mod model;
mod paths;
mod query;
mod symbols;

pub use error::Error;
pub use formats::{Filter, Reading, read};
pub use model::{Combine, Event, FileId, FunctionId, Metric, Profile};
pub use paths::{PathMap, SuffixMatch, match_suffixes, normalize};
pub use query::{
    Activity, Analysis, Band, Costs, Direction, FunctionRow, LineRow, Link, Member, Scope, Split,
    Spread, TreeNode,
};
pub use symbols::{Inspection, Unit, inspect};
