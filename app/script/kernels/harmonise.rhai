fn kernel() {
    #{
        id: "humroll.harmonise@1",
        title: "Harmonise",
        about: "Adds a second voice, in the key.",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [
            #{ name: "steps", value: 2, min: -7, max: 7, about: "Notes of the key above the melody: 2 is a third, -5 a sixth below" },
            #{ name: "level", value: 0.8, min: 0, max: 1, about: "Its velocity, as a share of the melody's" },
            #{ name: "melody", value: true, about: "Whether the melody stays" },
        ],
    }
}

fn run(params) {
    let steps = params.steps;
    let level = params.level;
    let melody = params.melody;
    for note in notes() {
        if melody { emit(note); }
        let sung = note.midi;
        note.midi = scale_step(sung, steps);
        note.velocity *= level;
        if !melody || note.midi != sung { emit(note); }
    }
}
