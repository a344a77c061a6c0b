//! A debugger's own prompt, in the user's terminal.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use heatline_protocol::run::Run;

use super::channel::{CLOSE, Channels, ENDED, INTERRUPT};
use super::job::Job;
use crate::{Plan, Result, Session, printable};

const WHILE_WAITING: Duration = Duration::from_millis(100);

pub enum Typed {
    Line(String),
    /// Ctrl-C: it stops the program, or the wait for its nodes.
    Interrupt,
    /// The input has ended, and so will the debugger.
    End,
    /// End the job, whatever the debugger is doing.
    Quit,
}

impl Session<'_> {
    /// Every line goes to each debugger. Where there are several, `show` is told whose text it gets.
    pub fn debug_in_terminal(
        &self,
        plan: &Plan,
        keyboard: &Receiver<Typed>,
        mut show: impl FnMut(Option<u32>, &str),
    ) -> Result<Run> {
        Job::during(*self, plan, |job| {
            let remote = loop {
                match job.started().and_then(|record| record.remote) {
                    Some(remote) => break remote,
                    None if job.has_ended() => return Ok(()),
                    None if keyboard.recv_timeout(WHILE_WAITING).is_ok() => return Ok(()),
                    None => {}
                }
            };
            let mut channels = Channels::new(job, &remote.run);
            let ids = channels.ids();
            // Tells the caller that the keyboard is now the debugger's, rather than a login's.
            show(None, "");
            loop {
                let has_ended = job.has_ended();
                for (id, bytes) in channels.exchange(false)? {
                    let text = String::from_utf8_lossy(&bytes).replace(&format!("\n{ENDED}\n"), "");
                    show((ids.len() > 1).then_some(id), &printable(&text));
                }
                let line = match keyboard.recv_timeout(channels.pause()) {
                    _ if has_ended => return Ok(()),
                    Err(RecvTimeoutError::Timeout) => continue,
                    Ok(Typed::Quit) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    Ok(Typed::Line(line)) => line,
                    Ok(Typed::Interrupt) => INTERRUPT.to_owned(),
                    Ok(Typed::End) => CLOSE.to_owned(),
                };
                ids.iter().for_each(|id| channels.send(*id, &line));
            }
        })
    }
}
