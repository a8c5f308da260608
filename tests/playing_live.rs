//! `humroll live` on the virtual microphone: into the simulated FL through each fault, and into the speaker.

mod window;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    process::Stdio,
};

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};
use serde_json::Value;

use crate::support::{
    RATE, Run, Sandbox, TUNE,
    desktop::{ChildGuard, Desktop},
    wait_for,
};

const BASS: i64 = 4;
const HELD: i64 = 57;

/// Runs humroll with the shell's arguments, and stays after its end, so that a simulated FL does too.
const SCRIPT: &str = r#"echo $SIMULATED_FL_USER > user
sh -c 'echo $$ > pid; exec humroll "$@" > notes.csv 2> said.txt' humroll "$@"
echo $? > status
read end"#;

/// A running humroll, and the simulated FL around it if there is one.
struct Stage {
    _shell: ChildGuard,
    desktop: Desktop,
}

impl Stage {
    /// FL has its first channel selected.
    fn in_fl(switches: &[&str], arguments: &[&str]) -> Self {
        let desktop = Desktop::with_microphone();
        let mut fl = desktop.sandbox.simulate(switches);
        fl.args(["sh", "-c", SCRIPT, "sh"]).args(arguments).stdin(Stdio::piped());
        Self { _shell: desktop.start(&mut fl), desktop }
    }

    fn without_fl(desktop: Desktop, arguments: &[&str]) -> Self {
        let mut shell = desktop.sandbox.command("sh");
        shell.args(["-c", SCRIPT, "sh"]).args(arguments).stdin(Stdio::piped());
        Self { _shell: desktop.start(&mut shell), desktop }
    }

    fn on_the_bass(switches: &[&str]) -> Self {
        let stage = Self::in_fl(switches, &["live", "--channel", "4", "--bend"]);
        stage.hear_it_say("Playing Bass in FL");
        stage
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.desktop.sandbox.path(name)).unwrap_or_default()
    }

    #[track_caller]
    fn hear_it_say(&self, words: &str) {
        wait_for(words, || {
            let has_ended = !self.read("status").is_empty();
            let said = self.read("said.txt");
            assert!(said.contains(words) || !has_ended, "it ended, and said: {said}");
            said.contains(words).then_some(())
        });
    }

    fn signal(&self, name: &str) -> Run {
        let command = format!("kill -{name} {}", self.read("pid"));
        Run::of(self.desktop.sandbox.command("sh").args(["-c", &command]))
    }

    fn status(&self) -> i32 {
        wait_for("humroll's end", || self.read("status").trim().parse().ok())
    }

    /// The MIDI numbers that it has printed.
    fn printed(&self) -> Vec<i64> {
        let text = self.read("notes.csv");
        assert!(text.starts_with("onset_s,offset_s,midi,velocity,emitted_s\n"), "{text}");
        text.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse().unwrap()).collect()
    }

    /// Has FL's user do something, and gives FL's state.
    fn act(&self, action: &str) -> Value {
        let mut user = TcpStream::connect(self.read("user").trim()).unwrap();
        writeln!(user, "{action}").unwrap();
        let answer = BufReader::new(user).lines().next().unwrap().unwrap();
        let state: Value = serde_json::from_str(&answer).unwrap();
        assert!(state["refused"].is_null(), "{state}");
        state
    }

    /// The channel and the number of each note in one of FL's lists.
    fn notes(&self, list: &str) -> Vec<(i64, i64)> {
        let note = |it: &Value| (it["channel"].as_i64().unwrap(), it["number"].as_i64().unwrap());
        self.act("look")[list].as_array().unwrap().iter().map(note).collect()
    }

    /// Holds a note that is a little sharp, until the result is dropped.
    fn hold(&self) -> ChildGuard {
        let tone = Tone::new(Seconds(0.2), Seconds(150.0), Pitch(HELD as f32 + 0.25));
        let sandbox = &self.desktop.sandbox;
        if !sandbox.path("held.wav").exists() {
            sandbox.write_audio("held.wav", &synth::hum(&[tone], RATE));
        }
        ChildGuard::start(sandbox.command("paplay").args([
            "--device",
            "room",
            "--latency-msec",
            "300",
            "held.wav",
        ]))
    }

    #[track_caller]
    fn see_sounding(&self, notes: &[(i64, i64)]) {
        wait_for(&format!("{notes:?} to be all that sounds"), || {
            (self.notes("sounding") == notes).then_some(())
        });
    }

    /// Until the bass is both held and bent.
    fn hold_the_bass(&self) -> ChildGuard {
        let singer = self.hold();
        self.see_sounding(&[(BASS, HELD)]);
        wait_for("the bend", || (self.bend() != 0.0).then_some(()));
        singer
    }

    fn bend(&self) -> f64 {
        self.act("look")["channel_details"][BASS as usize]["pitch_cents"].as_f64().unwrap()
    }

    #[track_caller]
    fn see_nothing_left(&self) {
        self.see_sounding(&[]);
        wait_for("the centred pitch", || (self.bend() == 0.0).then_some(()));
        assert_eq!(self.act("look")["errors"], serde_json::json!([]));
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if self.read("status").is_empty() {
            self.signal("KILL");
        }
    }
}

