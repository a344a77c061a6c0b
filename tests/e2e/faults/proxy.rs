//! A proxy on loopback that stops all traffic at a chosen byte, and then cuts or freezes it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};

pub(super) type Condition = Box<dyn Fn() -> bool + Send>;

#[derive(Default)]
struct State {
    /// Once the condition holds, this many more bytes pass.
    trap: Option<(Condition, usize)>,
    is_holding: bool,
    /// Connections from earlier generations pass nothing any more, not even their end.
    generation: u32,
    sockets: Vec<TcpStream>,
    frozen: Vec<TcpStream>,
}

pub(super) struct Proxy {
    pub port: u16,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Proxy {
    pub(super) fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        let shared = proxy.shared.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                let mut state = shared.0.lock().unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    to.set_nodelay(true).unwrap();
                    state.sockets.push(to.try_clone().unwrap());
                    let (from, to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    let (shared, generation) = (shared.clone(), state.generation);
                    std::thread::spawn(move || pump(from, to, &shared, generation));
                }
            }
        });
        proxy
    }

    /// Lets traffic flow again, until the trap springs.
    pub(super) fn resume(&self, trap: Option<(Condition, usize)>) {
        let mut state = self.shared.0.lock().unwrap();
        (state.trap, state.is_holding) = (trap, false);
        self.shared.1.notify_all();
    }

    pub(super) fn is_holding(&self) -> bool {
        self.shared.0.lock().unwrap().is_holding
    }

    pub(super) fn cut(&self) {
        let mut state = self.shared.0.lock().unwrap();
        state.generation += 1;
        state.sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    /// Neither end learns that the connection is gone, as when a laptop changes networks.
    pub(super) fn freeze(&self) {
        let state = &mut *self.shared.0.lock().unwrap();
        state.generation += 1;
        state.frozen.append(&mut state.sockets);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.0.lock().unwrap().frozen.clear();
        self.cut();
        self.resume(None);
    }
}

fn pump(
    mut from: TcpStream,
    mut to: TcpStream,
    (state, resumed): &(Mutex<State>, Condvar),
    generation: u32,
) {
    let mut buffer = vec![0; 16 << 10];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        let mut state =
            resumed.wait_while(state.lock().unwrap(), |state| state.is_holding).unwrap();
        if state.generation != generation {
            return;
        }
        let mut passing = length;
        if let Some((condition, left)) = state.trap.as_mut().filter(|(condition, _)| condition()) {
            *condition = Box::new(|| true);
            passing = length.min(*left);
            *left -= passing;
            state.is_holding = passing < length;
        }
        drop(state);
        if length == 0 || to.write_all(&buffer[..passing]).is_err() {
            let _ = to.shutdown(Shutdown::Both);
            return;
        }
    }
}
