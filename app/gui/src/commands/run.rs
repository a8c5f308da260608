//! When each command is available, and what it does.

use eframe::egui::{Button, Response, Ui};
use humroll_operations::{
    FlKey, HearAgain, LaneRemove, PlaybackNote, SketchNew, SketchRedo, SketchUndo, TakeChoose, TakeDemo,
    TakePull, TakeRemove,
};
use humroll_score::{Auto, KeyChoice, NoteNumber, Share, Sound};
use humroll_session::Preferences;
use humroll_sketch::{Engine, Lane, Settings, SongChange};

use super::{Command, Switch};
use crate::{
    app::{ActiveLane, App},
    dialogs::{self, Answer},
    panel_state::Tab,
    roll::{NoteCommand, Tool},
    tasks::Kind,
    widgets,
};

/// The pitch class that is sounded where there is no key.
const A: u8 = 9;
/// The MIDI numbers at which an octave starts that is easy to hum, and to whistle.
const LOWEST_HUMMED: i64 = 53;
const LOWEST_WHISTLED: i64 = 77;

impl Switch {
    fn of(self, preferences: &mut Preferences) -> &mut bool {
        match self {
            Self::CountIn => &mut preferences.count_in,
            Self::Metronome => &mut preferences.metronome,
            Self::HumAlong => &mut preferences.hum_along,
            Self::LoopRecording => &mut preferences.loop_recording,
            Self::Meter => &mut preferences.meter,
            Self::Loop => &mut preferences.looped,
            Self::HearInFl => &mut preferences.hear_in_fl,
            Self::Ghosts => &mut preferences.ghosts,
            Self::LightTheme => &mut preferences.light_theme,
        }
    }
}

impl App {
    pub(crate) fn can(&self, command: Command) -> bool {
        let has_notes = || self.lane().is_some_and(|lane| lane.unmuted().next().is_some());
        let any_has_notes = || self.view.lanes.iter().any(|lane| lane.unmuted().next().is_some());
        let is_linked = self.view.project().is_some();
        let fl_is_free = !self.tasks.is_running(Kind::Fl);
        match command {
            Command::Hum => !self.is_starting_or_stopping(),
            Command::Play if self.is_recording() => true,
            Command::Live | Command::Compact | Command::Switch(Switch::LightTheme) => true,
            _ if self.is_take_in_progress() => false,
            Command::RootTone | Command::KeyFromFl | Command::Tool(Tool::Slice | Tool::Slide)
                if self.is_on_drums() =>
            {
                false
            }
            Command::Switch(Switch::HumAlong | Switch::HearInFl) => is_linked,
            Command::Keep => self.is_live() && !self.tasks.is_running(Kind::Keep),
            Command::Switch(Switch::Metronome) => !self.hums_along(),
            Command::Open | Command::Demo | Command::Switch(_) | Command::Sheet(_) | Command::RootTone => {
                true
            }
            Command::Tool(_) | Command::ChooseGrid => true,
            Command::Tap => self.lane().is_none_or(|lane| lane.recording.is_some()),
            Command::New | Command::SaveCopy => self.view.folder.is_some(),
            Command::Flatten { .. } => self.lane().is_some_and(|lane| lane.steps_in_use().next().is_some()),
            Command::Undo => self.view.can_undo,
            Command::Redo => self.view.can_redo,
            Command::Export | Command::Reveal => has_notes(),
            Command::Send => has_notes() && fl_is_free,
            Command::SendSelection => has_notes() && fl_is_free && !self.editor.selected.is_empty(),
            Command::ExportAll => any_has_notes(),
            Command::SendAll => any_has_notes() && fl_is_free,
            Command::TapSong | Command::EmptyLane => true,
            Command::TempoFromFl => is_linked,
            Command::TransposeSong(_) => self.view.lanes.iter().any(|lane| lane.drums.is_none()),
            Command::MoveToSongKey => self.lane().is_some_and(|lane| lane.shift_to_song_key().is_some()),
            Command::ReplaceEverything => {
                has_notes() && fl_is_free && self.view.project().is_some_and(|fl| fl.can_read)
            }
            Command::TakeBack => {
                fl_is_free && self.lane().is_some_and(|lane| self.delivery.standing(lane).sends > 0)
            }
            Command::TakeAllBack => fl_is_free && !self.lanes_sent_together().is_empty(),
            Command::Pull | Command::KeyFromFl => is_linked && fl_is_free,
            Command::Play | Command::Lane(_) => !self.view.lanes.is_empty(),
            Command::TakeLanes | Command::PunchIn => self.lane().is_some(),
            Command::Take(_) => self.lane().is_some_and(|lane| lane.take_count > 1),
            Command::HearAgain => {
                self.lane().is_some_and(|lane| lane.has_take) && !self.tasks.is_running(Kind::Load)
            }
            Command::HearChords => self.lane().is_some_and(has_one_voice_by_auto),
            Command::Note(NoteCommand::RemoveDoubtful) if !self.lane().is_some_and(has_doubtful_notes) => {
                false
            }
            Command::Note(command) => self.lane().is_some() && self.editor.can(command),
            Command::NewLane | Command::MuteLane | Command::SoloLane => self.lane().is_some(),
            Command::Tab(tab) => self.can_show(tab),
            Command::RemoveTake | Command::RemoveLane => self.lane().is_some(),
        }
    }

