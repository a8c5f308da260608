//! Trying the tools in a scratch pattern, so that a user of a real FL can tell us what works there.

use std::time::Instant;

use humroll_error::Result;
use humroll_fl::{Progress, Restored, transaction::Transaction};
use serde_json::{Value, json};

use crate::{
    declare::{Nothing, results},
    operation::{Operation, writes},
    table::{Table, TableRef},
    topic::Topic,
};

pub(super) fn operations(table: TableRef) -> Vec<Operation> {
    Topic::Fl.with([writes(
        "fl_self_test",
        move |fl: &mut Transaction<'_>, Nothing {}| self_test(table(), fl),
        "Tries the main tools in an unused pattern, on channel 0 and insert 1, and puts everything \
             back. Its report holds none of the project's names or notes.",
    )])
}

results! {
    struct Trial {
        tool: &'static str,
        /// ok, unverified, or the error's code.
        outcome: String,
        /// The error's message, and any warnings.
        remarks: Vec<String>,
        milliseconds: u128,
    }

    struct Report {
        fl_version: String,
        api_version: u32,
        carrier: &'static str,
        trials: Vec<Trial>,
        #[serde(flatten)]
        cleanup: Restored,
        /// Whether every trial was ok, and everything was then seen to be as it had been.
        verified: bool,
    }
}

fn trials() -> Vec<(&'static str, Value)> {
    let note = json!({ "midi": 60, "time_bars": 1.0, "duration_bars": 0.25, "velocity": 0.5, "pan": -0.5 });
    let mut trials: Vec<_> =
        ["project_metadata", "transport_status", "channel_all", "mixer_all_tracks", "playlist_all_tracks"]
            .map(|tool| (tool, json!({})))
            .into();
    trials.extend([
        ("transport_set_tempo", json!({ "bpm": 123.456 })),
        ("transport_toggle_metronome", json!({})),
        ("channel_set_volume", json!({ "index": 0, "volume": 0.61 })),
        ("channel_set_pan", json!({ "index": 0, "pan": -0.25 })),
        ("channel_set_pitch", json!({ "index": 0, "semitones": 0.5 })),
        ("channel_set_color", json!({ "index": 0, "color": "#FF8020" })),
        ("channel_mute", json!({ "index": 0 })),
        ("mixer_set_volume", json!({ "track": 1, "volume": 0.61 })),
        ("mixer_set_name", json!({ "track": 1, "name": "humroll \u{e9}\u{97f3}" })),
        ("mixer_set_eq_band", json!({ "track": 1, "band": 1, "gain": -0.2, "frequency": 180 })),
        ("mixer_fx_slots", json!({ "track": 0 })),
        ("mixer_routing", json!({})),
        ("mixer_peaks", json!({})),
        ("mixer_set_volume_db", json!({ "track": 1, "db": -7.5 })),
        ("mixer_set_slots_enabled", json!({ "track": 1, "enabled": false })),
        ("transport_set_recording_options", json!({ "loop_record": true, "wait_for_input": true })),
        ("playlist_set_track_name", json!({ "track": 1, "name": "humroll" })),
        ("channel_set_step_sequence", json!({ "index": 0, "steps": [1, 0, 0, 0, 1] })),
        ("channel_get_step_sequence", json!({ "index": 0 })),
        ("piano_roll_read", json!({ "channel": 0 })),
        ("piano_roll_add_notes", json!({ "channel": 0, "notes": [note] })),
        ("piano_roll_transpose", json!({ "channel": 0, "semitones": 2 })),
    ]);
    trials
}

fn self_test(table: &Table, fl: &mut Transaction<'_>) -> Result<Report> {
    let hello = fl.hello()?;
    // Without a scratch pattern, nothing is tried.
    table.find_fl_tool("pattern_create")?.as_step(json!({ "name": "humroll self-test" }))?(fl)?;
    let planned = self::trials();
    let mut trials = Vec::<Trial>::new();
    for (tool, arguments) in &planned {
        let roll_failed = trials.iter().any(|trial| trial.tool == "piano_roll_read" && trial.outcome != "ok");
        // Notes that cannot be read could not be taken out again.
        if fl.is_cancelled() || roll_failed {
            break;
        }
        fl.progress(Progress::new(
            format!("Trying {tool}."),
            Some(trials.len() as f32 / planned.len() as f32),
        ));
        let started = Instant::now();
        let (outcome, message) = match table.find_fl_tool(tool)?.as_step(arguments.clone())?(fl) {
            Ok(result) => (if result["verified"] == false { "unverified" } else { "ok" }.to_owned(), None),
            Err(error) => (error.code.to_string(), Some(error.message)),
        };
        let remarks = message.into_iter().chain(fl.take_warnings()).collect();
        trials.push(Trial { tool, outcome, remarks, milliseconds: started.elapsed().as_millis() });
    }
    let cleanup = fl.roll_back()?;
    Ok(Report {
        verified: cleanup.not_restored.is_empty() && trials.iter().all(|trial| trial.outcome == "ok"),
        carrier: hello.carrier(),
        api_version: hello.api,
        fl_version: hello.fl_version,
        trials,
        cleanup,
    })
}
