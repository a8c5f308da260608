use std::{
    env, fs,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use humroll_error::ErrorCode;
use humroll_link::{Link, Timeout, call};
use humroll_relay::Role;
use humroll_score::{ChannelIndex, DrumRouting, DrumRow, NoteNumber};
use serde_json::Value;

use super::simulation::{Simulation, wait_until};
use crate::{
    DrumMap, FlStudio,
    live::{Key, LiveOutput, Purpose, Routing, enable_guards, serve_as_guard},
};

const BASS: i64 = 4;
/// Bass is tuned a little sharp, and Kick is selected.
const TUNED: &str = "channel-pitch=4:35";
const OWN_CENTS: i64 = 35;

/// The channels and numbers of the notes that sound, and the pitch of Bass in cents.
type Heard = (Vec<[i64; 2]>, i64);

fn numbers(notes: &Value) -> Vec<[i64; 2]> {
    let of_note = |note: &Value| ["channel", "number"].map(|field| note[field].as_i64().unwrap());
    notes.as_array().unwrap().iter().map(of_note).collect()
}

fn heard(fl: &Simulation) -> Heard {
    let state = fl.user("look");
    (numbers(&state["sounding"]), state["channel_details"][BASS as usize]["pitch_cents"].as_i64().unwrap())
}

fn played(fl: &Simulation) -> Vec<[i64; 2]> {
    numbers(&fl.user("look")["played"])
}

#[track_caller]
fn wait_for_the_bent_note(fl: &Simulation) {
    wait_until(|| heard(fl) == (vec![[BASS, 48]], OWN_CENTS - 60));
}

#[track_caller]
fn wait_for_silence(fl: &Simulation) {
    wait_until(|| heard(fl) == (vec![], OWN_CENTS));
}

fn midi(number: i64) -> NoteNumber {
    NoteNumber::saturating(number)
}

fn to(humroll: &FlStudio, channel: i64) -> Routing {
    Routing::in_project(&humroll.project().unwrap(), Some(ChannelIndex(channel)), None).unwrap()
}

fn bass(humroll: &FlStudio) -> LiveOutput {
    humroll.live_output(to(humroll, BASS)).unwrap()
}

fn hold_a_bent_note(output: &mut LiveOutput) {
    output.note_on(midi(48), 0.75);
    output.bend(-0.6);
}

/// As a singer would, until FL has caught up with whatever has happened to it.
fn play_until_heard(fl: &Simulation, output: &mut LiveOutput, number: i64) {
    wait_until(|| {
        output.note_on(midi(number), 0.75);
        heard(fl).0.contains(&[BASS, number])
    });
}

#[test]
fn notes_sound_on_their_channel_on_every_fl_and_end_with_their_output() {
    for (profile, system) in [("20.9", "windows"), ("21", "macos"), ("2024", "macos"), ("2026", "windows")] {
        let fl = Simulation::of_profile(profile, &[TUNED, &format!("system={system}"), "bus=shared"]);
        let humroll = fl.humroll(Role::Window);
        let mut output = bass(&humroll);
        hold_a_bent_note(&mut output);
        wait_for_the_bent_note(&fl);
        drop(output);
        // FL takes messages in order, so this answer comes after the ends, and long before a time-out.
        humroll.project().unwrap();
        assert_eq!(heard(&fl), (vec![], OWN_CENTS), "{profile}");
        assert_eq!((played(&fl), &fl.user("look")["played"][0]["velocity"]), (vec![[BASS, 48]], &95.into()));
    }
}

#[test]
fn a_note_ends_where_it_started_and_a_held_one_outlasts_the_time_out() {
    let fl = Simulation::start(&[TUNED]);
    let humroll = fl.humroll(Role::Window);
    let mut output = bass(&humroll);
    hold_a_bent_note(&mut output);
    thread::sleep(std::time::Duration::from_secs(3));
    wait_for_the_bent_note(&fl);
    output.set_routing(to(&humroll, 6));
    output.note_on(midi(50), 0.0);
    output.note_off(midi(48));
    wait_until(|| heard(&fl) == (vec![[6, 50]], OWN_CENTS));
}

#[test]
fn drums_sound_where_a_send_would_put_them() {
    let fl = Simulation::start(&[]);
    let humroll = fl.humroll(Role::Window);
    let project = humroll.project().unwrap();
    let routed = |routing| {
        let map = DrumMap { rows: [36, 39].map(midi).map(DrumRow::of_note).to_vec(), routing };
        Routing::in_project(&project, Some(ChannelIndex(7)), Some(&map)).unwrap()
    };
    let mut output = humroll.live_output(routed(DrumRouting::Rows)).unwrap();
    output.note_on(midi(36), 1.0);
    output.note_on(midi(39), 1.0);
    output.set_routing(routed(DrumRouting::Fpc));
    output.note_on(midi(39), 1.0);
    wait_until(|| played(&fl) == [[0, 60], [1, 60], [7, 40]]);

    let refusal = Routing::in_project(&project, Some(ChannelIndex(8)), None).unwrap_err();
    assert_eq!(refusal.message, "The project has no channel 8. Use 0 to 7.");
}

#[test]
fn a_note_overtakes_a_batch() {
    use humroll_link::live::LiveMessage;

    // The batch holds the link until FL idles, which it does only once the test lets it.
    let fl = Simulation::start(&["system=macos", "idle=20", "idle-gap=600000"]);
    let link = Link::new(fl.setup(), &fl.folder);
    let connection = link.greet(Timeout::Brief, &AtomicBool::new(false)).unwrap();
    let is_answered = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            connection.run::<((),)>(&[call!("patterns.jumpToPattern", 2)]).unwrap();
            is_answered.store(true, Ordering::SeqCst);
        });
        wait_until(|| fl.folder.controller_folder().join("request").exists());
        link.play(&[LiveMessage::NoteOn(Key { channel: 4, note: 48 }, 100)], Purpose::Performance).unwrap();
        wait_until(|| played(&fl) == [[BASS, 48]]);
        assert!(!is_answered.load(Ordering::SeqCst));
        fl.user("idle-gap=0");
    });
}

