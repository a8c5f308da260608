//! The one table of what scripts can call, from which the engine, the check of grants and help are made.

use humroll_score::{Key, MAX_NOTES, NoteNumber, Random, Scale};
use rhai::{Array, Dynamic, Engine, Map};
use serde::Serialize;

use crate::{
    EmittedNote,
    Grant::{self, InputRead, NotesRead, NotesWrite, TimeRead},
    RhaiResult,
    note::{ScriptNote, number, whole},
    run::{Run, with_run},
};

/// A function that humroll adds to Rhai.
#[derive(Debug, Serialize)]
pub struct Function {
    /// Its name.
    pub name: &'static str,
    /// The ways to call it.
    pub usage: &'static str,
    /// What it does.
    pub description: &'static str,
    /// The grant that it needs.
    pub grant: Option<Grant>,
    #[serde(skip)]
    pub(crate) register: fn(&mut Engine),
}

/// A row, whose bodies are lent the run only if that has the row's grant.
macro_rules! function {
    ($name:literal, $grant:expr, $usage:literal, $description:literal,
     $(|$run:pat_param $(, $argument:ident: $kind:ty)*| $body:expr),+ $(,)?) => {
        Function {
            name: $name,
            usage: $usage,
            description: $description,
            grant: $grant,
            register: |engine| {
                $(engine.register_fn($name, |$($argument: $kind),*| with_run($grant, |$run| $body));)+
            },
        }
    };
}

/// Every one of them.
pub static FUNCTIONS: &[Function] = &[
    function!(
        "notes",
        Some(NotesRead),
        "notes(), notes(port)",
        "Copies of the notes at the first input, or at the one named, in order of their starts.",
        |run| Ok(notes_at(run, 0)),
        |run, port: &str| match run.ports.iter().position(|known| known == port) {
            Some(index) => Ok(notes_at(run, index)),
            None => Err(format!("there is no input {port:?}; the kernel has {:?}", run.ports).into()),
        },
    ),
    function!(
        "note",
        None,
        "note(start, length, midi, velocity)",
        "A new note. Start and length are in quarter notes from bar 1, and velocity is 0 to 1.",
        |_, start: Dynamic, length: Dynamic, midi: Dynamic, velocity: Dynamic| Ok(ScriptNote {
            start: number(&start)?,
            length: number(&length)?,
            midi: whole(&midi)?,
            velocity: number(&velocity)?,
            parent: None,
        }),
    ),
    function!(
        "emit",
        Some(NotesWrite),
        "emit(note), emit(notes)",
        "Puts a copy in the output, which holds nothing else. A pitch outside 0 to 127 is left out.",
        |run, note: ScriptNote| emit(run, note),
        |run, notes: Array| notes.iter().try_for_each(|item| emit(run, as_note(item)?)),
    ),
    function!(
        "together",
        None,
        "together(notes, within)",
        "The notes as chords: lists of those that start within so many beats of the first, each from low to high.",
        |_, notes: Array, within: Dynamic| together(&notes, number(&within)?),
    ),
    function!("tempo", Some(TimeRead), "tempo()", "Quarter notes a minute.", |run| Ok(run.input.bpm.0),),
    function!(
        "meter",
        Some(TimeRead),
        "meter()",
        "The time signature, as `#{ numerator, denominator, bar }`. `bar` is in quarter notes.",
        |run| Ok(Map::from([
            ("numerator".into(), i64::from(run.input.meter.numerator).into()),
            ("denominator".into(), i64::from(run.input.meter.denominator).into()),
            ("bar".into(), run.input.meter.bar().0.into()),
        ])),
    ),
    function!(
        "key",
        Some(TimeRead),
        "key()",
        "The key, as `#{ name, root, steps }`: its root is 0 for C, and its steps are semitones above the root. \
         Where the lane has none, it is inferred from the notes.",
        |run| Ok(Map::from([
            ("name".into(), key(run).to_string().into()),
            ("root".into(), i64::from(key(run).root()).into()),
            ("steps".into(), key(run).scale().steps().iter().map(|&step| i64::from(step)).collect()),
        ])),
    ),
    function!(
        "in_key",
        Some(TimeRead),
        "in_key(midi)",
        "Whether a pitch is in the key.",
        |run, midi: Dynamic| Ok(key(run).contains(NoteNumber::saturating(whole(&midi)?.rem_euclid(12)))),
    ),
    function!(
        "scale_step",
        Some(TimeRead),
        "scale_step(midi, steps)",
        "The pitch so many notes of the key higher, or lower: 2 is a third. A pitch outside the key counts as \
         the one below it.",
        |run, midi: Dynamic, steps: Dynamic| Ok(scale_step(key(run), whole(&midi)?, whole(&steps)?)),
    ),
    function!(
        "selection",
        Some(InputRead),
        "selection()",
        "The first input's notes that the producer had selected at the last `evaluate`. None without a window.",
        |run| {
            let copy = |&index: &usize| ScriptNote::copy_of(&run.input.inputs[0][index], (0, index));
            Ok(Array::from_iter(run.input.selection.iter().map(copy).map(Dynamic::from)))
        },
    ),
    function!(
        "is_selected",
        Some(InputRead),
        "is_selected(note)",
        "Whether a note is a copy of one of those.",
        |run, note: ScriptNote| {
            Ok(matches!(note.parent, Some((0, index)) if run.input.selection.binary_search(&index).is_ok()))
        },
    ),
    function!(
        "playhead",
        Some(InputRead),
        "playhead()",
        "The beat that was playing at the last `evaluate`, or else the cursor's, or else `()`.",
        |run| Ok(run.input.playhead.map_or(Dynamic::UNIT, |beats| beats.0.into())),
    ),
    function!(
        "random",
        None,
        "random(), random(low, high)",
        "A fraction from 0 up to 1; or a number in the range, which is whole, and may be `high`, if both are. \
         Each run starts from the node's `seed`.",
        |run| Ok(run.random.between(0.0, 1.0)),
        |run, low: Dynamic, high: Dynamic| Ok::<Dynamic, _>(match (low.as_int(), high.as_int()) {
            (Ok(low), Ok(high)) => {
                let offset = run.random.below(low.abs_diff(high).saturating_add(1) as usize);
                low.min(high).wrapping_add_unsigned(offset as u64).into()
            }
            _ => run.random.between(number(&low)?, number(&high)?).into(),
        }),
    ),
    function!(
        "reseed",
        None,
        "reseed(number)",
        "Starts another run of random numbers, fixed by the node's `seed` and this whole number.",
        |run, salt: i64| {
            run.random = Random::new(run.input.seed ^ salt.cast_unsigned().rotate_left(32));
            Ok(())
        },
    ),
];

