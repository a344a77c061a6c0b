//! The user's SSH configuration. `ssh -G` resolves it, so every `Match` and `Include` is honoured.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Destination, expand_home};
use crate::Error;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Settings {
    pub address: String,
    pub port: u16,
    pub user: String,
    pub identities: Vec<PathBuf>,
    pub certificates: Vec<PathBuf>,
    pub identities_only: bool,
    pub agent: Agent,
    /// A new key is added to the first.
    pub known_hosts: Vec<PathBuf>,
    pub host_key_alias: Option<String>,
    pub unknown_key: UnknownKey,
    pub timeout_seconds: Option<u64>,
    /// An option in force that ssh2 cannot follow.
    pub needs_openssh: Option<&'static str>,
}

#[derive(Debug, Default, PartialEq)]
pub(super) enum Agent {
    #[default]
    Default,
    None,
    At(PathBuf),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum UnknownKey {
    #[default]
    Ask,
    Refuse,
    Accept,
}

pub(super) fn ssh_command(destination: &Destination) -> Command {
    let mut ssh = Command::new("ssh");
    if let Some(config) = &destination.config {
        ssh.arg("-F").arg(config);
    }
    if let Some(identity) = &destination.identity {
        ssh.arg("-i").arg(identity);
    }
    ssh.args(destination.user.iter().flat_map(|user| ["-l", user]));
    ssh.args(destination.port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
    ssh
}

pub(super) fn resolve(destination: &Destination) -> Result<Settings, Error> {
    let output = ssh_command(destination)
        .args(["-G", "--", &destination.host])
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|cause| {
        Error::Login(format!("cannot run ssh, which reads the SSH configuration ({cause}); install the OpenSSH client"))
    })?;
    if !output.status.success() {
        let words = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Login(format!(
            "cannot read the SSH configuration for {}: {}",
            destination.host,
            words.trim()
        )));
    }
    Ok(parse(&String::from_utf8_lossy(&output.stdout)))
}

fn parse(text: &str) -> Settings {
    let pairs = || text.lines().filter_map(|line| line.trim_end().split_once(' '));
    let all = |key: &'static str| pairs().filter(move |pair| pair.0 == key).map(|pair| pair.1);
    let one = |key| all(key).next().filter(|value| *value != "none");
    let (address, user) = (one("hostname").unwrap_or_default(), one("user").unwrap_or_default());
    let port = one("port").unwrap_or("22");
    let path = |text: &str| {
        let tokens = [
            ("%d", "~"),
            ("%h", address),
            ("%r", user),
            ("%p", port),
            ("%n", one("host").unwrap_or(address)),
        ];
        expand_home(
            &tokens.iter().fold(text.to_owned(), |text, (token, value)| text.replace(token, value)),
        )
    };
    Settings {
        address: address.to_owned(),
        port: port.parse().unwrap_or(22),
        user: user.to_owned(),
        identities: all("identityfile").map(path).collect(),
        certificates: all("certificatefile").map(path).collect(),
        identities_only: one("identitiesonly") == Some("yes"),
        agent: match all("identityagent").next() {
            None | Some("SSH_AUTH_SOCK") => Agent::Default,
            Some("none") => Agent::None,
            Some(socket) => match socket.strip_prefix('$') {
                Some(variable) => std::env::var_os(variable)
                    .map_or(Agent::None, |socket| Agent::At(socket.into())),
                None => Agent::At(path(socket)),
            },
        },
        known_hosts: ["userknownhostsfile", "globalknownhostsfile"]
            .into_iter()
            .filter_map(one)
            .flat_map(split_paths)
            .map(|text| path(&text))
            .collect(),
        host_key_alias: one("hostkeyalias").map(str::to_owned),
        unknown_key: match one("stricthostkeychecking") {
            Some("true" | "yes") => UnknownKey::Refuse,
            Some("false" | "no" | "accept-new") => UnknownKey::Accept,
            _ => UnknownKey::Ask,
        },
        timeout_seconds: one("connecttimeout")
            .and_then(|seconds| seconds.parse().ok())
            .filter(|seconds| *seconds > 0),
        needs_openssh: [("proxyjump", "ProxyJump"), ("proxycommand", "ProxyCommand")]
            .into_iter()
            .find_map(|(key, option)| one(key).map(|_| option)),
    }
}

/// `ssh -G` joins paths with spaces and quotes none, so only a word that starts a path begins another.
fn split_paths(text: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match paths
            .last_mut()
            .filter(|_| !word.starts_with(['/', '~', '%']) && !Path::new(word).is_absolute())
        {
            Some(path) => *path += &format!(" {word}"),
            None => paths.push(word.to_owned()),
        }
    }
    paths
}

/// The host aliases in the user's SSH configuration, without the patterns.
pub fn aliases() -> Vec<String> {
    let mut found = Vec::new();
    add_aliases(&expand_home("~/.ssh/config"), 0, &mut found);
    found
}

fn add_aliases(file: &Path, depth: u32, found: &mut Vec<String>) {
    for line in std::fs::read_to_string(file).unwrap_or_default().lines() {
        let words = line.split('#').next().unwrap_or_default().split([' ', '\t', '=', '"']);
        let mut words = words.filter(|word| !word.is_empty());
        match words.next().map(str::to_lowercase).as_deref() {
            Some("host") => {
                for alias in
                    words.filter(|alias| !alias.contains(['*', '?', '!'])).map(str::to_owned)
                {
                    found.extend((!found.contains(&alias)).then_some(alias));
                }
            }
            // Files may include each other in a ring.
            Some("include") if depth < 4 => {
                for pattern in words.map(|word| expand_home("~/.ssh").join(expand_home(word))) {
                    let name = wildmatch::WildMatch::new(
                        &pattern.file_name().unwrap_or_default().to_string_lossy(),
                    );
                    let entries = pattern
                        .parent()
                        .and_then(|folder| folder.read_dir().ok())
                        .into_iter()
                        .flatten()
                        .flatten();
                    for entry in
                        entries.filter(|entry| name.matches(&entry.file_name().to_string_lossy()))
                    {
                        add_aliases(&entry.path(), depth + 1, found);
                    }
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_with_a_space_stays_one_path() {
        let settings = parse(
            "hostname h\nuser u\nidentityfile /k/%r@%h\nuserknownhostsfile /home/A B/known /home/A B/more\n",
        );
        assert_eq!(
            settings.known_hosts,
            [Path::new("/home/A B/known"), Path::new("/home/A B/more")]
        );
        assert_eq!(settings.identities, [Path::new("/k/u@h")]);
    }

    #[test]
    fn aliases_come_from_included_files_too() {
        let folder = tempfile::tempdir().unwrap();
        let main = format!(
            "Include {}/*.conf\r\nHost *\r\n  host=cedar graham # login\r\n",
            folder.path().display()
        );
        std::fs::write(folder.path().join("config"), main).unwrap();
        std::fs::write(folder.path().join("a.conf"), "Host lumi cedar !old\n").unwrap();
        let mut found = Vec::new();
        add_aliases(&folder.path().join("config"), 0, &mut found);
        assert_eq!(found, ["lumi", "cedar", "graham"]);
    }
}
