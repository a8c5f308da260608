//! The library of ideas. `tests/ideas.rs` has the gestures that need a speaker or a trash.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use eframe::egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use humroll_sketch::{Lane, Sketch};

use super::user::{Row, TUNE, User, tone};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../session/tests/format-1/sketch");
/// What the released version called a sketch that was started on a Tuesday evening.
const RELEASED_FOLDER: &str = "2026-03-03 19.30.00";
const RELEASED_NAME: &str = "Tuesday evening, 3 Mar";
const RIFF: [Row; 2] = [(0.0, 2.0, 45), (2.0, 2.0, 48)];

/// Noon of that day on this computer's clock, so that it has the same date in every time zone.
pub(super) fn released_at() -> SystemTime {
    let noon = jiff::civil::date(2026, 3, 3).at(12, 0, 0, 0);
    jiff::tz::TimeZone::system().to_timestamp(noon).unwrap().try_into().unwrap()
}

impl User {
    fn name_sketch(&mut self, name: &str) {
        self.fill(Role::TextInput, "Sketch name", name);
    }

    pub(super) fn open_library(&mut self) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::O);
    }

    fn choose_for(&mut self, idea: &str, item: &str) {
        self.click(&format!("More for {idea}"));
        self.click(item);
    }

    /// The names of the sketches on show, from the top down.
    fn listed(&self) -> Vec<String> {
        let labels =
            self.window.query_all_by_label_contains("More for ").filter_map(|it| it.accesskit_node().label());
        labels.map(|label| label.replace("More for ", "")).collect()
    }

    fn search(&mut self, text: &str) -> Vec<String> {
        self.fill(Role::TextInput, "Search", text);
        self.listed()
    }

    /// Puts a sketch of the released version in the library.
    fn store_released(&self) -> PathBuf {
        let folder = self.home.path().join("sketches").join(RELEASED_FOLDER);
        fs::create_dir_all(&folder).unwrap();
        Sketch::copy_folder(Path::new(RELEASED), &folder).unwrap();
        let document = File::options().write(true).open(folder.join("sketch.toml")).unwrap();
        document.set_modified(released_at()).unwrap();
        folder
    }
}

/// "Hook", which has `TUNE`; "Riff", which is open; and a sketch of the released version.
pub(super) fn with_three_ideas() -> User {
    let mut user = User::with_tune();
    user.name_sketch("Hook");
    user.press(Modifiers::COMMAND, Key::N);
    user.name_sketch("Riff");
    user.import("Riff", &RIFF.map(tone));
    user.store_released();
    user
}

fn rows_of(lane: &Lane) -> Vec<Row> {
    lane.unmuted().map(|it| (it.note.start.0, it.note.length.0, it.note.midi.get())).collect()
}

#[test]
fn each_sketch_shows_its_name_notes_key_tempo_and_date_and_opens_with_a_click() {
    let mut user = with_three_ideas();
    user.click("Library…");
    assert_eq!(user.listed(), ["Riff", "Hook", RELEASED_NAME]);
    user.window.get_by_label("Picture of Hook, notes: 4");
    user.window.get_by_label(&format!("Picture of {RELEASED_NAME}, notes: 8"));
    user.window.get_by_label("A minor · 120 BPM · Lead, Bass, written");
    user.window.get_by_label_contains(" Mar 2026");

    user.click("Open Hook");
    assert_eq!((user.rows(), user.app().sheets.open), (TUNE.to_vec(), None));
    assert_eq!(user.window.get_by_label("Sketch name").value().as_deref(), Some("Hook"));
}

#[test]
fn browsing_writes_nothing_into_a_sketch_and_a_preview_follows_a_change() {
    let mut user = with_three_ideas();
    let released = user.home.path().join("sketches").join(RELEASED_FOLDER);
    let entries = || fs::read_dir(&released).unwrap().count();
    let before = entries();
    user.open_library();
    user.window.get_by_label("Picture of Riff, notes: 2");
    user.click("Close");
    assert_eq!(entries(), before);

    user.key(Key::ArrowRight);
    user.key(Key::Delete);
    user.open_library();
    user.window.get_by_label("Picture of Riff, notes: 1");
}

#[test]
fn a_search_finds_names_lanes_keys_tempos_and_days() {
    let mut user = with_three_ideas();
    user.open_library();
    user.event(Event::Text("hoo".to_owned()));
    assert_eq!(user.listed(), ["Hook"]);
    for words in ["bass", "A minor", "tuesday 120", "3 march"] {
        assert!(user.search(words).contains(&RELEASED_NAME.to_owned()), "{words}");
    }
    assert_eq!(user.search("bass"), [RELEASED_NAME]);
    for words in ["E minor bass", "ook", "riff 140"] {
        assert_eq!(user.search(words), [""; 0], "{words}");
    }
    user.window.get_by_label_contains("No sketch matches");
}

