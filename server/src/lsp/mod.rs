//! The language server. Only this module knows tower-lsp.
//!
//! Standard LSP gives any editor heat; the `heatline/*` methods serve richer clients. Opening a
//! project never connects anywhere or runs anything: only a user's action does.

mod cluster;
mod commands;
mod debugging;
mod documents;
mod editor;
mod hover;
mod labels;
mod launches;
mod open_project;
mod profiles;
mod server;
mod standard;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use heatline_protocol::cluster::{DoctorParams, JobParams, QueueParams};
use heatline_protocol::debug::DapParams;
use heatline_protocol::lsp::*;
use heatline_protocol::viewer::{
    ExportParams, FlameParams, LocateParams, ScalingParams, TimelineParams,
};
use heatline_runs::{Error, Result};
use tower::ServiceExt;
use tower_lsp::jsonrpc::{self, Request};
use tower_lsp::lsp_types::WorkDoneProgressCancelParams;
use tower_lsp::{LspService, Server as Transport};

use server::Server;

/// A request that waits at a prompt must not hold up those behind it.
const REQUESTS_AT_ONCE: usize = 64;
/// LSP's code for a valid request that failed.
const REQUEST_FAILED: i64 = -32803;

struct Backend(Arc<Server>);

impl Backend {
    /// Handlers block, so each runs on a thread of its own. A panic fails only its request.
    async fn answer<T: Send + 'static>(
        &self,
        handler: impl FnOnce(&Arc<Server>) -> Result<T> + Send + 'static,
    ) -> jsonrpc::Result<T> {
        let server = self.0.clone();
        let answer = tokio::task::spawn_blocking(move || handler(&server))
            .await
            .map_err(|_| jsonrpc::Error::internal_error())?;
        answer.map_err(|error| jsonrpc::Error {
            code: REQUEST_FAILED.into(),
            message: error.to_string().into(),
            data: None,
        })
    }

    async fn carry(&self, params: DapParams) {
        self.0.carry(params);
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        let _ = self.answer(move |server| server.cancel_progress(&params.token)).await;
    }
}

/// Gives each method a handler that runs the [`Server`]'s function of that name.
macro_rules! with_methods {
    ($service:expr, $($method:literal => $handler:ident($params:ident),)*) => {{
        $(async fn $handler(backend: &Backend, params: $params) -> jsonrpc::Result<serde_json::Value> {
            backend.answer(move |server| Ok(serde_json::json!(server.$handler(params)?))).await
        })*
        $service$(.custom_method(concat!("heatline/", $method), $handler))*
    }};
}

pub(crate) fn serve() -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build();
    let runtime =
        runtime.map_err(|cause| Error::Io { action: "start the server".to_owned(), cause })?;
    let service = LspService::build(|client| {
        Backend(Arc::new(Server::new(client, runtime.handle().clone())))
    });
    let service = with_methods!(service,
        "projects" => projects(ProjectParams),
        "launches" => launches(ProjectParams),
        "suggest" => suggest(SuggestParams),
        "addLaunch" => add_launch(AddLaunchParams),
        "preview" => preview(LaunchParams),
        "run" => run(LaunchParams),
        "runs" => runs(ProjectParams),
        "attach" => attach(RunParams),
        "cancel" => cancel(RunParams),
        "backtrace" => backtrace(RunParams),
        "remove" => remove(RunParams),
        "fetch" => fetch(RunParams),
        "logs" => logs(RunParams),
        "queue" => queue(QueueParams),
        "cancelJob" => cancel_job(JobParams),
        "doctor" => doctor(DoctorParams),
        "import" => import(ImportParams),
        "select" => select(SelectParams),
        "compare" => compare(CompareParams),
        "profile" => profile(ProjectParams),
        "fileHeat" => file_heat(FileParams),
        "details" => details(FileParams),
        "hotLines" => hot_lines(PageParams),
        "callTree" => call_tree(PageParams),
        "viewerPage" => viewer_page(ProjectParams),
        "flame" => flame(FlameParams),
        "ranks" => ranks(ProjectParams),
        "timeline" => timeline(TimelineParams),
        "scaling" => scaling(ScalingParams),
        "locate" => locate(LocateParams),
        "export" => export(ExportParams),
    );
    let (service, socket) = service
        .custom_method("heatline/dap", Backend::carry)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish();
    let server = service.inner().0.clone();
    let was_shut_down = AtomicBool::new(false);
    let service = service.map_request(move |request: Request| {
        match request.method() {
            "shutdown" => was_shut_down.store(true, Ordering::Relaxed),
            // tower-lsp would wait for standard input to close.
            "exit" => std::process::exit(i32::from(!was_shut_down.load(Ordering::Relaxed))),
            _ => {}
        }
        with_usual_params(request)
    });
    runtime.block_on(
        Transport::new(tokio::io::stdin(), tokio::io::stdout(), socket)
            .concurrency_level(REQUESTS_AT_ONCE)
            .serve(service),
    );
    // Runs that are being followed go on without this process, but a debugger is of no use without it.
    server.debug_sessions.end_all();
    std::process::exit(0)
}

/// Clients write "no parameters" in several ways, and tower-lsp takes only one for each method.
fn with_usual_params(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    let params = params.filter(|params| {
        !params.is_null()
            && params.as_array().is_none_or(|list| !list.is_empty())
            && method != "shutdown"
    });
    let params = params.or_else(|| method.starts_with("heatline/").then(|| serde_json::json!({})));
    let mut request = Request::build(method);
    if let Some(params) = params {
        request = request.params(params);
    }
    id.into_iter().fold(request, |request, id| request.id(id)).finish()
}
