//! A script as a step: what it is shown of a phrase, and how its notes take their places in one.

use std::{collections::HashSet, sync::Arc};

use humroll_score::{Key, KeyChoice, Note, Tuning};
use humroll_script::{Emitted, Grant, Script, Stage};
use serde_json::{Map, Value};

use super::{Context, Data, Misfit, Step};
use crate::{LaneNote, NoteId, Phrase, error::Result, results::Tuned};

const SEED: &str = "seed";

pub(crate) struct Scripted {
    script: Script,
    params: Map<String, Value>,
    seed: u64,
}

impl Scripted {
    pub(crate) fn configure(script: &Script, members: &Map<String, Value>) -> Result<Self, Misfit> {
        let declared = &script.declaration().params;
        let mut params =
            Map::from_iter(declared.iter().map(|param| (param.name.clone(), param.value.clone())));
        let mut seed = 0;
        for (name, value) in members {
            let misfit = |expected: String, nearest| Misfit {
                cause: format!("{name} must be {expected}, not {value:.80}", value = value.to_string()),
                field: Some(name.clone()),
                expected: Some(expected),
                nearest,
            };
            if name == SEED {
                seed = value.as_u64().ok_or_else(|| misfit("a whole number from 0".to_owned(), None))?;
                continue;
            }
            let param = declared.iter().find(|param| param.name == *name);
            let param = param.ok_or_else(|| Misfit::unknown(name, declared))?;
            let in_range = || Some(value.as_f64()?.min(param.max?).max(param.min?).into());
            let like_it = || {
                let words =
                    humroll_schema::nearest(value.as_str()?, param.choices.iter().map(String::as_str));
                words.first().copied().map(Value::from)
            };
            let nearest = || in_range().or_else(like_it).and_then(|value| param.accept(&value));
            params[name] = param.accept(value).ok_or_else(|| misfit(param.expected(), nearest()))?;
        }
        Ok(Self { script: script.clone(), params, seed })
    }

    fn may(&self, grant: Grant) -> bool {
        self.script.declaration().grants.contains(&grant)
    }
}

impl Step for Scripted {
    fn run(&self, inputs: &[Data], context: &mut Context<'_>) -> Result<Data> {
        // Muted notes are the producer's to bring back, and no step's to build on.
        let heard: Vec<Vec<&LaneNote>> =
            inputs.iter().map(|input| input.phrase().notes.iter().filter(|it| !it.muted).collect()).collect();
        let first =
            inputs.first().map_or_else(|| Arc::new(Phrase::made_by("script")), |it| it.phrase().clone());
        let mut stage = Stage::default();
        stage.inputs = heard.iter().map(|notes| notes.iter().map(|it| it.note.clone()).collect()).collect();
        (stage.params, stage.seed) = (self.params.clone(), self.seed);
        stage.state = context.sees.state.as_deref().cloned().unwrap_or_default();
        if self.may(Grant::TimeRead) {
            (stage.bpm, stage.meter, stage.key) =
                (first.placement.bpm(), first.meter, key_of(&first, context));
        }
        if let Some(attention) = &context.sees.attention {
            let places = heard.first().into_iter().flatten().enumerate();
            let selected = places.filter(|(_, note)| attention.selection.contains(&note.id));
            (stage.selection, stage.playhead) =
                (selected.map(|(place, _)| place).collect(), attention.playhead);
        }

        let ran = self.script.run(stage, &mut || (context.progress)(None).is_break())?;
        (context.state, context.printed) = (Some(Arc::new(ran.state)), ran.printed);
        if !self.may(Grant::NotesWrite) {
            return Ok(Data::Notes(first));
        }
        let mut notes = named(ran.notes, &heard, context.node);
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
        context.inferred(phrase, &sung, &(), infer).tuning.key()
    };
    phrase.tuning.key().map(|key| key.transposed(phrase.transposition)).or_else(inferred)
}

/// The first copy of a note of the first input is still that note, so that the producer can edit it.
fn named(emitted: Vec<Emitted>, inputs: &[Vec<&LaneNote>], node: &str) -> Vec<LaneNote> {
    let mut copies: Vec<Vec<u32>> = inputs.iter().map(|notes| vec![0; notes.len()]).collect();
    let (mut orphans, mut taken) = (0, HashSet::new());
    let name = |Emitted { note, parent }| {
        let count = parent.map_or(&mut orphans, |(port, place)| &mut copies[port][place]);
        *count += 1;
        let (ordinal, source) = (*count, parent.map(|(port, place)| (port, inputs[port][place])));
        if let (1, Some((0, source))) = (ordinal, source) {
            return LaneNote { note: Note { origin: source.note.origin.clone(), ..note }, ..*source };
        }
        let parent = source.map(|(port, source)| (port as u8, source.id));
        let mut ids = (ordinal..).map(|ordinal| NoteId::made(node, parent, ordinal));
        LaneNote::made(ids.find(|&id| taken.insert(id)).expect("there are more ids than notes"), note, parent)
    };
    emitted.into_iter().map(name).collect()
}
