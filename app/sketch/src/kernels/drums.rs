//! The part of `transcribe@1` that hears drums: a take's hits, and their rows after all that it has learned.

use std::collections::BTreeSet;

use humroll_dsp::{Hit, Seconds, SungNote, Timbre, assign_rows};
use humroll_score::{DrumRow, NoteNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, edits::rounded_seconds};
use crate::{
    Take, Trouble,
    error::Result,
    paths,
    results::{DrumHits, HitRows, InputDigest},
    take::sung_hits,
};

/// Two onsets that are nearer than this are one hit, as two versions of the engine may time it.
const SAME_HIT: Seconds = Seconds(0.02);

/// A stretch of a recording whose hits are examples of one row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub(crate) file: String,
    pub(crate) note: NoteNumber,
    pub(crate) from: Option<Seconds>,
    pub(crate) to: Option<Seconds>,
}

impl Example {
    pub(crate) fn check_all(examples: &[Self]) -> Result<(), String> {
        examples.iter().try_for_each(|example| paths::check_stays_inside(&example.file))
    }
}

/// A hit that the producer has put in a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetHit {
    onset: Seconds,
    pub(crate) note: NoteNumber,
}

impl SetHit {
    pub(crate) fn new(onset: Seconds, note: NoteNumber) -> Self {
        Self { onset: rounded_seconds(onset), note }
    }

    /// The `earlier` hits but those that have been `moved` again, and then these.
    pub(crate) fn merged(earlier: &[Self], mut moved: Vec<Self>) -> Vec<Self> {
        moved.sort_by(|a, b| a.onset.0.total_cmp(&b.onset.0));
        let is_moved = |hit: &&Self| {
            let nearest = moved.partition_point(|other| other.onset <= hit.onset - SAME_HIT);
            moved.get(nearest).is_some_and(|other| is_same_hit(other.onset, hit.onset))
        };
        earlier.iter().filter(|hit| !is_moved(hit)).chain(&moved).copied().collect()
    }

    /// The same hit, for another take to learn from.
    pub(crate) fn as_example_in(&self, take_file: &str) -> Example {
        let [from, to] = [self.onset - SAME_HIT, self.onset + SAME_HIT].map(rounded_seconds).map(Some);
        Example { file: take_file.to_owned(), note: self.note, from, to }
    }
}

fn is_same_hit(a: Seconds, b: Seconds) -> bool {
    (a - b).0.abs() < SAME_HIT.0
}

/// The index of the hit that starts at `onset`.
fn hit_at(hits: &[Hit], onset: Seconds) -> Option<usize> {
    let later = hits.partition_point(|hit| hit.onset < onset);
    let distance = |&index: &usize| (hits[index].onset - onset).0.abs();
    let neighbours = later.saturating_sub(1)..hits.len().min(later + 1);
    let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|&index| is_same_hit(hits[index].onset, onset))
}

/// A hit in its row.
pub(super) struct RowedHit {
    pub(super) sung: SungNote,
    pub(super) note: NoteNumber,
    /// That this is its row.
    pub(super) probability: f32,
    /// Whether the producer has put it there.
    pub(super) is_set: bool,
}

/// All that the rows of a take's hits depend on, beside the hits.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Learning<'a> {
    pub(crate) taught: &'a [Example],
    pub(crate) set: &'a [SetHit],
}

impl Learning<'_> {
    /// The notes of the rows that have examples.
    pub(crate) fn taught_notes(&self) -> BTreeSet<NoteNumber> {
        self.taught.iter().map(|it| it.note).chain(self.set.iter().map(|it| it.note)).collect()
    }

    /// The notes of the rows that a hit can get.
    pub(crate) fn row_notes(&self) -> BTreeSet<NoteNumber> {
        let mut notes = self.taught_notes();
        notes.extend(DrumRow::standard().map(|row| row.note));
        notes
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if self.row_notes().len() > DrumRow::MOST {
            return Err(format!("taught and set may have {} rows, with the standard four", DrumRow::MOST));
        }
        Example::check_all(self.taught)
    }

    /// All the hits of `take`, as saved or else as heard now.
    pub(super) fn hits_of(&self, take: &Take, context: &mut Context<'_>) -> Result<Vec<RowedHit>> {
        let of_take = InputDigest::of_text(take.sha256.as_deref().unwrap_or_default());
        let DrumHits(hits) = match context.recall(&of_take) {
            Some(saved) => saved,
            None => {
                let heard = take.hits(context.progress)?.to_vec();
                context.remember(of_take, DrumHits(heard))
            }
        };
        let sung = sung_hits(&hits);
        let set = BTreeSet::from_iter(self.set.iter().filter_map(|it| hit_at(&hits, it.onset)));

        let inputs = InputDigest::of_notes(&sung).with_settings(self);
        let saved = context.recall::<HitRows>(&inputs).filter(|saved| saved.0.len() == hits.len());
        let HitRows(rows) = match saved {
            Some(saved) => saved,
            None => {
                let rows = self.rows_of(hits, take, context)?;
                // Rows that lack some examples are not saved, so that it tries again.
                if context.trouble.is_some() { rows } else { context.remember(inputs, rows) }
            }
        };
        let rowed = |(index, (sung, (note, probability)))| RowedHit {
            sung,
            note,
            probability,
            is_set: set.contains(&index),
        };
        Ok(sung.into_iter().zip(rows).enumerate().map(rowed).collect())
    }

    fn rows_of(&self, mut hits: Vec<Hit>, take: &Take, context: &mut Context<'_>) -> Result<HitRows> {
        let notes = Vec::from_iter(self.row_notes());
        let row_of = |note: NoteNumber| notes.partition_point(|&other| other < note);
        let mut taught: Vec<(Timbre, usize)> = Vec::new();
        for example in self.taught {
            match context.takes.taught_audio(&example.file, context.progress) {
                Ok(audio) => {
                    let examples = audio.hits_between(example.from, example.to).iter();
                    taught.extend(examples.map(|hit| (hit.timbre.clone(), row_of(example.note))));
                }
                Err(error) if error.is_cancellation() => return Err(error),
                Err(error) => {
                    let message = format!("Some taught sounds were left out. Teach them again. {error}");
                    context.trouble = Some(Trouble { message, ..error.as_trouble() });
                }
            }
        }
        let is_outdated =
            |(hit, (example, _)): (&Hit, &(Timbre, usize))| !example.is_comparable_with(&hit.timbre);
        if hits.first().zip(taught.first()).is_some_and(is_outdated) {
            renew_timbres(&mut hits, take.hits(context.progress)?);
        }

        let set = self.set.iter().filter_map(|it| Some((hit_at(&hits, it.onset)?, row_of(it.note))));
        let drums = Vec::from_iter(notes.iter().map(|&note| DrumRow::of_note(note).drum()));
        let assigned = assign_rows(&hits, &drums, &taught, &Vec::from_iter(set));
        Ok(HitRows(assigned.iter().map(|it| (notes[it.row], it.probability)).collect()))
    }
}

/// Gives hits that another version of the engine has saved the timbres that this one has `heard`. Their times stay.
fn renew_timbres(hits: &mut [Hit], heard: &[Hit]) {
    for hit in hits {
        hit.timbre = hit_at(heard, hit.onset).map(|index| heard[index].timbre.clone()).unwrap_or_default();
    }
}