    /// For a command that switches something, whether that is on.
    pub(crate) fn is_on(&self, command: Command) -> Option<bool> {
        let of_lane =
            |flag: fn(&Settings) -> Option<bool>| self.lane().and_then(|it| flag(&it.settings)) == Some(true);
        Some(match command {
            Command::Switch(Switch::HumAlong) => self.hums_along(),
            Command::Switch(Switch::Metronome) => self.preferences.metronome && !self.hums_along(),
            Command::Switch(Switch::HearInFl) => self.preferences.hear_in_fl && self.view.project().is_some(),
            Command::Switch(switch) => *switch.of(&mut self.preferences.clone()),
            Command::Tool(tool) => self.editor.tool == tool,
            Command::MuteLane => of_lane(|settings| settings.mute),
            Command::SoloLane => of_lane(|settings| settings.solo),
            Command::TakeLanes => self.take_lanes.is_open,
            Command::Live => self.is_live(),
            Command::Tab(tab) => self.tab() == tab,
            Command::Compact => self.full_size.is_some(),
            _ => return None,
        })
    }

    /// Shows `widget` as the command's own: enabled with it, with its tooltip, and running it when clicked.
    pub(crate) fn control(
        &mut self,
        ui: &mut Ui,
        command: Command,
        widget: impl FnOnce(&mut Ui) -> Response,
    ) {
        let response = ui.add_enabled_ui(self.can(command), widget).inner;
        let tooltip = |ui: &mut Ui| _ = ui.label(command.entry().tooltip(ui.ctx()));
        if response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip).clicked() {
            self.run(command);
        }
    }

    pub(crate) fn icon_button(&mut self, ui: &mut Ui, command: Command) {
        let entry = command.entry();
        let is_on = self.is_on(command);
        self.control(ui, command, |ui| widgets::icon_button(ui, entry.icon, entry.label, is_on));
    }

    /// A button with the command's icon and label.
    pub(crate) fn button(&mut self, ui: &mut Ui, command: Command, size: [f32; 2]) {
        let entry = command.entry();
        let is_on = self.is_on(command);
        let button = Button::new((widgets::glyph(entry.icon), entry.label)).min_size(size.into());
        let button = if let Some(is_on) = is_on { button.selected(is_on) } else { button };
        self.control(ui, command, |ui| widgets::named(ui.add(button), entry.label));
    }

    pub(crate) fn run(&mut self, command: Command) {
        if !self.can(command) {
            return;
        }
        let shown = self.lane().cloned();
        let lane = shown.as_ref().map(|lane| lane.id.clone());
        let mut change = Settings::default();
        match command {
            Command::Hum | Command::Play if self.is_recording() => self.stop_recording(),
            Command::Hum => self.start_recording(),
            Command::PunchIn => self.punch_in(),
            Command::TakeLanes => self.take_lanes.is_open ^= true,
            Command::Live => self.toggle_live(),
            Command::Keep => self.keep_live(),
            Command::Play if self.playhead.is_some() => self.stop_playing(),
            Command::Play => self.play(),
            Command::New => {
                _ = self.tasks.submit(Kind::Other, SketchNew {}, |app, _| app.show_sketch(Vec::new()))
            }
            Command::Open => self.tasks.show_dialog(dialogs::files_to_open, |app, answer| match answer {
                Answer::Chosen(files) => app.open(files),
                Answer::NoDialog => {
                    app.notices.fail(format!("{} Or drop the file on this window.", dialogs::MISSING))
                }
                Answer::Cancelled => {}
            }),
            Command::Demo => {
                self.controls.leave_drums();
                let mut settings = self.controls.for_new_lane(&self.view, false);
                // The demo was not hummed to FL's tempo.
                settings.bpm = None;
                settings.sound.get_or_insert(Sound::Lead);
                self.tasks.submit(Kind::Load, TakeDemo { settings }, Self::show_new_take);
            }
            Command::Export => shown.into_iter().for_each(|lane| self.export(lane)),
            Command::Reveal => shown.into_iter().for_each(|lane| self.reveal(&lane)),
            Command::Send => self.send(lane),
            Command::SendSelection => shown.iter().for_each(|lane| self.send_selection(lane)),
            Command::SendAll => self.send_all(),
            Command::ExportAll => self.export_all(),
            Command::EmptyLane => self.add_empty_lane(),
            Command::MoveToSongKey => shown.iter().for_each(|lane| self.move_to_song_key(lane)),
            Command::TransposeSong(semitones) => self.transpose_song(semitones),
            Command::TempoFromFl => self.set_song_tempo(self.view.project().map(|fl| fl.tempo)),
            Command::TapSong => {
                let tapped = self.taps.tap(self.context.input(|input| input.time));
                self.set_song_tempo(tapped);
            }
            Command::ReplaceEverything => lane.into_iter().for_each(|lane| self.offer_to_replace(lane)),
            Command::TakeBack => self.take_back(lane),
            Command::TakeAllBack => self.take_all_back(),
            Command::Pull => _ = self.tasks.submit(Kind::Fl, TakePull::default(), Self::show_new_take),
            Command::KeyFromFl => {
                self.tasks.submit(Kind::Fl, FlKey {}, |app, found| {
                    let key = Some(KeyChoice::Given(found.key));
                    app.change_song(SongChange { key, ..SongChange::default() }, false);
                });
            }
            Command::Undo => self.tasks.post(SketchUndo {}),
            Command::Redo => self.tasks.post(SketchRedo {}),
            Command::Note(command) => shown.iter().for_each(|lane| self.editor.run(command, lane)),
            Command::Tool(tool) => self.editor.tool = tool,
            Command::ChooseGrid => {
                self.chosen_tab = Tab::Lane;
                self.controls.focuses_grid = true;
            }
            Command::NewLane => self.active_lane = ActiveLane::NewLane,
            Command::Lane(step) => {
                let lanes = &self.view.lanes;
                let now = lanes.iter().position(|it| Some(&it.id) == lane.as_ref()).unwrap_or(lanes.len());
                self.active_lane = ActiveLane::Lane(lanes[stepped(now, step, lanes.len())].id.clone());
            }
            Command::Take(step) => {
                let take = shown.map_or(0, |lane| stepped(lane.take_index, step, lane.take_count));
                self.tasks.post(TakeChoose { lane, take });
            }
            Command::MuteLane => change.mute = self.is_on(command).map(|is_on| !is_on),
            Command::SoloLane => change.solo = self.is_on(command).map(|is_on| !is_on),
            Command::HearAgain => shown.iter().for_each(|lane| self.hear_again(lane)),
            Command::HearChords => change.engine = Some(Engine::BasicPitch),
            Command::RemoveTake => self.tasks.post(TakeRemove { lane, take: None }),
            Command::RemoveLane => self.tasks.post(LaneRemove { lane }),
            Command::RootTone => self.sound_root(),
            Command::Tap => {
                change.bpm = self.taps.tap(self.context.input(|input| input.time)).map(Auto::Given)
            }
            Command::Switch(switch) => self.change_preferences(|preferences| {
                let is_on = switch.of(preferences);
                *is_on = !*is_on;
                let sets_beat = *is_on && matches!(switch, Switch::Metronome | Switch::HumAlong);
                preferences.count_in |= sets_beat;
            }),
            Command::Tab(tab) => self.chosen_tab = tab,
            Command::Flatten { new_lane } => self.flatten(lane, new_lane),
            Command::SaveCopy => {
                self.view.folder.clone().into_iter().for_each(|it| self.offer_to_save_copy(it))
            }
            Command::Compact => self.toggle_compact(),
            Command::Sheet(sheet) => self.open_sheet(sheet),
        }
        if change != Settings::default() {
            self.change(change, false);
        }
    }

    fn hear_again(&mut self, lane: &Lane) {
        self.notices.clear();
        self.tasks.submit(Kind::Load, HearAgain { output: Some(lane.id.clone()) }, |app, heard| {
            app.notices.confirm(match heard.changed {
                true => "The notes were detected again. Undo brings back the old ones.",
                false => "The notes were detected again, and are the same.",
            });
            heard.warnings.into_iter().for_each(|warning| app.notices.warn(warning));
        });
    }

    fn sound_root(&mut self) {
        let settings = self.settings();
        // What is sung is in the song's key once the lane has transposed it.
        let transposition = settings.transpose.unwrap_or_default().get();
        let root = self.view.song.key.map_or(A, |key| key.transposed(-transposition).root());
        let lowest = if settings.sound == Some(Sound::Whistle) { LOWEST_WHISTLED } else { LOWEST_HUMMED };
        let midi = NoteNumber::saturating(lowest + (i64::from(root) - lowest).rem_euclid(12));
        self.tasks.post(PlaybackNote {
            midi,
            velocity: Share::ALL,
            sound: Sound::Lead,
            volume: None,
            held: true,
            lane: None,
        });
    }
}

/// Not where it has heard chords and lacks the model, which has an offer of its own.
fn has_one_voice_by_auto(lane: &Lane) -> bool {
    lane.settings.engine == Some(Engine::Auto)
        && lane.phrase.engine == "pyin"
        && lane.phrase.why_no_chords.is_none()
}

/// A doubtful hit is mostly a true one in the wrong row, and is not for removing.
fn has_doubtful_notes(lane: &Lane) -> bool {
    lane.drums.is_none() && lane.shown().notes.iter().any(|note| note.is_doubtful() && !note.is_generated())
}

fn stepped(place: usize, step: i8, count: usize) -> usize {
    (place as isize + isize::from(step)).rem_euclid(count as isize) as usize
}
