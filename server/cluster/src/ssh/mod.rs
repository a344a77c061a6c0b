//! Logging in: through ssh2, or through the system's ssh where only it can reach the host.

mod channel;
mod config;
mod known_hosts;
mod login;

use std::path::PathBuf;
use std::time::Duration;

pub use config::aliases;

use crate::pipe::Pipe;
use crate::shell::bootstrap_command;
use crate::{Error, Shell};

/// A host as the user named it. What is absent comes from the SSH configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Destination {
    pub host: String,
    pub config: Option<PathBuf>,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub identity: Option<PathBuf>,
    pub transport: Transport,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Transport {
    #[default]
    Auto,
    Builtin,
    OpenSsh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    Secret,
    Text,
    Confirmation,
}

/// Whoever can put a question to the user.
pub trait Person: Sync {
    /// `None` if the user declined or cannot be asked. A confirmation is "yes".
    fn ask(&self, host: &str, asking: Asking, question: &str) -> Option<String>;
    /// Whether the system's ssh may prompt on the terminal by itself.
    fn has_terminal(&self) -> bool;
}

pub struct Login {
    pub shell: Shell,
    /// Repeating such a login unasked would send pushes to a phone, and can lock an account.
    pub needed_a_person: bool,
}

pub fn connect(destination: &Destination, person: &dyn Person) -> Result<Login, Error> {
    let settings = config::resolve(destination)?;
    let host = &destination.host;
    let use_openssh = match (destination.transport, settings.needs_openssh) {
        (Transport::Builtin, Some(option)) => {
            return Err(Error::Login(format!(
                "{host} uses {option}, which needs transport = \"openssh\" or \"auto\""
            )));
        }
        (transport, option) => transport == Transport::OpenSsh || option.is_some(),
    };
    if use_openssh {
        let mut ssh = config::ssh_command(destination);
        ssh.args([
            "-T",
            "-o",
            "ClearAllForwardings=yes",
            "-o",
            "RemoteCommand=none",
            "-o",
            "ServerAliveInterval=30",
        ]);
        if !person.has_terminal() {
            ssh.args(["-o", "BatchMode=yes"]);
        }
        let pipe = Pipe::to_process(ssh.args(["--", host, &bootstrap_command()]));
        let shell = Shell::over(
            pipe.map_err(Error::local("start", "ssh".as_ref()))?,
            host,
            true,
            Duration::from_secs(300),
        )?;
        return Ok(Login { shell, needed_a_person: true });
    }
    let (session, socket, needed_a_person) = login::log_in(host, &settings, person)?;
    let pipe = channel::open(session, socket, &bootstrap_command())
        .map_err(|cause| Error::Connection(format!("cannot open a session on {host}: {cause}")))?;
    Ok(Login { shell: Shell::over(pipe, host, true, Duration::from_secs(120))?, needed_a_person })
}

/// A local path as users write it, with `~` for their home.
pub fn expand_home(path: &str) -> PathBuf {
    match path.strip_prefix("~/").or_else(|| path.strip_prefix("~\\")).zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => path.into(),
    }
}
