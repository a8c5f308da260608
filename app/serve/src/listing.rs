//! Which tools a client is shown. Many clients choke on a list of them all.

use std::str::FromStr;

use humroll_operations::{Operation, table};

/// Through these, every other tool can be found and called, and a long result read to its end.
const ALWAYS: [&str; 3] = ["tool_search", "tool_call", "result_page"];

/// What the usual jobs take. A test keeps the list under 24 KB.
const CORE: &[&str] = &[
    // Seeing what is there, and hearing it.
    "project_overview",
    "transport_play",
    "transport_stop",
    "transport_set_tempo",
    // From audio to song.
    "audio_melody_to_piano_roll",
    "take_import",
    "song_arrange",
    "song_send",
    // Reading, writing and varying notes.
    "pattern_create",
    "piano_roll_read",
    "piano_roll_add_notes",
    "piano_roll_copy",
    "piano_roll_vary",
    // Generating parts.
    "gen_chords",
    "gen_bass",
    "gen_melody",
    "gen_drums",
    // Checking a mix, and fixing it.
    "mixer_diagnose",
    "mixer_set_volume_db",
    "fl_batch",
    // Going back.
    "checkpoint_list",
    "checkpoint_restore",
];

/// `core`, `all`, or groups such as `mixer`, between commas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing(Vec<String>);

impl Default for Listing {
    fn default() -> Self {
        Self(vec!["core".to_owned()])
    }
}

impl FromStr for Listing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut valid = vec!["core".to_owned(), "all".to_owned()];
        for group in table().for_agents().map(|operation| operation.topic().to_string()) {
            if !valid.contains(&group) {
                valid.push(group);
            }
        }
        let words: Vec<String> = text.split(',').map(|word| word.trim().to_lowercase()).collect();
        match words.iter().find(|word| !valid.contains(word)) {
            Some(wrong) => Err(format!("{wrong:?} is no group of tools; use {}", valid.join(", "))),
            None => Ok(Self(words)),
        }
    }
}

impl Listing {
    /// The default list has no output schemas, since a model reads a result without one, and abridges long input
    /// schemas. A client that asks for more tools gets them whole.
    pub(crate) fn is_brief(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn operations(&self) -> impl Iterator<Item = &'static Operation> {
        let has = |word: &str| self.0.iter().any(|given| given == word);
        table().for_agents().filter(move |tool| {
            has("all")
                || has(&tool.topic().to_string())
                || ALWAYS.contains(&tool.name())
                || (has("core") && CORE.contains(&tool.name()))
        })
    }
}
