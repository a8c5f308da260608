fn kernel() {
    #{
        id: "humroll.arpeggiate@1",
        title: "Arpeggiate",
        about: "Breaks each chord into a run of notes. A single note stands for its triad in the key.",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [
            #{ name: "rate", value: "1/16", choices: ["1/4", "1/8", "1/8T", "1/16", "1/16T", "1/32"], about: "The length of each note" },
            #{ name: "direction", value: "up", choices: ["up", "down", "up and down", "random"], about: "The order of the notes" },
            #{ name: "octaves", value: 1, min: 1, max: 3, about: "How many it climbs through" },
            #{ name: "gate", value: 0.9, min: 0.1, max: 1, unit: "share", about: "How long each note is held" },
        ],
    }
}

// The notes of one round, in the order in which they are played.
fn round_of(held, params) {
    if held.len() == 1 {
        for steps in [2, 4] {
            let above = held[0];
            above.midi = scale_step(above.midi, steps);
            held.push(above);
        }
    }
    let round = [];
    for octave in 0..params.octaves {
        for note in held {
            note.midi += 12 * octave;
            round.push(note);
        }
    }
    if params.direction == "down" { round.reverse(); }
    if params.direction == "up and down" {
        for place in range(round.len() - 2, 0, -1) { round.push(round[place]); }
    }
    round
}

fn run(params) {
    let step = switch params.rate { "1/4" => 1.0, "1/8" => 0.5, "1/8T" => 1.0 / 3, "1/16" => 0.25, "1/16T" => 1.0 / 6, _ => 0.125 };
    let chords = together(notes(), 0.03);
    let held = [];
    for (chord, index) in chords {
        let start = chord[0].start;
        let end = start;
        // Notes that go on from earlier chords stay in the round.
        for note in held { if note.end > start + 0.03 { chord.push(note); } }
        chord.sort(|a, b| a.midi - b.midi);
        held = chord;
        for note in held { end = max(end, note.end); }
        if index + 1 < chords.len() { end = min(end, chords[index + 1][0].start); }

        let round = round_of(held, params);
        for count in 0..max(1, ((end - start) / step).round().to_int()) {
            let note = round[if params.direction == "random" { random(0, round.len() - 1) } else { count % round.len() }];
            note.start = start + count * step;
            note.length = max(0.002, min(step * params.gate, end - note.start));
            emit(note);
        }
    }
}
