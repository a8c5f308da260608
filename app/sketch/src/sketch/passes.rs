//! Making a take of each pass of a loop, and using a take only for the bars that it was recorded for.
//!
//! The passes share one file, and each is trimmed to its part of that. So a recording that a crash has cut short is
//! divided just as one that was stopped.

use std::{ops::Range, sync::Arc};

use humroll_dsp::Seconds;
use humroll_score::{Auto, Beats, Pickup, Placement};
use serde::{Deserialize, Serialize};

use super::{Sketch, never_cancel};
use crate::{
    Kit, Lane, Settings, Take,
    comp::Comp,
    document::Document,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    graph::{Graph, Output},
    kernels::{Kernel, PlaceOnBeats, Transcribe},
    phrase::EARLY_AT_JOIN,
};

/// What is sung after so many passes stays in the last of them.
const MOST_PASSES: usize = 100;
/// Keeps a note that opens a pass within its trim, which is rounded.
const TRIM_MARGIN: Seconds = Seconds(0.002);

/// The bars that a recording was made over, in quarter notes from bar 1 as lanes are shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordedOver {
    /// The loop, each pass of which becomes a take.
    pub looped: Option<Range<Beats>>,
    /// The bars for which the recording is used. Without them, it replaces the whole lane.
    pub bars: Option<Range<Beats>>,
}

/// One round of a loop in which something was sung.
#[derive(Debug, Default, PartialEq)]
struct Pass {
    /// The length of the rounds before it.
    lateness: Beats,
    /// Its trim. Where it has none, it reaches as far as the recording.
    from: Option<Seconds>,
    to: Option<Seconds>,
    /// Where its notes start in the loop.
    starts: Vec<Beats>,
}

impl Sketch {
    /// Keeps a recording as [`Self::add_take_with_kit`] does, as a take for each pass of its loop. It is one step of
    /// the history.
    pub fn add_recording(
        &mut self,
        take: &Take,
        lane: Option<&str>,
        settings: &Settings,
        kit: Option<&Kit>,
        over: &RecordedOver,
    ) -> Result<Lane, SketchError> {
        let graph = Arc::clone(self.running.graph());
        let earlier = lane.and_then(|lane| graph.output(Some(lane)).ok());
        let earlier =
            earlier.and_then(|lane| Some((self.takes_to_keep(lane)?, self.running.latest.lane(lane))));
        let added = self.add_take_with_kit(take, lane, settings, kit)?;
        if *over == RecordedOver::default() {
            return Ok(added);
        }

        let graph = Arc::clone(self.running.graph());
        let output = graph.output(Some(&added.id))?;
        let Some(place) = graph.node_running(output, PlaceOnBeats::ID) else { return Ok(added) };
        let placed = self.running.latest.result(&place.name).phrase();
        let onsets = Vec::from_iter(placed.sung_notes().iter().map(|note| note.onset));
        let duration = placed.pitch_track.as_ref().map(|track| track.duration()).unwrap_or_default();
        let passes = passes_of(&onsets, &placed.placement, over.looped.as_ref(), duration);
        let latest = latest_whole(&passes, over.bars.as_ref(), placed.placement.beats(duration));

        let mut document = self.document();
        let downbeat = earlier.as_ref().map(|(_, lane)| lane.shown().downbeat).unwrap_or_default();
        let nodes = self.write_passes(&mut document, output, &passes, &placed.placement, downbeat)?;
        let (mut comp, earlier) = earlier.map_or((Comp::default(), None), |(comp, lane)| (comp, Some(lane)));
        let indices = Vec::from_iter(nodes.into_iter().map(|node| comp.add(node)));
        match over.bars.as_ref().filter(|_| earlier.as_ref().is_some_and(|lane| keeps_other_bars(lane, over)))
        {
            // Whoever has missed their entry does not mean to wipe those bars.
            _ if onsets.is_empty() && earlier.is_some() => {}
            Some(bars) => comp.use_for(indices[latest], &(bars.start - downbeat..bars.end - downbeat)),
            None => comp.use_throughout(indices[latest]),
        }
        comp.write(&mut document, output, &graph);
        let same_step = self.history.reopen();
        self.change_in(EvalOptions::lenient(&mut never_cancel), document.0, Some(same_step))?;
        self.lane(Some(&added.id))
    }

    /// Makes the main take of `lane` the first of `passes`, and a copy of it each other one. Returns their last nodes.
    fn write_passes(
        &self,
        document: &mut Document,
        lane: &Output,
        passes: &[Pass],
        placement: &Placement,
        downbeat: Beats,
    ) -> Result<Vec<String>> {
        let graph = self.running.graph();
        let numbers = (1..).filter(|&number| !graph.uses_number(number)).take(passes.len() - 1);
        let copies = numbers.map(|number| document.copy_chain(graph, &lane.take, number));
        let nodes = Vec::from_iter([lane.take.clone()].into_iter().chain(copies));

        let tempo_map = Settings::of(lane, graph).tempo_map;
        let graph = Graph::parse(&document.0, &self.running.library)?;
        for (pass, node) in passes.iter().zip(&nodes) {
            let take = lane.of_take(node);
            let shift = -(pass.lateness + downbeat);
            let settings = Settings {
                trim_start: pass.from,
                trim_end: pass.to,
                bar_one: Some(Auto::Given(placement.shifted(shift).bar_one().rounded_to_millisecond())),
                tempo_map: tempo_map.as_ref().map(|map| map.shifted(shift)),
                // What was sung in the lane's extra bar stays there.
                pickup: (downbeat > Beats(0.0)).then_some(Pickup::Bar),
                ..Settings::default()
            };
            settings.write(document, &take, &graph)?;
            let transcribe = graph.node_running(&take, Transcribe::ID);
            if let Some(transcribe) = transcribe.filter(|_| pass.from.or(pass.to).is_some()) {
                document.set_setting(transcribe, Transcribe::TRIM_BY_ONSET, &true);
            }
        }
        Ok(nodes)
    }
}

