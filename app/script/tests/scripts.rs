//! Scripts as their authors write them: good ones, mistaken ones and runaway ones.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use humroll_error::ErrorCode;
use humroll_score::{Beats, Note, NoteNumber};
use humroll_script::{RunInput, RunOutput, SHIPPED, Script, ScriptError};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: humroll_script::MeteredAllocator = humroll_script::MeteredAllocator;

/// Start and length in beats, and MIDI number.
type Row = (f64, f64, u8);

const ALL_GRANTS: &str = r#"grants: ["notes.read", "notes.write", "time.read", "input.read"]"#;

fn script(declared: &str, body: &str) -> Result<Script, ScriptError> {
    Script::compile(&format!(
        "fn kernel() {{ #{{ id: \"a.b@1\", {declared} }} }}\nfn run(params) {{\n{body}\n}}"
    ))
}

fn input(script: &Script, rows: &[Row], given: &Value) -> RunInput {
    let note = |&(start, length, midi): &Row| {
        Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi.into()), 0.8)
    };
    let declared = script.declaration();
    let mut input = RunInput {
        inputs: vec![rows.iter().map(note).collect()],
        state: declared.state.clone(),
        ..RunInput::default()
    };
    for param in &declared.params {
        let value = given.get(&param.name).unwrap_or(&param.value);
        input.params.insert(param.name.clone(), param.accept(value).unwrap());
    }
    input
}

fn run(body: &str) -> Result<RunOutput, ScriptError> {
    let script = script(&format!("{ALL_GRANTS}, state: #{{ count: 0, kept: () }}"), body)?;
    script.run(input(&script, &[(0.0, 1.0, 60)], &json!({})), &mut || false)
}

fn shipped(name: &str, rows: &[Row], given: Value) -> Vec<Row> {
    let source = SHIPPED.iter().find(|source| source.contains(&format!("humroll.{name}@1"))).unwrap();
    let script = Script::compile(source).unwrap();
    let notes = script.run(input(&script, rows, &given), &mut || false).unwrap().notes;
    let tidy = |beats: Beats| (beats.0 * 1e6).round() / 1e6;
    let mut rows: Vec<Row> =
        notes.iter().map(|it| (tidy(it.note.start), tidy(it.note.length), it.note.midi.get())).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
    rows
}

#[test]
fn harmonise_takes_major_and_minor_thirds_from_the_key() {
    let melody = [(0.0, 1.0, 60), (1.0, 1.0, 62), (2.0, 1.0, 127)];
    assert_eq!(
        shipped("harmonise", &melody, json!({})),
        [(0.0, 1.0, 60), (0.0, 1.0, 64), (1.0, 1.0, 62), (1.0, 1.0, 65), (2.0, 1.0, 127)]
    );
    assert_eq!(shipped("harmonise", &melody[..1], json!({ "steps": -5, "melody": false })), [(0.0, 1.0, 52)]);
}

#[test]
fn an_echo_gives_way_to_a_played_note_on_its_key() {
    let played = [(0.0, 0.5, 60), (1.25, 1.0, 60)];
    assert_eq!(
        shipped("echo", &played, json!({ "delay": 1 })),
        [played[0], (1.0, 0.25, 60), played[1], (2.25, 1.0, 60), (3.25, 1.0, 60)]
    );
}

#[test]
fn a_strum_delays_starts_and_keeps_ends() {
    let chords = [(0.0, 1.0, 60), (0.0, 1.0, 64), (1.0, 1.0, 60), (1.0, 1.0, 64)];
    assert_eq!(
        shipped("strum", &chords, json!({ "spread": 0.1, "direction": "alternate" })),
        [(0.0, 1.0, 60), (0.1, 0.9, 64), (1.0, 1.0, 64), (1.1, 0.9, 60)]
    );
}

#[test]
fn an_arpeggio_runs_through_a_chord_or_a_single_notes_triad() {
    let pitches =
        |rows: &[Row], given| Vec::from_iter(shipped("arpeggiate", rows, given).iter().map(|it| it.2));
    assert_eq!(pitches(&[(0.0, 1.5, 62)], json!({ "direction": "up and down" })), [62, 65, 69, 65, 62, 65]);
    let fifth = [(0.0, 2.0, 48), (0.0, 2.0, 55)];
    assert_eq!(
        pitches(&fifth, json!({ "rate": "1/8", "octaves": 2, "direction": "down" })),
        [67, 60, 55, 48]
    );
}

