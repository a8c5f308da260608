//! Agents beside a real window, and with a real microphone. The other tests of MCP are in `agents/`.

use std::{fs, net::TcpStream};

use serde_json::{Value, json};

use crate::support::{
    BPM, Run, TUNE, agent::Agent, desktop::Desktop, screenshot::Screenshot, tune_in, wait_for,
};

fn switches(desktop: &Desktop) -> Value {
    serde_json::from_slice(&fs::read(desktop.desk.path("home/agents.json")).unwrap_or_default())
        .unwrap_or_default()
}

#[test]
fn an_agent_that_came_first_reaches_the_window_until_it_is_switched_off() {
    let desktop = Desktop::without_microphone();
    desktop.desk.hum("hum.wav", 0.3);
    let mut agent = Agent::start(&desktop, desktop.desk.command("humroll").arg("mcp"));
    assert_eq!(agent.call("sketch_read", json!({}))["lanes"], json!([]));

    let window = desktop.open(desktop.desk.command("humroll").arg("hum.wav"));
    let lane = wait_for("the window's lane", || {
        Some(agent.call("lane_read", json!({}))).filter(|lane| lane["ok"] == true)
    });
    assert_eq!(lane["notes"].as_array().unwrap().len(), TUNE.len());
    let note = json!({ "start": 6, "length": 1, "midi": 65, "velocity": 0.5 });
    assert_eq!(agent.call("notes_propose", json!({ "notes": [note] }))["verdict"], "pending");
    desktop.see("the ghost", |screen| screen.shows_proposal().then_some(()));
    assert_eq!(agent.call("proposal_read", json!({ "proposal": 1 }))["verdict"], "pending");
    let port = wait_for("the HTTP door", || switches(&desktop)["port"].as_u64()) as u16;
    TcpStream::connect(("127.0.0.1", port)).unwrap();

    desktop.click(desktop.see("the Agents button", Screenshot::agents_button));
    desktop.click(desktop.see("the switch", Screenshot::agents_switch));
    wait_for("the switch to be remembered", || (switches(&desktop)["enabled"] == false).then_some(()));
    assert_eq!(agent.call("lane_read", json!({}))["code"], "agents_off");
    wait_for("the HTTP door to close", || TcpStream::connect(("127.0.0.1", port)).err());

    drop(window);
    assert_eq!(agent.call("gen_chord_notes", json!({}))["notes"], json!([60, 64, 67]));
}

#[test]
fn an_agent_counts_in_records_and_writes_the_piano_roll() {
    let desktop = Desktop::with_microphone();
    desktop.desk.hum("hum.wav", 0.0);
    let mut agent = Agent::start(&desktop, desktop.desk.simulate(&[]).args(["humroll", "mcp"]));
    assert_ne!(agent.call("voice_list_devices", json!({}))["devices"], json!([]));
    let listeners = || {
        Run::of(desktop.desk.command("pactl").args(["list", "short", "source-outputs"]))
            .stdout
            .lines()
            .count()
    };
    let unheard = listeners();

    agent.begin(
        "voice_to_piano_roll",
        json!({ "duration_sec": 6, "bpm": BPM, "channel": 4, "transpose_semitones": -12 }),
    );
    assert_eq!(agent.follow_until("is recording").len(), 5);
    desktop.play("hum.wav");
    assert_eq!(agent.result()["verified"], true);
    let (sent, tune) = (desktop.desk.notes_in_fl(), tune_in(1, 4));
    assert_eq!(sent.len(), tune.len());
    for (sent_note, sung) in sent.iter().zip(tune) {
        assert!(sent_note[2] == sung[2] - 12 && (sent_note[3] - sent[0][3] - sung[3]).abs() <= 8, "{sent:?}");
    }
    wait_for("the microphone to close", || (listeners() == unheard).then_some(()));
}

#[test]
fn an_agent_opens_the_window_which_shows_that_it_records() {
    let desktop = Desktop::with_microphone();
    desktop.desk.hum("hum.wav", 0.0);
    let mut agent = Agent::start(&desktop, desktop.desk.simulate(&[]).args(["humroll", "mcp"]));
    // It ends with its X server.
    assert_eq!(agent.call("voice_open_gui", json!({}))["already_open"], false);
    desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    assert_eq!(agent.call("voice_open_gui", json!({}))["already_open"], true);

    agent.begin("voice_record_and_transcribe", json!({ "duration_sec": 12 }));
    agent.follow_until("is recording");
    desktop.play("hum.wav");
    desktop.see("the Stop button", Screenshot::stop_button);
    let heard = agent.result();
    let pitches: Vec<_> =
        heard["notes"].as_array().unwrap().iter().map(|note| note["midi"].clone()).collect();
    assert_eq!(pitches, TUNE.map(|(_, midi)| midi));
    assert_eq!(agent.call("lane_send", json!({}))["confirmed"], true);
    assert_eq!(desktop.desk.notes_in_fl().len(), TUNE.len());
}