/// Whether the takes that `lane` had stay in use beside the new one. A loop over all of it replaces them.
fn keeps_other_bars(lane: &Lane, RecordedOver { looped, bars }: &RecordedOver) -> bool {
    let shown = lane.shown();
    let is_looped = |start: Beats| looped.as_ref().is_some_and(|it| it.contains(&(start + EARLY_AT_JOIN)));
    looped != bars || shown.downbeat > Beats(0.0) || !shown.notes.iter().all(|it| is_looped(it.note.start))
}

/// The passes of a recording whose notes start at `onsets`. There is one even if it has no loop, or no notes.
fn passes_of(
    onsets: &[Seconds],
    placement: &Placement,
    looped: Option<&Range<Beats>>,
    duration: Seconds,
) -> Vec<Pass> {
    let Some(looped) = looped.filter(|span| !span.is_empty() && !onsets.is_empty()) else {
        return vec![Pass::default()];
    };
    let length = looped.end - looped.start;
    let round_of = |onset: Seconds| {
        ((placement.beats(onset) + EARLY_AT_JOIN - looped.start).0 / length.0).floor().max(0.0)
    };
    // A round starts on time, or with a first note that is a little early.
    let start_of = |round: f64| {
        let on_time = placement.seconds(looped.start + length * round);
        let first = onsets.get(onsets.partition_point(|&onset| round_of(onset) < round));
        first.map_or(on_time, |&first| on_time.min(first - TRIM_MARGIN)).rounded_to_millisecond()
    };
    let pass = |onsets: &[Seconds]| {
        let round = round_of(onsets[0]);
        Pass {
            lateness: length * round,
            from: (round > 0.0).then(|| start_of(round).max(Seconds(0.0))),
            to: Some(start_of(round + 1.0)).filter(|&end| end < duration),
            starts: onsets.iter().map(|&onset| placement.beats(onset) - length * round).collect(),
        }
    };
    let mut passes = Vec::from_iter(onsets.chunk_by(|&a, &b| round_of(a) == round_of(b)).map(pass));
    if passes.len() > MOST_PASSES {
        passes.truncate(MOST_PASSES);
        passes[MOST_PASSES - 1].to = None;
    }
    passes
}

/// The index of the last pass that was sung through, for `bars`, in a recording that stops at `end`. One that was
/// stopped short of where the one before it went on is not; nor is one with few notes, such as a cough.
fn latest_whole(passes: &[Pass], bars: Option<&Range<Beats>>, end: Beats) -> usize {
    let is_wanted = |start: &&Beats| bars.is_none_or(|bars| bars.contains(&(**start + EARLY_AT_JOIN)));
    let count = |pass: &Pass| pass.starts.iter().filter(is_wanted).count();
    let most = passes.iter().map(count).max().unwrap_or_default();
    let is_cut_short = |index: usize| {
        let last_before = passes[..index].last().and_then(|before| before.starts.iter().rfind(is_wanted));
        last_before.is_some_and(|&start| end - passes[index].lateness < start)
    };
    (0..passes.len()).rfind(|&index| 2 * count(&passes[index]) > most && !is_cut_short(index)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use humroll_score::Bpm;

    use super::*;

    /// Of a loop of four beats, each a second long, from the first second on.
    fn passes(onsets: &[f64], duration: f64) -> Vec<Pass> {
        let onsets = Vec::from_iter(onsets.iter().map(|&onset| Seconds(onset)));
        let placement = Placement::new(Bpm(60.0), Seconds(1.0));
        passes_of(&onsets, &placement, Some(&(Beats(0.0)..Beats(4.0))), Seconds(duration))
    }

    #[test]
    fn a_pass_has_its_early_first_note_and_a_silent_one_makes_no_take() {
        let trims = passes(&[0.5, 1.0, 4.9, 6.0, 13.5], 15.0).into_iter();
        let trims = trims.map(|pass| (pass.lateness.0, pass.from.map(|it| it.0), pass.to.map(|it| it.0)));
        assert_eq!(
            Vec::from_iter(trims),
            [(0.0, None, Some(4.898)), (4.0, Some(4.898), Some(9.0)), (12.0, Some(13.0), None)]
        );
    }

    #[test]
    fn the_last_pass_is_used_unless_it_was_cut_short_or_is_a_cough() {
        let used = |last: &[f64], duration: f64| {
            let passes = passes(&[&[1.0, 1.5, 2.0, 4.0, 5.0, 5.5, 6.0, 8.0], last].concat(), duration);
            latest_whole(&passes, None, Beats(duration - 1.0))
        };
        assert_eq!(used(&[9.0, 9.5, 10.0, 12.0], 12.5), 2);
        assert_eq!(used(&[9.0, 9.5, 10.0], 11.0), 1);
        assert_eq!(used(&[10.0], 14.0), 1);
    }

    #[test]
    fn what_is_sung_after_the_most_passes_stays_in_the_last() {
        let passes = passes(&Vec::from_iter((0..150).map(|round| 1.0 + 4.0 * f64::from(round))), 700.0);
        assert_eq!((passes.len(), passes[MOST_PASSES - 1].to), (MOST_PASSES, None));
    }
}
