//! The protocol's JSON Schema as Java classes and LSP4J interfaces.

use serde_json::Value;

const HEAD: &str = "// Generated from the protocol crate by the tests. Do not edit.
package heatline.eclipse.protocol;

import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.lsp4j.jsonrpc.services.JsonNotification;
import org.eclipse.lsp4j.jsonrpc.services.JsonRequest;

/** An absent field is null. States and other words are strings, so that later ones are tolerated. */
public final class Protocol {
";

pub(crate) fn classes(schema: &Value) -> String {
    let definitions = &schema["definitions"];
    let mut text = format!(
        "{HEAD}    public static final long VERSION = {};\n\n    private Protocol() {{}}\n",
        schema["version"]
    );
    for (name, definition) in definitions.as_object().unwrap() {
        let Some(properties) = definition["properties"].as_object() else { continue };
        text += &format!("\n    public static final class {name} {{\n");
        for (key, property) in properties {
            let rename = if key.contains('-') {
                format!("@SerializedName({key:?}) ")
            } else {
                String::new()
            };
            text += &format!(
                "        {rename}public {} {};\n",
                type_of(property, definitions),
                camel_case(key)
            );
        }
        text += "    }\n";
    }
    for (name, kinds) in [
        ("Requests", &["requests", "clientNotifications"]),
        ("Client", &["serverRequests", "notifications"]),
    ] {
        text += &format!("\n    public interface {name} {{\n");
        for (method, types) in kinds.iter().flat_map(|kind| schema[kind].as_object().unwrap()) {
            let (annotation, result) = match &types["result"] {
                Value::Null => ("JsonNotification", "void".to_owned()),
                result => {
                    ("JsonRequest", format!("CompletableFuture<{}>", type_of(result, definitions)))
                }
            };
            let name = method.trim_start_matches("heatline/").replace("import", "importProfile");
            let params = type_of(&types["params"], definitions);
            text += &format!(
                "        @{annotation}({method:?})\n        {result} {name}({params} params);\n"
            );
        }
        text += "    }\n";
    }
    text + "}\n"
}

fn camel_case(key: &str) -> String {
    let mut words = key.split('-');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn type_of(schema: &Value, definitions: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        let is_class = definitions[name]["properties"].is_object();
        return if is_class {
            name
        } else if definitions[name]["anyOf"].is_array() {
            "Object"
        } else {
            "String"
        }
        .to_owned();
    }
    if let Some(choices) = ["anyOf", "allOf"].iter().find_map(|key| schema[key].as_array()) {
        return type_of(&choices[0], definitions);
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap() {
        "array" => format!("List<{}>", type_of(&schema["items"], definitions)),
        "object" if schema["additionalProperties"] == true => "JsonObject".to_owned(),
        "object" => {
            format!("Map<String, {}>", type_of(&schema["additionalProperties"], definitions))
        }
        "integer" => "Long".to_owned(),
        "number" => "Double".to_owned(),
        "boolean" => "Boolean".to_owned(),
        _ => "String".to_owned(),
    }
}
