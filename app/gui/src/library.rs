//! The library of ideas as the window holds it: what is listed and searched for, and what is done to a sketch.

use std::{cell::OnceCell, collections::HashMap, path::PathBuf};

use humroll_error::Error;
use humroll_operations::{Call, IdeaCopy, IdeaDelete, IdeaLabel, IdeasList, IdeasRead, LaneCopy};
use humroll_score::Key;
use humroll_session::{Job, ideas::Idea};

use crate::{
    app::{ActiveLane, App},
    dates::Moment,
    dialogs::{self, Answer},
    panel_state::Sheet,
    tasks::Kind,
};

/// More sketches than one batch of previews gets through.
const MOST_ASKED_FOR: usize = 200;

#[derive(Default)]
pub(crate) struct Library {
    /// The last changed first.
    entries: Vec<Entry>,
    pub(crate) open: Option<Idea>,
    /// The folder that was open when they were last listed.
    listed_for: Option<Option<PathBuf>>,
    pub(crate) search: String,
    /// Whether the keyboard is to go to the search.
    pub(crate) focuses_search: bool,
    pub(crate) only_starred: bool,
    /// The sketches whose rows are on show, which are read first.
    pub(crate) in_view: Vec<PathBuf>,
    /// The job that makes previews. After a failure it stays, so that none is started again.
    reading: Option<Job>,
    /// The sketch whose row is being renamed, and what has been typed.
    pub(crate) renaming: Option<(PathBuf, String)>,
    /// What has been typed as the open sketch's name.
    pub(crate) typed_name: Option<String>,
    /// What was last done in the sheet, or why it failed.
    pub(crate) outcome: Option<Result<String, String>>,
}

/// An idea, and in lower case all that it can be found by.
struct Entry(Idea, OnceCell<String>);

impl Entry {
    fn new(idea: Idea) -> Self {
        Self(idea, OnceCell::new())
    }

    /// Whether one of its words starts with `wanted`.
    fn has(&self, wanted: &str) -> bool {
        let Self(idea, words) = self;
        let all =
            || format!("{} {} {}", idea.name, details(idea), Moment::at(idea.changed).words(Moment::now()));
        let words = words.get_or_init(|| all().to_lowercase());
        let starts_word = |place: usize| !words[..place].ends_with(|it: char| it.is_ascii_alphanumeric());
        words.match_indices(wanted).any(|(place, _)| starts_word(place))
    }
}

/// Its key, its tempo and its lanes in a line, or why it has none.
pub(crate) fn details(idea: &Idea) -> String {
    match (&idea.preview, &idea.fault) {
        (Some(preview), _) if preview.lanes.is_empty() => "Empty".to_owned(),
        (Some(preview), _) => {
            let lanes = Vec::from_iter(preview.lanes.iter().map(|lane| lane.name.as_str())).join(", ");
            let tempo = format!("{} BPM", (preview.bpm.0 * 10.0).round() / 10.0);
            Vec::from_iter(preview.key.map(|key| key.to_string()).into_iter().chain([tempo, lanes]))
                .join(" · ")
        }
        (None, Some(fault)) => format!("Cannot be opened. {fault}"),
        (None, None) => String::new(),
    }
}

impl Library {
    pub(crate) fn ideas(&self) -> impl ExactSizeIterator<Item = &Idea> {
        self.entries.iter().map(|Entry(idea, _)| idea)
    }

    /// Those that the search and the star let through.
    pub(crate) fn found(&self) -> Vec<&Idea> {
        let search = self.search.to_lowercase();
        let wanted = terms(&search);
        let is_found =
            |entry: &&Entry| (entry.0.starred || !self.only_starred) && wanted.iter().all(|it| entry.has(it));
        self.entries.iter().filter(is_found).map(|Entry(idea, _)| idea).collect()
    }

    fn unread(&self) -> Vec<PathBuf> {
        let mut unread =
            Vec::from_iter(self.ideas().filter(|idea| idea.preview.is_none() && idea.fault.is_none()));
        unread.sort_by_key(|idea| !self.in_view.contains(&idea.folder));
        unread.into_iter().take(MOST_ASKED_FOR).map(|idea| idea.folder.clone()).collect()
    }

    /// Takes in what has been read. A name or a star may have changed since.
    fn fill_in(&mut self, read: Vec<Idea>) {
        let mut read: HashMap<PathBuf, Idea> =
            read.into_iter().map(|idea| (idea.folder.clone(), idea)).collect();
        for entry in &mut self.entries {
            if let Some(Idea { preview, fault, .. }) = read.remove(&entry.0.folder) {
                *entry = Entry::new(Idea { preview, fault, ..entry.0.clone() });
            }
        }
    }
}

