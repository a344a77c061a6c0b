//! A small client of the debug adapter: of `heatline dap`, or through the language server.

use std::io::Write;
use std::process::{Child, Stdio};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Project, lsp};

pub(crate) enum Carrier {
    Stdio(Child, Receiver<Value>),
    Lsp(lsp::Client),
}

pub(crate) struct Client<'a> {
    project: &'a Project,
    pub carrier: Carrier,
    heard: Vec<Value>,
    last_number: u64,
    /// All that the console has shown.
    pub output: String,
}

impl<'a> Client<'a> {
    pub(crate) fn start(project: &'a Project) -> Self {
        let mut command = project.command(&["dap"]);
        command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut adapter = command.spawn().unwrap();
        let messages = lsp::messages_of(&mut adapter);
        Self::over(project, Carrier::Stdio(adapter, messages))
    }

    pub(crate) fn over(project: &'a Project, carrier: Carrier) -> Self {
        let mut client =
            Self { project, carrier, heard: Vec::new(), last_number: 0, output: String::new() };
        client.request("initialize", json!({ "adapterID": "heatline" }));
        client
    }

    pub(crate) fn send(&mut self, command: &str, arguments: Value) -> u64 {
        self.last_number += 1;
        let message = json!({ "seq": self.last_number, "type": "request", "command": command, "arguments": arguments });
        match &mut self.carrier {
            Carrier::Lsp(server) => {
                server.notify("heatline/dap", json!({ "session": "s", "message": message }))
            }
            Carrier::Stdio(adapter, _) => {
                let (body, input) = (message.to_string(), adapter.stdin.as_mut().unwrap());
                write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
            }
        }
        self.last_number
    }

    #[track_caller]
    fn receive(&mut self) {
        let message = match &mut self.carrier {
            Carrier::Lsp(server) => {
                server.hear("heatline/dap", |it| it["session"] == "s")["message"].clone()
            }
            Carrier::Stdio(_, messages) => match messages.recv_timeout(Duration::from_secs(90)) {
                Ok(message) => message,
                Err(_) => panic!("heard only {:#?}\n{}", self.heard, self.output),
            },
        };
        match message["body"]["output"].as_str() {
            Some(text) => self.output += text,
            None => self.heard.push(message),
        }
    }

    #[track_caller]
    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.heard.iter().position(&wanted) {
                return self.heard.remove(index);
            }
            self.receive();
        }
    }

    #[track_caller]
    pub(crate) fn wait_for_output(&mut self, text: &str) {
        while !self.output.contains(text) {
            self.receive();
        }
    }

    #[track_caller]
    pub(crate) fn event(&mut self, name: &str) -> Value {
        self.wait_for(|message| message["event"] == name)["body"].clone()
    }

    pub(crate) fn has_heard(&self, name: &str) -> bool {
        self.heard.iter().any(|message| message["event"] == name)
    }

    #[track_caller]
    fn response(&mut self, command: &str, arguments: Value) -> Value {
        let number = self.send(command, arguments);
        self.wait_for(|message| message["request_seq"] == number)
    }

    #[track_caller]
    pub(crate) fn request(&mut self, command: &str, arguments: Value) -> Value {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}\n{}", self.output);
        response["body"].clone()
    }

    #[track_caller]
    pub(crate) fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let response = self.response(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        response["message"].as_str().unwrap().to_owned()
    }

    pub(crate) fn launch_arguments(&self) -> Value {
        json!({ "launch": "prog", "project": self.project.root })
    }

    /// Starts the program with a breakpoint on each line of a file that holds one of these texts.
    #[track_caller]
    pub(crate) fn launch(&mut self, file: &str, marks: &[&str]) {
        self.request("launch", self.launch_arguments());
        self.event("initialized");
        let lines = marks.iter().map(|mark| json!({ "line": self.project.line_of(file, mark) }));
        self.set_breakpoints(file, lines.collect());
        self.request("configurationDone", json!({}));
    }

    #[track_caller]
    pub(crate) fn set_breakpoints(&mut self, file: &str, breakpoints: Value) -> Value {
        let source = json!({ "path": self.project.root.join(file) });
        self.request("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"].clone()
    }

    /// Waits for a rank to stop, and returns its innermost frame in the project.
    #[track_caller]
    pub(crate) fn stopped(&mut self, rank: u32, reason: &str) -> Value {
        let stop = self.wait_for(|it| {
            it["event"] == "terminated"
                || it["event"] == "stopped" && it["body"]["threadId"] == rank + 1
        });
        assert_eq!(stop["body"]["reason"], reason, "{stop}\n{}", self.output);
        let stack = self.request("stackTrace", json!({ "threadId": rank + 1 }));
        let own =
            stack["stackFrames"].as_array().unwrap().iter().find(|it| it["source"].is_object());
        own.unwrap_or_else(|| panic!("{stack}")).clone()
    }

    #[track_caller]
    pub(crate) fn locals(&mut self, frame: &Value) -> Value {
        let scope = self.request("scopes", json!({ "frameId": frame["id"] }))["scopes"][0].clone();
        self.children(&scope)
    }

    /// By name.
    #[track_caller]
    pub(crate) fn children(&mut self, parent: &Value) -> Value {
        let listed = self
            .request("variables", json!({ "variablesReference": parent["variablesReference"] }));
        let children = listed["variables"].as_array().unwrap().iter();
        children.map(|child| (child["name"].as_str().unwrap(), child.clone())).collect()
    }

    #[track_caller]
    pub(crate) fn watch(&mut self, frame: &Value, expression: &str) -> Value {
        self.request(
            "evaluate",
            json!({ "frameId": frame["id"], "expression": expression, "context": "watch" }),
        )
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        if let Carrier::Stdio(adapter, _) = &mut self.carrier {
            drop(adapter.stdin.take());
            let _ = adapter.wait();
        }
    }
}
