fn kernel() {
    #{
        id: "humroll.chords@1",
        title: "Chords",
        about: "Puts under the melody the chords of the key that fit it best.",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [
            #{ name: "every", value: "bar", choices: ["half bar", "bar", "two bars"], about: "How often the chord may change" },
            #{ name: "lowest", value: 48, min: 24, max: 84, about: "The chords lie in the octave above this MIDI number" },
            #{ name: "level", value: 0.6, min: 0, max: 1, about: "Their velocity" },
            #{ name: "sevenths", value: false, about: "Whether they have four notes" },
            #{ name: "melody", value: true, about: "Whether the melody stays" },
        ],
    }
}

// The root of the triad that holds most of the `weights`, which are by pitch class.
fn best_root(weights, span) {
    let key = key();
    let best = [-1e9, key.root];
    for step in key.steps {
        let root = key.root + step;
        let fifth = scale_step(root, 4);
        let fit = 1.1 * weights[root % 12] + weights[scale_step(root, 2) % 12] + weights[fifth % 12];
        // Where the melody leaves it open: the tonic, then the dominant and the subdominant, and no diminished chord.
        fit += span * switch step { 0 => 0.03, 7 => 0.02, 5 => 0.01, _ => 0.0 };
        if fifth - root != 7 { fit -= span * 0.25; }
        if fit > best[0] { best = [fit, root]; }
    }
    best[1]
}

fn run(params) {
    let melody = notes();
    if params.melody { emit(melody); }
    let span = meter().bar * switch params.every { "half bar" => 0.5, "bar" => 1.0, _ => 2.0 };
    let next = 0;
    let sounding = [];
    let start = -1e9;
    while next < melody.len() || !sounding.is_empty() {
        // Rests are skipped, and a note that comes a little early belongs to the next chord.
        start += span;
        if sounding.is_empty() { start = max(start, ((melody[next].start + 0.125) / span).floor() * span); }
        let end = start + span;
        while next < melody.len() && melody[next].start < end - 0.125 {
            sounding.push(melody[next]);
            next += 1;
        }
        if sounding.is_empty() { continue; }

        let weights = [];
        weights.pad(12, 0.0);
        for note in sounding {
            let is_on_the_change = note.start < start + 0.125;
            weights[note.midi % 12] += max(0.0, min(note.end, end) - max(note.start, start)) * if is_on_the_change { 1.5 } else { 1.0 };
        }
        let root = best_root(weights, span);
        // A pickup gets no chord.
        for steps in if start < 0 { [] } else if params.sevenths { [0, 2, 4, 6] } else { [0, 2, 4] } {
            let midi = params.lowest + (scale_step(root, steps) - params.lowest + 120) % 12;
            if params.melody && midi in sounding.map(|sung| sung.midi) { midi -= 12; }
            emit(note(start, span, midi, params.level));
        }
        let held = [];
        for note in sounding { if note.end > end + 0.25 { held.push(note); } }
        sounding = held;
    }
}
