//! Turning "move this note" into entries of a lane's `edits` step.

use std::collections::{HashMap, HashSet};

use humroll_error::ErrorCode;
use humroll_score::{MAX_NOTES, Note};
use indexmap::IndexMap;

use crate::{
    LaneNote, NoteChange, NoteEdits, NoteId, Phrase,
    document::Document,
    error::{Result, SketchError},
    evaluate::Evaluation,
    graph::Output,
    kernels::{Changed, Claim, Drawn, Edits, Kernel},
    phrase::SlidNote,
};

impl NoteEdits {
    /// Writes the edits into `document`, and returns the ids of the new notes: those added, then the later
    /// pieces of those sliced.
    pub(crate) fn write(
        &self,
        document: &mut Document,
        lane: &Output,
        running: &Evaluation,
    ) -> Result<Vec<NoteId>> {
        if self.add.len().max(self.change.len()) > MAX_NOTES {
            return Err(SketchError::TooManyNotes);
        }
        let mut notes = self.add.iter().chain(self.change.iter().map(|change| &change.to));
        notes.try_for_each(Note::check).map_err(SketchError::BadNote)?;

        let (node, old) =
            running.graph.settings_of::<Edits>(lane).ok_or(SketchError::MissingStep(Edits::ID))?;
        let mut lists = EditLists::new(old, running.result(&node.name).phrase());
        let output = running.result(&lane.source).phrase();
        let edits = output.edits_before_layout(self)?;
        if let Some(bars) = output.pickup_bars_to_keep(&edits) {
            document.set_setting(node, Edits::PICKUP_BARS, &bars);
        }
        let mut edits = edits.before_steps(output, &lists.notes)?;
        lists.fix_slides(&mut edits);

        let mut added: Vec<NoteId> = edits.add.iter().map(|note| lists.draw(note, false)).collect();
        for (ids, muted) in [(&edits.mute, true), (&edits.unmute, false)] {
            ids.iter().try_for_each(|&id| lists.mute(id, muted))?;
        }
        let mut pieces: IndexMap<NoteId, Vec<Note>> = IndexMap::new();
        edits.change.iter().for_each(|change| pieces.entry(change.id).or_default().push(change.to.clone()));
        for (&id, pieces) in &pieces {
            added.extend(lists.change(id, pieces)?);
        }
        lists.delete(&edits.delete)?;

        let EditLists { changed, deleted, drawn, muted, .. } = lists;
        document.set_list(&node.name, "changed", &old.changed, &Vec::from_iter(changed.into_values()));
        document.set_list(&node.name, "deleted", &old.deleted, &Vec::from_iter(deleted.into_values()));
        document.set_list(&node.name, Edits::DRAWN, &old.drawn, &Vec::from_iter(drawn.into_values()));
        document.set_list(&node.name, "muted", &old.muted, &Vec::from_iter(muted.into_values()));
        Ok(added)
    }

    /// These edits of what the lane's steps make, as edits of the notes that they are given. A note moves by as
    /// much as it was dragged, and the notes that were made from it follow by themselves.
    pub(crate) fn before_steps(&self, shown: &Phrase, given: &HashMap<NoteId, LaneNote>) -> Result<Self> {
        let shown: HashMap<NoteId, &LaneNote> = shown.notes.iter().map(|note| (note.id, note)).collect();
        let is_own = |id: &NoteId| !shown.get(id).is_some_and(|note| note.is_generated());
        let mut edits = self.clone();
        [&mut edits.delete, &mut edits.mute, &mut edits.unmute]
            .into_iter()
            .for_each(|ids| ids.retain(is_own));
        edits.change.retain(|change| is_own(&change.id));
        if edits == Self::default() && edits != *self {
            let message =
                "Note FX has made these notes. Edit the notes that they follow, or change the effect.";
            return Err(SketchError::refused(ErrorCode::MadeNote, message));
        }
        for NoteChange { id, to } in &mut edits.change {
            let both = shown.get(id).zip(given.get(id)).map(|(shown, given)| (&shown.note, &given.note));
            let Some((shown, given)) = both.filter(|(shown, given)| shown != given) else { continue };
            let moved = Note::new(
                given.start + (to.start - shown.start),
                given.length + (to.length - shown.length),
                given.midi.transposed(i32::from(to.midi.get()) - i32::from(shown.midi.get())),
                (given.velocity + (to.velocity - shown.velocity)).clamp(0.0, 1.0),
            );
            if moved.check().is_ok() {
                *to = moved.with_flags_of(to);
            }
        }
        Ok(edits)
    }
}

fn has_same_time(a: &Note, b: &Note) -> bool {
    /// In beats. Making room for a pickup, and taking it away again, rounds a position.
    const ROUNDING: f64 = 1e-6;
    [a.start - b.start, a.length - b.length].iter().all(|apart| apart.0.abs() < ROUNDING)
}

/// A list of the `edits` step by note, each entry with its index in the document if it has one.
type Entries<T> = IndexMap<NoteId, (Option<usize>, T)>;

fn entries<T: Copy>(list: &[T], id: impl Fn(&T) -> NoteId) -> Entries<T> {
    list.iter().enumerate().map(|(index, entry)| (id(entry), (Some(index), *entry))).collect()
}

/// The lists of an `edits` step while they are rewritten, and the notes that they gave before.
struct EditLists<'a> {
    changed: Entries<Changed>,
    deleted: Entries<Claim>,
    drawn: Entries<Drawn>,
    muted: Entries<Claim>,
    highest_drawn: u32,
    phrase: &'a Phrase,
    notes: HashMap<NoteId, LaneNote>,
}