/// What a sketch must have for `search` to find it: each word, but that a key such as "f minor" is one term.
fn terms(search: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for word in search.split_whitespace() {
        match terms.last_mut() {
            Some(root) if format!("{root} {word}").parse::<Key>().is_ok() => *root += &format!(" {word}"),
            _ => terms.push(word.to_owned()),
        }
    }
    terms
}

impl App {
    pub(crate) fn list_ideas(&mut self) {
        self.library.listed_for = Some(self.view.folder.clone());
        self.tasks.submit(Kind::Library, IdeasList {}, |app, listed| {
            app.library.entries = listed.ideas.into_iter().map(Entry::new).collect();
            app.library.open = listed.open;
        });
    }

    pub(crate) fn open_library(&mut self) {
        let Library { entries, open, .. } = std::mem::take(&mut self.library);
        self.library = Library { entries, open, focuses_search: true, ..Library::default() };
        self.list_ideas();
    }

    /// Keeps up with the open sketch and, while the sheet is on show, has the missing previews made.
    pub(crate) fn follow_library(&mut self) {
        if self.library.listed_for.as_ref() != Some(&self.view.folder) {
            self.list_ideas();
        }
        if self.sheets.open != Some(Sheet::Library) {
            self.library.reading.take().iter().for_each(Job::cancel);
        } else if self.library.reading.is_none() && !self.tasks.is_running(Kind::Library) {
            let folders = self.library.unread();
            self.library.reading = (!folders.is_empty()).then(|| {
                self.tasks.submit(Kind::Other, IdeasRead { folders }, |app, read| {
                    app.library.fill_in(read.ideas);
                    app.library.reading = None;
                })
            });
        }
    }

    /// Runs an operation on the library, says what came of it where the producer is looking, and lists it anew.
    fn change_library<O: Call>(
        &mut self,
        operation: O,
        done: impl FnOnce(&mut Self, O::Output) -> Option<String> + Send + 'static,
    ) {
        self.tasks.attempt(Kind::Library, operation, |app, outcome: Result<O::Output, Error>| {
            let outcome = outcome.map(|output| done(app, output)).map_err(|error| error.message).transpose();
            app.report_of_library(outcome);
            app.list_ideas();
        });
    }

    fn report_of_library(&mut self, outcome: Option<Result<String, String>>) {
        match outcome {
            _ if self.sheets.open == Some(Sheet::Library) => self.library.outcome = outcome,
            Some(Ok(done)) => self.notices.confirm(done),
            Some(Err(cause)) => self.notices.fail(cause),
            None => {}
        }
    }

    /// Without a `folder`, the open sketch gets the name.
    pub(crate) fn rename_idea(&mut self, folder: Option<PathBuf>, name: String) {
        self.change_library(IdeaLabel { folder, name: Some(name), starred: None }, |_, _| None);
    }

    pub(crate) fn star_idea(&mut self, idea: &Idea) {
        let star = IdeaLabel { folder: Some(idea.folder.clone()), name: None, starred: Some(!idea.starred) };
        self.change_library(star, |_, _| None);
    }

    pub(crate) fn duplicate_idea(&mut self, folder: PathBuf) {
        self.change_library(IdeaCopy { folder, into: None }, |_, copy| {
            Some(format!("Added “{}”.", copy.name))
        });
    }

    pub(crate) fn offer_to_save_copy(&mut self, folder: PathBuf) {
        self.tasks.show_dialog(dialogs::folder_for_copy, |app, answer| match answer {
            Answer::Chosen(parent) => app.save_copy(folder, parent),
            Answer::NoDialog => {
                app.report_of_library(Some(Err(format!(
                    "{} Or copy {} yourself.",
                    dialogs::MISSING,
                    folder.display()
                ))));
            }
            Answer::Cancelled => {}
        });
    }

    pub(crate) fn save_copy(&mut self, folder: PathBuf, parent: PathBuf) {
        self.change_library(IdeaCopy { folder, into: Some(parent) }, |_, copy| {
            Some(format!("Saved a copy with its takes in {}", copy.folder.display()))
        });
    }

    pub(crate) fn delete_idea(&mut self, folder: PathBuf) {
        let was_open = self.view.folder.as_ref() == Some(&folder);
        self.stop_audition();
        self.change_library(IdeaDelete { folder }, move |app, deleted| {
            if was_open {
                app.show_sketch(Vec::new());
            }
            Some(format!("“{}” is in the system's trash, from where you can bring it back.", deleted.name))
        });
    }

    pub(crate) fn copy_lane(&mut self, folder: PathBuf, lane: String) {
        self.sheets.open = None;
        self.tasks.submit(Kind::Load, LaneCopy { folder, lane: Some(lane) }, |app, copy| {
            app.active_lane = ActiveLane::Lane(copy.lane);
        });
    }
}
