//! After any mix of good and bad changes, a session equals one that was given the good ones alone.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{collections::BTreeMap, fs, path::Path};

use humroll_error::ErrorCode;
use humroll_operations::Operations;
use humroll_serve::Conversation;
use humroll_session::{Job, Session};
use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: humroll_script::MeteredAllocator = humroll_script::MeteredAllocator;

type Files = BTreeMap<String, Vec<u8>>;

const START: &str = r#"format = 1
params = { lift.value = 1, other.value = 2 }
nodes.in = { kernel = "input@1" }
nodes.first = { kernel = "demo.a@1", notes = "in", lift = { param = "lift" } }
nodes.second = { kernel = "demo.b@1", notes = "first", lift = { param = "other" } }
outputs.lead = { notes = "second" }
"#;

/// It counts its runs, lifts the notes by that count, and fails at one value of its knob or of the count.
fn script(name: &str, start: &str, fails_at: i64, more: &str) -> String {
    format!(
        r#"fn kernel() {{ #{{ id: "demo.{name}@1", grants: ["notes.read", "notes.write"], state: #{{ runs: {start} }},
            params: [#{{ name: "lift", value: 0, min: 0, max: 9 }}] }} }}
        fn run(params) {{
            this.runs += 1;
            if params.lift == {fails_at} || this.runs == {fails_at} {{ throw "unlucky" }}
            for note in notes() {{ note.midi += params.lift + `${{this.runs}}`.len(); emit(note); }}
        }} {more}"#
    )
}

fn source() -> impl Strategy<Value = String> {
    let more =
        select(vec!["", "", "fn migrate(port, old) { 0 }", "fn migrate(port, old) { throw 1 }", "fn {"]);
    (select(vec!["a", "b", "c"]), select(vec!["0", "0", "\"\""]), 1..8_i64, more)
        .prop_map(|(name, start, fails_at, more)| script(name, start, fails_at, more))
}

fn composition() -> impl Strategy<Value = Value> {
    let edit = select(vec![
        json!({ "node": "first", "member": "bypass", "text": "true" }),
        json!({ "node": "first", "member": "bypass", "text": null }),
        json!({ "node": "first", "member": "notes", "text": "'second'" }),
        json!({ "node": "first", "member": "lift", "text": "five" }),
        json!({ "node": "second", "member": "kernel", "text": "'demo.c@1'" }),
        json!({ "node": "second", "text": null }),
        json!({ "node": "third", "text": "kernel = 'demo.a@1'\nnotes = 'in'" }),
        json!({ "output": "lead", "member": "notes", "text": "'first'" }),
        json!({ "param": "lift", "text": "5" }),
        json!({ "param": "other", "text": null }),
    ]);
    let path = || select(vec!["kernels/one.rhai", "kernels/two.rhai", "a.md", "../a.md", "a.replay"]);
    prop_oneof![
        3 => prop::collection::vec(edit, 1..4).prop_map(|edits| json!({ "edits": edits })),
        1 => select(vec![START, "format = 1", "format = ["]).prop_map(|text| json!({ "text": text })),
        1 => Just(json!({ "text": START, "expect": "0123" })),
        2 => (path(), prop::option::of(source())).prop_map(|(path, text)| json!({ "path": path, "text": text })),
        1 => (path(), path()).prop_map(|(from, to)| json!({ "path": from, "rename": to })),
    ]
}

fn request() -> impl Strategy<Value = Value> {
    let node = || select(vec!["in", "first", "second", "third"]);
    let notes = prop::collection::vec((0..4, 0..4, 50..70), 0..3).prop_map(|rows| {
        Value::from_iter(
            rows.iter()
                .map(|(start, length, midi)| json!({ "start": start, "length": length, "midi": midi })),
        )
    });
    prop_oneof![
        4 => prop::collection::vec(composition(), 1..3).prop_map(|all| json!({ "op": "compose", "documents": all })),
        3 => (source(), prop::option::of(0..3)).prop_map(|(it, expect)| json!({ "op": "publish", "source": it, "expect": expect })),
        1 => select(vec!["demo.a@1", "demo.c@1"]).prop_map(|kernel| json!({ "op": "retire", "kernel": kernel })),
        2 => (select(vec!["lift", "other", "key"]), 0..12).prop_map(|(name, to)| json!({ "op": "param", "name": name, "value": to })),
        4 => Just(json!({ "op": "evaluate" })),
        1 => notes.prop_map(|notes| json!({ "op": "write", "node": "in", "notes": notes })),
        1 => (node(), 0..8).prop_map(|(node, to)| json!({ "op": "write", "node": node, "port": "runs", "value": to })),
        2 => (select(vec!["pin", "unpin", "reset"]), node()).prop_map(|(op, node)| json!({ "op": op, "node": node })),
        1 => any::<bool>().prop_map(|paused| json!({ "op": "pause", "paused": paused })),
        2 => (select(vec!["snapshot", "restore"]), select(vec!["x", "../x"])).prop_map(|(op, path)| json!({ "op": op, "path": path })),
    ]
}

struct Fixture {
    conversation: Conversation,
    folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let session = Session::headless(&folder.path().join("home"));
        session.open_or_start(&folder.path().join("sketch"), &Job::default()).unwrap();
        let mut fixture = Self { conversation: Conversation::of_the_user(&session), folder };
        for request in [
            json!({ "op": "publish", "source": script("a", "0", 9, "") }),
            json!({ "op": "publish", "source": script("b", "0", 3, "") }),
            json!({ "op": "compose", "text": START }),
            json!({ "op": "write", "node": "in", "notes": [{ "start": 0, "length": 1, "midi": 60 }] }),
        ] {
            fixture.ask(&request).unwrap();
        }
        fixture
    }

    /// The result, without what differs from run to run.
    fn ask(&mut self, request: &Value) -> Result<Value, ErrorCode> {
        let mut result =
            self.conversation.run(request.as_object().unwrap().clone()).map_err(|error| error.code)?;
        result
            .as_object_mut()
            .unwrap()
            .retain(|field, _| !["timings", "sketch", "last_refusal"].contains(&field.as_str()));
        for version in result.get_mut("versions").and_then(Value::as_array_mut).into_iter().flatten() {
            version["time"].take();
        }
        Ok(result)
    }

    fn all_about_it(&mut self) -> (Vec<Result<Value, ErrorCode>>, Files) {
        let mut requests =
            ["status", "graph", "kernels", "document", "sync"].map(|op| json!({ "op": op })).to_vec();
        requests
            .extend([json!({ "op": "history", "limit": 1000 }), json!({ "op": "read", "format": "notes" })]);
        requests.extend([json!({ "op": "snapshot" }), json!({ "op": "evaluate", "notes": true })]);
        (requests.iter().map(|request| self.ask(request)).collect(), files(self.folder.path(), ""))
    }
}

fn files(folder: &Path, prefix: &str) -> Files {
    let of_entry = |entry: fs::DirEntry| match format!("{prefix}/{}", entry.file_name().display()) {
        name if entry.path().is_dir() => files(&entry.path(), &name),
        name => [(name, fs::read(entry.path()).unwrap_or_default())].into(),
    };
    fs::read_dir(folder).unwrap().flatten().flat_map(of_entry).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn bad_changes_leave_no_trace(requests in prop::collection::vec(request(), 1..32)) {
        let mut mixed = Fixture::new();
        let mut good = Fixture::new();
        for request in &requests {
            match mixed.ask(request) {
                Err(code) => prop_assert_ne!(code, ErrorCode::Internal),
                result => prop_assert_eq!(result, good.ask(request)),
            }
        }
        prop_assert_eq!(mixed.all_about_it(), good.all_about_it());

        // What is on disk opens again, without the session's published kernels.
        let Fixture { conversation, folder } = mixed;
        drop(conversation);
        let reopened = Session::scratch(folder.path()).open_or_start(&folder.path().join("sketch"), &Job::default());
        prop_assert!(reopened.is_ok(), "{reopened:?}");
    }
}
