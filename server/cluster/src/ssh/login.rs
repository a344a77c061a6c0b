//! An ssh2 session: the connection, the host's key, and the user's proof.

use std::cell::Cell;
use std::net::{TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use ssh2::{ErrorCode, HashType, KeyboardInteractivePrompt, MethodType, Session};

use super::config::{Agent, Settings, UnknownKey};
use super::known_hosts::{self, KnownHost, Verdict};
use super::{Asking, Person};
use crate::Error;

const TRIES: usize = 3;
/// Long enough for a push to a phone to be answered.
const LOGIN_TIMEOUT_MS: u32 = 120_000;
const KEY_FILE_ERROR: ErrorCode = ErrorCode::Session(-16);

/// The session, a handle on its socket, and whether the user was asked anything.
pub(super) fn log_in(
    host: &str,
    settings: &Settings,
    person: &dyn Person,
) -> Result<(Session, TcpStream, bool), Error> {
    let Settings { address, port, .. } = settings;
    let unreachable = |cause: std::io::Error| {
        Error::Connection(format!(
            "cannot reach {host} ({address}, port {port}): {cause}. Check the name, and that `ssh {host}` works"
        ))
    };
    let timeout = Duration::from_secs(settings.timeout_seconds.unwrap_or(30));
    let socket = dial(address, *port, timeout).map_err(unreachable)?;
    let name = settings.host_key_alias.clone().unwrap_or_else(|| known_hosts::name(address, *port));
    let known = KnownHost::read(&settings.known_hosts, &name);
    let handshake = || -> std::io::Result<Session> {
        let mut session = Session::new()?;
        session.set_tcp_stream(socket.try_clone()?);
        session.set_timeout(timeout.as_millis() as u32);
        session.method_pref(MethodType::HostKey, &known.algorithms())?;
        session.handshake()?;
        session.set_timeout(LOGIN_TIMEOUT_MS);
        Ok(session)
    };
    let session = handshake().map_err(unreachable)?;
    let attempt = Attempt { host, settings, person, session: &session, asked: Cell::new(false) };
    attempt.check_host_key(&known, &name).map_err(Error::Login)?;
    attempt.asked.set(false);
    attempt.authenticate().map_err(|problem| match attempt.methods().is_empty() && !attempt.asked.get() {
        true => Error::Connection(format!("the connection to {host} was closed during the login. Check that `ssh {host}` works")),
        false => Error::Login(problem),
    })?;
    let asked = attempt.asked.get();
    Ok((session, socket, asked))
}

fn dial(address: &str, port: u16, timeout: Duration) -> std::io::Result<TcpStream> {
    let mut result = Err(std::io::ErrorKind::NotFound.into());
    for candidate in (address, port).to_socket_addrs()? {
        result = result.or_else(|_| TcpStream::connect_timeout(&candidate, timeout));
    }
    result.and_then(|socket| socket.set_nodelay(true).map(|()| socket))
}

struct Attempt<'a> {
    host: &'a str,
    settings: &'a Settings,
    person: &'a dyn Person,
    session: &'a Session,
    asked: Cell<bool>,
}

