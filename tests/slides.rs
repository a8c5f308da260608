//! Sung glides, through `humroll send --slides` to the pitch that the simulated FL would play.

use std::f64::consts::PI;

use humroll_dsp::synth;
use serde_json::Value;

use crate::support::{BPM, RATE, Sandbox};

const TICKS_A_SECOND: f64 = BPM / 60.0 * 96.0;
const ONSET: f64 = 0.3;
/// Seconds for which the pitch is held before a glide, and after it.
const HOLD: f64 = 0.5;

const BASS: &str = "--channel 4";
const VST: &str = "--channel 5";

/// A glide between two held pitches.
#[derive(Clone, Copy, Debug)]
struct Glide {
    from: f64,
    to: f64,
    seconds: f64,
    /// Whether it starts and ends slowly, as a voice does.
    is_eased: bool,
}

const FIFTH: Glide = Glide { from: 48.0, to: 55.0, seconds: 0.3, is_eased: false };

impl Glide {
    /// `time` counts from the start of its syllable.
    fn pitch_at(self, time: f64) -> f64 {
        let share = ((time - HOLD) / self.seconds).clamp(0.0, 1.0);
        let share = if self.is_eased { 0.5 - 0.5 * (PI * share).cos() } else { share };
        self.from + share * (self.to - self.from)
    }

    fn length(self) -> f64 {
        self.seconds + 2.0 * HOLD
    }

    fn sung(self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write_audio(
            "hum.wav",
            &synth::glide(ONSET..ONSET + self.length(), |at| self.pitch_at(at), RATE),
        );
        sandbox
    }
}

/// The pitch of a `voice` of the simulator's dump, at a tick within it.
fn played(voice: &Value, tick: i64) -> f64 {
    let step = voice["steps"].as_array().unwrap().iter().rfind(|step| step["tick"].as_i64().unwrap() <= tick);
    step.map_or(&voice["number"], |step| &step["pitch"]).as_f64().unwrap()
}

/// Whether each is a slide, and its MIDI number.
fn keys_in_fl(sandbox: &Sandbox) -> Vec<(bool, i64)> {
    let key = |note: &Value| (note["slide"] == true, note["number"].as_i64().unwrap());
    sandbox.fl()["notes"].as_array().unwrap().iter().map(key).collect()
}

#[test]
fn fl_would_play_within_50_cents_of_a_glide_for_90_percent_of_its_length() {
    let sizes =
        [(57.0, 59.0, 0.15), (48.0, 55.0, 0.3), (62.0, 57.0, 0.2), (45.0, 57.0, 0.4), (67.0, 55.0, 1.2)];
    for ((from, to, seconds), is_eased) in sizes.into_iter().flat_map(|size| [(size, false), (size, true)]) {
        let glide = Glide { from, to, seconds, is_eased };
        let sandbox = glide.sung();
        sandbox.in_fl(&[], &format!("humroll send hum.wav --slides {BASS}")).succeeds();
        let fl = sandbox.fl();
        let [voice] = &fl["slid"].as_array().unwrap()[..] else { panic!("{glide:?}: {}", fl["notes"]) };

        // Every millisecond of the glide itself, since the held pitches around it would flatter the figure.
        let times = (0..(1000.0 * seconds) as u32).map(|millisecond| HOLD + f64::from(millisecond) / 1000.0);
        let miss = |time: f64| played(voice, ((ONSET + time) * TICKS_A_SECOND) as i64) - glide.pitch_at(time);
        let misses = Vec::from_iter(times.map(|time| miss(time).abs()));
        let near = misses.iter().filter(|&&semitones| semitones <= 0.5).count() as f64 / misses.len() as f64;
        let worst = misses.iter().copied().fold(0.0, f64::max);
        println!("{glide:?}: {:.0} % within 50 cents, {:.0} cents at worst", 100.0 * near, 100.0 * worst);
        assert!(near >= 0.9, "{glide:?}: {near} in {}", fl["notes"]);
        assert_eq!([miss(HOLD / 2.0), miss(glide.length() - HOLD / 2.0)], [0.0; 2], "{glide:?}");
        let steps = voice["steps"].as_array().unwrap();
        assert!(
            steps.iter().all(|step| step["velocity"] == fl["notes"][0]["velocity"] && step["pan"] == 0.5)
        );
    }
}

#[test]
fn slides_are_sent_only_when_asked_for_and_are_updated_and_taken_back_like_any_note() {
    let sandbox = FIFTH.sung();
    let send = format!("humroll send hum.wav {BASS} --bpm 140 --grid 1/16");
    let sends = format!("{send}; {send} --slides; {send} --slides --transpose -12");
    let stages = [[(false, 36), (true, 43)], [(false, 48), (true, 55)], [(false, 48), (false, 55)]];
    for (take_backs, left) in stages.into_iter().enumerate() {
        let commands = format!("rm -rf home; {sends}{}", "; humroll take-back".repeat(take_backs));
        sandbox.in_fl(&["note=1:4:90:960:24:slide"], &commands).succeeds();
        assert_eq!(keys_in_fl(&sandbox), [&left[..], &[(true, 90)]].concat());
        assert!(sandbox.notes_in_fl().iter().all(|[.., time, length]| time % 24 == 0 && length % 24 == 0));
    }
}

#[test]
fn a_vst_is_named_before_the_send_and_gets_overlapping_notes() {
    let sandbox = FIFTH.sung();
    let run = sandbox.in_fl(&[], &format!("humroll send hum.wav --slides {VST} 2>&1")).succeeds();
    let warned = run.stdout.find("Lead is a VST, which ignores slide notes");
    assert!(warned.is_some() && warned < run.stdout.find("2 notes in Lead"), "{run:#?}");
    assert_eq!(keys_in_fl(&sandbox), [(false, 48), (false, 55)]);
    let [[.., first, length], [.., second, _]] = sandbox.notes_in_fl()[..] else { unreachable!() };
    assert!(first < second && second < first + length);

    // A sampler has no plugin, and follows slides.
    let run = sandbox.in_fl(&[], "humroll send hum.wav --slides --channel 0 2>&1").succeeds();
    assert!(!run.stdout.contains("VST") && keys_in_fl(&sandbox).contains(&(true, 55)), "{run:#?}");
}

#[test]
fn a_midi_file_of_humrolls_gives_its_slides_back_and_a_table_marks_them() {
    let sandbox = FIFTH.sung();
    let transcribe =
        |more: &[&str]| sandbox.humroll(&[&["transcribe", "hum.wav", "--slides"], more].concat());
    transcribe(&["-o", "slid.mid"]).succeeds();
    sandbox.in_fl(&[], &format!("humroll send slid.mid {BASS}")).succeeds();
    assert_eq!(keys_in_fl(&sandbox), [(false, 48), (true, 55)]);

    let last_fields = |format: &str| {
        let printed = transcribe(&["--format", format]).succeeds().stdout;
        Vec::from_iter(printed.lines().map(|line| line.rsplit([' ', ',']).next().unwrap().to_owned()))
    };
    assert_eq!(last_fields("csv"), ["slide", "0", "1"]);
    assert_eq!(last_fields("table")[2], "slide");
    transcribe(&["--slide-amount", "2"]).exits(2, &["0 to 1"]);
}
