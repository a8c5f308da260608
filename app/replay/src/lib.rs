//! Requests with the results expected of them: a test that a person or an agent can leave beside a change.

mod pattern;

use humroll_error::{Error, ErrorCode, Result};
use pattern::Names;
use serde_json::{Value, json};

/// What `help` says of the format.
pub const HELP: &str = "A .replay file holds requests after `>`, each followed by the expected reply after \
    `<`. Without that, any success will do. Either goes on over lines that start with a space, and `#` starts a \
    comment. An expected object names only the fields that matter; null also matches a missing one. An expected \
    array names every item, unless it holds \"...\": then others may stand between. \"~text\" matches text that \
    contains it, and \"$_\" anything but null. \"$name\" takes whatever stands there first, and is that value \
    from then on, in requests too. A line `$name =` gives it the text of the lines after it that start with `|`. \
    \"$$\" and \"~~\" start text with the sign itself. In a .md file, the blocks marked `replay` are run.";

/// The example that `help` gives.
pub const EXAMPLE: &str = r#"> {"op": "document"}
< {"ok": {"version": "$before"}}
> {"op": "compose", "expect": "$before", "edits": [{"param": "lift", "text": "value = 2"}]}
> {"op": "param", "name": "lifts", "value": 3}
< {"error": {"code": "unknown_name", "similar": ["lift", "..."]}}
"#;

/// A replay that has been read.
pub struct Replay {
    texts: Names,
    steps: Vec<Step>,
}

struct Step {
    line: usize,
    request: Value,
    expected: Option<(usize, Value)>,
}

/// A line that starts with a sign, and what the lines after it add.
struct Entry<'a> {
    line: usize,
    head: &'a str,
    body: String,
}

fn mistake(line: usize, cause: impl std::fmt::Display) -> Error {
    let message = format!("The replay has a mistake at line {line}: {cause}. `help` describes \"replay\".");
    Error::new(ErrorCode::BadReplay, message).with("line", line)
}

impl Replay {
    /// Reads a `.replay` file, or from Markdown the blocks that are marked `replay`.
    pub fn read(text: &str, is_markdown: bool) -> Result<Self, Error> {
        let mut texts = Names::default();
        let mut steps = Vec::<Step>::new();
        let mut known = Names::default();
        for Entry { line, head, body } in entries(text.trim_start_matches('\u{feff}'), is_markdown)? {
            let json = || match serde_json::from_str(&body) {
                Ok(object @ Value::Object(_)) => Ok(object),
                Ok(_) => Err(mistake(line, "write a JSON object")),
                Err(cause) => Err(mistake(line + cause.line().saturating_sub(1), cause)),
            };
            match (head, steps.last_mut().filter(|step| step.expected.is_none())) {
                (">", _) => {
                    let request = json()?;
                    known.fill(&request).map_err(|cause| mistake(line, cause))?;
                    steps.push(Step { line, request, expected: None });
                }
                ("<", Some(step)) => known.foresee(&step.expected.insert((line, json()?)).1),
                ("<", None) => return Err(mistake(line, "a reply needs a request before it")),
                (name, _) if known.has(name) => return Err(mistake(line, format!("{name} is taken"))),
                (name, _) => {
                    known.foresee(&name.into());
                    texts.set(name, body.into());
                }
            }
        }
        if steps.is_empty() {
            Err(mistake(1, "it has no request; start one with `>`"))
        } else {
            Ok(Self { texts, steps })
        }
    }

    /// Has `ask` answer each request with a line, up to the first that is not as expected. Returns how many.
    pub fn run(&self, ask: &mut dyn FnMut(&str) -> Result<String, Error>) -> Result<usize, Error> {
        let mut names = self.texts.clone();
        let success = json!({ "ok": "$_" });
        for Step { line, request, expected } in &self.steps {
            let reply = ask(&names.fill(request).map_err(|cause| mistake(*line, cause))?.to_string())?;
            let (line, expected) = expected.as_ref().map_or((line, &success), |(line, reply)| (line, reply));
            names.compare(expected, &serde_json::from_str(&reply).unwrap_or_default()).map_err(|cause| {
                let message =
                    format!("At line {line}, the reply{cause:.600}.\nIt was: {:.1500}", reply.trim_end());
                Error::new(ErrorCode::ReplayFailed, message).with("line", *line)
            })?;
        }
        Ok(self.steps.len())
    }
}