impl Attempt<'_> {
    fn ask(&self, asking: Asking, question: &str) -> Option<String> {
        self.asked.set(true);
        self.person.ask(self.host, asking, question)
    }

    fn check_host_key(&self, known: &KnownHost, name: &str) -> Result<(), String> {
        let host = self.host;
        let (key, _) =
            self.session.host_key().ok_or_else(|| format!("{host} showed no host key"))?;
        let hash = BASE64_STANDARD_NO_PAD
            .encode(self.session.host_key_hash(HashType::Sha256).unwrap_or_default());
        let shown = format!("{} SHA256:{hash}", known_hosts::kind_of(key));
        match known.judge(key) {
            Verdict::Known => return Ok(()),
            Verdict::Revoked { place } => {
                return Err(format!(
                    "the host key of {host} ({shown}) is revoked at {place}. Tell the site"
                ));
            }
            Verdict::Changed { place } => {
                return Err(format!(
                    "the host key of {host} has changed: it shows {shown}, which is not the key at {place}. Someone \
                     may be in between. If the site has announced a new key, remove that line"
                ));
            }
            Verdict::Unknown if known.has_authority => {
                return Err(format!(
                    "{host} is known by a host certificate; set transport = \"openssh\" for its target"
                ));
            }
            Verdict::Unknown => {}
        }
        let question = format!("{host} is not a known host. Its key is {shown}.\nTrust it?");
        let trusted = match self.settings.unknown_key {
            UnknownKey::Accept => true,
            UnknownKey::Refuse => false,
            UnknownKey::Ask => self.ask(Asking::Confirmation, &question).as_deref() == Some("yes"),
        };
        if !trusted {
            return Err(format!(
                "the host key of {host} ({shown}) is not known. Compare it with the one that the site publishes, and \
                 add it to known_hosts, as `ssh {host}` offers to"
            ));
        }
        let Some(file) = self.settings.known_hosts.first() else { return Ok(()) };
        known_hosts::remember(file, name, key)
            .map_err(|cause| format!("cannot add {host} to {}: {cause}", file.display()))
    }

    /// The methods that the server now accepts. A first factor that succeeded comes back as an
    /// error, and shows only in this list changing.
    fn methods(&self) -> String {
        self.session.auth_methods(&self.settings.user).unwrap_or_default().to_owned()
    }

    fn authenticate(&self) -> Result<(), String> {
        let (user, session) = (&self.settings.user, self.session);
        let mut problems = Vec::new();
        let mut methods = self.methods();
        let mut untried = vec!["publickey", "keyboard-interactive", "password"];
        while !session.authenticated() {
            let Some(next) = untried
                .iter()
                .position(|method| methods.split(',').any(|offered| offered == *method))
            else {
                return Err(format!(
                    "cannot log in to {} as {user}: {}. Check that `ssh {0}` works",
                    self.host,
                    match problems.is_empty() {
                        true => format!("it accepts only {methods}; try transport = \"openssh\""),
                        false => problems.join("; "),
                    }
                ));
            };
            let moved_on = || session.authenticated() || self.methods() != methods;
            let outcome = match untried.remove(next) {
                "publickey" => self.try_keys(&moved_on),
                "keyboard-interactive" => self.try_answers(&moved_on, || {
                    let mut dialogue = Dialogue { attempt: self, declined: false };
                    let _ = session.userauth_keyboard_interactive(user, &mut dialogue);
                    (!dialogue.declined).then_some(())
                }),
                _ => self.try_answers(&moved_on, || {
                    let password =
                        self.ask(Asking::Secret, &format!("Password for {user}@{}:", self.host))?;
                    let _ = session.userauth_password(user, &password);
                    Some(())
                }),
            };
            problems.extend(outcome.err());
            if !session.authenticated() {
                methods = self.methods();
            }
        }
        Ok(())
    }

    fn try_answers(
        &self,
        moved_on: &dyn Fn() -> bool,
        once: impl Fn() -> Option<()>,
    ) -> Result<(), String> {
        for _ in 0..TRIES {
            once().ok_or("it asks for a password or code, and none was given")?;
            if moved_on() {
                return Ok(());
            }
        }
        Err("it refused the password or code".to_owned())
    }

    fn try_keys(&self, moved_on: &dyn Fn() -> bool) -> Result<(), String> {
        if self.try_agent(moved_on).is_some() {
            return Ok(());
        }
        let mut problems = Vec::new();
        for key in self.settings.identities.iter().filter(|key| key.is_file()) {
            match self.try_key_file(key, moved_on) {
                Ok(()) => return Ok(()),
                Err(problem) => problems.push(format!("the key {} {problem}", key.display())),
            }
        }
        Err(if problems.is_empty() {
            "no key was found that it accepts".to_owned()
        } else {
            problems.join("; ")
        })
    }

    /// ssh2's own loop over the agent fails when the right key is not the first.
    fn try_agent(&self, moved_on: &dyn Fn() -> bool) -> Option<()> {
        let mut agent = self.session.agent().ok()?;
        match &self.settings.agent {
            Agent::None => return None,
            Agent::At(socket) => agent.set_identity_path(socket).ok()?,
            Agent::Default => {}
        }
        agent.connect().and_then(|()| agent.list_identities()).ok()?;
        let named: Vec<Vec<u8>> =
            self.settings.identities.iter().filter_map(|key| public_half(key)).collect();
        let mut identities = agent.identities().ok()?;
        identities.retain(|identity| {
            !self.settings.identities_only || named.iter().any(|key| key == identity.blob())
        });
        // A server allows only a few tries, so the keys named for this host go first.
        identities.sort_by_key(|identity| !named.iter().any(|key| key == identity.blob()));
        identities
            .iter()
            .any(|identity| agent.userauth(&self.settings.user, identity).is_ok() || moved_on())
            .then_some(())
    }

    fn try_key_file(&self, key: &Path, moved_on: &dyn Fn() -> bool) -> Result<(), &'static str> {
        let beside = with_suffix(key, "-cert.pub");
        let certificates =
            self.settings.certificates.iter().chain([&beside]).filter(|file| file.is_file());
        let publics: Vec<Option<&Path>> =
            certificates.map(|file| Some(file.as_path())).chain([None]).collect();
        let encrypted = is_encrypted(&std::fs::read_to_string(key).map_err(|_| "cannot be read")?);
        for _ in 0..TRIES {
            let question = format!("Passphrase for {}:", key.display());
            let passphrase = encrypted.then(|| self.ask(Asking::Secret, &question));
            let passphrase = passphrase
                .map(|answer| {
                    answer.ok_or("needs a passphrase, and none was given (or use ssh-add)")
                })
                .transpose()?;
            let mut unreadable = false;
            for public in &publics {
                match self.session.userauth_pubkey_file(
                    &self.settings.user,
                    *public,
                    key,
                    passphrase.as_deref(),
                ) {
                    Err(error) if error.code() == KEY_FILE_ERROR => unreadable = true,
                    _ if moved_on() => return Ok(()),
                    _ => {}
                }
            }
            match (unreadable, encrypted) {
                (false, _) => return Err("was refused"),
                (true, false) => return Err("is of a kind that needs transport = \"openssh\""),
                (true, true) => {}
            }
        }
        Err("has another passphrase")
    }
}

