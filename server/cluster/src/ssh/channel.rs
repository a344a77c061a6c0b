//! One ssh2 channel as a pipe, or as a tunnel to the next host.
//!
//! One thread owns the session, in non-blocking mode: ssh2 drops channels without its lock, and a
//! blocking read would stall everything else.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use polling::{Event, Events, Poller};
use ssh2::{BlockDirections, Channel, Session};

use super::config::Settings;
use crate::pipe::{Input, Pipe, Received};

struct ChannelInput {
    bytes: Sender<Vec<u8>>,
    poller: Arc<Poller>,
    socket: TcpStream,
}

impl Input for ChannelInput {
    fn send(&self, bytes: Vec<u8>) {
        // A closed pipe shows on the reading side.
        let _ = self.bytes.send(bytes);
        let _ = self.poller.notify();
    }
}

impl Drop for ChannelInput {
    fn drop(&mut self) {
        // Only this unblocks ssh2 when the server is frozen.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// A session that is logged in, with a handle on its socket.
pub(super) struct Link<'a> {
    pub session: Session,
    pub socket: TcpStream,
    pub settings: &'a Settings,
}

impl Link<'_> {
    pub(super) fn run(self, command: &str) -> io::Result<Pipe> {
        let mut channel = self.session.channel_session()?;
        channel.exec(command)?;
        open(self, channel)
    }

    /// A socket that leads to the next host, since ssh2 can only talk through a real one.
    pub(super) fn tunnel(self, next: &Settings) -> io::Result<TcpStream> {
        let channel = self.session.channel_direct_tcpip(&next.address, next.port, None)?;
        let Pipe { input, output } = open(self, channel)?;
        let (near, mut far) = socket_pair()?;
        let mut far_again = far.try_clone()?;
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = far.read(&mut buffer) {
                input.send(buffer[..length].to_vec());
            }
        });
        std::thread::spawn(move || {
            while let Ok(Received::Output(bytes)) = output.recv()
                && far_again.write_all(&bytes).is_ok()
            {}
            far_again.shutdown(Shutdown::Both)
        });
        Ok(near)
    }
}

/// Over loopback, which Windows has too.
fn socket_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let near = TcpStream::connect(listener.local_addr()?)?;
    loop {
        let (far, peer) = listener.accept()?;
        if peer == near.local_addr()? {
            near.set_nodelay(true)?;
            far.set_nodelay(true)?;
            return Ok((near, far));
        }
    }
}

fn open(Link { session, socket, settings }: Link, mut channel: Channel) -> io::Result<Pipe> {
    let patience = settings.longest_silence_seconds();
    session.set_keepalive(true, settings.alive_seconds);
    session.set_blocking(false);
    let (poller, watched) = (Arc::new(Poller::new()?), socket.try_clone()?);
    // SAFETY: the thread below removes the socket from the poller before it drops it.
    unsafe { poller.add(&watched, Event::none(0))? };
    let ((bytes, queue), (received, output)) = (mpsc::channel(), mpsc::channel());
    let input = ChannelInput { bytes, poller: poller.clone(), socket };
    std::thread::spawn(move || {
        // However this ends, the reader sees the pipe close.
        let _ = pump(&session, &mut channel, (&poller, &watched), &queue, &received, patience);
        let _ = poller.delete(&watched);
        let _ = watched.shutdown(Shutdown::Both);
    });
    Ok(Pipe { input: Box::new(input), output })
}

fn pump(
    session: &Session,
    channel: &mut Channel,
    (poller, socket): (&Poller, &TcpStream),
    queue: &Receiver<Vec<u8>>,
    received: &Sender<Received>,
    longest_silence_seconds: u32,
) -> io::Result<()> {
    let (mut buffer, mut events) = (vec![0; 1 << 17], Events::new());
    // libssh2 must be offered the same bytes again after a write that would block.
    let mut unsent: VecDeque<io::Cursor<Vec<u8>>> = VecDeque::new();
    // Counted rather than read from a clock, which runs on while this process is suspended.
    let mut silent_seconds = 0;
    while silent_seconds < longest_silence_seconds {
        match queue.try_recv() {
            Ok(bytes) => {
                unsent.push_back(io::Cursor::new(bytes));
                continue;
            }
            Err(TryRecvError::Disconnected) => return Ok(()),
            Err(TryRecvError::Empty) => {}
        }
        let (mut moved, mut wants_to_write) = (false, false);
        if let Some(next) = unsent.front_mut() {
            let written =
                unless_blocked(channel.write(&next.get_ref()[next.position() as usize..]))?;
            next.set_position(next.position() + written as u64);
            if next.position() == next.get_ref().len() as u64 {
                unsent.pop_front();
            }
            moved = written > 0;
            wants_to_write = !moved && is_blocked_outward(session);
        }
        // Unread diagnostics would fill the window that both streams share.
        for (stream, kind) in [(0, Received::Output as fn(_) -> _), (1, Received::Diagnostics)] {
            let length = unless_blocked(channel.stream(stream).read(&mut buffer))?;
            if length > 0 {
                (moved, silent_seconds) = (true, 0);
            }
            if length > 0 && received.send(kind(buffer[..length].to_vec())).is_err() {
                return Ok(());
            }
        }
        if moved {
            continue;
        }
        if channel.eof() {
            return Ok(());
        }
        // The last read may have taken in output, or room to write, that nothing has looked at yet.
        if channel.read_window().available > 0
            || !wants_to_write && !unsent.is_empty() && channel.write_window().remaining > 0
        {
            std::thread::sleep(Duration::from_millis(1));
            continue;
        }
        if unsent.is_empty() {
            let _ = session.keepalive_send();
        }
        poller
            .modify(socket, Event::new(0, true, wants_to_write || is_blocked_outward(session)))?;
        events.clear();
        let since = Instant::now();
        poller.wait(&mut events, Some(Duration::from_secs(1)))?;
        silent_seconds = match events.is_empty() {
            true => silent_seconds + u32::from(since.elapsed().as_secs() > 0),
            false => 0,
        };
    }
    Ok(())
}

fn is_blocked_outward(session: &Session) -> bool {
    matches!(session.block_directions(), BlockDirections::Outbound | BlockDirections::Both)
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<usize> {
    result.or_else(|error| if error.kind() == ErrorKind::WouldBlock { Ok(0) } else { Err(error) })
}