#[test]
fn a_star_and_a_new_name_stay_and_leave_the_order_alone() {
    let mut user = with_three_ideas();
    user.open_library();
    user.click(&format!("Star {RELEASED_NAME}"));
    user.choose_for(RELEASED_NAME, "Rename");
    user.event(Event::Text("Старая / idea?".to_owned()));
    user.key(Key::Enter);
    user.choose_for("Riff", "Rename");
    user.event(Event::Text("Low end".to_owned()));
    user.key(Key::Enter);
    user.click("Close");
    assert_eq!(user.window.get_by_label("Sketch name").value().as_deref(), Some("Low end"));

    user.open_library();
    assert_eq!(user.listed(), ["Low end", "Hook", "Старая / idea?"]);
    user.click("Starred");
    assert_eq!(user.listed(), ["Старая / idea?"]);
    user.click("Star Старая / idea?");
    assert_eq!(user.listed(), [""; 0]);
}

#[test]
fn a_duplicate_has_the_same_notes_and_goes_its_own_way() {
    let mut user = with_three_ideas();
    user.open_library();
    user.choose_for("Hook", "Duplicate");
    user.click("Open Hook copy");
    assert_eq!((user.rows(), user.lane().troubles.len()), (TUNE.to_vec(), 0));
    user.press(Modifiers::SHIFT, Key::ArrowUp);
    user.open_library();
    user.click("Open Hook");
    assert_eq!(user.rows(), TUNE);
}

#[test]
fn a_copy_saved_elsewhere_opens_with_its_takes_once_the_original_is_gone() {
    let mut user = User::with_tune();
    user.name_sketch("A/B: hook");
    let original = user.folder();
    fs::write(original.join("takes/recording-1.wav"), "unfinished").unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        // As the dialog behind Save a copy does.
        user.app_mut().save_copy(original.clone(), elsewhere.path().to_owned());
        user.wait_until_idle();
    }
    let copy = elsewhere.path().join("A_B_ hook (2)");
    user.window.get_by_label_contains(copy.to_str().unwrap());
    user.press(Modifiers::COMMAND, Key::N);
    fs::remove_dir_all(original).unwrap();

    user.app_mut().open(vec![copy.clone()]);
    user.wait_until_idle();
    assert_eq!((user.rows(), user.lane().troubles.len()), (TUNE.to_vec(), 0));
    assert_eq!(user.window.get_by_label("Sketch name").value().as_deref(), Some("A/B: hook"));
    assert_eq!(fs::read_dir(copy.join("takes")).unwrap().count(), 1);
}

#[test]
fn a_lane_is_copied_with_its_takes_edits_and_scripts_as_one_step() {
    let mut user = with_three_ideas();
    let released = user.home.path().join("sketches").join(RELEASED_FOLDER);
    let originals =
        Sketch::read(&released, user.session.models(), &mut |_| std::ops::ControlFlow::Continue(()));
    for original in &originals.unwrap().lanes()[..2] {
        user.open_library();
        user.choose_for(RELEASED_NAME, &format!("Copy {}", original.name));
        let copy = user.lane();
        assert_eq!((&copy.name, rows_of(copy)), (&original.name, rows_of(original)));
        assert_eq!((copy.take_count, copy.steps.len()), (original.take_count, original.steps.len()));
        assert_eq!(copy.settings.channel, None);
    }
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.app().view.lanes.len(), 2);
    user.press(Modifiers::COMMAND, Key::Y);

    let before = Vec::from_iter(user.app().view.lanes.iter().map(rows_of));
    fs::remove_dir_all(released).unwrap();
    user.press(Modifiers::COMMAND, Key::N);
    user.open_library();
    user.click("Open Riff");
    let lanes = &user.app().view.lanes;
    assert_eq!((Vec::from_iter(lanes.iter().map(rows_of)), &before[0][..]), (before.clone(), &RIFF[..]));
    assert!(lanes.iter().all(|lane| lane.troubles.is_empty()));
}

#[test]
fn a_damaged_sketch_says_so_and_hides_no_other() {
    let mut user = with_three_ideas();
    let sketches = user.home.path().join("sketches");
    for (folder, file, text) in [
        ("Garbled", "sketch.toml", &b"format = [\xff"[..]),
        ("Newer", "sketch.toml", b"format = 99"),
        ("Lost", "takes/take-1.wav", b""),
        (RELEASED_FOLDER, "sketch.label.json", b"{\"name\": 3"),
        ("..", "previews.json", b"[nonsense"),
        (".", "stray.txt", b""),
    ] {
        let path = sketches.join(folder).join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    user.open_library();
    let mut listed = user.listed();
    listed.sort();
    assert_eq!(listed, ["Garbled", "Hook", "Lost", "Newer", "Riff", RELEASED_NAME]);
    assert_eq!(user.window.query_all_by_label_contains("Cannot be opened").count(), 3);
    user.window.get_by_label_contains("Update humroll");
    user.click("Open Hook");
    assert_eq!(user.rows(), TUNE);
}
