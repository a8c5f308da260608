//! What the window does with a drum lane's rows, and with kits.

use humroll_error::Error;
use humroll_operations::{KitForget, KitList, KitSave, KitUse, LaneRows, PlaybackNote};
use humroll_score::{DrumRouting, DrumRow, NoteNumber, Share, Sound};
use humroll_sketch::{DrumLane, NoteId, RowChange};

use crate::{app::App, roll::Followers, tasks::Kind};

pub(crate) fn counted_hits(count: usize) -> String {
    format!("{count} hit{}", if count == 1 { "" } else { "s" })
}

/// A sentence to append, on the hits that other examples have moved.
pub(crate) fn resorted(followed: &[NoteId]) -> String {
    match followed.len() {
        0 => String::new(),
        count => format!(" {} of this take went to another row.", counted_hits(count)),
    }
}

impl App {
    /// The preset of the lane on show, or of the one to come.
    pub(crate) fn sound(&self) -> Option<Sound> {
        match self.lane() {
            Some(lane) if lane.drums.is_some() || lane.settings.sound.is_some() => Some(lane.sound()),
            Some(_) => None,
            None => self.controls.sound_of_new_lane(),
        }
    }

    pub(crate) fn is_on_drums(&self) -> bool {
        self.sound() == Some(Sound::Drums)
    }

    pub(crate) fn drums(&self) -> Option<&DrumLane> {
        self.lane()?.drums.as_ref()
    }

    /// The rows that have hits, if each goes to a channel of its own.
    pub(crate) fn rows_sent_apart(&self) -> Option<Vec<&DrumRow>> {
        let Some(lane) = self.lane() else {
            let routing = self.settings().routing.unwrap_or_default();
            return (self.is_on_drums() && routing == DrumRouting::Rows).then(Vec::new);
        };
        let rows = &lane.drums.as_ref().filter(|drums| drums.routing == DrumRouting::Rows)?.rows;
        Some(rows.iter().filter(|row| lane.unmuted().any(|hit| hit.note.midi == row.note)).collect())
    }

    /// The lane on show, if it has a recording of drums, and so can learn.
    pub(crate) fn beatboxed_lane_id(&self) -> Option<String> {
        self.lane()
            .filter(|lane| lane.drums.is_some() && lane.recording.is_some())
            .map(|lane| lane.id.clone())
    }

    /// The name of the kit that the lane has, or that the next one will.
    pub(crate) fn kit(&self) -> Option<&str> {
        self.drums().map_or(&self.preferences.kit, |drums| &drums.kit).as_deref()
    }

    /// The names of the rows that can be taught: the lane's, or else the standard ones and the kit's own.
    pub(crate) fn teachable_rows(&self) -> Vec<String> {
        if let Some(drums) = self.drums().filter(|_| self.beatboxed_lane_id().is_some()) {
            return drums.rows.iter().map(|row| row.name.clone()).collect();
        }
        let mut rows = Vec::from(DrumRow::standard().map(|row| row.name));
        let kit = self.kits.iter().find(|kit| Some(kit.name.as_str()) == self.kit());
        let own =
            Vec::from_iter(kit.iter().flat_map(|kit| &kit.taught).filter(|row| !rows.contains(row)).cloned());
        rows.extend(own);
        rows
    }

    pub(crate) fn sound_hit(&mut self, midi: NoteNumber) {
        let volume = self.lane().and_then(|lane| lane.settings.volume);
        let lane = self.lane().filter(|lane| lane.drums.is_some()).map(|lane| lane.id.clone());
        let hit = PlaybackNote { midi, velocity: Share::ALL, sound: Sound::Drums, volume, held: false, lane };
        // Without an output it is silent. Play says what is wrong.
        self.tasks.attempt(Kind::Other, hit, |_, _| {});
    }

    pub(crate) fn change_rows(&mut self, change: RowChange) {
        let hint = match &change {
            RowChange::Add { name } if self.beatboxed_lane_id().is_some() => Some(format!(
                "Drag one hit to {}, and those that sound like it follow. Or teach it.",
                name.trim()
            )),
            _ => None,
        };
        let operation = LaneRows { lane: self.lane().map(|lane| lane.id.clone()), change, gesture: None };
        self.notices.clear();
        self.tasks
            .submit(Kind::Other, operation, |app, _| hint.into_iter().for_each(|it| app.notices.confirm(it)));
    }

    /// Marks the hits that the task that has just ended has moved, which the window's view may not show yet.
    pub(crate) fn show_followers(&mut self, followed: &[NoteId]) {
        let view = self.session.view();
        let after = self.lane().and_then(|lane| view.lanes.iter().find(|it| it.id == lane.id));
        self.editor.followers = after.map(|lane| Followers::new(followed, lane)).unwrap_or_default();
    }

    pub(crate) fn list_kits(&mut self) {
        self.tasks.submit(Kind::Other, KitList {}, |app, listed| {
            app.kits = listed.kits;
            app.sheets.kits.warnings = listed.warnings;
        });
    }

    pub(crate) fn use_kit(&mut self, kit: Option<String>) {
        let Some(lane) = self.beatboxed_lane_id() else {
            return self.change_preferences(|preferences| preferences.kit = kit);
        };
        let done =
            kit.as_ref().map_or("No kit is in use.".to_owned(), |name| format!("\"{name}\" is in use."));
        self.notices.clear();
        self.tasks.submit(Kind::Load, KitUse { lane: Some(lane), kit }, move |app, used| {
            app.notices.confirm(format!("{done}{}", resorted(&used.followed)));
            app.show_followers(&used.followed);
        });
    }

    pub(crate) fn save_kit(&mut self, name: String) {
        self.tasks.attempt(Kind::Other, KitSave { lane: self.beatboxed_lane_id(), name }, |app, outcome| {
            app.show_kit_outcome(outcome.map(|kit| format!("Kept as \"{}\".", kit.name)));
        });
    }

    pub(crate) fn forget_kit(&mut self, name: String) {
        self.tasks.attempt(Kind::Other, KitForget { name }, |app, outcome| {
            app.show_kit_outcome(outcome.map(|kit| format!("\"{}\" is forgotten.", kit.name)));
        });
    }

    fn show_kit_outcome(&mut self, outcome: Result<String, Error>) {
        self.sheets.kits.outcome = Some(outcome.map_err(|error| error.message));
        self.list_kits();
    }
}
