//! Text as data in bash commands.

use std::fmt::Write;

/// One bash word that stands for exactly this text.
///
/// The word is always one line: a scheduler reads a job script by lines, and refuses carriage returns.
pub fn quote(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:,+%=".contains(&byte);
    let is_assignment = text.contains('=') && !text.starts_with('-');
    if !text.is_empty() && text.bytes().all(is_plain) && !is_assignment {
        return text.to_owned();
    }
    if !text.bytes().any(|byte| byte.is_ascii_control()) {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let mut word = "$'".to_owned();
    for character in text.chars() {
        match character {
            '\'' | '\\' => word.extend(['\\', character]),
            '\0'..' ' | '\x7f' => drop(write!(word, "\\{:03o}", character as u8)),
            _ => word.push(character),
        }
    }
    word + "'"
}

/// One bash word in which `~`, `$NAME` and `${NAME}` expand, and nothing else does.
/// A variable that is unset or empty is an error, so that `$SCRATCH/x` never means `/x`.
pub fn expanding(text: &str) -> String {
    let home = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut word = String::from(if home.is_some() { "\"$HOME\"" } else { "" });
    let mut literal = String::new();
    let mut rest = home.unwrap_or(text);
    while let Some((before, after)) = rest.split_once('$') {
        literal.push_str(before);
        rest = after;
        let Some((name, after)) = variable(after) else {
            literal.push('$');
            continue;
        };
        let _ = write!(
            word,
            "{}\"${{{name}:?is not set on the target}}\"",
            quote(&std::mem::take(&mut literal))
        );
        rest = after;
    }
    word + &quote(&(literal + rest))
}

fn variable(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{').unwrap_or(text);
    let end = inner.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let (name, rest) = inner.split_at(end.unwrap_or(inner.len()));
    let rest = if text.starts_with('{') { rest.strip_prefix('}')? } else { rest };
    name.starts_with(|first: char| !first.is_ascii_digit()).then_some((name, rest))
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn as_bash_sees(word: &str) -> Option<String> {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", &format!("printf %s {word}")]).env("HOME", "/h o").env("AREA", "/a *");
        let output = bash.output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    #[test]
    fn only_variables_expand() {
        let seen = as_bash_sees(&expanding("~/$AREA/${AREA}x/$(id)/`id`/${AREA:-y}/$1/~"));
        assert_eq!(seen.unwrap(), "/h o//a *//a *x/$(id)/`id`/${AREA:-y}/$1/~");
        assert_eq!(as_bash_sees(&expanding("$HEATLINE_NO_SUCH/x")), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_itself(text in "[\\x01-\\x7fé日'\\\\$\"\n]{0,24}") {
            prop_assert!(!quote(&text).contains(['\n', '\r']));
            prop_assert_eq!(as_bash_sees(&quote(&text)), Some(text));
        }
    }
}
