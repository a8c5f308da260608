fn kernel() {
    #{
        id: "humroll.chords@1",
        title: "Add chords",
        about: "Puts under the melody the chords of the key that fit it best.",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [
            #{ name: "every", value: "bar", choices: ["half bar", "bar", "two bars"], about: "How often the chord may change" },
            #{ name: "lowest", value: 48, min: 24, max: 84, unit: "note", about: "The chords lie in the octave above this note" },
            #{ name: "level", value: 0.6, min: 0, max: 1, label: "Velocity", unit: "share", about: "Their velocity" },
            #{ name: "sevenths", value: false, about: "Whether they have four notes" },
            #{ name: "melody", value: true, label: "Keep melody", about: "Whether the melody stays" },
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

// Two notes on one key would cut each other off, so a chord's note sounds only between the melody's on its key,
// where it has a beat or more.
fn emit_around(tone, melody) {
    let end = tone.end;
    for sung in melody {
        if sung.midi != tone.midi || sung.end <= tone.start { continue; }
        let gap = min(sung.start, end) - tone.start;
        if gap >= 1.0 { emit(note(tone.start, gap, tone.midi, tone.velocity)); }
        if sung.end > end - 1.0 { return; }
        tone = note(sung.end, end - sung.end, tone.midi, tone.velocity);
    }
    emit(tone);
}

fn run(params) {
    let melody = notes();
    if params.melody { emit(melody); }
    let span = meter().bar * switch params.every { "half bar" => 0.5, "bar" => 1.0, _ => 2.0 };
    let next = 0;
    let sounding = [];
    let fading = [];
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
        let tones = [];
        // A pickup gets no chord.
        for steps in if start < 0 { [] } else if params.sevenths { [0, 2, 4, 6] } else { [0, 2, 4] } {
            let midi = params.lowest + (scale_step(root, steps) - params.lowest + 120) % 12;
            // In a scale of six notes the seventh is the root again.
            if midi !in tones { tones.push(midi); }
        }
        let in_the_way = fading + sounding;
        let early = next;
        while early < melody.len() && melody[early].start < end {
            in_the_way.push(melody[early]);
            early += 1;
        }
        for midi in tones { emit_around(note(start, span, midi, params.level), if params.melody { in_the_way } else { [] }); }

        let held = [];
        fading = [];
        for note in sounding { if note.end > end + 0.25 { held.push(note); } else if note.end > end { fading.push(note); } }
        sounding = held;
    }
}
