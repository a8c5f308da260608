//! A producer's round trip with a real voice: hum along, send, fix a note, send again, and take both back.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    ops::ControlFlow,
    process::{ChildStdin, ChildStdout},
};

use humroll_audio::AudioError;
use serde_json::{Value, json};

use super::{DRUM, hum_along, open_beside_fl};
use crate::support::{
    BPM, FlNote, RATE, corpus_file,
    desktop::{Desktop, SEND_BUTTON},
    wait_for,
};

/// In the roll that the lane is sent to, well above any hum.
const PRODUCERS: FlNote = [1, 5, 96, 192, 48];
const TICKS_PER_BEAT: f64 = 96.0;
const PATTERN_TICKS: i64 = 768;
const SIXTEENTH_TICKS: i64 = 24;
/// The recording's notes before the first that starts this many seconds in are sung as its pickup.
const PICKUP_SECONDS: f64 = 0.4;

/// The running window, which is asked over the line protocol for the notes that it has on show.
struct Window<'a> {
    desktop: &'a Desktop,
    requests: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Window<'_> {
    /// As they would lie in FL, in order of their starts.
    fn notes(&mut self) -> Vec<FlNote> {
        writeln!(self.requests, "{}", json!({ "op": "read", "format": "notes" })).unwrap();
        let reply: Value = serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap();
        let placed = |note: &Value| {
            let [start, length] =
                ["start", "length"].map(|it| (note[it].as_f64().unwrap() * TICKS_PER_BEAT).round() as i64);
            [1, 5, note["midi"].as_i64().unwrap(), start, length]
        };
        reply["ok"]["notes"].as_array().into_iter().flatten().map(placed).collect()
    }

    /// Checks that the screen has a note at each of these starts, on a scale that the first and the last give.
    #[track_caller]
    fn draws(&self, notes: &[FlNote]) {
        let lefts = self.desktop.see("the notes", |screen| {
            Some(Vec::from_iter(screen.notes().iter().map(|it| it.left as f64))).filter(|it| it.len() > 1)
        });
        let ticks = Vec::from_iter(notes.iter().map(|note| note[3] as f64));
        let scale = (lefts[lefts.len() - 1] - lefts[0]) / (ticks[ticks.len() - 1] - ticks[0]);
        for tick in &ticks {
            let x = lefts[0] + scale * (tick - ticks[0]);
            assert!(lefts.iter().any(|left| (left - x).abs() <= 3.0), "{ticks:?} are drawn at {lefts:?}");
        }
    }
}

/// Presses `keys`, and checks that FL then holds `notes` and the producer's own, and nothing else.
#[track_caller]
fn changes_fl_to(desktop: &Desktop, keys: &str, notes: &[FlNote]) {
    let sorted = |mut notes: Vec<FlNote>| {
        notes.sort_unstable();
        notes
    };
    let before = desktop.sandbox.notes_in_fl();
    desktop.press(keys);
    wait_for("FL's notes to change", || (desktop.sandbox.notes_in_fl() != before).then_some(()));
    desktop.see("the confirmation", |screen| screen.shows_confirmation().then_some(()));
    assert_eq!(sorted(desktop.sandbox.notes_in_fl()), sorted([notes, &[DRUM, PRODUCERS]].concat()));
}

#[test]
#[ignore = "scripts/test runs it if the corpus is at ../shared"]
fn a_real_hum_with_a_pickup_is_sent_fixed_sent_again_and_taken_back_beside_the_producers_note() {
    let recording = corpus_file("hums/hum-euske-mary.wav");
    let desktop = Desktop::with_microphone();
    let mut hum = Vec::new();
    humroll_audio::stream_file(
        &recording,
        RATE,
        humroll_audio::Downmix::Passive,
        &mut |_| ControlFlow::Continue(()),
        |block| {
            hum.extend_from_slice(block);
            Ok::<_, AudioError>(())
        },
    )
    .unwrap();
    let heard = desktop
        .sandbox
        .humroll(&["transcribe", recording.to_str().unwrap(), "--format", "csv"])
        .succeeds()
        .rows();
    let onsets = Vec::from_iter(heard.iter().map(|note| note[0]));
    let bar_one = *onsets.iter().find(|&&onset| onset >= onsets[0] + PICKUP_SECONDS).unwrap();

    let mut humroll = open_beside_fl(&desktop, &["note=1:5:96:192:48"], "exec humroll --serve");
    let (requests, replies) = humroll.pipes();
    let mut window = Window { desktop: &desktop, requests, replies: BufReader::new(replies).lines() };
    hum_along(&desktop, &hum, bar_one, &[]);
    desktop.press("r");
    let hummed = wait_for("the take", || Some(window.notes()).filter(|notes| !notes.is_empty()));
    desktop.find(SEND_BUTTON);
    window.draws(&hummed);

    // Each note is in step with FL's pattern, so the pickup is at the end of the last round.
    let sung =
        Vec::from_iter(onsets.iter().map(|onset| ((onset - bar_one) * BPM / 60.0 * TICKS_PER_BEAT) as i64));
    let loop_end = (sung[sung.len() - 1] / PATTERN_TICKS + 1) * PATTERN_TICKS;
    for tick in sung.iter().map(|tick| tick.rem_euclid(loop_end)) {
        assert!(hummed.iter().any(|note| (note[3] - tick).abs() <= SIXTEENTH_TICKS), "{tick} in {hummed:?}");
    }
    assert!(
        sung[0] < -SIXTEENTH_TICKS && hummed.iter().all(|note| note[3] + note[4] <= loop_end),
        "{hummed:?}"
    );
    changes_fl_to(&desktop, "ctrl+Return", &hummed);

    // The last note, which is the pickup's, goes up a semitone.
    desktop.press("Left shift+Up");
    let fixed = wait_for("the fix", || Some(window.notes()).filter(|notes| *notes != hummed));
    let mut meant = hummed.clone();
    meant.last_mut().unwrap()[2] += 1;
    assert_eq!(fixed, meant);
    changes_fl_to(&desktop, "ctrl+Return", &fixed);

    changes_fl_to(&desktop, "ctrl+shift+Return", &hummed);
    changes_fl_to(&desktop, "ctrl+shift+Return", &[]);
}
