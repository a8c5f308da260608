//! The three-way merge: of what humroll delivered, what the roll holds now, and the new notes.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use serde::{Deserialize, Serialize};

use super::{AttributedNote, Contents, Entry, FlNote, Multiset, Source, State, matching::NoteIndex};

/// Which notes the new ones take the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReplacePolicy {
    /// None: the new notes are only added.
    Nothing,
    /// Those that the same lane sent.
    SameSource,
    /// Those that any part of humroll wrote.
    AllOfHumroll,
    /// The producer's too.
    Everything,
}

impl ReplacePolicy {
    /// Whether a write by `source` takes the place of a note of `owner`, who is the producer if absent.
    pub fn replaces(self, source: Source, author: Option<Source>) -> bool {
        match self {
            Self::Nothing => false,
            Self::SameSource => author == Some(source),
            Self::AllOfHumroll => author.is_some(),
            Self::Everything => true,
        }
    }
}

/// What the roll is to hold, and the way there in figures.
#[derive(Debug, Default)]
pub(crate) struct Merged {
    pub(crate) contents: Contents,
    pub(crate) added: Vec<FlNote>,
    pub(crate) removed: Vec<AttributedNote>,
    /// New notes whose pitch and start were taken, by themselves or by another note.
    pub(crate) already_there: usize,
    /// New notes that the producer has changed or deleted in FL, and that stay so.
    pub(crate) changed_in_fl: usize,
    /// Whether the roll had notes that these were to take the place of.
    pub(crate) is_update: bool,
}

pub(crate) fn merge(now: &Contents, new: &[FlNote], source: Source, policy: ReplacePolicy) -> Merged {
    let earlier =
        if policy == ReplacePolicy::SameSource { earlier_version(now, new, source) } else { source };
    let is_covered = |attributed: &AttributedNote| policy.replaces(earlier, attributed.source);
    let (covered, others): (Vec<AttributedNote>, Vec<AttributedNote>) =
        now.notes.iter().partition(|it| is_covered(it));
    let (mut changes, suppressed): (Vec<Entry>, Vec<Entry>) =
        now.suppressed.iter().partition(|it| is_covered(&it.attributed));
    changes.retain(|entry| entry.state == State::Overridden && policy != ReplacePolicy::Everything);

    let is_update = !covered.is_empty() || !changes.is_empty();
    let mut merged = Merged { contents: Contents::new(others, suppressed), is_update, ..Merged::default() };
    let distinct = one_to_a_place(new);
    merged.already_there = new.len() - distinct.len();
    let missing = merged.keep_unchanged(covered, distinct, source, policy);
    let due = merged.withhold_changed(&changes, missing, source, policy);
    merged.add(due, source);
    if policy == ReplacePolicy::SameSource {
        merged.contents.fill_places_of(&merged.removed);
    }
    merged
}

/// Of two notes that round to one place, the longer stays.
pub(crate) fn one_to_a_place(notes: &[FlNote]) -> Vec<FlNote> {
    let mut notes = notes.to_vec();
    notes.sort_by_key(|note| (note.time, note.place(), Reverse(note.length)));
    notes.dedup_by_key(|note| note.place());
    notes
}

impl Merged {
    /// The way from `before` to `after`, where that is no merge's outcome.
    pub(crate) fn between(before: &Contents, after: Contents) -> Self {
        let (removed, added) = before.difference(&after);
        Self { contents: after, added: added.iter().map(|it| it.note).collect(), removed, ..Self::default() }
    }

    /// Does not remove these notes after all, and gives them.
    pub(crate) fn keep(&mut self, which: impl Fn(&FlNote) -> bool) -> Vec<FlNote> {
        let kept = Vec::from_iter(self.removed.extract_if(.., |attributed| which(&attributed.note)));
        self.contents.notes.extend(&kept);
        kept.iter().map(|attributed| attributed.note).collect()
    }

    /// Does not add these notes of `source` after all, and gives them.
    pub(crate) fn leave_out(
        &mut self,
        source: Source,
        which: impl Fn(&FlNote) -> bool,
    ) -> Vec<AttributedNote> {
        let left_out: HashSet<FlNote> = self.added.extract_if(.., |note| which(note)).collect();
        let is_left_out = |it: &mut AttributedNote| it.source == Some(source) && left_out.contains(&it.note);
        self.contents.notes.extract_if(.., is_left_out).collect()
    }

    /// The same, for notes whose places others have.
    pub(crate) fn skip(&mut self, source: Source, which: impl Fn(&FlNote) -> bool) {
        for attributed in self.leave_out(source, which) {
            self.already_there += 1;
            self.contents.suppressed.push(Entry { attributed, state: State::Skipped });
        }
    }

