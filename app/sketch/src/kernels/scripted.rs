//! A script as a step: what it is shown of a phrase, and how its notes take their places in one.

use std::{collections::HashSet, sync::Arc};

use humroll_score::{Key, KeyChoice, Note, Tuning};
use humroll_script::{EmittedNote, Grant, RunInput, Script};
use serde_json::{Map, Value};

use super::{ConfiguredKernel, Context, PortValue, SettingsError, carried_slides};
use crate::{LaneNote, NoteId, Phrase, error::Result, results::Tuned};

const SEED: &str = "seed";

pub(crate) struct Scripted {
    script: Script,
    params: Map<String, Value>,
    seed: u64,
}

impl Scripted {
    pub(crate) fn configure(script: &Script, members: &Map<String, Value>) -> Result<Self, SettingsError> {
        let declared = &script.declaration().params;
        let mut params =
            Map::from_iter(declared.iter().map(|param| (param.name.clone(), param.value.clone())));
        let mut seed = 0;
        for (name, value) in members {
            let invalid = |expected: String, nearest| SettingsError {
                cause: format!("{name} must be {expected}, not {value:.80}", value = value.to_string()),
                field: Some(name.clone()),
                expected: Some(expected),
                nearest,
            };
            if name == SEED {
                seed = value.as_u64().ok_or_else(|| invalid("a whole number from 0".to_owned(), None))?;
                continue;
            }
            let param = declared.iter().find(|param| param.name == *name);
            let param = param.ok_or_else(|| SettingsError::unknown(name, declared))?;
            let in_range = || Some(value.as_f64()?.min(param.max?).max(param.min?).into());
            let similar_choice = || {
                let words =
                    humroll_schema::nearest(value.as_str()?, param.choices.iter().map(String::as_str));
                words.first().copied().map(Value::from)
            };
            let nearest = || in_range().or_else(similar_choice).and_then(|value| param.accept(&value));
            params[name] = param.accept(value).ok_or_else(|| invalid(param.expected(), nearest()))?;
        }
        Ok(Self { script: script.clone(), params, seed })
    }

    fn has_grant(&self, grant: Grant) -> bool {
        self.script.declaration().grants.contains(&grant)
    }
}

impl ConfiguredKernel for Scripted {
    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        // Muted notes are the producer's to bring back, and no step's to build on.
        let mut unmuted: Vec<Vec<&LaneNote>> =
            inputs.iter().map(|input| input.phrase().notes.iter().filter(|it| !it.muted).collect()).collect();
        unmuted.iter_mut().for_each(|notes| notes.sort_by_key(|it| it.note.slide));
        let sounding =
            Vec::from_iter(unmuted.iter().map(|notes| &notes[..notes.partition_point(|it| !it.note.slide)]));
        let first = inputs
            .first()
            .map_or_else(|| Arc::new(Phrase::empty_with_engine("script")), |it| it.phrase().clone());
        let mut input = RunInput {
            inputs: sounding.iter().map(|notes| notes.iter().map(|it| it.note.clone()).collect()).collect(),
            params: self.params.clone(),
            seed: self.seed,
            state: context.runtime.state.as_deref().cloned().unwrap_or_default(),
            ..RunInput::default()
        };
        if self.has_grant(Grant::TimeRead) {
            input.bpm = first.placement.bpm();
            input.meter = first.meter;
            input.key = if first.is_drums { None } else { key_of(&first, context) };
        }
        if let Some(attention) = &context.runtime.attention {
            let indices = sounding.first().copied().into_iter().flatten().enumerate();
            let selected = indices.filter(|(_, note)| attention.selection.contains(&note.id));
            input.selection = selected.map(|(index, _)| index).collect();
            input.playhead = attention.playhead;
        }

        let mut output = self.script.run(input, &mut || (context.progress)(None).is_break())?;
        context.state = Some(Arc::new(output.state));
        context.printed = output.printed;
        if !self.has_grant(Grant::NotesWrite) {
            return Ok(PortValue::Notes(first));
        }
        let sounding_counts = Vec::from_iter(sounding.iter().map(|notes| notes.len()));
        carried_slides::carry(&mut output.notes, &unmuted, &sounding_counts);
        let mut notes = with_ids(output.notes, &unmuted, context.node);
        notes.extend(first.notes.iter().filter(|note| note.muted).cloned());
        let mut phrase = Phrase { notes, ..Phrase::clone(&first) };
        phrase.sort();
        Ok(phrase.into())
    }

    fn settings(&self) -> Value {
        self.params.clone().into()
    }
}

fn key_of(phrase: &Phrase, context: &mut Context<'_>) -> Option<Key> {
    let inferred = || {
        let sung =
            Vec::from_iter(phrase.notes.iter().map(|it| LaneNote::as_played(&it.note, &phrase.placement)));
        let infer = || Tuned { tuning: Tuning::of_chords(&sung, KeyChoice::Auto), meant: Vec::new() };
        context.inferred(phrase, &sung, &(), infer).tuning.likeliest_key()
    };
    phrase.tuning.likeliest_key().map(|key| key.transposed(phrase.transposition)).or_else(inferred)
}

/// The first copy of a note of the first input is still that note, so that the producer can edit it.
fn with_ids(emitted: Vec<EmittedNote>, inputs: &[Vec<&LaneNote>], node: &str) -> Vec<LaneNote> {
    let mut copies: Vec<Vec<u32>> = inputs.iter().map(|notes| vec![0; notes.len()]).collect();
    let mut orphans = 0;
    let mut taken = HashSet::new();
    let name = |EmittedNote { note, parent }| {
        let count = parent.map_or(&mut orphans, |(port, index)| &mut copies[port][index]);
        *count += 1;
        let ordinal = *count;
        let source = parent.map(|(port, index)| (port, inputs[port][index]));
        if let Some((0, source)) = source
            && ordinal == 1
        {
            return LaneNote { note: Note { origin: source.note.origin.clone(), ..note }, ..*source };
        }
        let parent = source.map(|(port, source)| (port as u8, source.id));
        let mut ids = (ordinal..).map(|ordinal| NoteId::generated(node, parent, ordinal));
        LaneNote::generated(
            ids.find(|&id| taken.insert(id)).expect("there are more ids than notes"),
            note,
            parent,
        )
    };
    emitted.into_iter().map(name).collect()
}
