//! The line protocol beside a real window. Its other tests are in `protocol/`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::support::{
    Run, TUNE,
    desktop::Desktop,
    screen::{HEIGHT, Screenshot, WIDTH},
    wait_for,
};

#[test]
fn a_program_leaves_a_step_reads_the_screen_and_closes_the_window() {
    let desktop = Desktop::without_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    let mut command = desktop.sandbox.command("humroll");
    let mut window =
        desktop.open(command.args(["hum.wav", "--serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()));
    let (mut requests, replies) = window.pipes();
    let mut replies = BufReader::new(replies).lines();
    let mut ask = |request: Value| {
        writeln!(requests, "{request}").unwrap();
        let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
        reply.get("ok").unwrap_or_else(|| panic!("{reply}")).clone()
    };

    let source = r#"fn kernel() { #{ id: "demo.only@1", grants: ["notes.write", "input.read"] } }
        fn run(params) { emit(selection()) }"#;
    let notes =
        desktop.see("the notes", |screen| Some(screen.notes()).filter(|notes| notes.len() == TUNE.len()));
    desktop.click_at(notes[2].centre());
    ask(json!({ "op": "publish", "source": source }));
    ask(json!({ "op": "compose", "edits": [
        { "node": "only", "text": "kernel = 'demo.only@1'\nnotes = 'edits-1'" },
        { "output": "lane-1", "member": "notes", "text": "'only'" },
    ] }));
    let selected = wait_for("the selection", || {
        ask(json!({ "op": "evaluate", "notes": true }))["outputs"]["lane-1"]["notes"].get(0).cloned()
    });
    assert_eq!(selected["midi"], TUNE[2].1);

    let frame = ask(json!({ "op": "read", "format": "screen" }));
    fs::write(desktop.sandbox.path("frame"), frame["data"].as_str().unwrap()).unwrap();
    let convert = format!(
        "base64 -d frame | convert png:- -background black -extent {WIDTH}x{HEIGHT} -depth 8 rgb:pixels"
    );
    Run::of(desktop.sandbox.command("sh").args(["-ec", &convert])).succeeds();
    let frame = Screenshot(fs::read(desktop.sandbox.path("pixels")).unwrap());
    let hum_button = desktop.find("Hum");
    let pixels_of_button =
        |shot: &Screenshot| Vec::from_iter(hum_button.points().map(|(x, y)| shot.pixel(x, y)));
    assert!(
        pixels_of_button(&frame)
            == desktop.see("the button", |screen| Some(pixels_of_button(screen.screenshot())))
    );
    let notes_in_frame = frame.notes(desktop.see("the roll", |screen| screen.roll()));
    assert_ne!(notes_in_frame, notes);
    assert_eq!(notes_in_frame, desktop.see("the note", |screen| Some(screen.notes())));

    ask(json!({ "op": "quit" }));
    assert_eq!(wait_for("the window to close", || window.status()), 0);
}