    /// Keeps those of `covered` that are among `new`, and removes the rest. Gives the new notes that are missing.
    fn keep_unchanged(
        &mut self,
        covered: Vec<AttributedNote>,
        new: Vec<FlNote>,
        source: Source,
        policy: ReplacePolicy,
    ) -> Vec<FlNote> {
        let mut missing: Multiset<_> = new.iter().copied().collect();
        for mut attributed in covered {
            // What a tool has done to a lane's note stays for as long as the lane has that note.
            attributed.sent_as.take_if(|_| policy != ReplacePolicy::SameSource);
            if !missing.take(&attributed.as_sent()) {
                self.removed.push(attributed);
                continue;
            }
            let count =
                if attributed.sent_as.is_some() { &mut self.changed_in_fl } else { &mut self.already_there };
            *count += 1;
            self.contents.notes.push(AttributedNote { source: Some(source), ..attributed });
        }
        new.into_iter().filter(|note| missing.take(note)).collect()
    }

    /// Leaves out the notes that the producer has changed or deleted in FL, and gives the rest.
    fn withhold_changed(
        &mut self,
        changes: &[Entry],
        new: Vec<FlNote>,
        source: Source,
        policy: ReplacePolicy,
    ) -> Vec<FlNote> {
        let is_new: HashSet<FlNote> = new.iter().copied().collect();
        let (same, altered): (Vec<AttributedNote>, Vec<AttributedNote>) = changes
            .iter()
            .map(|entry| entry.attributed)
            .partition(|attributed| is_new.contains(&attributed.as_sent()));
        let mut same: HashMap<FlNote, AttributedNote> =
            same.into_iter().map(|attributed| (attributed.as_sent(), attributed)).collect();

        // Where the lane has changed such a note too, the producer's version wins, or the two would sound doubled.
        let altered = if policy == ReplacePolicy::SameSource { altered } else { Vec::new() };
        let sent: Vec<FlNote> = altered.iter().map(AttributedNote::as_sent).collect();
        let sent_notes = NoteIndex::of(&sent);
        let of_producer = self.contents.notes.iter().filter(|attributed| attributed.source.is_none());
        let of_producer: Vec<FlNote> = of_producer.map(|attributed| attributed.note).collect();
        let producers_notes = NoteIndex::of(&of_producer);
        let mut is_matched = vec![false; altered.len()];
        let mut conflict_of = |note: &FlNote| {
            let conflicts = |&index: &usize| {
                sent[index].place() == note.place()
                    || producers_notes.has_changed_copy_of(&altered[index].note)
            };
            let index = sent_notes.versions_of(note).filter(|&index| !is_matched[index]).find(conflicts)?;
            is_matched[index] = true;
            Some(altered[index])
        };

        let mut due = Vec::new();
        for note in new {
            let Some(changed) = same.remove(&note).or_else(|| conflict_of(&note)) else {
                due.push(note);
                continue;
            };
            let sent_as = Some(note).filter(|&note| note != changed.note);
            let attributed = AttributedNote { source: Some(source), sent_as, ..changed };
            self.contents.suppressed.push(Entry { attributed, state: State::Overridden });
            self.changed_in_fl += 1;
        }
        due
    }

    fn add(&mut self, new: Vec<FlNote>, source: Source) {
        let taken: HashSet<_> =
            self.contents.notes.iter().map(|attributed| attributed.note.place()).collect();
        for note in new {
            let attributed = AttributedNote::of(source, note);
            if taken.contains(&note.place()) {
                self.already_there += 1;
                self.contents
                    .suppressed
                    .extend(attributed.is_of_a_lane().then_some(Entry { attributed, state: State::Skipped }));
            } else {
                self.added.push(note);
                self.contents.notes.push(attributed);
            }
        }
    }
}

/// The source whose notes `new` is a version of. A sketch that was moved, or a file saved under another name,
/// is known by having most of its notes in the same places.
fn earlier_version(now: &Contents, new: &[FlNote], source: Source) -> Source {
    let places: HashSet<_> = new.iter().map(FlNote::place).collect();
    let mut held = HashMap::<Source, usize>::new();
    let mut shared = HashMap::<Source, usize>::new();
    for (author, note) in
        now.notes.iter().filter_map(|attributed| Some((attributed.source?, attributed.as_sent())))
    {
        *held.entry(author).or_default() += 1;
        *shared.entry(author).or_default() += usize::from(places.contains(&note.place()));
    }
    if held.contains_key(&source)
        || now.suppressed.iter().any(|entry| entry.attributed.source == Some(source))
    {
        return source;
    }
    let is_version = |author: &Source| {
        author.is_of_another_document_than(source) && 2 * shared[author] > held[author].max(places.len())
    };
    held.keys().copied().find(is_version).unwrap_or(source)
}