fn tune_on(channel: i64, semitones: i64) -> Vec<(i64, i64)> {
    TUNE.iter().map(|&(_, midi)| (channel, midi + semitones)).collect()
}

#[test]
fn a_tune_plays_the_chosen_channel_while_another_is_selected_and_no_sound_is_saved() {
    let stage =
        Stage::in_fl(&["channel=1"], &["live", "--channel", "4", "--transpose", "-12", "--format", "csv"]);
    stage.hear_it_say("Playing Bass in FL");
    stage.desktop.sandbox.hum("hum.wav", 0.5);
    stage.desktop.play("hum.wav");
    wait_for("the tune", || (stage.printed().len() >= TUNE.len()).then_some(()));
    stage.signal("INT").succeeds();
    assert_eq!(stage.status(), 0);
    assert_eq!(stage.notes("played"), tune_on(BASS, -12));
    assert_eq!(stage.printed(), TUNE.map(|(_, midi)| midi - 12));
    stage.hear_it_say(" ms");
    assert_eq!(stage.act("look")["selected_channel"], 1);
    assert_eq!(recordings_in(&stage.desktop.sandbox), 0);
}

fn recordings_in(sandbox: &Sandbox) -> usize {
    let files = walkdir::WalkDir::new(sandbox.path("home")).into_iter().flatten();
    files.filter(|file| file.path().extension().is_some_and(|it| it == "wav")).count()
}

#[test]
fn a_key_moves_the_notes_that_lie_outside_it() {
    let stage = Stage::in_fl(&["channel=4"], &["live", "--key", "C minor"]);
    stage.hear_it_say("Playing Bass in FL");
    let tone = Tone::new(Seconds(0.5), Seconds(0.6), Pitch(57.3));
    stage.desktop.sandbox.write_audio("hum.wav", &synth::hum(&[tone], RATE));
    stage.desktop.play("hum.wav");
    let played = wait_for("a note", || Some(stage.notes("played")).filter(|notes| !notes.is_empty()));
    assert!(played.iter().all(|note| [(BASS, 56), (BASS, 58)].contains(note)), "{played:?}");
}

#[test]
fn beatbox_plays_the_channel_of_each_drum() {
    let stage = Stage::in_fl(&[], &["live", "--engine", "drums"]);
    stage.hear_it_say("Playing the rows' channels in FL");
    let groove = synth::groove("k...c...k...c...", 100.0, Seconds(0.5));
    stage.desktop.sandbox.write_audio("beat.wav", &synth::beatbox(&groove, RATE));
    stage.desktop.play("beat.wav");
    let played = wait_for("four hits", || Some(stage.notes("played")).filter(|notes| notes.len() >= 4));
    assert_eq!(played, [(0, 60), (2, 60), (0, 60), (2, 60)]);
    stage.see_sounding(&[]);
}

#[test]
fn nothing_is_left_sounding_after_ctrl_c() {
    let stage = Stage::on_the_bass(&[]);
    let _singer = stage.hold_the_bass();
    stage.signal("INT").succeeds();
    assert_eq!(stage.status(), 0);
    stage.see_nothing_left();
}