#[test]
fn chords_follow_the_melody_and_skip_its_rests_and_its_pickup() {
    let melody =
        [(-1.0, 1.0, 67), (0.0, 2.0, 72), (2.0, 2.0, 76), (4.0, 2.0, 74), (6.0, 2.0, 71), (12.0, 4.0, 77)];
    let chord = |start: f64, pitches: [u8; 3]| pitches.map(|midi| (start, 4.0, midi));
    assert_eq!(
        shipped("chords", &melody, json!({ "melody": false })),
        [chord(0.0, [48, 52, 55]), chord(4.0, [50, 55, 59]), chord(12.0, [48, 53, 57])].concat()
    );
}

#[test]
fn chords_stay_in_the_octave_above_lowest_and_give_way_to_the_melody_on_its_keys() {
    let melody =
        [(0.0, 1.0, 48), (1.0, 1.0, 52), (2.0, 2.2, 55), (4.2, 1.8, 50), (6.0, 1.9, 59), (7.9, 4.1, 55)];
    for lowest in 24..=84 {
        for sevenths in [false, true] {
            let all = shipped("chords", &melody, json!({ "lowest": lowest, "sevenths": sevenths }));
            let chords = Vec::from_iter(all.iter().filter(|row| !melody.contains(row)));
            assert_eq!(all.len() - chords.len(), melody.len());
            assert!(chords.len() >= 8, "{lowest}: {chords:?}");
            assert!(chords.iter().all(|it| (lowest..lowest + 12).contains(&it.2)), "{lowest}: {chords:?}");
            for (place, a) in all.iter().enumerate() {
                let is_cut_off = |b: &Row| b.2 == a.2 && b.0 < a.0 + a.1 - 1e-5;
                assert!(!all[place + 1..].iter().any(is_cut_off), "{lowest}: {a:?} in {all:?}");
            }
        }
    }
    assert_eq!(
        shipped("chords", &[(0.0, 3.0, 72), (3.0, 1.0, 52)], json!({})),
        [(0.0, 4.0, 48), (0.0, 3.0, 52), (0.0, 4.0, 55), (0.0, 3.0, 72), (3.0, 1.0, 52)]
    );
}

#[test]
fn every_knob_of_every_shipped_kernel_changes_its_notes() {
    let chord = |start: f64, length: f64, pitches: [u8; 3]| pitches.map(|midi| (start, length, midi));
    let played =
        [chord(0.0, 0.1, [60, 64, 67]), chord(2.0, 2.0, [62, 65, 69]), chord(4.0, 2.0, [59, 62, 67])]
            .concat();
    for script in SHIPPED.map(|source| Script::compile(source).unwrap()) {
        for param in &script.declaration().params {
            let ends = [param.min, param.max].into_iter().flatten().map(Value::from);
            let switch = param.value.as_bool().map(|usual| json!(!usual));
            let mut values =
                Vec::from_iter(ends.chain(param.choices.iter().map(|word| json!(word))).chain(switch));
            values.push(param.value.clone());
            let notes = |value: &Value| {
                let output =
                    script.run(input(&script, &played, &json!({ &param.name: value })), &mut || false);
                Vec::from_iter(output.unwrap().notes.into_iter().map(|it| it.note))
            };
            for (place, value) in values.iter().enumerate() {
                for other in values[..place].iter().filter(|it| param.accept(it) != param.accept(value)) {
                    assert_ne!(notes(value), notes(other), "{} at {value} and {other}", param.name);
                }
            }
        }
    }
}

#[test]
fn the_knobs_for_velocity_and_length_give_the_amounts_that_they_name() {
    let made = |name: &str, rows: &[Row], given: Value| {
        let source = SHIPPED.iter().find(|source| source.contains(&format!("humroll.{name}@1"))).unwrap();
        let script = Script::compile(source).unwrap();
        let notes = script.run(input(&script, rows, &given), &mut || false).unwrap().notes;
        Vec::from_iter(notes.iter().map(|it| (it.note.velocity * 1000.0).round() as u32))
    };
    let one = [(0.0, 1.0, 72)];
    let triad = [(0.0, 1.0, 60), (0.0, 1.0, 64), (0.0, 1.0, 67)];
    assert_eq!(made("harmonise", &one, json!({ "level": 0.5 })), [800, 400]);
    assert_eq!(made("chords", &one, json!({ "level": 0.3 })), [800, 300, 300, 300]);
    assert_eq!(made("echo", &one, json!({ "decay": 0.5, "repeats": 3, "delay": 1 })), [800, 400, 200, 100]);
    assert_eq!(made("strum", &triad, json!({ "fade": 0.5 })), [800, 400, 200]);
    assert_eq!(
        shipped("echo", &one, json!({ "shift": -5, "delay": 2 })),
        [one[0], (2.0, 1.0, 67), (4.0, 1.0, 62)]
    );
    assert_eq!(
        shipped("arpeggiate", &triad, json!({ "rate": "1/8", "gate": 0.5 })),
        [(0.0, 0.25, 60), (0.5, 0.25, 64)]
    );
}

