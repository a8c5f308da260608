//! Adding a lane that has no take, and whose notes are all drawn.

use humroll_score::{MAX_NOTES, Note, Sound};

use super::{Sketch, lanes::least_used_colour};
use crate::{
    Lane, Phrase, Settings,
    document::node_name,
    error::SketchError,
    graph::Graph,
    kernels::{Drawn, Edits, Kernel, NoteInput},
};

impl Sketch {
    /// Adds a lane with these notes, or with none, as one step. Settings that only a recording has are left out.
    pub fn add_lane(&mut self, notes: &[Note], settings: &Settings) -> Result<Lane, SketchError> {
        if notes.len() > MAX_NOTES {
            return Err(SketchError::TooManyNotes);
        }
        notes.iter().try_for_each(Note::check).map_err(SketchError::BadNote)?;
        let before = self.running.graph();
        // The notes that were written to a node outlast it.
        let had_notes = |number| self.running.runtime.written.of(&node_name(NoteInput::ID, number)).is_some();
        let is_free = |&number: &u32| !before.uses_number(number) && !had_notes(number);
        let number = (1..).find(is_free).expect("some number is free");
        let mut document = self.document();
        self.hold_song(&mut document, None);
        let is_drums = settings.sound == Some(Sound::Drums);
        let chain = document.add_blank_chain(number, &self.running.latest.song, is_drums);
        let id = document.add_lane(number, &format!("Lane {}", before.outputs.len() + 1), &chain);

        let graph = Graph::parse(&document.0, &self.running.library)?;
        let lane = graph.output(Some(&id))?;
        let colours = Vec::from_iter(before.outputs.iter().map(|it| it.colour.unwrap_or_default()));
        let colour = settings.colour.or_else(|| least_used_colour(&colours));
        // A preset's octave is for a voice that may follow. Given notes are meant as they stand.
        let transpose = settings.transpose.filter(|_| notes.is_empty());
        Settings { colour, key: None, transpose, ..settings.for_midi() }.write(
            &mut document,
            lane,
            &graph,
        )?;
        let drawn =
            (1..).zip(notes).map(|(id, note)| (None, Drawn::new(id, note, false, &Phrase::default())));
        document.set_list(&chain, Edits::DRAWN, &[], &Vec::from_iter(drawn));
        self.change(document.0, None)?;
        self.lane(Some(&id))
    }
}
