//! What the window does with the song as a whole, and with lanes that have no take.

use humroll_operations::{LaneAdd, LaneMoveToKey, SongSet};
use humroll_score::{Auto, Bpm, Sound};
use humroll_session::{Job, View};
use humroll_sketch::{Gesture, Lane, SongChange};

use crate::{
    app::{ActiveLane, App},
    fields::key_name,
    tasks::Kind,
};

/// The song's latest change, while its field is held. The changes of one drag add up to one undo step.
pub(crate) struct SongDrag {
    gesture: Gesture,
    job: Job,
    bpm: Option<Bpm>,
}

/// The tempo of clicks: the song's, but FL's until the sketch has settled on one.
pub(crate) fn click_tempo(view: &View) -> Bpm {
    view.project().filter(|_| !view.song.states_bpm).map_or(view.song.bpm, |fl| fl.tempo)
}

impl App {
    /// The song's tempo, under a change that is still on its way. Before the first lane, that of its clicks.
    pub(crate) fn song_tempo(&self) -> Bpm {
        let now = if self.view.lanes.is_empty() { click_tempo(&self.view) } else { self.view.song.bpm };
        self.song_drag.as_ref().and_then(|drag| drag.bpm).unwrap_or(now)
    }

    pub(crate) fn change_song(&mut self, change: SongChange, is_dragging: bool) {
        if change != SongChange::default() {
            // A tempo that has not been set yet need not be, as this one takes its place.
            let superseded = self.song_drag.take().filter(|drag| drag.bpm.is_some() && change.bpm.is_some());
            let superseded = superseded.inspect(|drag| drag.job.cancel());
            let gesture = superseded.map_or_else(|| self.tasks.new_gesture(), |drag| drag.gesture);
            let job = self.tasks.submit(Kind::Song, SongSet { change, gesture: Some(gesture) }, |_, _| {});
            self.song_drag = Some(SongDrag { gesture, job, bpm: change.bpm.and_then(Auto::given) });
        } else if !is_dragging && !self.tasks.is_running(Kind::Song) {
            self.song_drag = None;
        }
    }

    pub(crate) fn set_song_tempo(&mut self, bpm: Option<Bpm>) {
        self.change_song(SongChange { bpm: bpm.map(Auto::Given), ..SongChange::default() }, false);
    }

    pub(crate) fn transpose_song(&mut self, semitones: i8) {
        let transpose = f64::from(semitones).try_into().ok();
        self.change_song(SongChange { transpose, ..SongChange::default() }, false);
    }

    pub(crate) fn move_to_song_key(&mut self, lane: &Lane) {
        let Some((shift, key)) = lane.shift_to_song_key().zip(lane.song.key) else { return };
        let direction = if shift < 0 { "down" } else { "up" };
        let noun = if shift.abs() == 1 { "semitone" } else { "semitones" };
        let done = format!("Moved {direction} {} {noun}, into {}.", shift.abs(), key_name(key));
        self.notices.clear();
        self.tasks.submit(Kind::Other, LaneMoveToKey { lane: Some(lane.id.clone()) }, |app, _| {
            app.notices.confirm(done)
        });
    }

    pub(crate) fn add_empty_lane(&mut self) {
        let mut settings = self.controls.for_new_lane(&self.view, false);
        let sound = *settings.sound.get_or_insert(Sound::Lead);
        settings.name.get_or_insert_with(|| sound.name().to_owned());
        self.tasks.submit(Kind::Other, LaneAdd { settings, ..LaneAdd::default() }, |app, added| {
            app.active_lane = ActiveLane::Lane(added.lane);
            app.controls.clear_draft();
        });
    }
}