#[test]
fn a_reload_or_another_project_leaves_nothing_sounding_and_playing_goes_on() {
    let faults = [&["reload"][..], &["deinit=called", "reload"], &["restart"], &["load-project", TUNED]];
    for actions in faults {
        let fl = Simulation::start(&[TUNED]);
        let humroll = fl.humroll(Role::Window);
        let mut output = bass(&humroll);
        output.note_on(midi(48), 0.75);
        // A bend that went on into the new project could be taken for its tuning.
        if actions[0] != "load-project" {
            output.bend(-0.6);
            wait_for_the_bent_note(&fl);
        }
        wait_until(|| !heard(&fl).0.is_empty());
        actions.iter().for_each(|action| drop(fl.user(action)));
        assert!(heard(&fl).0.is_empty(), "{actions:?}");
        play_until_heard(&fl, &mut output, 50);
        drop(output);
        wait_for_silence(&fl);
    }
}

#[test]
fn a_note_whose_end_is_lost_times_out_without_idle_calls() {
    let fl = Simulation::start(&[TUNED]);
    let humroll = fl.humroll(Role::Window);
    let mut output = bass(&humroll);
    hold_a_bent_note(&mut output);
    wait_for_the_bent_note(&fl);
    fl.user("lost-midi=1");
    output.end_all();
    wait_until(|| !output.is_heard());
    assert_eq!(output.status().trouble().unwrap().code, ErrorCode::NoAnswer);
    assert_eq!(heard(&fl).0, [[BASS, 48]]);

    fl.user("lost-midi=0");
    wait_for_silence(&fl);
    play_until_heard(&fl, &mut output, 50);
}

#[test]
fn lost_messages_put_no_note_on_another_channel_and_leave_none() {
    let fl = Simulation::start(&[TUNED]);
    let humroll = fl.humroll(Role::Window);
    let mut output = bass(&humroll);
    fl.user("lost-midi=7");
    for number in 30..90 {
        output.note_on(midi(number), 0.5);
        output.bend(number as f32 / 100.0);
        output.note_off(midi(number));
    }
    drop(output);
    wait_until(|| played(&fl).len() > 30);
    wait_for_silence(&fl);
    assert!(played(&fl).iter().all(|[channel, _]| *channel == BASS));
}

