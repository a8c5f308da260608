fn kernel() {
    #{
        id: "humroll.echo@1",
        title: "Echo",
        about: "Repeats each note, softer each time.",
        grants: ["notes.read", "notes.write"],
        params: [
            #{ name: "delay", value: 0.75, min: 0.125, max: 4, unit: "beats", about: "The time between repeats" },
            #{ name: "repeats", value: 2, min: 1, max: 8, about: "How many there are" },
            #{ name: "decay", value: 0.6, min: 0, max: 1, label: "Feedback", unit: "share", about: "How much of its velocity each repeat keeps" },
            #{ name: "shift", value: 0, min: -12, max: 12, label: "Pitch", unit: "semitones", about: "Semitones by which each one rises" },
        ],
    }
}

fn run(params) {
    let all = notes();
    emit(all);
    // Two notes on one key would cut each other off, so a repeat gives way to the notes that are played.
    let played = [];
    played.pad(128, []);
    for note in all { played[note.midi].push(note); }
    for repeat in 1..=params.repeats {
        let next = [];
        next.pad(128, 0);
        for note in all {
            note.start += repeat * params.delay;
            note.length = min(note.length, params.delay);
            note.velocity *= params.decay ** repeat;
            note.midi += repeat * params.shift;
            let row = note.midi;
            if row < 0 || row > 127 { continue; }
            while next[row] < played[row].len() && played[row][next[row]].end <= note.start + 0.001 { next[row] += 1; }
            if next[row] < played[row].len() { note.end = min(note.end, played[row][next[row]].start); }
            if note.length > 0.01 { emit(note); }
        }
    }
}
