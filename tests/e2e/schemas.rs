//! What is derived from the protocol crate does not drift from it. `HEATLINE_BLESS=1` rewrites it.

use heatline_protocol::schema;
use serde_json::Value;

use crate::support::repository;

fn keep_in_step(path: &str, wanted: &str) {
    let path = repository().join(path);
    if std::env::var_os("HEATLINE_BLESS").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).is_ok_and(|text| text == wanted),
        "{path:?} is out of date; run the tests with HEATLINE_BLESS=1"
    );
}

#[test]
fn the_published_schemas_are_current() {
    keep_in_step("protocol/schemas/heatline-toml.json", &format!("{:#}\n", schema::config()));
    keep_in_step("protocol/schemas/protocol.json", &format!("{:#}\n", schema::protocol()));
    keep_in_step(
        "protocol/schemas/protocol.d.ts",
        &crate::typescript::declarations(&schema::protocol()),
    );
    keep_in_step(
        "eclipse-plugin/src/main/java/heatline/eclipse/protocol/Protocol.java",
        &crate::java::classes(&schema::protocol()),
    );
}

#[test]
fn launch_json_may_override_every_key_of_a_launch() {
    let path = "vscode-extension/package.json";
    let mut manifest: Value =
        serde_json::from_slice(&std::fs::read(repository().join(path)).unwrap()).unwrap();
    let definitions = &schema::config()["definitions"];
    let keys =
        manifest["contributes"]["debuggers"][0]["configurationAttributes"]["launch"]["properties"]
            .as_object_mut()
            .unwrap();
    keys.retain(|key, _| ["launch", "project"].contains(&key.as_str()));
    for (key, schema) in definitions["Launch"]["properties"].as_object().unwrap() {
        let mut schema = schema.as_object().unwrap().clone();
        if let Some(choices) = schema.get_mut("anyOf") {
            *choices = definitions["Lines"]["anyOf"].clone();
        } else {
            schema["type"] = schema["type"][0].clone();
        }
        schema.retain(|name, _| name != "format");
        keys.insert(key.clone(), schema.into());
    }
    keep_in_step(path, &format!("{manifest:#}\n"));
}

#[test]
fn every_key_and_method_is_in_the_docs_and_every_request_is_served() {
    let read = |page: &str| std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let (config, protocol) = (schema::config(), schema::protocol());
    for table in ["Launch", "Target"] {
        for key in config["definitions"][table]["properties"].as_object().unwrap().keys() {
            assert!(read("configuration.md").contains(&format!("`{key}`")), "{key}");
        }
    }
    for kind in ["requests", "serverRequests", "notifications"] {
        for method in protocol[kind].as_object().unwrap().keys() {
            assert!(read("protocol.md").contains(&format!("`{method}`")), "{method}");
        }
    }
    let project = crate::support::Project::empty();
    let mut client = crate::support::lsp::Client::start(&project, serde_json::json!({}));
    for method in protocol["requests"].as_object().unwrap().keys() {
        assert!(
            client
                .refusal(method, serde_json::json!({ "project": 1, "uri": 1 }))
                .contains("invalid type"),
            "{method}"
        );
    }
}
