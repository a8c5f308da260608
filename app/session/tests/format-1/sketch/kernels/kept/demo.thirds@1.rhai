fn kernel() {
    #{
        id: "demo.thirds@1",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [#{ name: "steps", value: 2, min: -7, max: 7 }],
        state: #{ runs: 0 },
    }
}

fn run(params) {
    this.runs += 1;
    for note in notes() {
        emit(note);
        note.midi = scale_step(note.midi, params.steps);
        note.start += 0.25;
        note.length *= 0.5;
        note.velocity = 0.5;
        emit(note);
    }
}
