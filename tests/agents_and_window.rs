//! Agents beside a real window, and with a real microphone. The other tests of MCP are in `agents/`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::support::{
    BPM, Run, TUNE,
    agent::Agent,
    desktop::{ChildGuard, Desktop},
    tune_in, wait_for,
};

fn switches(desktop: &Desktop) -> Value {
    serde_json::from_slice(&fs::read(desktop.sandbox.path("home/agents.json")).unwrap_or_default())
        .unwrap_or_default()
}

/// A simulated FL that several programs can reach.
struct SharedFl {
    cable: String,
    user: String,
    folder: String,
    _running: ChildGuard,
}

impl SharedFl {
    fn start(desktop: &Desktop, switches: &[&str]) -> Self {
        let print_addresses =
            r#"printf '%s\n' "$HUMROLL_FL_SIM" "$SIMULATED_FL_USER" "$HUMROLL_FL_DIR"; exec cat"#;
        let mut command = desktop.sandbox.simulate(switches);
        command.args(["sh", "-c", print_addresses]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut running = ChildGuard::start(&mut command);
        let mut said = running.lines();
        let [cable, user, folder] = [(); 3].map(|()| said.next().unwrap());
        Self { cable, user, folder, _running: running }
    }

    fn humroll(&self, desktop: &Desktop, home: &str) -> Command {
        let mut command = desktop.sandbox.command("humroll");
        command.env("HUMROLL_FL_SIM", &self.cable).env("HUMROLL_FL_DIR", &self.folder);
        command.env("HUMROLL_HOME", desktop.sandbox.path(home));
        command
    }

    /// Gives FL's state afterwards.
    fn user(&self, action: &str) -> Value {
        let stream = TcpStream::connect(&self.user).unwrap();
        writeln!(&stream, "{action}").unwrap();
        serde_json::from_str(&BufReader::new(stream).lines().next().unwrap().unwrap()).unwrap()
    }
}

#[test]
fn read_only_withdraws_a_generator_that_began_before_the_window_opened() {
    let desktop = Desktop::without_microphone();
    let fl = SharedFl::start(&desktop, &["hotkey=unarmed", "note=1:4:48:0:96"]);
    let mut agent = Agent::start(&desktop, fl.humroll(&desktop, "home").arg("mcp"));
    agent.begin("gen_emit_bassline", json!({ "channel": 4, "clear_first": true }));
    agent.follow_until("Scripts");

    let _window = desktop.open(&mut fl.humroll(&desktop, "home"));
    // The button moves along the header when the tempo appears beside it.
    desktop.find("FL Studio: 140 BPM*");
    desktop.click("AI: 1 connected");
    desktop.click("Read-only");
    assert_eq!(agent.result()["code"], "read_only");
    fl.user("menu");
    assert_eq!(desktop.sandbox.notes_in_fl(), [[1, 4, 48, 0, 96]]);
}

#[test]
fn a_window_that_opens_with_agents_off_stops_a_batch_in_a_process_with_another_home() {
    let desktop = Desktop::without_microphone();
    // Each write waits for an idle call, so the whole batch would take over a minute.
    let fl = SharedFl::start(&desktop, &["idle=250"]);
    let mut agent = Agent::start(&desktop, fl.humroll(&desktop, "other").arg("mcp"));
    let calls = (200..456).map(|bpm| json!({ "tool": "transport_set_tempo", "arguments": { "bpm": bpm } }));
    agent.begin("fl_batch", json!({ "calls": Vec::from_iter(calls) }));
    wait_for("the first write", || (fl.user("look")["tempo"] != BPM).then_some(()));

    fs::create_dir_all(desktop.sandbox.path("home")).unwrap();
    fs::write(desktop.sandbox.path("home/agents.json"), r#"{"enabled": false}"#).unwrap();
    let _window = desktop.open(&mut fl.humroll(&desktop, "home"));
    assert_eq!(agent.result()["code"], "agents_off");
    assert_eq!(fl.user("look")["tempo"], BPM);
}

#[test]
fn the_window_reads_the_project_again_when_it_has_changed() {
    let desktop = Desktop::without_microphone();
    let fl = SharedFl::start(&desktop, &[]);
    let _window = desktop.open(&mut fl.humroll(&desktop, "home"));
    desktop.find("FL Studio: 140 BPM, 4/4");
    fl.user("tempo=97");
    desktop.find("FL Studio: 97 BPM, 4/4");
    fl.user("tempo=140");
    desktop.find("FL Studio: 140 BPM, 4/4");
}

#[test]
fn an_agent_that_came_first_reaches_the_window_until_it_is_switched_off() {
    let desktop = Desktop::without_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    let mut agent = Agent::start(&desktop, desktop.sandbox.command("humroll").arg("mcp"));
    assert_eq!(agent.call("sketch_read", json!({}))["lanes"], json!([]));

    let window = desktop.open(desktop.sandbox.command("humroll").arg("hum.wav"));
    let lane = wait_for("the window's lane", || {
        Some(agent.call("lane_read", json!({}))).filter(|lane| lane["ok"] == true)
    });
    assert_eq!(lane["notes"].as_array().unwrap().len(), TUNE.len());
    let note = json!({ "start": 6, "length": 1, "midi": 65, "velocity": 0.5 });
    assert_eq!(agent.call("notes_propose", json!({ "notes": [note] }))["verdict"], "pending");
    desktop.see("the ghost", |screen| screen.shows_proposal().then_some(()));
    assert_eq!(agent.call("proposal_read", json!({ "proposal": 1 }))["verdict"], "pending");
    let port = wait_for("the HTTP server", || switches(&desktop)["port"].as_u64()) as u16;
    TcpStream::connect(("127.0.0.1", port)).unwrap();

    desktop.click("AI: 1 connected");
    desktop.click("Allow assistants");
    wait_for("the switch to be remembered", || (switches(&desktop)["enabled"] == false).then_some(()));
    assert_eq!(agent.call("lane_read", json!({}))["code"], "agents_off");
    wait_for("the HTTP server to close", || TcpStream::connect(("127.0.0.1", port)).err());

    drop(window);
    assert_eq!(agent.call("gen_chord_notes", json!({}))["code"], "agents_off");
    fs::write(desktop.sandbox.path("home/agents.json"), r#"{"enabled": true}"#).unwrap();
    assert_eq!(agent.call("gen_chord_notes", json!({}))["notes"], json!([60, 64, 67]));
}

#[test]
fn an_agent_counts_in_records_and_writes_the_piano_roll() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("hum.wav", 0.0);
    let mut agent = Agent::start(&desktop, desktop.sandbox.simulate(&[]).args(["humroll", "mcp"]));
    assert_ne!(agent.call("voice_list_devices", json!({}))["devices"], json!([]));
    let listeners = || {
        Run::of(desktop.sandbox.command("pactl").args(["list", "short", "source-outputs"]))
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
    let sent = desktop.sandbox.notes_in_fl();
    let tune = tune_in(1, 4);
    assert_eq!(sent.len(), tune.len());
    for (sent_note, sung) in sent.iter().zip(tune) {
        assert!(sent_note[2] == sung[2] - 12 && (sent_note[3] - sent[0][3] - sung[3]).abs() <= 8, "{sent:?}");
    }
    wait_for("the microphone to close", || (listeners() == unheard).then_some(()));
}

#[test]
fn an_agent_opens_the_window_which_shows_that_it_records() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("hum.wav", 0.0);
    let mut agent = Agent::start(&desktop, desktop.sandbox.simulate(&[]).args(["humroll", "mcp"]));
    // It ends with its X server.
    assert_eq!(agent.call("voice_open_gui", json!({}))["already_open"], false);
    desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    assert_eq!(agent.call("voice_open_gui", json!({}))["already_open"], true);

    agent.begin("voice_record_and_transcribe", json!({ "duration_sec": 12 }));
    agent.follow_until("is recording");
    desktop.play("hum.wav");
    desktop.find("Stop");
    let heard = agent.result();
    let pitches: Vec<_> =
        heard["notes"].as_array().unwrap().iter().map(|note| note["midi"].clone()).collect();
    assert_eq!(pitches, TUNE.map(|(_, midi)| midi));
    assert_eq!(agent.call("lane_send", json!({}))["confirmed"], true);
    assert_eq!(desktop.sandbox.notes_in_fl().len(), TUNE.len());
    assert_eq!(agent.call("lane_take_back", json!({}))["removed"], TUNE.len());
    assert!(desktop.sandbox.notes_in_fl().is_empty());
}

#[test]
fn an_agents_sketch_moves_to_the_window_where_it_waits_while_the_producer_hums() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    let mut agent = Agent::start(&desktop, desktop.sandbox.command("humroll").arg("mcp"));
    let memo = json!({ "path": "hum.wav" });
    assert_eq!(agent.call("take_import", memo.clone())["note_count"], TUNE.len());

    let _window = desktop.open(&mut desktop.sandbox.command("humroll"));
    let refusal = wait_for("the window to take over", || {
        Some(agent.call("sketch_read", json!({}))).filter(|result| result["code"] == "stale")
    });
    assert_eq!(agent.call("sketch_open", json!({ "path": refusal["path"] }))["lanes"][0]["name"], "hum");
    desktop.see("its notes", |screen| (screen.notes().len() == TUNE.len()).then_some(()));

    desktop.click("Hum");
    desktop.find("Stop");
    assert_eq!(agent.call("sketch_new", json!({}))["code"], "recording");
    assert_eq!(agent.call("take_import", memo)["code"], "recording");
    desktop.play("hum.wav");
    desktop.click("Stop");
    let closed = wait_for("the take to be in", || {
        Some(agent.call("sketch_new", json!({}))["closed"].take()).filter(Value::is_string)
    });
    let reopened = agent.call("sketch_open", json!({ "path": closed }));
    assert_eq!((&reopened["lanes"][0]["take_count"], &reopened["warnings"]), (&json!(2), &json!([])));
}
