//! Notes that an agent proposes, which become the sketch's only if the producer accepts them.

use std::collections::{BTreeSet, HashSet};

use humroll_error::{Error, ErrorCode, Result};
use humroll_notation::{Bars, Notation, NoteRange};
use humroll_score::{Beats, MAX_NOTES, Note, NoteNumber};
use humroll_session::{Job, Proposal, Session, Verdict};
use humroll_sketch::{Lane, NoteEdits, NoteId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    topic::Topic,
};

pub(crate) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "notes_propose",
            propose,
            "Proposes a change to a lane of the sketch in humroll's window. The producer sees it as \
             ghosts, and accepts or rejects it. It takes the place of an earlier proposal for that lane.",
        )
        .verified_on_success(),
        reads(
            "proposal_read",
            ProposalRead::run,
            "Says whether the producer has accepted or rejected a proposal.",
        ),
        writes(
            "proposal_answer",
            ProposalAnswer::run,
            "Accepts a proposal, as one change that can be undone, or rejects it.",
        )
        .producer_only(),
    ])
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct NotesPropose {
    /// A lane's id or name. Without one, the newest.
    lane: Option<String>,
    /// New notes, as lane_read gives them: "1|1 A3 1/8 v100 1|1.5 C4". BAR|BEAT count from 1, and C4 is 60.
    notation: Option<Notation>,
    /// New notes.
    #[schemars(length(max = MAX_NOTES))]
    notes: Vec<Proposed>,
    /// The ids of notes to remove.
    remove: Vec<NoteId>,
    /// Removes the notes of these bars: 3-4, from 1.
    replace_bars: Option<Bars>,
    /// Removes all of the lane's notes.
    replace: bool,
    /// A few words for the producer.
    #[schemars(length(max = 200))]
    comment: String,
}

/// A note, in bars as for the piano roll, or in quarter notes as lane_read gives them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Proposed {
    midi: NoteNumber,
    /// Its start, in bars from 0.
    time_bars: Option<f64>,
    duration_bars: Option<f64>,
    /// In place of time_bars, in quarter notes.
    start: Option<Beats>,
    /// In place of duration_bars, in quarter notes.
    length: Option<Beats>,
    /// Left out, 0.8.
    #[schemars(range(min = 0, max = 1))]
    velocity: Option<f32>,
    /// A slide note is silent, and bends the notes under it to its pitch by its end. Give it their velocity.
    #[serde(default)]
    slide: bool,
    /// It glides in from the note before.
    #[serde(default)]
    porta: bool,
    /// FL's colour group. A slide bends only its own.
    #[serde(default)]
    #[schemars(range(min = 0, max = 15))]
    color: u8,
}

impl Proposed {
    fn playable(&self, bar: Beats) -> Option<Note> {
        let start = self.start.xor(self.time_bars.map(|bars| bar * bars))?;
        let length = self.length.xor(self.duration_bars.map(|bars| bar * bars))?;
        let Self { midi, velocity, slide, porta, color, .. } = *self;
        let note = Note { slide, porta, color, ..Note::new(start, length, midi, velocity.unwrap_or(0.8)) };
        (start >= -Beats::FURTHEST && length > Beats(0.0) && note.end() <= Beats::FURTHEST).then_some(note)
    }
}

/// How a proposal stands.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ProposalStatus {
    /// Its number.
    pub proposal: usize,
    /// What became of it.
    pub verdict: Verdict,
}

