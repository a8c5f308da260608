fn kernel() {
    #{
        id: "humroll.strum@1",
        title: "Strum",
        about: "Plays the notes of each chord one after another, as on a guitar.",
        grants: ["notes.read", "notes.write"],
        params: [
            #{ name: "spread", value: 0.06, min: 0, max: 0.5, unit: "beats", about: "The time from one note to the next" },
            #{ name: "direction", value: "up", choices: ["up", "down", "alternate"], about: "Up starts with the lowest note" },
            #{ name: "fade", value: 0.05, min: 0, max: 0.5, unit: "share", about: "How much softer each later note is" },
        ],
    }
}

fn run(params) {
    let strokes = 0;
    for chord in together(notes(), 0.03) {
        if params.direction == "down" || (params.direction == "alternate" && strokes % 2 == 1) { chord.reverse(); }
        if chord.len() > 1 { strokes += 1; }
        for (note, place) in chord {
            let delay = min(place * params.spread, min(note.length * 0.75, note.length - 0.002));
            if delay > 0 {
                note.start += delay;
                note.length -= delay;
            }
            note.velocity *= (1.0 - params.fade) ** place;
            emit(note);
        }
    }
}