#[test]
fn another_version_of_the_script_gets_no_notes() {
    let fl = Simulation::start(&[]);
    let humroll = fl.humroll(Role::Window);
    let routing = to(&humroll, BASS);
    let mut output = humroll.live_output(routing).unwrap();
    let current = fs::read_to_string(fl.folder.controller_script()).unwrap();
    // It passes notes on, as the scripts of earlier releases do.
    let older = current
        .replace(&humroll_fl_scripts::controller_hash(), "older")
        .replace("if status in (NOTE_OFF, NOTE_ON, KEY_PRESSURE, WHEEL):", "if False:");
    let folder = fl.folder.controller_script();
    fs::write(&folder, older + &format!("# {}\n", humroll_fl_scripts::controller_hash())).unwrap();
    fl.user("reload");

    wait_until(|| !output.is_heard());
    assert_eq!(output.status().trouble().unwrap().code, ErrorCode::Outdated);
    output.note_on(midi(48), 1.0);
    drop(output);
    assert_eq!(humroll.live_output(routing).err().unwrap().code, ErrorCode::Outdated);
    assert!(played(&fl).is_empty());
}

#[test]
fn a_preview_stops_while_fl_is_armed_and_a_performance_is_recorded() {
    let fl = Simulation::start(&[TUNED]);
    let humroll = fl.humroll(Role::Window);
    let mut preview = humroll.preview_output(to(&humroll, BASS)).unwrap();
    hold_a_bent_note(&mut preview);
    wait_for_the_bent_note(&fl);
    fl.user("record");
    fl.user("play");
    preview.note_on(midi(50), 1.0);
    wait_for_silence(&fl);
    assert!(preview.status().trouble().unwrap().message.contains("armed to record"));

    bass(&humroll).note_on(midi(52), 1.0);
    wait_until(|| !fl.notes().is_empty());
    assert_eq!(Vec::from_iter(fl.notes().iter().map(|note| [note[1], note[2]])), [[BASS, 52]]);
    fl.user("record");
    play_until_heard(&fl, &mut preview, 55);
}

#[test]
fn notes_are_relayed_and_go_on_when_the_link_changes_hands() {
    let fl = Simulation::start(&[TUNED]);
    let command = fl.humroll(Role::Command);
    let mut output = bass(&command);
    let window = fl.humroll(Role::Window);
    wait_until(|| window.project().is_ok() && window.relay().held_lease().is_some());
    play_until_heard(&fl, &mut output, 40);
    output.note_off(midi(40));
    hold_a_bent_note(&mut output);
    wait_for_the_bent_note(&fl);
    assert!(command.relay().held_lease().is_none());

    window.leave(std::time::Duration::from_secs(120));
    play_until_heard(&fl, &mut output, 50);
    drop(output);
    wait_for_silence(&fl);
}

/// A real second process, which holds a bent note until it is killed.
///
/// It is this executable running the calling test, which must begin with [`be_the_player_if_asked`].
struct Player(Child);

const PLAYER_HOME: &str = "HUMROLL_TEST_PLAYER_HOME";
const HAS_GUARD: &str = "HUMROLL_TEST_HAS_GUARD";

fn be_the_player_if_asked() {
    let Some(home) = env::var_os(PLAYER_HOME) else { return };
    if env::var_os(HAS_GUARD).is_some() {
        enable_guards(&["--ignored", "--exact", "tests::live::is_the_guard_of_a_killed_player"]);
    }
    let humroll = FlStudio::new(home.as_ref(), Role::Command);
    let mut output = bass(&humroll);
    hold_a_bent_note(&mut output);
    loop {
        thread::park();
    }
}

#[test]
#[ignore = "another test starts it as a process"]
fn is_the_guard_of_a_killed_player() {
    if env::var_os(HAS_GUARD).is_some() {
        serve_as_guard().unwrap();
    }
}

impl Player {
    fn start(fl: &Simulation, has_guard: bool) -> Self {
        let process = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap()])
            .env(PLAYER_HOME, fl.home())
            .envs(has_guard.then_some((HAS_GUARD, "1")))
            .env("HUMROLL_FL_DIR", fl.folder.path())
            .env("HUMROLL_FL_SIM", &fl.address)
            .stdout(Stdio::null())
            .spawn();
        let player = Self(process.unwrap());
        wait_for_the_bent_note(fl);
        player
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn a_killed_players_notes_are_ended_by_the_script_the_owner_or_the_guard() {
    be_the_player_if_asked();
    let idling = Simulation::start(&[TUNED, "idle=50"]);
    drop(Player::start(&idling, false));
    wait_for_silence(&idling);

    let fl = Simulation::start(&[TUNED]);
    drop(Player::start(&fl, true));
    wait_for_silence(&fl);

    let window = fl.humroll(Role::Window);
    window.project().unwrap();
    drop(Player::start(&fl, false));
    wait_for_silence(&fl);
}