#[test]
fn nothing_is_left_sounding_after_an_unplugging() {
    let mut stage = Stage::on_the_bass(&[]);
    let _singer = stage.hold_the_bass();
    stage.desktop.unplug_microphone();
    stage.see_nothing_left();
    assert_eq!(stage.status(), 1);
    stage.hear_it_say("microphone");
}

#[test]
fn nothing_is_left_sounding_while_the_link_is_lost_and_playing_resumes() {
    let stage = Stage::in_fl(&["idle=20"], &["live", "--channel", "4", "--bend", "--to", "fl"]);
    stage.hear_it_say("Playing Bass in FL");
    let singer = stage.hold_the_bass();
    stage.act("lost-midi=1");
    stage.see_nothing_left();
    stage.hear_it_say("warning: ");
    drop(singer);

    stage.act("lost-midi=0");
    wait_for("the link", || (stage.read("said.txt").matches("Playing Bass").count() > 1).then_some(()));
    drop(stage.hold_the_bass());
    stage.see_nothing_left();
}

#[test]
fn nothing_is_left_sounding_after_a_reload_of_the_script_and_playing_resumes() {
    let stage = Stage::on_the_bass(&[]);
    let singer = stage.hold_the_bass();
    stage.act("reload");
    drop(singer);
    stage.see_nothing_left();
    drop(stage.hold_the_bass());
    stage.see_nothing_left();
}

#[test]
fn nothing_is_left_sounding_after_a_kill_whether_or_not_fl_idles() {
    for idle in ["idle=20", "idle=never"] {
        let stage = Stage::on_the_bass(&[idle]);
        let _singer = stage.hold_the_bass();
        stage.signal("KILL").succeeds();
        stage.see_nothing_left();
    }
}

fn notes_with_the_speaker_fed_back(gain: f32, arguments: &[&str], sound: &[f32]) -> Vec<i64> {
    let stage = Stage::without_fl(
        Desktop::with_quiet_speaker(gain),
        &[&["live", "--format", "csv"], arguments].concat(),
    );
    stage.hear_it_say("Playing the built-in synth");
    stage.desktop.sandbox.write_audio("sound.wav", sound);
    stage.desktop.play("sound.wav");
    stage.desktop.play_silence(3.0);
    let ended_by_themselves = stage.printed();
    stage.signal("INT").succeeds();
    assert_eq!(stage.status(), 0);
    assert_eq!(stage.printed(), ended_by_themselves, "a note was held");
    ended_by_themselves
}

#[test]
fn the_speaker_neither_holds_a_note_nor_starts_one() {
    let tone = |(index, midi): (u8, u8)| {
        Tone::new(Seconds(0.5 + 1.5 * f64::from(index)), Seconds(0.6), Pitch(midi.into()))
    };
    let hum = synth::hum(&Vec::from_iter((0..).zip([53, 60, 57]).map(tone)), RATE);
    assert_eq!(notes_with_the_speaker_fed_back(0.5, &[], &hum), [53, 60, 57]);
    assert_eq!(notes_with_the_speaker_fed_back(0.5, &["--transpose", "-12"], &hum), [41, 48, 45]);
}

#[test]
fn the_speaker_starts_no_drum() {
    let beat = synth::beatbox(&synth::groove("k...s...k...c...", 80.0, Seconds(0.5)), RATE);
    assert_eq!(notes_with_the_speaker_fed_back(0.1, &["--engine", "drums"], &beat).len(), 4);
}

#[test]
fn what_cannot_be_played_is_refused_with_its_remedy() {
    let stage = Stage::without_fl(Desktop::without_microphone(), &["live"]);
    assert_eq!(stage.status(), 1);
    stage.hear_it_say("microphone");
    drop(stage);

    let stage = Stage::in_fl(&[], &["live", "--channel", "40"]);
    assert_eq!(stage.status(), 1);
    stage.hear_it_say("0 to 7");
    let sandbox = &stage.desktop.sandbox;
    sandbox.humroll(&["live", "hum.wav", "--to", "fl"]).exits(2, &["--to"]);
    sandbox.humroll(&["live", "--to", "synth", "--channel", "4"]).exits(2, &["--channel", "--to"]);
}
