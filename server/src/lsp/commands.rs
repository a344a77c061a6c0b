//! `workspace/executeCommand`, for editors that have no plugin. Every argument may be left out.

use std::sync::Arc;

use heatline_protocol::lsp::{LaunchParams, PageParams, ProjectParams, RunParams};
use heatline_protocol::make;
use heatline_runs::{Error, Result};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{
    MessageActionItem, MessageType, Position, ProgressToken, Range, ShowDocumentParams, Url,
};

use super::server::Server;

pub(super) const RUN: &str = "heatline.run";
pub(super) const HOTTEST: &str = "heatline.hottest";
const ATTACH: &str = "heatline.attach";
const CANCEL: &str = "heatline.cancel";
const BACKTRACE: &str = "heatline.backtrace";
pub(super) const COMMANDS: [&str; 5] = [RUN, ATTACH, CANCEL, HOTTEST, BACKTRACE];

impl Server {
    /// The arguments are a launch, a run or a function, and then the project.
    pub(super) fn execute(self: &Arc<Self>, command: &str, arguments: &[Value]) -> Result<Value> {
        let [name, project] = [0, 1].map(|index| Some(arguments.get(index)?.as_str()?.to_owned()));
        let project = project.or_else(|| self.choose_project());
        Ok(match command {
            RUN => {
                let launch = name.or_else(|| {
                    let launches = self
                        .launches(make!(ProjectParams { project: project.clone() }))
                        .ok()?
                        .launches;
                    self.choose(
                        "Which launch?",
                        launches.into_iter().map(|launch| launch.name).collect(),
                    )
                });
                json!(self.run(make!(LaunchParams { project, launch }))?)
            }
            ATTACH => json!(self.attach(make!(RunParams { project, run: name }))?),
            CANCEL => json!(self.cancel(make!(RunParams { project, run: name }))?),
            BACKTRACE => json!(self.backtrace(make!(RunParams { project, run: name }))?),
            HOTTEST => json!(self.show_hottest(project, name.as_deref())?),
            _ => return Err(Error::Usage(format!("there is no command {command}"))),
        })
    }

    fn choose_project(&self) -> Option<String> {
        let open = self.open_projects();
        self.project(None).err().and_then(|_| {
            self.choose("Which project?", open.iter().map(|open| open.uri.clone()).collect())
        })
    }

    fn choose(&self, question: &str, mut choices: Vec<String>) -> Option<String> {
        if choices.len() < 2 {
            return choices.pop();
        }
        let choices = choices
            .into_iter()
            .map(|title| MessageActionItem { title, properties: Default::default() });
        Some(
            self.wait(self.client.show_message_request(
                MessageType::INFO,
                question,
                Some(choices.collect()),
            ))
            .ok()??
            .title,
        )
    }

    /// Jumps to the hottest line of the program, or of one function.
    fn show_hottest(&self, project: Option<String>, function: Option<&str>) -> Result<bool> {
        let lines = self.hot_lines(make!(PageParams { project, limit: Some(2000) }))?.rows;
        let mut wanted = lines
            .into_iter()
            .filter(|line| function.is_none_or(|function| line.row.name == function));
        let place = wanted
            .find_map(|line| line.location)
            .and_then(|place| Some((Url::parse(&place.uri).ok()?, place.line)));
        let (uri, line) = place.ok_or_else(|| {
            Error::Failed("there is no hot line to show; start a launch first".to_owned())
        })?;
        let start = Position::new(line - 1, 0);
        let params = ShowDocumentParams {
            uri,
            external: None,
            take_focus: Some(true),
            selection: Some(Range::new(start, start)),
        };
        Ok(self.wait(self.client.show_document(params)).unwrap_or(false))
    }

    /// A run's progress has the run's id for its token.
    pub(super) fn cancel_progress(self: &Arc<Self>, token: &ProgressToken) -> Result<()> {
        let ProgressToken::String(run) = token else { return Ok(()) };
        let Some(project) = self.following.get(run).map(|open| open.uri.clone()) else {
            return Ok(());
        };
        self.cancel(make!(RunParams { project: Some(project), run: Some(run.clone()) })).map(drop)
    }
}
