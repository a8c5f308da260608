//! What has been inferred from a sketch's takes. It is saved with a digest of its inputs and settings, and used for
//! as long as those stay the same, so that neither a later engine nor a missing model changes a finished sketch.

mod chords;
mod drums;
mod glides;
pub(crate) mod store;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

pub(crate) use chords::Chords;
pub(crate) use drums::{DrumHits, HitRows};
pub(crate) use glides::Glides;
use humroll_dsp::{Seconds, SungNote};
use humroll_score::{InferredBeat, NoteNumber, Tuning};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    paths::RESULT_KINDS,
    take::{LATEST_NOTE_END, SavedTake},
    text::digest,
};

/// The format of the files in `results`.
pub(crate) const FORMAT: u32 = 1;

/// The notes of one voice, before any trim.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<SungNote>")]
pub(crate) struct MonophonicNotes(pub(crate) Vec<SungNote>);

impl TryFrom<Vec<SungNote>> for MonophonicNotes {
    type Error = &'static str;

    fn try_from(notes: Vec<SungNote>) -> Result<Self, Self::Error> {
        check_heard(&notes).map(|()| Self(notes))
    }
}

/// Whether the steps after a transcriber can rely on `notes` as they do on its own.
fn check_heard(notes: &[SungNote]) -> Result<(), &'static str> {
    let is_possible = |note: &SungNote| {
        Seconds(0.0) <= note.onset
            && note.onset <= note.offset
            && note.offset < LATEST_NOTE_END
            && (0.0..128.0).contains(&note.pitch.0)
            && (0.0..=1.0).contains(&note.velocity)
            && (0.0..=1.0).contains(&note.confidence)
    };
    if !notes.iter().all(is_possible) {
        return Err("a note is out of range");
    }
    if notes.is_sorted_by_key(|note| note.onset) { Ok(()) } else { Err("its notes are out of order") }
}

/// A take's tuning and key.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tuned {
    pub(crate) tuning: Tuning,
    /// The MIDI note that each sung note meant, and the probability of that. Chords have none.
    pub(crate) meant: Vec<(NoteNumber, f32)>,
}

/// The text of a script that the sketch uses, as it was when it last worked.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source(pub(crate) String);

/// A type that can be saved as a result.
pub(crate) trait Savable: Clone {
    /// The first word of its file's name.
    const KIND: &'static str;

    fn into_value(self) -> ResultValue;

    fn from_value(content: &ResultValue) -> Option<&Self>;
}

macro_rules! kinds {
    ($($variant:ident($value:ty) = $kind:literal,)*) => {
        /// A result of any kind.
        #[derive(Clone, PartialEq, Serialize, Deserialize)]
        pub(crate) enum ResultValue {
            $(#[serde(rename = $kind)] $variant($value),)*
        }

        impl ResultValue {
            fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $kind,)*
                }
            }
        }

        $(impl Savable for $value {
            const KIND: &'static str = $kind;

            fn into_value(self) -> ResultValue {
                ResultValue::$variant(self)
            }

            fn from_value(content: &ResultValue) -> Option<&Self> {
                if let ResultValue::$variant(value) = content { Some(value) } else { None }
            }
        })*
    };
}

kinds! {
    Take(SavedTake) = "take",
    MonophonicNotes(MonophonicNotes) = "voice",
    Chords(Chords) = "chords",
    Hits(DrumHits) = "hits",
    Rows(HitRows) = "rows",
    Tuning(Tuned) = "tuning",
    Beat(InferredBeat) = "beat",
    Glides(Glides) = "glides",
    Script(Source) = "script",
}

/// One result, as its file holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedResult {
    format: u32,
    /// The node that made it; or for a script, the kernel's id.
    owner: String,
    inputs: InputDigest,
    result: ResultValue,
}

impl SavedResult {
    pub(crate) fn new(owner: &str, inputs: InputDigest, value: impl Savable) -> Arc<Self> {
        Arc::new(Self { format: FORMAT, owner: owner.to_owned(), inputs, result: value.into_value() })
    }

    pub(crate) fn owner(&self) -> &str {
        &self.owner
    }

    /// The same result, for a copy of its node that is called `owner`. If that reads a take, the take is now `file`.
    pub(crate) fn for_copy(&self, owner: &str, file: Option<&str>) -> Arc<Self> {
        let inputs = file.map_or_else(|| self.inputs.clone(), InputDigest::of_text);
        Arc::new(Self { owner: owner.to_owned(), inputs, ..self.clone() })
    }

    pub(crate) fn value<T: Savable>(&self) -> Option<&T> {
        T::from_value(&self.result)
    }

    fn name(&self) -> String {
        name_of(self.result.kind(), &self.owner, &self.inputs)
    }

    fn is_script(&self) -> bool {
        self.value::<Source>().is_some()
    }
}

fn name_of(kind: &str, owner: &str, InputDigest(inputs): &InputDigest) -> String {
    debug_assert!(RESULT_KINDS.contains(&kind));
    format!("{kind}-{}.json", digest(format!("{inputs}{owner}").as_bytes()))
}