impl<'a> EditLists<'a> {
    fn new(old: &Edits, phrase: &'a Phrase) -> Self {
        Self {
            changed: entries(&old.changed, |edit| edit.claim.id()),
            deleted: entries(&old.deleted, Claim::id),
            drawn: entries(&old.drawn, |drawn| NoteId::drawn(drawn.id)),
            muted: entries(&old.muted, Claim::id),
            highest_drawn: old.drawn.iter().map(|drawn| drawn.id).max().unwrap_or(0),
            phrase,
            notes: phrase.notes.iter().map(|note| (note.id, note.clone())).collect(),
        }
    }

    fn claim_of(&self, id: NoteId) -> Result<Claim> {
        let detected = || Claim::of(&self.notes.get(&id)?.note, self.phrase.one_voice);
        let changed = self.changed.get(&id).map(|(_, edit)| edit.claim);
        changed.or_else(detected).ok_or(SketchError::UnknownNote(id.0))
    }

    /// Writes down each held note that `edits` touch with all its sung slides, since from now on they are meant as
    /// they stand. Slides go with a note that is deleted.
    fn fix_slides(&mut self, edits: &mut NoteEdits) {
        let deleted: HashSet<NoteId> = edits.delete.iter().copied().collect();
        let changed: HashSet<NoteId> = edits.change.iter().map(|change| change.id).collect();
        let muted: HashSet<NoteId> = edits.mute.iter().copied().collect();
        let is_touched = |id: &NoteId| [&deleted, &changed, &muted].iter().any(|ids| ids.contains(id));
        let mut absorbed = HashSet::<NoteId>::new();
        for SlidNote { held, joined, slides } in &self.phrase.slid {
            let members = || [held].into_iter().chain(slides);
            if !members().any(is_touched) {
                continue;
            }
            absorbed.extend(joined);
            for LaneNote { id, note, .. } in members().filter_map(|id| self.notes.get(id)) {
                let Some(claim) = Claim::of(note, self.phrase.one_voice) else { continue };
                let edit = Changed::new(claim, note, false, self.phrase);
                self.changed.entry(*id).or_insert((None, edit)).1 = edit;
            }
            if deleted.contains(held) {
                edits.delete.extend(slides.iter().filter(|id| !is_touched(id)));
            }
        }
        self.changed.retain(|id, _| !absorbed.contains(id));
    }

    fn draw(&mut self, note: &Note, muted: bool) -> NoteId {
        self.highest_drawn = self.highest_drawn.wrapping_add(1);
        let id = NoteId::drawn(self.highest_drawn);
        self.drawn.insert(id, (None, Drawn::new(self.highest_drawn, note, muted, self.phrase)));
        id
    }

    fn mute(&mut self, id: NoteId, muted: bool) -> Result<()> {
        let note = self.notes.get_mut(&id).ok_or(SketchError::UnknownNote(id.0))?;
        note.muted = muted;
        let origin = note.note.sung();
        let is_slide = note.note.slide;
        if let Some((_, drawn)) = self.drawn.get_mut(&id) {
            drawn.muted = muted;
        } else if let Some((_, changed)) = self.changed.get_mut(&id) {
            changed.muted = muted;
        } else if muted {
            let claim = self.claim_of(id)?;
            self.muted.entry(id).or_insert((None, claim));
        } else if let Some(origin) = origin {
            // Under other settings, the claim may have been made for a note that starts elsewhere.
            self.muted.retain(|_, (_, claim)| !claim.covers(&origin, is_slide));
        }
        Ok(())
    }

    /// Returns the ids of the pieces after the first, which keeps the note's own.
    fn change(&mut self, id: NoteId, pieces: &[Note]) -> Result<Vec<NoteId>> {
        let muted = self.notes.get(&id).is_some_and(|note| note.muted);
        if let Some((_, drawn)) = self.drawn.get_mut(&id) {
            *drawn = Drawn::new(drawn.id, &pieces[0], muted, self.phrase);
            return Ok(pieces[1..].iter().map(|piece| self.draw(piece, muted)).collect());
        }
        let claims = self.claim_of(id)?.shared_among(pieces);
        let kept_time = self.changed.get(&id).is_none_or(|(_, edit)| edit.keeps_time);
        let keeps_time = kept_time
            && matches!((pieces, self.notes.get(&id)), ([piece], Some(old)) if has_same_time(piece, &old.note));
        let mut ids = Vec::new();
        for (claim, piece) in claims.zip(pieces) {
            let mut edit = Changed::new(claim, piece, muted, self.phrase);
            edit.keeps_time = keeps_time;
            self.changed.entry(claim.id()).or_insert((None, edit)).1 = edit;
            ids.push(claim.id());
        }
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(SketchError::BadNote("is too short to be sliced so finely"));
        }
        Ok(ids.split_off(1))
    }

    fn delete(&mut self, ids: &[NoteId]) -> Result<()> {
        for &id in ids.iter().filter(|id| !self.drawn.contains_key(*id)) {
            self.deleted.insert(id, (None, self.claim_of(id)?));
        }
        let deleted: HashSet<_> = ids.iter().collect();
        self.changed.retain(|id, _| !deleted.contains(id));
        self.drawn.retain(|id, _| !deleted.contains(id));
        self.muted.retain(|id, _| !deleted.contains(id) && !self.changed.contains_key(id));
        Ok(())
    }
}
