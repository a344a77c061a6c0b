//! `heatline dap`: one session on standard input and output.

use std::io::{BufRead, Read, Write};
use std::path::Path;

use heatline_protocol::run::{Event, Prompt, Run};
use heatline_runs::{Connections, Error, Project, Result, Session, User};
use serde_json::Value;

use super::{Adapter, Host};

const LONGEST_HEADER: u64 = 1 << 10;

struct Stdio<'a> {
    /// Where the launch request's `project` counts from.
    folder: &'a Path,
}

pub(crate) fn serve(folder: &Path) -> Result<()> {
    let (inbox, adapter) = Adapter::new();
    let (failure, failed) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        loop {
            match read_message(&mut input) {
                Ok(Some(message)) => inbox.deliver(message),
                Ok(None) => return,
                Err(problem) => return drop(failure.send(problem)),
            }
        }
    });
    adapter.serve(&Stdio { folder });
    failed.try_recv().map_or(Ok(()), |problem| {
        Err(Error::Usage(format!(
            "{problem}. `heatline dap` is for a debugger's client; `heatline debug` is for a terminal"
        )))
    })
}

/// `None` at the end of the input.
fn read_message(input: &mut impl BufRead) -> Result<Option<Value>, String> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut line).map_err(|error| error.to_string())? == 0
        {
            return Ok(None);
        }
        match (line.trim().split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<u64>().ok();
            }
            (Some(_), _) => {}
            (None, Some(length)) if line.trim().is_empty() => {
                let message = serde_json::from_reader(input.take(length));
                return message.map(Some).map_err(|error| format!("a message is no JSON: {error}"));
            }
            (None, _) => return Err("a message lacks its Content-Length".to_owned()),
        }
    }
}

impl Host for Stdio<'_> {
    fn send(&self, message: Value) {
        let (body, mut output) = (message.to_string(), std::io::stdout().lock());
        // A client that is gone has closed the input too, which ends the session.
        let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())
            .and_then(|()| output.flush());
    }

    fn in_project(
        &self,
        project: Option<&str>,
        work: &mut dyn FnMut(Session) -> Result<Run>,
    ) -> Result<Run> {
        let folder: std::path::PathBuf =
            self.folder.join(project.unwrap_or_default()).components().collect();
        if !folder.is_dir() {
            return Err(Error::Usage(format!("the `project` {} is no folder", folder.display())));
        }
        let project = Project::around(&folder).unwrap_or_else(|| Project::at(&folder));
        work(Session { project: &project, connections: &Connections::default(), user: self })
    }
}

/// The protocol has no way to ask for a password.
impl User for Stdio<'_> {
    fn ask(&self, _: Prompt) -> Option<String> {
        None
    }

    fn tell(&self, _: Event) {}

    fn can_answer(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn messages_are_read_whole_and_a_cut_one_is_none(texts: [String; 2], cut in 1..20usize) {
            let frame = |text: &String| {
                let body = Value::from(text.as_str()).to_string();
                format!("Content-Length: {}\r\nContent-Type: x\r\n\r\n{body}", body.len())
            };
            let stream = texts.each_ref().map(frame).concat();
            let mut input = &stream.as_bytes()[..stream.len() - cut];
            prop_assert_eq!(read_message(&mut input), Ok(Some(texts[0].as_str().into())));
            prop_assert!(!matches!(read_message(&mut input), Ok(Some(_))));
        }
    }
}
