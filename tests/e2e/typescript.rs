//! The protocol's JSON Schema as TypeScript declarations.

use serde_json::Value;

pub(crate) fn declarations(schema: &Value) -> String {
    let mut text = "// Generated from the protocol crate by the tests. Do not edit.\n".to_owned();
    for (name, definition) in schema["definitions"].as_object().unwrap() {
        text += &format!("\n{}", comment(definition, ""));
        let Some(properties) = definition["properties"].as_object() else {
            text += &format!("export type {name} = {};\n", type_of(definition));
            continue;
        };
        text += &format!("export interface {name} {{\n");
        for (key, property) in properties {
            let is_required = definition["required"]
                .as_array()
                .is_some_and(|required| required.contains(&key.as_str().into()));
            let key = if key.contains('-') { format!("{key:?}") } else { key.clone() };
            // An absent field is never sent as null.
            let kind = type_of(property).replace(" | null", "");
            text += &format!(
                "{}  {key}{}: {kind};\n",
                comment(property, "  "),
                if is_required { "" } else { "?" }
            );
        }
        text += "}\n";
    }
    for (name, key) in [
        ("Requests", "requests"),
        ("ServerRequests", "serverRequests"),
        ("Notifications", "notifications"),
        ("ClientNotifications", "clientNotifications"),
    ] {
        text += &format!("\nexport interface {name} {{\n");
        for (method, types) in schema[key].as_object().unwrap() {
            let parts: Vec<String> = types
                .as_object()
                .unwrap()
                .iter()
                .map(|(part, kind)| format!("{part}: {}", type_of(kind)))
                .collect();
            text += &format!("  {method:?}: {{ {} }};\n", parts.join("; "));
        }
        text += "}\n";
    }
    text + &format!("\nexport type Version = {};\n", schema["version"])
}

fn comment(schema: &Value, indent: &str) -> String {
    schema["description"]
        .as_str()
        .map(|text| format!("{indent}/** {} */\n", text.replace('\n', " ")))
        .unwrap_or_default()
}

fn type_of(schema: &Value) -> String {
    let union = |kinds: Vec<String>| kinds.join(" | ");
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.rsplit('/').next().unwrap().to_owned();
    }
    if let Some(choices) = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array())
    {
        return union(choices.iter().map(type_of).collect());
    }
    if !schema["const"].is_null() {
        return schema["const"].to_string();
    }
    let plain = |kind: &Value| match kind.as_str().unwrap() {
        "integer" => "number".to_owned(),
        "array" => format!("{}[]", type_of(&schema["items"])),
        "object" if schema["additionalProperties"] == true => "Record<string, unknown>".to_owned(),
        "object" => format!("Record<string, {}>", type_of(&schema["additionalProperties"])),
        other => other.to_owned(),
    };
    schema["type"]
        .as_array()
        .map_or_else(|| plain(&schema["type"]), |kinds| union(kinds.iter().map(plain).collect()))
}
