fn kernel() {
    #{
        id: "humroll.harmonise@1",
        title: "Harmonise",
        about: "Adds a second voice, in the key.",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [
            #{ name: "steps", value: 2, min: -7, max: 7, label: "Interval", unit: "scale_steps", about: "How far the second voice is from the melody, in notes of the key: 2 is a third up" },
            #{ name: "level", value: 0.8, min: 0, max: 1, label: "Velocity", unit: "share", about: "Its velocity, against the melody's" },
            #{ name: "melody", value: true, label: "Keep melody", about: "Whether the melody stays" },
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