struct Dialogue<'a> {
    attempt: &'a Attempt<'a>,
    declined: bool,
}

impl KeyboardInteractivePrompt for Dialogue<'_> {
    fn prompt(&mut self, title: &str, instructions: &str, prompts: &[ssh2::Prompt]) -> Vec<String> {
        let mut answer = |prompt: &ssh2::Prompt| {
            let parts = [title, instructions, &prompt.text].map(str::trim);
            let question =
                parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
            let asking = if prompt.echo { Asking::Text } else { Asking::Secret };
            let answer = if self.declined { None } else { self.attempt.ask(asking, &question) };
            self.declined |= answer.is_none();
            answer.unwrap_or_default()
        };
        prompts.iter().map(&mut answer).collect()
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// An identity may be named by its public file alone, where the agent holds the rest.
fn public_half(key: &Path) -> Option<Vec<u8>> {
    let text = std::fs::read_to_string(with_suffix(key, ".pub"))
        .or_else(|_| std::fs::read_to_string(key))
        .ok()?;
    BASE64_STANDARD.decode(text.split_whitespace().nth(1)?).ok()
}

/// ssh2 calls a key with a missing passphrase an "unsupported format", so this is asked first.
fn is_encrypted(key: &str) -> bool {
    let body: String =
        key.lines().filter(|line| !line.starts_with("-----")).map(str::trim).collect();
    let body = BASE64_STANDARD.decode(body).unwrap_or_default();
    key.contains("ENCRYPTED")
        || body
            .strip_prefix(b"openssh-key-v1\0")
            .is_some_and(|rest| !rest.starts_with(b"\0\0\0\x04none"))
}
