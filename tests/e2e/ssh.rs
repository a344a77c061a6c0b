//! Logging in to a real sshd: keys, the agent, host keys, second factors and start-up files.

use serde_json::json;

use crate::support::cluster::{Cluster, LoginNode};
use crate::support::lsp::Client;
use crate::support::{Project, eventually, shell};

/// Sends a project's launch to a login node of its own, with these lines first in its SSH configuration.
pub(crate) fn configure(
    cluster: &Cluster,
    project: &Project,
    node: &LoginNode,
    ssh_lines: &str,
    target_lines: &str,
) {
    let home = project.home.path().display();
    let key = if ssh_lines.contains("IdentityFile") {
        String::new()
    } else {
        format!("IdentityFile {}/ssh/id_ed25519", cluster.folder.display())
    };
    let config = format!(
        "{ssh_lines}\nHost node\nHostName 127.0.0.1\nPort {}\n{key}\nUserKnownHostsFile {home}/known_hosts\n",
        node.port
    );
    project.write("../ssh_config", &config);
    project.write("../known_hosts", &format!("[127.0.0.1]:{} {}", node.port, cluster.host_key()));
    let launch = project
        .read("heatline.toml")
        .split("\n[target.c]")
        .next()
        .unwrap()
        .replace("target = \"c\"\n", "");
    project.write("heatline.toml", &launch);
    cluster.serve(
        project,
        &format!("host = \"node\"\nssh-config = \"../ssh_config\"\nmodules = []\n{target_lines}"),
    );
}

fn site(cluster: &Cluster, sshd_lines: &str, ssh_lines: &str) -> (Project, LoginNode) {
    let project = Project::with_main("spin(10);", "");
    let home = project.home.path().display().to_string();
    let node = cluster.login_node(project.home.path(), &sshd_lines.replace("HERE", &home));
    configure(cluster, &project, &node, &ssh_lines.replace("HERE", &home), "");
    (project, node)
}

/// With no scheduler configured, a dry run logs in to detect it.
const LOG_IN: &[&str] = &["run", "--dry-run"];

#[test]
fn a_changed_revoked_or_unknown_host_key_is_refused() {
    let cluster = cluster!();
    let (project, node) = site(cluster, "", "StrictHostKeyChecking yes");
    let (good, name) = (project.read("../known_hosts"), format!("[127.0.0.1]:{}", node.port));
    let other =
        shell(project.home.path(), "ssh-keygen -q -t ed25519 -N '' -f other; cat other.pub");
    let fingerprint = shell(&cluster.folder, "ssh-keygen -lf ssh/host_ed25519.pub | cut -d' ' -f2");
    for (known, words) in [
        (format!("{name} {other}"), "has changed"),
        (format!("{good}@revoked {good}"), "revoked"),
        (String::new(), "is not known"),
    ] {
        project.write("../known_hosts", &known);
        project.heatline(&["run"]).exits(1).says(&[words, fingerprint.trim()]);
        assert!(project.read("../known_hosts") == known && project.record().is_none());
    }
}

#[test]
fn hashed_and_wildcard_entries_and_any_kind_of_host_key_are_known() {
    let (cluster, keys) = (cluster!(), tempfile::tempdir().unwrap());
    shell(keys.path(), "for kind in rsa ecdsa; do ssh-keygen -q -t $kind -N '' -f $kind; done");
    let (project, node) =
        site(cluster, &format!("HostKey {0}/rsa\nHostKey {0}/ecdsa", keys.path().display()), "");
    shell(project.home.path(), "ssh-keygen -q -H -f known_hosts");
    project.json(LOG_IN);
    for kind in ["rsa", "ecdsa"] {
        let key = std::fs::read_to_string(keys.path().join(format!("{kind}.pub"))).unwrap();
        project.write("../known_hosts", &format!("junk\n[127.0.0.*]:{} {key}", node.port));
        project.json(LOG_IN);
    }
}

#[test]
fn an_unknown_host_and_a_passphrase_are_asked_about_once_a_window() {
    let cluster = cluster!();
    let (project, _node) =
        site(cluster, "AuthorizedKeysFile HERE/key.pub", "IdentityFile HERE/key");
    shell(project.home.path(), "ssh-keygen -q -t rsa -N sesame -f key");
    project.heatline(LOG_IN).exits(1).says(&["needs a passphrase"]);
    project.write("../known_hosts", "");

    let mut client = Client::start(&project, json!({ "prompts": true }));
    client.answers = ["yes", "wrong", "sesame"].map(String::from).into();
    for _ in 0..2 {
        assert_eq!(client.run(json!({}))["state"], "done");
    }
    let prompts: Vec<_> = client
        .heard
        .iter()
        .filter(|message| message["method"] == "heatline/prompt")
        .map(|message| &message["params"])
        .collect();
    assert_eq!(
        prompts.iter().map(|prompt| &prompt["kind"]).collect::<Vec<_>>(),
        ["confirm", "secret", "secret"]
    );
    assert!(prompts[0]["message"].as_str().unwrap().contains("SHA256:"));
    shell(project.home.path(), "ssh-keygen -l -f known_hosts; ! grep -r sesame project/.heatline");
}

