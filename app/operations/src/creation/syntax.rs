//! What `help` says of the syntax of `sketch.toml`.

pub(super) const DESCRIPTION: &str = "A sketch's document, in TOML: `document` reads it, and `compose` changes it. It \
    starts with `format = 2`, and has four kinds of table.\n\n\
    `[song]` is optional: `bpm`, 10 to 522, and `key`, such as \"F minor\".\n\n\
    `[params.NAME]` has a `value`. Any setting of a node can be `{ param = \"NAME\" }`, and `param` then sets them all. \
    The param `meter`, such as \"3/4\", is the time signature.\n\n\
    `[nodes.NAME]` has `kernel`, an id from `kernels`; its input, as the name of another node; and its settings, which \
    `help` gives for each kernel. The input is `take` for transcribe@1 and midi@1, and `notes` for the other steps; \
    take@1 has a `file` in the sketch's folder instead, and input@1 gets its notes from `write`. `bypass = true` passes \
    the input through, and a script takes a `seed`. Nodes may come in any order, and may not form a loop. A recording \
    runs take@1, transcribe@1, tune@1, place@1, sift@1, quantize@1, transpose@1 and edits@1, and splice@1 takes some bars \
    from the take `other`. In edits@1, \
    `drawn = [{ id = 1, start = 0.0, length = 1.0, midi = 60, velocity = 0.8 }]` holds notes, in quarter notes from bar 1.\n\n\
    `[outputs.ID]` is a lane. `notes` names the node that it shows. The rest is optional: `name`; `colour` (amber, teal, \
    rose, lime, blue, grey); its destination in FL Studio as `channel` from 0, `pattern` from 1 and `bar` from 1; \
    `sound` (lead, bass, \"808\", chords, keys, pluck, pad, whistle, drums), `volume`, `mute` and `solo`; `bends`; \
    `takes`, the last node of each take, and `take_names`; and for drums, `routing` (rows, general_midi, fpc) and \
    `rows = [{ name = \"Kick\", note = 36, channel = 0 }]`.\n\n\
    An unknown member is an error. To change one value, give `compose` an edit such as \
    `{\"node\": \"grid\", \"member\": \"grid\", \"text\": \"'1/8'\"}`, whose text is TOML. take_import, lane_add and \
    lane_set write all this for you.";

pub(super) const EXAMPLE: &str = r#"format = 2

[song]
bpm = 100
key = "A minor"

[params.grid]
value = "1/16"

[nodes.in]
kernel = "input@1"
key = "A minor"

[nodes.grid]
kernel = "quantize@1"
notes = "in"
grid = { param = "grid" }
swing = 0.3

[nodes.edits]
kernel = "edits@1"
notes = "grid"
drawn = [{ id = 1, start = 0.0, length = 1.0, midi = 57, velocity = 0.8 }]

[nodes.echo]
kernel = "humroll.echo@1"
notes = "edits"

[outputs.lead]
name = "Lead"
notes = "echo"
sound = "lead"
channel = 5
"#;
