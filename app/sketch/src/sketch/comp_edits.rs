//! Hand edits in a lane that uses several takes. Each is stored with its take, and so comes and goes with that.

use std::collections::{HashMap, HashSet};

use humroll_score::{Beats, Note};

use super::Sketch;
use crate::{
    NoteChange, NoteEdits, NoteId,
    comp::Comp,
    document::Document,
    error::{Result, SketchError},
    graph::Output,
    phrase::Struck,
};

/// The edits of one take, with its own ids and positions.
struct TakeEdits {
    take: Output,
    /// The number of the splice that brings it in.
    number: usize,
    /// From the lane's positions to its own.
    shift: Beats,
    edits: NoteEdits,
    /// For each note that it adds, its place among those that the lane's edits add.
    places: Vec<usize>,
}

impl TakeEdits {
    fn shifted(&self, note: &Note) -> Note {
        Note { start: note.start + self.shift, ..note.clone() }
    }

    fn add(&mut self, place: usize, note: &Note) {
        self.edits.add.push(self.shifted(note));
        self.places.push(place);
    }
}

impl Sketch {
    /// Writes hand edits of `lane` into `document`, and returns the ids of the notes that they add.
    pub(super) fn write_edits(
        &self,
        document: &mut Document,
        lane: &Output,
        edits: &NoteEdits,
    ) -> Result<Vec<NoteId>> {
        let mut set_hits = Vec::new();
        let mut added = Vec::new();
        for TakeEdits { take, number, edits, places, .. } in self.edits_by_take(lane, edits)? {
            let (by_hand, hits) = self.set_hits(&take, &edits);
            let ids = by_hand.write(document, &take, &self.running.latest)?;
            // The later pieces of sliced notes come last.
            let places = places.into_iter().chain(std::iter::repeat(usize::MAX));
            added.extend(places.zip(ids.into_iter().map(|id| id.across_splice(number))));
            set_hits.push((take, hits));
        }
        self.write_set_hits(document, lane, &set_hits);
        added.sort_by_key(|&(place, _)| place);
        Ok(added.into_iter().map(|(_, id)| id).collect())
    }

    /// A note that is moved into another take's bars is deleted in its own take, and drawn in that one.
    fn edits_by_take(&self, lane: &Output, edits: &NoteEdits) -> Result<Vec<TakeEdits>> {
        let graph = self.running.graph();
        let shown = |node: &str| self.running.latest.result(node).phrase().laid_out();
        let splices = graph.splices(lane);
        let Some((last, _)) = splices.last() else {
            let places = (0..edits.add.len()).collect();
            return Ok(vec![TakeEdits {
                take: lane.clone(),
                number: 0,
                shift: Beats(0.0),
                edits: edits.clone(),
                places,
            }]);
        };
        let joined = shown(&last.name);
        let given = joined.notes.iter().map(|it| (it.id, it.clone())).collect();
        let mut edits = edits.before_steps(shown(&lane.source), &given)?;
        let added_by_steps = shown(&lane.source).downbeat - joined.downbeat;
        edits.add.iter_mut().for_each(|note| note.start = note.start - added_by_steps);

        let comp = Comp::of(lane, graph);
        let indices = Vec::from_iter([comp.main].into_iter().chain(splices.iter().map(|&(_, index)| index)));
        let mut takes = Vec::from_iter(indices.iter().enumerate().map(|(number, &index)| TakeEdits {
            take: lane.of_take(&lane.takes[index]),
            number,
            shift: shown(&lane.takes[index]).downbeat - joined.downbeat,
            edits: NoteEdits::default(),
            places: Vec::new(),
        }));

        let gone: HashSet<&NoteId> = edits.change.iter().map(|it| &it.id).chain(&edits.delete).collect();
        let staying = joined.notes.iter().filter(|it| !gone.contains(&it.id)).map(|it| &it.note);
        let struck = Struck::among(staying.chain(&edits.add).chain(edits.change.iter().map(|it| &it.to)));
        let number_at = |note: &Note| {
            let used = comp.take_at(struck.position_of(note) - joined.downbeat);
            indices.iter().position(|&index| index == used).unwrap_or_default()
        };
        let number_of = |id: NoteId| {
            let is_known = given.contains_key(&id) && id.splice_number() < indices.len();
            is_known.then(|| id.splice_number()).ok_or(SketchError::UnknownNote(id.0))
        };

        edits.add.iter().enumerate().for_each(|(place, note)| takes[number_at(note)].add(place, note));
        let mut has_stayed = HashMap::new();
        for NoteChange { id, to } in &edits.change {
            let stays = number_at(to) == number_of(*id)?;
            *has_stayed.entry(*id).or_default() |= stays;
            let take = &mut takes[number_at(to)];
            if stays {
                take.edits
                    .change
                    .push(NoteChange { id: id.across_splice(take.number), to: take.shifted(to) });
            } else {
                take.add(edits.add.len(), to);
            }
        }
        let left = edits.change.iter().map(|it| it.id).filter(|id| has_stayed.get(id) == Some(&false));
        let deleted = Vec::from_iter(edits.delete.iter().copied().chain(left));
        let lists: [(&[NoteId], IdList); 3] = [
            (&deleted, |edits| &mut edits.delete),
            (&edits.mute, |edits| &mut edits.mute),
            (&edits.unmute, |edits| &mut edits.unmute),
        ];
        for (ids, list) in lists {
            for &id in ids {
                let number = number_of(id)?;
                list(&mut takes[number].edits).push(id.across_splice(number));
            }
        }
        takes.retain(|take| take.edits != NoteEdits::default());
        Ok(takes)
    }
}

type IdList = fn(&mut NoteEdits) -> &mut Vec<NoteId>;