#[test]
fn the_agents_second_key_is_found() {
    let cluster = cluster!();
    let (mut project, _node) =
        site(cluster, "AuthorizedKeysFile HERE/b.pub", "IdentityFile HERE/absent");
    project.heatline(LOG_IN).exits(1).says(&["cannot log in to node", "no key"]);
    let socket = project.home.path().join("agent");
    let mut agent = project
        .tool("ssh-agent")
        .args(["-D", "-a"])
        .arg(&socket)
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("the agent", || socket.exists().then_some(()));
    shell(
        project.home.path(),
        "for key in a b; do ssh-keygen -q -t ecdsa -N '' -f $key; SSH_AUTH_SOCK=agent ssh-add -q $key; rm $key; done",
    );
    project.environment.push(("SSH_AUTH_SOCK", socket.display().to_string()));
    let output = project.heatline(LOG_IN);
    agent.kill().and_then(|()| agent.wait()).unwrap();
    output.exits(0);
}

#[test]
fn a_user_certificate_is_offered() {
    let cluster = cluster!();
    let (project, _node) = site(
        cluster,
        "AuthorizedKeysFile none\nTrustedUserCAKeys HERE/ca.pub",
        "IdentityFile HERE/key",
    );
    shell(
        project.home.path(),
        "for key in ca key; do ssh-keygen -q -t ed25519 -N '' -f $key; done",
    );
    project.heatline(LOG_IN).exits(1).says(&["was refused"]);
    shell(project.home.path(), "ssh-keygen -q -s ca -I test -n $(id -un) key.pub");
    project.json(LOG_IN);
}

#[test]
fn a_key_and_then_a_one_time_code() {
    needs!("oathtool");
    let (cluster, project) = (cluster!(), Project::with_main("spin(10);", ""));
    if !cluster.folder.join("ssh/otp_secret").exists() {
        return crate::support::skip("needs libpam-wrapper and libpam-oath");
    }
    cluster.serve(&project, "host = \"cluster-mfa\"");
    let mut client = Client::start(&project, json!({ "prompts": true }));
    client.answers =
        vec![shell(&cluster.folder, "oathtool -c 0 $(cat ssh/otp_secret)").trim().to_owned()];
    assert_eq!(client.run(json!({}))["state"], "done");
    assert!(
        client.hear("heatline/prompt", |_| true)["message"]
            .as_str()
            .unwrap()
            .contains("One-time password")
    );
    assert_eq!(project.record().unwrap()["needsAPerson"], true);
}

#[test]
fn a_jump_host_is_reached_through_the_systems_ssh() {
    let cluster = cluster!();
    let jump = std::fs::read_to_string(cluster.folder.join("ssh_config")).unwrap();
    let (project, _node) = site(
        cluster,
        "",
        &format!("{}Host node\nProxyJump cluster", jump.replace("IdentityFile", "identityfile")),
    );
    assert_eq!(project.json(&["run"])[0]["state"], "done");
    project.append("heatline.toml", "transport = \"builtin\"\n");
    project.heatline(LOG_IN).exits(1).says(&["ProxyJump"]);
}

#[test]
fn no_start_up_file_breaks_the_shell() {
    let cluster = cluster!();
    let (project, _node) = site(cluster, "MaxSessions 1", "");
    project.write("../home/.bashrc", "echo welcome; echo 'HL<' >&2\n");
    let profile = "read -r answer; cat; echo motd; export TMOUT=1; set -euC; IFS=:; cat() { echo no; }; head -c 3M /dev/zero >&2; set +e; exec sh\n";
    project.write("../home/.bash_profile", profile);
    project.append("heatline.toml", "poll = 2\n");
    assert_eq!(project.json(&["run"])[0]["profile"], "complete");
}

#[test]
fn other_login_shells_start_bash() {
    needs!("tcsh", "zsh");
    for (login_shell, file, text) in
        [("tcsh", ".cshrc", "set answer = $<\necho hello\n"), ("zsh", ".zshenv", "echo hello\n")]
    {
        let (project, _node) = site(
            cluster!(),
            &format!("ForceCommand {login_shell} -c \"$SSH_ORIGINAL_COMMAND\""),
            "",
        );
        project.write(&format!("../home/{file}"), text);
        project.json(LOG_IN);
    }
}

#[test]
fn a_host_without_a_scheduler_is_never_taken_for_a_workstation() {
    let (project, node) = site(cluster!(), "", "");
    project.write("../home/.bash_profile", "PATH=/nowhere\n");
    project.heatline(&["run"]).exits(2).says(&["scheduler = \"none\""]);
    drop(node);
    project.heatline(&["run"]).exits(1).says(&["cannot reach node", "refused"]);
}

#[test]
fn a_connection_that_ends_before_the_shell_is_not_blamed_on_the_login() {
    let (project, _node) = site(cluster!(), "ForceCommand true", "");
    project.heatline(LOG_IN).exits(1).says(&["was lost before its shell started"]);
}

#[test]
fn many_megabytes_go_up_and_come_back_whole() {
    let (cluster, project) =
        (cluster!(), Project::with_main("", "outputs = [\"data\"]\nprofiler = \"none\""));
    cluster.serve(&project, "scheduler = \"none\"");
    shell(&project.root, "head -c 12M /dev/urandom >data");
    project.json(&["run"]);
    shell(&project.root, "cmp data .heatline/runs/*/outputs/data");
}