fn propose(arguments: NotesPropose, session: &Session, job: &Job) -> Result<ProposalStatus> {
    if !session.has_window() {
        let message =
            "humroll's window is not open, so nobody would see the proposal. voice_open_gui opens it.";
        return Err(Error::new(ErrorCode::NoWindow, message));
    }
    let lane = session.current_version().lane(arguments.lane.as_deref())?;
    let wrong = |field: String, cause: &str| {
        Error::new(ErrorCode::BadArguments, format!("{field} {cause}.")).with("field", field)
    };
    let playable = |(index, note): (usize, &Proposed)| {
        let needs = "needs one start and one length above 0, within 100,000 beats";
        let note = note.playable(lane.phrase.meter.bar()).map(|note| lane.room_for(note));
        note.ok_or_else(|| wrong(format!("notes[{index}]"), needs))
    };
    let mut notes: Vec<Note> = arguments.notes.iter().enumerate().map(playable).collect::<Result<_>>()?;
    if let Some(notation) = &arguments.notation {
        notes.extend(notation.lane_notes(lane.phrase.meter)?.into_iter().map(|note| lane.room_for(note)));
    }
    let held: BTreeSet<NoteId> = lane.phrase.notes.iter().map(|note| note.id).collect();
    if let Some(index) = arguments.remove.iter().position(|id| !held.contains(id)) {
        return Err(wrong(format!("remove[{index}]"), "is no note of the lane; lane_read gives their ids"));
    }
    let replaced = if arguments.replace { Some(Bars::ALL) } else { arguments.replace_bars };
    let replaced = replaced.into_iter().flat_map(|bars| ids_in(&lane, bars));
    let delete = BTreeSet::from_iter(replaced.chain(arguments.remove)).into_iter().collect();
    let edits = NoteEdits { add: notes, delete, ..NoteEdits::default() };
    if edits == NoteEdits::default() {
        return Err(wrong(
            "notes".to_owned(),
            "is empty and nothing is removed, so there is nothing to propose",
        ));
    }

    let mut number = 0;
    session.show(|view| {
        view.withdraw_proposals(|earlier| earlier.lane == lane.id);
        view.verdicts.push(Verdict::Pending);
        number = view.verdicts.len();
        view.proposals.push(Proposal {
            number,
            lane: lane.id,
            author: job.author(),
            comment: arguments.comment,
            edits,
        });
    });
    Ok(ProposalStatus { proposal: number, verdict: Verdict::Pending })
}

/// Of the notes that start in `bars`, with their slides.
fn ids_in(lane: &Lane, bars: Bars) -> Vec<NoteId> {
    let shown = &lane.shown().notes;
    let notes = Vec::from_iter(shown.iter().map(|it| it.note.clone()));
    let is_chosen = NoteRange { bars: Some(bars), pitches: None }.select(&notes, lane.phrase.meter);
    shown.iter().zip(is_chosen).filter(|it| it.1).map(|it| it.0.id).collect()
}

/// The arguments of `proposal_read`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposalRead {
    /// The number that notes_propose gave.
    pub proposal: usize,
}

impl Call for ProposalRead {
    type Output = ProposalStatus;

    fn run(self, session: &Session, _: &Job) -> Result<ProposalStatus> {
        let verdict = session.view().verdicts.get(self.proposal.wrapping_sub(1)).copied();
        Ok(ProposalStatus { proposal: self.proposal, verdict: verdict.ok_or_else(unknown)? })
    }
}

/// The arguments of `proposal_answer`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposalAnswer {
    /// Its number.
    pub proposal: usize,
    /// Whether to accept it.
    pub accept: bool,
}

impl Call for ProposalAnswer {
    type Output = ProposalStatus;

    fn run(self, session: &Session, _: &Job) -> Result<ProposalStatus> {
        let view = session.view();
        let proposal =
            view.proposals.iter().find(|proposal| proposal.number == self.proposal).ok_or_else(unknown)?;
        if self.accept {
            session.with_sketch(|sketch| {
                // The producer may have deleted some of them meanwhile.
                let lane = sketch.lane(Some(&proposal.lane))?;
                let mut edits = proposal.edits.clone();
                let held: HashSet<NoteId> = lane.phrase.notes.iter().map(|note| note.id).collect();
                edits.delete.retain(|id| held.contains(id));
                sketch.edit(Some(&proposal.lane), &edits, None)
            })?;
        }
        let verdict = if self.accept { Verdict::Accepted } else { Verdict::Rejected };
        session.show(|view| {
            view.withdraw_proposals(|answered| answered.number == self.proposal);
            view.verdicts[self.proposal - 1] = verdict;
        });
        Ok(ProposalStatus { proposal: self.proposal, verdict })
    }
}

fn unknown() -> Error {
    Error::new(
        ErrorCode::NotFound,
        "There is no such proposal. They last only as long as the window stays open.",
    )
}
