//! A damaged request or document gets an answer, never a fault, and a refusal changes nothing.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use humroll_mangle as mangle;
use humroll_serve::Conversation;
use humroll_session::Session;
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: humroll_script::MeteredAllocator = humroll_script::MeteredAllocator;

const SCRIPT: &str = include_str!("../../session/tests/format-1/sketch/kernels/kept/demo.thirds@1.rhai");

const DOCUMENT: &str = r#"format = 1
params.steps = { value = 2 }
params.key.value = "F# minor"
[nodes]
in = { kernel = "input@1", bpm = 87.5, meter = "6/8", key = { param = "key" } }
grid = { kernel = "quantize@1", notes = "in", grid = "1/8T", strength = 0.5, swing = 0.25 }
up = { kernel = "transpose@1", notes = "grid", semitones = 3, bypass = false }
thirds = { kernel = "demo.thirds@1", notes = "hand", steps = { param = "steps" }, seed = 7 }
echo = { kernel = "humroll.echo@1", notes = "thirds" }
[nodes.hand]
kernel = "edits@1"
notes = "up"
changed = [{ claim = { from = 0.0, to = 0.6, band = [59, 61] }, onset = 0.1, offset = 0.4, midi = 61, velocity = 0.8 }]
deleted = [{ from = 2.0, to = 2.5 }]
muted = [{ from = 0.7, to = 1.3 }]
drawn = [{ id = 1, start = 7.0, length = 1.0, midi = 69, velocity = 0.5, muted = false }]
[outputs.lead]
notes = "echo"
name = "Lead"
channel = 4
pattern = 2
colour = "teal"
"#;

const REQUESTS: &str = r#"{"op": "status", "id": 1, "client": "Tester"}
{"op": "help", "name": "compose"}
{"op": "kernel", "kernel": "demo.thirds@1"}
{"op": "document", "path": "sketch.toml"}
{"op": "history", "path": "sketch.toml"}
{"op": "compose", "edits": [{"node": "up", "member": "semitones", "text": "12"}, {"param": "a", "text": "value = 2"}]}
{"op": "compose", "edits": [{"output": "lead", "member": "notes", "text": "'in'"}, {"node": "echo", "text": null}]}
{"op": "compose", "edits": [{"node": "b", "text": "kernel = 'humroll.arpeggiate@1'\nnotes = 'in'"}]}
{"op": "write", "node": "in", "notes": [{"start": 0, "length": 1, "midi": 60, "velocity": 0.5}]}
{"op": "write", "node": "thirds", "port": "runs", "value": 40}
{"op": "param", "name": "steps", "value": 5}
{"op": "param", "name": "key", "value": "D minor"}
{"op": "evaluate", "notes": true}
{"op": "read", "output": "lead", "format": "notes"}
{"op": "read", "format": "midi"}
{"op": "trace", "note": "drawn-1"}
{"op": "pause", "paused": true}
{"op": "pin", "node": "thirds"}
{"op": "unpin", "node": "thirds"}
{"op": "retire", "kernel": "demo.thirds@1"}
{"op": "reset"}"#;

struct Program {
    conversation: Conversation,
    _home: TempDir,
}

impl Program {
    fn with_a_lane() -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut program =
            Self { conversation: Conversation::of_the_user(&Session::headless(home.path())), _home: home };
        let notes = [0, 1, 3].map(|at| json!({ "start": at, "length": 1, "midi": 60 + at }));
        for request in [
            json!({ "op": "publish", "source": SCRIPT }),
            json!({ "op": "compose", "text": DOCUMENT }),
            json!({ "op": "write", "node": "in", "notes": notes }),
        ] {
            assert_eq!(program.ask(request.to_string())["error"], Value::Null);
        }
        program
    }

    fn ask(&mut self, request: impl AsRef<[u8]>) -> Value {
        let line = self.conversation.answer(request.as_ref());
        let reply: Value = serde_json::from_str(&line).unwrap();
        let error = &reply["error"];
        assert!(reply["ok"].is_object() != error["message"].is_string() && !line.contains('\n'), "{line}");
        assert_ne!(error["code"], "internal");
        reply
    }

    fn state(&mut self) -> [Value; 2] {
        [r#"{"op": "document"}"#, r#"{"op": "read", "format": "notes"}"#].map(|it| self.ask(it)["ok"].take())
    }

    fn withstands(&mut self, request: impl AsRef<[u8]>) {
        let before = self.state();
        let is_refused = self.ask(request)["ok"].is_null();
        let after = self.state();
        assert!(!is_refused || after == before);
        for note in after[1]["notes"].as_array().into_iter().flatten() {
            let number = |field: &str| note[field].as_f64().unwrap_or_else(|| panic!("{note}"));
            assert!(number("length") > 0.0 && (number("start") + number("length")).abs() < 1e9, "{note}");
            assert!(number("midi") <= 127.0 && (0.0..=1.0).contains(&number("velocity")), "{note}");
        }
        self.ask(r#"{"op": "read", "format": "midi"}"#);
    }
}

proptest! {
    #[test]
    fn requests_in_a_session(
        requests in prop::collection::vec(mangle::bytes(&Vec::from_iter(REQUESTS.lines())), 1..6)
    ) {
        let mut program = Program::with_a_lane();
        requests.into_iter().for_each(|request| program.withstands(request));
    }

    #[test]
    fn documents_in_a_session(text in mangle::text(&[DOCUMENT])) {
        Program::with_a_lane().withstands(json!({ "op": "compose", "text": text }).to_string());
    }

    #[test]
    fn scripts_in_a_session(source in mangle::text(&[SCRIPT])) {
        Program::with_a_lane().withstands(json!({ "op": "publish", "source": source }).to_string());
    }
}