fn notes_at(run: &Run, port: usize) -> Array {
    let notes = run.input.inputs.get(port).into_iter().flatten().enumerate();
    notes.map(|(index, note)| Dynamic::from(ScriptNote::copy_of(note, (port, index)))).collect()
}

fn as_note(item: &Dynamic) -> RhaiResult<ScriptNote> {
    item.read_lock()
        .map(|note| *note)
        .ok_or_else(|| format!("a note is needed, not {}", item.type_name()).into())
}

fn emit(run: &mut Run, emitted: ScriptNote) -> RhaiResult<()> {
    if run.output.notes.len() == MAX_NOTES {
        return Err(format!("a lane holds at most {MAX_NOTES} notes; emit fewer").into());
    }
    run.output.notes.extend(emitted.playable()?.map(|note| EmittedNote { note, parent: emitted.parent }));
    Ok(())
}

fn together(notes: &Array, within: f64) -> RhaiResult<Array> {
    let mut notes = notes.iter().map(as_note).collect::<RhaiResult<Vec<_>>>()?;
    notes.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut chords = Array::new();
    let mut rest = notes.as_mut_slice();
    while let Some(first) = rest.first().map(|first| first.start) {
        let size = 1 + rest[1..].partition_point(|note| note.start - first <= within);
        let chord;
        (chord, rest) = rest.split_at_mut(size);
        chord.sort_by_key(|note| note.midi);
        chords.push(Array::from_iter(chord.iter().copied().map(Dynamic::from)).into());
    }
    Ok(chords)
}

fn key(run: &Run) -> Key {
    run.input.key.unwrap_or(Key::new(0, Scale::MAJOR))
}

fn scale_step(key: Key, midi: i64, steps: i64) -> i64 {
    // Far past any pitch that can be emitted, and far short of an overflow.
    const FURTHEST: i64 = 1 << 20;
    let scale = key.scale().steps();
    let root = i64::from(key.root());
    let size = scale.len() as i64;
    let above_root = midi.clamp(-FURTHEST, FURTHEST) - root;
    let degree = scale.partition_point(|&step| i64::from(step) <= above_root.rem_euclid(12)) as i64 - 1;
    let target = above_root.div_euclid(12) * size + degree + steps.clamp(-FURTHEST, FURTHEST);
    root + target.div_euclid(size) * 12 + i64::from(scale[target.rem_euclid(size) as usize])
}