#[test]
fn every_shipped_kernel_takes_each_end_of_each_knob_on_awkward_notes() {
    let awkward = [(-3.0, 0.001, 0), (0.0, 0.001, 127), (0.0, 9.0, 60), (0.01, 0.3, 60), (900.0, 0.02, 61)];
    for script in SHIPPED.map(|source| Script::compile(source).unwrap()) {
        for param in &script.declaration().params {
            let ends = [param.min, param.max].into_iter().flatten().map(Value::from);
            for value in ends.chain(param.choices.iter().map(|word| json!(word))) {
                for rows in [&awkward[..], &[]] {
                    let output =
                        script.run(input(&script, rows, &json!({ &param.name: value })), &mut || false);
                    assert_eq!(
                        output.map(|it| it.notes.is_empty()),
                        Ok(rows.is_empty()),
                        "{param:?} at {value}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_runaway_script_is_stopped_and_told_why() {
    for (body, cause) in [
        ("loop {}", "operations"),
        ("loop { try { loop {} } catch {} }", "operations"),
        ("let s = \"x\"; loop { s += s; }", "memory"),
        ("let a = [1]; loop { a += a; }", "memory"),
        ("let a = []; a.pad(9000000000000000000, 0);", "memory"),
        ("let a = []; a.pad(100000, 0); let b = []; b.pad(100000, a);", "memory"),
        ("let s = \"\"; s.pad(9000000000000, 'x');", "memory"),
        ("let s = \"\"; s.pad(1000000, \"x\"); let t = s; s.replace(\"x\", t);", "memory"),
        ("let s = \"\"; s.pad(1000000, \"x\"); let a = []; a.pad(100000, s); a.to_string();", "memory"),
        ("let a = [[]]; loop { let b = []; b.push(a.pop()); a.push(take(b)); }", "more than"),
        ("let s = \"\"; s.pad(9000000, \"x\"); loop { s.to_upper(); }", "more than 3 s"),
        ("this.run(params)", "too deeply"),
    ] {
        let error = run(body).unwrap_err();
        assert!(error.code == ErrorCode::OverBudget && error.cause.contains(cause), "{body}: {error:?}");
    }
    assert_eq!(run("emit(notes())").unwrap().notes.len(), 1);
}

#[test]
fn a_step_that_cannot_be_guarded_still_takes_no_more_than_a_few_budgets() {
    let body = "let s = \"\"; s.pad(1000000, \"x\"); let a = []; a.pad(100000, s); s[0..1] = a;";
    assert!(run(body).unwrap_err().cause.contains("memory"));
}

#[test]
fn guarded_functions_give_what_rhais_own_do() {
    for (call, printed) in [
        ("[1, \"a\", note(0, 1, 60, 1), #{ b: [2.0] }]", r#"[1, "a", note(0, 1, 60, 1), #{"b": [2.0]}]"#),
        ("`${[1]}` + #{ a: 1 }.to_json() + parse_json(\"{\\\"b\\\": 2}\")", r#"[1]{"a":1}#{"b": 2}"#),
        ("{ let a = [\"b\", \"a\"]; a.sort(); a + [3, 4].order_desc() }", r#"["a", "b", 4, 3]"#),
        ("\"a b\".split() + \"a,b,c\".split_rev(',', 2) + \"a\".to_chars()", r#"["a", "b", "c", "a,b", a]"#),
    ] {
        assert_eq!(run(&format!("print({call});")).unwrap().printed, [printed]);
    }
}

#[test]
fn a_deep_value_can_be_printed_and_copied_but_not_kept() {
    let nest = "let a = [[]]; for i in 0..2000 { let b = []; b.push(a.pop()); a.push(take(b)); }";
    let outcome = run(&format!("{nest} print(a); debug(a); let copy = a; this.kept = a;"));
    assert!(outcome.unwrap_err().cause.contains("nested"));
}

#[test]
fn a_value_cannot_hold_itself() {
    let error = run("let a = []; let f = || a; a += [f]; #{ a: a }.to_json(); f.call()").unwrap_err();
    assert!(error.cause.contains("variable: a") || error.cause.contains("not found: a"), "{error:?}");
}

#[test]
fn a_script_has_no_clock_files_or_eval() {
    for body in ["timestamp()", "sleep(5)", "sleep(5.0)", "import \"a\";", "eval(\"1\")", "blob(9)"] {
        assert!(run(body).is_err(), "{body}");
    }
}

#[test]
fn a_missing_grant_is_found_when_compiling_or_else_when_running() {
    let error = script("grants: [\"notes.read\"]", "for n in notes() {\n  if n.midi > 200 { tempo() } }")
        .unwrap_err();
    assert_eq!((error.cause.contains("time.read"), error.place), (true, Some((4, 21))));
    let sly =
        script("grants: []", "Fn(\"no\" + \"tes\" + params.len().to_string().sub_string(1)).call()").unwrap();
    assert!(sly.run(RunInput::default(), &mut || false).unwrap_err().cause.contains("notes.read"));
}

#[test]
fn a_failure_gives_its_cause_and_its_line() {
    for (body, cause) in [
        ("let x = ;", "Unexpected"),
        ("emit(missing)", "missing"),
        ("params.typo + 1", "typo"),
        ("throw \"no\"", "no"),
        ("notes()[0].pitch", "a note has start"),
        ("note(0, 1, 60)", "call note(start, length, midi, velocity)"),
        ("[2, 1].sort(|a, b| a.typo)", "typo"),
        ("emit(note(0, 0, 60, 1))", "at least 0.001 beats"),
        ("emit(note(0, 1, 60, 100))", "velocity from 0 to 1"),
        ("emit(note(0.0 / 0.0, 1, 60, 1))", "100,000 beats"),
        ("loop { emit(note(0, 1, 60, 1)) }", "at most 100000 notes"),
    ] {
        let error = run(body).unwrap_err();
        assert!(error.cause.contains(cause) && error.place.unwrap().0 == 3, "{body}: {error:?}");
    }
}

#[test]
fn a_declaration_is_checked() {
    for (declared, cause) in [
        ("grants: [\"files\"]", "notes.read"),
        ("grants: [], knobs: []", "unknown field `knobs`"),
        ("grants: [], params: [#{ name: \"a\", value: 1 }]", "`min` and `max`"),
        ("grants: [], params: [#{ name: \"a\", value: 9, min: 0, max: 2 }]", "from 0 to 2"),
        ("grants: [], params: [#{ name: \"notes\", value: true }]", "a word that is free"),
        ("grants: [], inputs: [#{ name: \"a\", type: \"audio\" }]", "expected `notes`"),
    ] {
        let error = script(declared, "").unwrap_err();
        assert!(error.cause.contains(cause), "{error:?}");
    }
    for id in ["thirds@1", "a.b", "A.b@1", "../a.b@1", "a.b@"] {
        let source = format!("fn kernel() {{ #{{ id: {id:?}, grants: [] }} }} fn run(params) {{}}");
        assert!(Script::compile(&source).unwrap_err().cause.contains("is no id"), "{id}");
    }
}

#[test]
fn state_keeps_its_ports_and_their_types() {
    assert_eq!(
        json!(run("this.count += 2; this.kept = [1.5]").unwrap().state),
        json!({ "count": 2, "kept": [1.5] })
    );
    for (body, cause) in
        [("this.count = \"x\"", "holds int"), ("this.kept = notes()", "keep a note as its numbers")]
    {
        assert!(run(body).unwrap_err().cause.contains(cause), "{body}");
    }
}

#[test]
fn random_numbers_depend_on_the_seed_alone() {
    let script = script("grants: []", "print([random(), random(1, 6)])").unwrap();
    let drawn = |seed| script.run(RunInput { seed, ..RunInput::default() }, &mut || false).unwrap().printed;
    assert_eq!(drawn(0), ["[0.8833108082136426, 3]"]);
    assert_ne!(drawn(0), drawn(1));
}

#[test]
fn a_comparer_may_return_a_fraction_or_a_truth_and_equals_keep_their_order() {
    for comparer in ["a[0] - b[0]", "a[0] < b[0]", "(a[0] * 10 - b[0] * 10).to_int()"] {
        let body =
            format!("let all = [[0.5, 1], [0.2, 2], [0.5, 3], [0.1, 4]]; all.sort(|a, b| {comparer});");
        assert_eq!(run(&(body + "print(all.map(|it| it[1]))")).unwrap().printed, ["[4, 2, 1, 3]"]);
    }
}

#[test]
fn likely_slips_do_what_was_meant_or_say_why_not() {
    assert!(run("notes()").unwrap_err().cause.contains("pass it to `emit`"));
    assert_eq!(run("print(scale_step(60, 2.0))").unwrap().printed, ["64"]);
    let knob = script("grants: [], params: [#{ name: \"a\", value: 1, min: 0.0, max: 1.0 }]", "").unwrap();
    assert_eq!(knob.declaration().params[0].accept(&json!(0.5)), Some(json!(0.5)));
    assert!(script("grants: [], inputs: [\"a\"]", "").unwrap_err().cause.contains("#{ name: "));
}