fn entries(text: &str, is_markdown: bool) -> Result<Vec<Entry<'_>>> {
    let mut entries = Vec::<Entry<'_>>::new();
    let mut is_read = !is_markdown;
    for (text, line) in text.lines().zip(1..) {
        if is_markdown && text.starts_with("```") {
            is_read = text.trim_end() == "```replay";
            continue;
        }
        let words = text.trim_start();
        let last = entries.last_mut();
        match (words.chars().next().filter(|_| is_read), last) {
            (None | Some('#'), _) => {}
            (Some('>' | '<'), _) => {
                entries.push(Entry { line, head: &words[..1], body: words[1..].to_owned() })
            }
            (Some('$'), _) if let Some(name) = words.trim_end().strip_suffix('=') => {
                entries.push(Entry { line, head: name.trim_end(), body: String::new() });
            }
            (Some('|'), Some(last)) if last.head.starts_with('$') => {
                last.body.extend([words.strip_prefix("| ").unwrap_or(&words[1..]), "\n"]);
            }
            (_, Some(last)) if words.len() < text.len() && !last.head.starts_with('$') => {
                last.body.extend(["\n", text])
            }
            _ => return Err(mistake(line, "start a request with `>`, and its reply with `<`")),
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(expected: &str, reply: &str) -> Result<usize> {
        Replay::read(&format!("> {{}}\n< {expected}"), false)?.run(&mut |_| Ok(reply.to_owned()))
    }

    #[test]
    fn a_reply_matches_only_what_was_expected() {
        for (expected, good, bad) in [
            (r#"{"a": 1}"#, r#"{"a": 1.0, "b": 2}"#, r#"{"a": 1.001}"#),
            (r#"{"a": null}"#, "{}", r#"{"a": 0}"#),
            (r#"{"a": {}}"#, r#"{"a": {"b": 1}}"#, "no JSON"),
            (r#"{"a": [1, 2]}"#, r#"{"a": [1, 2]}"#, r#"{"a": [1, 2, 3]}"#),
            (r#"{"a": [1, "...", 3]}"#, r#"{"a": [0, 1, 2, 3]}"#, r#"{"a": [3, 1]}"#),
            (r#"{"a": "~ell"}"#, r#"{"a": "hello"}"#, r#"{"a": "help"}"#),
            (r#"{"a": "~~x", "b": "$$y"}"#, r#"{"a": "~x", "b": "$y"}"#, r#"{"a": "x", "b": "$y"}"#),
            (r#"{"a": "$_"}"#, r#"{"a": false}"#, "{}"),
            (r#"{"a": "$x", "b": "$x"}"#, r#"{"a": [1], "b": [1]}"#, r#"{"a": [1], "b": [2]}"#),
            (
                r#"{"a": [{"b": "$x", "c": 2}, "..."], "d": "$x"}"#,
                r#"{"a": [{"b": 1}, {"b": 5, "c": 2}], "d": 5}"#,
                "{}",
            ),
        ] {
            assert_eq!(outcome(expected, good), Ok(1), "{expected}");
            assert_eq!(outcome(expected, bad).unwrap_err().fields["line"], 2, "{expected}");
        }
    }

    #[test]
    fn a_request_alone_must_succeed() {
        let replay = Replay::read("> {}", false).unwrap();
        assert!(replay.run(&mut |_| Ok(r#"{"error": {}}"#.to_owned())).is_err());
    }

    #[test]
    fn markdown_from_windows_gives_its_blocks() {
        let text = "\u{feff}> quoted\r\n```replay\r\n$a =\r\n| x\r\n|\r\n|  y\r\n> {\"b\":\r\n  \"$a\"}\r\n```\r\n> prose";
        let mut asked = Vec::new();
        let ask = &mut |request: &str| {
            asked.push(request.to_owned());
            Ok(r#"{"ok": {}}"#.to_owned())
        };
        Replay::read(text, true).unwrap().run(ask).unwrap();
        assert_eq!(asked, [r#"{"b":"x\n\n y\n"}"#]);
    }

    #[test]
    fn a_mistake_is_found_before_anything_runs() {
        for (text, line) in
            [("", 1), ("< {}", 1), ("> {}\n> {\"a\": \"$b\"}", 2), ("> {\n \"a\" 1}", 2), ("> {}\nstatus", 2)]
        {
            assert_eq!(Replay::read(text, false).err().unwrap().fields["line"], line, "{text}");
        }
    }
}
