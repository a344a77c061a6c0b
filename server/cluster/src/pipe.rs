//! A two-way byte pipe to a shell, whatever carries it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

/// What comes out of a pipe.
pub(crate) enum Received {
    Output(Vec<u8>),
    Diagnostics(Vec<u8>),
    Closed,
}

/// The end of a pipe that commands go into. Dropping it ends the far side.
pub(crate) trait Input: Send {
    /// Never blocks, so that a frozen peer cannot hold a caller.
    fn send(&self, bytes: Vec<u8>);
}

pub(crate) struct Pipe {
    pub input: Box<dyn Input>,
    pub output: Receiver<Received>,
}

struct ProcessInput {
    bytes: Sender<Vec<u8>>,
    child: std::process::Child,
}

impl Input for ProcessInput {
    fn send(&self, bytes: Vec<u8>) {
        // A closed pipe shows on the reading side.
        let _ = self.bytes.send(bytes);
    }
}

impl Drop for ProcessInput {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Pipe {
    pub(crate) fn to_process(command: &mut Command) -> std::io::Result<Self> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (bytes, queue) = mpsc::channel::<Vec<u8>>();
        let (received, output) = mpsc::channel();
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || queue.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        }
        if let Some((stdout, stderr)) = child.stdout.take().zip(child.stderr.take()) {
            let (diagnostics, (ended, end)) = (received.clone(), mpsc::channel());
            thread::spawn(move || {
                forward(stderr, &diagnostics, Received::Diagnostics);
                ended.send(())
            });
            thread::spawn(move || {
                forward(stdout, &received, Received::Output);
                // The proxy of a shared login keeps standard error open long after ssh has ended.
                let _ = end.recv_timeout(Duration::from_millis(500));
                received.send(Received::Closed)
            });
        }
        Ok(Self { input: Box::new(ProcessInput { bytes, child }), output })
    }
}

fn forward(mut stream: impl Read, to: &Sender<Received>, kind: fn(Vec<u8>) -> Received) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = stream.read(&mut buffer) {
        if to.send(kind(buffer[..length].to_vec())).is_err() {
            break;
        }
    }
}