/// A digest of all that a result depends on.
///
/// A later humroll must arrive at the same digest, or it would infer everything anew. So the bytes are spelled out
/// here, and do not follow the layout of any type.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputDigest(String);

impl InputDigest {
    pub(crate) fn of_text(text: &str) -> Self {
        Self(digest(text.as_bytes()))
    }

    pub(crate) fn of_notes(notes: &[SungNote]) -> Self {
        let numbers = |note: &SungNote| {
            [note.onset.0, note.offset.0, note.pitch.0.into(), note.velocity.into(), note.confidence.into()]
        };
        Self(digest(&Vec::from_iter(notes.iter().flat_map(numbers).flat_map(f64::to_le_bytes))))
    }

    /// Only settings that differ from their defaults count, so a kernel may gain new ones.
    pub(crate) fn with_settings<T: Serialize + Default>(self, settings: &T) -> Self {
        let members = |settings: &T| match serde_json::json!(settings) {
            Value::Object(members) => members,
            _ => Map::new(),
        };
        let defaults = members(&T::default());
        let mut given = members(settings);
        given.retain(|name, value| defaults.get(name) != Some(value));
        let mut given = Value::Object(given);
        given.sort_all_objects();
        Self::of_text(&format!("{}{given}", self.0))
    }
}

/// The results of one version of a sketch, by the names of their files.
#[derive(Clone, Default)]
pub(crate) struct Results(Arc<BTreeMap<String, Arc<SavedResult>>>);

impl Results {
    pub(crate) fn get<T: Savable>(&self, owner: &str, inputs: &InputDigest) -> Option<&Arc<SavedResult>> {
        self.0.get(&name_of(T::KIND, owner, inputs))
    }

    /// The same, or else that of a node which no longer exists, and has therefore been renamed.
    pub(crate) fn find<T: Savable>(
        &self,
        node: &str,
        inputs: &InputDigest,
        is_node: &dyn Fn(&str) -> bool,
    ) -> Option<Arc<SavedResult>> {
        let is_renamed = |saved: &&Arc<SavedResult>| {
            saved.inputs == *inputs && saved.value::<T>().is_some() && !is_node(&saved.owner)
        };
        let renamed = |saved: &Arc<SavedResult>| {
            Arc::new(SavedResult { owner: node.to_owned(), ..SavedResult::clone(saved) })
        };
        self.get::<T>(node, inputs).cloned().or_else(|| self.iter().find(is_renamed).map(renamed))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Arc<SavedResult>> {
        self.0.values()
    }

    /// Whether it has this very result, and not one that was inferred at another time.
    pub(crate) fn holds(&self, saved: &Arc<SavedResult>) -> bool {
        self.0.get(&saved.name()).is_some_and(|held| Arc::ptr_eq(held, saved))
    }

    /// Whether it has inferred anew something that `earlier` had for the same inputs.
    pub(crate) fn revises(&self, earlier: &Self) -> bool {
        let is_revised = |(name, saved): (&String, &Arc<SavedResult>)| {
            !saved.is_script() && earlier.0.get(name).is_some_and(|old| !Arc::ptr_eq(old, saved))
        };
        self.0.iter().any(is_revised)
    }

    /// Adds a result, unless it has one that is equal.
    pub(crate) fn insert(&mut self, saved: Arc<SavedResult>) {
        let name = saved.name();
        if self.0.get(&name) != Some(&saved) {
            Arc::make_mut(&mut self.0).insert(name, saved);
        }
    }

    pub(crate) fn forget(&mut self, nodes: &HashSet<&str>) {
        Arc::make_mut(&mut self.0)
            .retain(|_, saved| saved.is_script() || !nodes.contains(saved.owner.as_str()));
    }

    /// What is worth keeping once an evaluation has `used` some results. `kernels` has each node's kernel id.
    ///
    /// A node keeps its last result of each kind, so bypassing it or trying the other engine loses nothing.
    pub(crate) fn after<'a>(
        &self,
        kernels: &HashMap<&str, &str>,
        used: impl Iterator<Item = &'a Arc<SavedResult>>,
    ) -> Self {
        let mut kept = BTreeMap::from_iter(used.map(|saved| (saved.name(), Arc::clone(saved))));
        let superseded: HashSet<_> =
            kept.values().map(|saved| (saved.owner.clone(), saved.result.kind())).collect();
        let ids: HashSet<&str> = kernels.values().copied().collect();
        for (name, saved) in self.0.iter() {
            let is_wanted = match saved.is_script() {
                true => ids.contains(saved.owner.as_str()),
                false => kernels.contains_key(saved.owner.as_str()),
            };
            if is_wanted && !superseded.contains(&(saved.owner.clone(), saved.result.kind())) {
                kept.insert(name.clone(), Arc::clone(saved));
            }
        }
        Self(Arc::new(kept))
    }
}