/// How many notes a person would say have changed: one that was moved or resized counts once.
pub(crate) fn count_changes(removed: &[FlNote], added: &[FlNote]) -> usize {
    type MatchKey = fn(&FlNote) -> (i64, i64);
    let same_start: MatchKey = |note| (note.time, 0);
    let same_shape: MatchKey = |note| (note.length, note.raw_velocity());
    let same_pitch: MatchKey = |note| (note.number, 0);

    let mut unpaired = [removed.to_vec(), added.to_vec()];
    for key in [same_start, same_shape, same_pitch] {
        let [old, new] = unpaired.each_ref().map(|notes| Multiset::from_iter(notes.iter().map(key)));
        for (notes, mut partners) in unpaired.iter_mut().zip([new, old]) {
            notes.retain(|note| !partners.take(&key(note)));
        }
    }
    removed.len() + unpaired[1].len()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use humroll_score::Ppq;

    use super::*;
    use crate::notes::MergeBase;

    fn note(number: i64, time: i64) -> FlNote {
        FlNote { number, length: 24, ..FlNote::step(time, 90) }
    }

    fn drawn(number: i64, time: i64) -> FlNote {
        FlNote { velocity: 100.0 / 128.0, ..note(number, time) }
    }

    fn lane(document: &str, id: &str) -> Source {
        Source::lane(Path::new(document), id)
    }

    fn base(contents: &Contents) -> MergeBase {
        MergeBase {
            history: Vec::new(),
            ppq: Ppq(96),
            was_read: true,
            is_confirmed: true,
            entries: contents.entries(|_| State::Present),
        }
    }

    fn places(merged: &Merged) -> Vec<(i64, i64)> {
        let mut places: Vec<_> =
            merged.contents.notes.iter().map(|attributed| attributed.note.pitch_and_start()).collect();
        places.sort_by_key(|&(number, time)| (time, number));
        places
    }

    /// The roll once the lane has sent three notes and the producer has made `roll` of it.
    fn after_a_send(roll: &[FlNote]) -> Contents {
        let sent = merge(&Contents::default(), &tune(), lane("a", "1"), ReplacePolicy::SameSource);
        base(&sent.contents).attribute(roll)
    }

    fn tune() -> Vec<FlNote> {
        vec![note(60, 0), note(62, 96), note(64, 192)]
    }

    #[test]
    fn what_the_producer_moved_or_deleted_stays_so_however_often_the_lane_is_sent() {
        let mut now = after_a_send(&[note(60, 0), note(63, 96)]);
        for _ in 0..2 {
            let merged = merge(&now, &tune(), lane("a", "1"), ReplacePolicy::SameSource);
            assert_eq!((places(&merged), merged.changed_in_fl), (vec![(60, 0), (63, 96)], 2));
            now = base(&merged.contents).attribute(&[note(60, 0), note(63, 96)]);
        }
    }

    #[test]
    fn a_part_that_was_cleared_comes_back_whole_and_one_that_was_transposed_does_not() {
        let cleared =
            merge(&after_a_send(&[drawn(40, 0)]), &tune(), lane("a", "1"), ReplacePolicy::SameSource);
        assert_eq!(cleared.added, tune());
        let in_its_place =
            merge(&after_a_send(&[drawn(60, 0)]), &tune(), lane("a", "1"), ReplacePolicy::SameSource);
        assert_eq!(in_its_place.added, tune()[1..]);
        let higher = after_a_send(&[note(72, 0), note(74, 96), note(76, 192)]);
        assert_eq!(merge(&higher, &tune(), lane("a", "1"), ReplacePolicy::SameSource).added, []);
    }

    #[test]
    fn a_note_that_both_have_changed_stays_as_the_producer_has_it_but_a_deleted_one_can_be_corrected() {
        let roll = [note(60, 0), note(62, 102)];
        let new = [note(60, 0), FlNote { velocity: 0.5, ..note(62, 96) }, note(65, 192)];
        let merged = merge(&after_a_send(&roll), &new, lane("a", "1"), ReplacePolicy::SameSource);
        assert_eq!((places(&merged), merged.changed_in_fl), (vec![(60, 0), (62, 102), (65, 192)], 1));
        let now = base(&merged.contents).attribute(&[note(60, 0), note(62, 102), note(65, 192)]);
        assert_eq!(merge(&now, &new, lane("a", "1"), ReplacePolicy::SameSource).added, []);
    }

    #[test]
    fn notes_that_a_tool_has_moved_stay_moved_until_their_lane_changes_them() {
        let sent = after_a_send(&tune());
        let late = |attributed: &AttributedNote| {
            attributed.changed_to(FlNote { time: attributed.note.time + 5, ..attributed.note })
        };
        let now = sent.edited(sent.notes.iter().map(late).collect());
        let merged = merge(
            &now,
            &[note(60, 0), note(62, 96), note(65, 192)],
            lane("a", "1"),
            ReplacePolicy::SameSource,
        );
        assert_eq!((places(&merged), merged.changed_in_fl), (vec![(60, 5), (62, 101), (65, 192)], 2));
    }

    #[test]
    fn a_note_that_two_lanes_share_stays_until_both_are_without_it() {
        let both = merge(&after_a_send(&tune()), &tune()[..1], lane("a", "2"), ReplacePolicy::SameSource);
        let first_gone = merge(&both.contents, &tune()[1..], lane("a", "1"), ReplacePolicy::SameSource);
        assert_eq!(places(&first_gone), [(60, 0), (62, 96), (64, 192)]);
        let both_gone =
            merge(&first_gone.contents, &[note(70, 0)], lane("a", "2"), ReplacePolicy::SameSource);
        assert_eq!(places(&both_gone), [(70, 0), (62, 96), (64, 192)]);
    }

    #[test]
    fn a_slide_takes_no_place_from_a_note_and_does_not_pass_for_a_changed_one() {
        let slide = |number, time| FlNote { slide: true, ..note(number, time) };
        let send =
            |now: &Contents, new: &[FlNote]| merge(now, new, lane("a", "1"), ReplacePolicy::SameSource);
        let slid = [note(60, 0), slide(60, 0), slide(62, 96)];
        assert_eq!(send(&Contents::default(), &slid).added, slid);

        // The producer has moved the second note, and the lane now has a slide where that was.
        let moved = after_a_send(&[note(60, 0), note(62, 102), note(64, 192)]);
        assert_eq!(send(&moved, &[&tune()[..1], &slid[2..], &tune()[2..]].concat()).added, slid[2..]);
    }

    #[test]
    fn each_scope_removes_its_own() {
        let now = after_a_send(&[&tune()[..], &[drawn(40, 0)]].concat());
        let left = |source, policy| merge(&now, &[note(70, 0)], source, policy).contents.notes.len();
        assert_eq!(left(lane("a", "1"), ReplacePolicy::SameSource), 2);
        assert_eq!(left(lane("a", "2"), ReplacePolicy::SameSource), 5);
        assert_eq!(left(lane("b", "1"), ReplacePolicy::SameSource), 5);
        assert_eq!(left(Source::Tool, ReplacePolicy::Nothing), 5);
        assert_eq!(left(Source::Tool, ReplacePolicy::AllOfHumroll), 2);
        assert_eq!(left(Source::Tool, ReplacePolicy::Everything), 1);
    }

    #[test]
    fn a_corrected_copy_updates_the_original_but_another_lane_of_the_sketch_does_not() {
        let corrected = [note(60, 0), note(62, 96), note(65, 192)];
        let removed = |source| {
            merge(&after_a_send(&tune()), &corrected, source, ReplacePolicy::SameSource).removed.len()
        };
        assert_eq!([removed(lane("b", "1")), removed(lane("a", "2"))], [1, 0]);
    }

    #[test]
    fn a_roll_is_recognised_by_most_of_its_notes_and_never_by_plain_ones() {
        let of = |notes: &[FlNote]| {
            base(&merge(&Contents::default(), notes, Source::Tool, ReplacePolicy::Nothing).contents)
        };
        assert_eq!(of(&tune()).recognises(&tune()[1..]), Some(2));
        assert_eq!(of(&tune()).recognises(&tune()[2..]), None);
        assert_eq!(of(&tune()[1..]).recognises(&tune()[2..]), None);
        let four_on_the_floor = [0, 96, 192, 288].map(|time| FlNote::step(time, 127));
        assert_eq!(of(&four_on_the_floor).recognises(&four_on_the_floor), None);
        assert_eq!(of(&[drawn(60, 0)]).recognises(&[drawn(60, 0)]), None);
    }

    #[test]
    fn a_note_that_was_moved_counts_as_one_change() {
        let longer = FlNote { length: 200, ..note(70, 500) };
        assert_eq!(count_changes(&[note(60, 0)], &[note(61, 0)]), 1);
        assert_eq!(count_changes(&[note(60, 0)], &[note(64, 48)]), 1);
        assert_eq!(count_changes(&[note(60, 0)], &[longer]), 2);
        assert_eq!(count_changes(&tune(), &[note(61, 0), longer]), 4);
    }
}
