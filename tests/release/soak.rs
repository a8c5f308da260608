//! Eight agents keep the window busy while it records.

use std::{f64::consts::TAU, fs, path::Path, process::Stdio, sync::Barrier, thread, time::Instant};

use serde_json::{Value, json};

use super::{linux::FreshAccount, unpack};
use crate::support::{
    ROOT, Run,
    agent::Agent,
    desktop::{ChildGuard, Desktop},
    wait_for,
};

const AGENTS: usize = 8;
const ROUNDS: usize = 10;
const CALLS_PER_ROUND: usize = 125;
/// A prime, so that no gap shorter than a second is a whole number of periods.
const TONE_HZ: f64 = 223.0;
/// Over the second half. The take's pitch curve grows, and allocators keep some slack.
const MOST_GROWTH: f64 = 1.05;

fn call(agent: usize, number: usize) -> (&'static str, Value) {
    let track = agent + 1;
    let level = (number % 80) as f64 / 100.0;
    let note = json!({ "midi": 40 + number % 40, "time_bars": 0, "duration_bars": 1 });
    match (number + 3 * agent) % 25 {
        0 => ("piano_roll_add_notes", json!({ "channel": agent, "notes": [note], "clear_first": true })),
        1 => ("voice_transcribe_file", json!({ "audio_path": "hum.wav" })),
        2 => ("mixer_all_tracks", json!({})),
        3 => ("tool_search", json!({ "query": "mute a channel" })),
        4 | 14 => ("mixer_set_name", json!({ "track": track, "name": format!("Bus {number}") })),
        5 | 15 => ("channel_set_pan", json!({ "index": agent, "pan": level })),
        6 | 16 | 22 => ("mixer_set_volume", json!({ "track": track, "volume": level })),
        7 | 17 | 23 => ("transport_status", json!({})),
        8 | 18 => ("channel_info", json!({ "index": agent })),
        9 | 19 => ("sketch_read", json!({})),
        10 | 20 => ("gen_chord_notes", json!({})),
        11 | 21 => ("fl_events", json!({})),
        12 => ("compose", json!({ "edits": [{ "param": format!("p{agent}"), "text": number.to_string() }] })),
        13 => ("status", json!({})),
        _ => ("channel_info", json!({ "index": 99 })),
    }
}

fn resident_megabytes(process: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let mut words = status.split_whitespace().skip_while(|&word| word != "VmRSS:");
    words.nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

/// The seconds of a recording of the tone, and the places where a sample is not what the two before it foretell.
fn length_and_breaks(take: &Path) -> (f64, Vec<f64>) {
    const RATE: f64 = 48_000.0;
    let mut decoder = std::process::Command::new("ffmpeg");
    let bytes =
        decoder.arg("-i").arg(take).args(["-ar", "48000", "-f", "f32le", "-"]).output().unwrap().stdout;
    let samples = Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| f64::from(f32::from_le_bytes(it))));
    let turn = 2.0 * (TAU * TONE_HZ / RATE).cos();
    let is_broken =
        |it: &[f64]| (it[0] + it[2] - turn * it[1]).abs() > 0.002 || it.iter().all(|it| it.abs() < 1e-4);
    let inner = samples[..samples.len() - 100].windows(3).enumerate().skip(100);
    let breaks = inner.filter(|(_, it)| is_broken(it)).map(|(at, _)| at as f64 / RATE);
    (samples.len() as f64 / RATE, breaks.take(20).collect())
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn ten_thousand_calls_drop_no_audio_and_leave_memory_flat() {
    let desktop = Desktop::with_microphone();
    let sandbox = &desktop.sandbox;
    let user = FreshAccount { sandbox, programs: unpack(sandbox, "linux"), is_online: true };
    sandbox.hum("hum.wav", 0.3);
    // Made inside the sound server, the tone cannot be late itself.
    let tone = ["load-module", "module-sine", "sink=room", &format!("frequency={TONE_HZ}")];
    Run::of(sandbox.command("pactl").args(tone)).succeeds();

    let mut simulate = user.command(Path::new(ROOT).join("fl_scripts/simulate"));
    simulate.args(["--", "sh", "-c", "echo $HUMROLL_FL_SIM $HUMROLL_FL_DIR; exec cat"]);
    let mut fl = ChildGuard::start(simulate.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let said = fl.lines().next().unwrap();
    let humroll = || {
        let mut command = user.command("humroll");
        let (cable, folder) = said.split_once(' ').unwrap();
        command.env("HUMROLL_FL_SIM", cable).env("HUMROLL_FL_DIR", folder);
        command
    };
    let agents = [(); AGENTS].map(|()| Agent::start(&desktop, humroll().args(["mcp", "--tools", "all"])));
    let window = desktop.open(humroll().arg("--serve").stdin(Stdio::piped()));
    desktop.click("Hum");
    desktop.find("Stop");

    let started = Instant::now();
    let round_over = Barrier::new(AGENTS + 1);
    let ids = agents.each_ref().map(Agent::id);
    let (memory, unexpected) = thread::scope(|scope| {
        let work = |(number, mut agent): (usize, Agent)| {
            let mut unexpected = Vec::new();
            for count in 0..ROUNDS * CALLS_PER_ROUND {
                let (tool, arguments) = call(number, count);
                let is_wrong = arguments["index"] == 99;
                let result = agent.call(tool, arguments);
                unexpected.extend((result["ok"] != !is_wrong).then(|| format!("{tool}: {result}")));
                if (count + 1) % CALLS_PER_ROUND == 0 {
                    // Memory is read between the two.
                    round_over.wait();
                    round_over.wait();
                }
            }
            unexpected
        };
        let workers = Vec::from_iter(agents.into_iter().enumerate().map(|it| scope.spawn(move || work(it))));
        let memory = [(); ROUNDS].map(|()| {
            round_over.wait();
            let used = [resident_megabytes(window.id()), ids.map(resident_megabytes).iter().sum()];
            println!(
                "{:.0?}: the window has {:.1} MB, and the servers {:.1}",
                started.elapsed(),
                used[0],
                used[1]
            );
            round_over.wait();
            used
        });
        (memory, Vec::from_iter(workers.into_iter().flat_map(|worker| worker.join().unwrap())))
    });
    let lasted = started.elapsed().as_secs_f64();
    desktop.click("Stop");
    let take = wait_for("the take", || {
        let sketch = fs::read_dir(user.home().join("sketches")).unwrap().next()?.unwrap().path();
        Some(sketch.join("takes/take-1.wav")).filter(|take| take.exists())
    });

    let (length, breaks) = length_and_breaks(&take);
    println!("The take lasts {length:.1} s, and breaks at {breaks:?}");
    assert_eq!(unexpected.first(), None, "of {}", unexpected.len());
    assert!(length > lasted && breaks.is_empty());
    for (halfway, last) in memory[ROUNDS / 2 - 1].into_iter().zip(memory[ROUNDS - 1]) {
        assert!(last < halfway * MOST_GROWTH);
    }
}
