//! A lane's comp: its takes, their names, and which of them is used for which bars.

use std::{ops::Range, path::PathBuf, sync::Arc};

use humroll_score::{Beats, Note, Placement};

use crate::{
    Lane, Phrase,
    document::Document,
    edit::Section::{Nodes, Outputs},
    error::{Result, SketchError},
    graph::{Graph, Node, Output},
    kernels::{Kernel, Splice},
    phrase::EARLY_AT_JOIN,
};

const ALL_BARS: Range<Beats> = Beats(-Beats::FURTHEST.0)..Beats::FURTHEST;

/// One of a lane's takes, as evaluated. Its positions are those of the lane as it is shown.
#[derive(Clone)]
pub struct LaneTake {
    /// Its name for people.
    pub name: String,
    /// What was heard in it, with its hand edits.
    pub phrase: Arc<Phrase>,
    /// Its audio file.
    pub recording: Option<PathBuf>,
    /// How it lies on the bars.
    pub placement: Placement,
    /// The spans for which the lane uses it, in order. The main take's reach as far as any note can be.
    pub used: Vec<Range<Beats>>,
    /// Where the lane's first full bar starts.
    pub(crate) downbeat: Beats,
}

impl Lane {
    /// A note that starts this little before a join belongs to the take after it.
    pub const EARLY_AT_JOIN: Beats = EARLY_AT_JOIN;

    /// Whether it is put together from several takes.
    pub fn is_comped(&self) -> bool {
        !self.phrase.spliced.is_empty()
    }

    /// The lane with only one of its takes, on the same bars and without its steps, for listening to that.
    pub fn with_take_alone(&self, index: usize) -> Option<Self> {
        let take = LaneTake { used: vec![ALL_BARS], ..self.takes.get(index)?.clone() };
        let phrase = Phrase { least_pickup_bars: self.phrase.pickup_bars(), ..Phrase::clone(&take.phrase) };
        Some(Self {
            phrase: Arc::new(phrase),
            recording: take.recording.clone(),
            take_count: 1,
            take_index: 0,
            takes: vec![take],
            steps: Vec::new(),
            ..self.clone()
        })
    }
}

impl LaneTake {
    /// The parts of `bars` for which it is used.
    pub fn used_within(&self, bars: &Range<Beats>) -> impl Iterator<Item = Range<Beats>> + use<'_> {
        let Range { start, end } = *bars;
        self.used.iter().map(move |span| span.start.max(start)..span.end.min(end)).filter(|it| !it.is_empty())
    }

    /// Its unmuted notes, whether or not they are used.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let shown = self.phrase.laid_out();
        let shift = self.downbeat - shown.downbeat;
        let unmuted = shown.notes.iter().filter(|it| !it.muted);
        unmuted.map(move |it| Note { start: it.note.start + shift, ..it.note.clone() })
    }
}

/// The takes of a lane as its document has them. Spans count from the first full bar.
#[derive(Clone, Default)]
pub(crate) struct Comp {
    pub(crate) takes: Vec<CompTake>,
    /// The take that is used wherever no other is.
    pub(crate) main: usize,
}

#[derive(Clone)]
pub(crate) struct CompTake {
    /// The last node of its chain.
    pub(crate) node: String,
    pub(crate) name: String,
    /// In order, and apart. The main take has none.
    spans: Vec<Range<Beats>>,
}

const DEFAULT_NAME: &str = "Take ";

fn default_name(number: usize) -> String {
    format!("{DEFAULT_NAME}{number}")
}

impl Comp {
    pub(crate) fn of(lane: &Output, graph: &Graph) -> Self {
        let take = |(index, node): (usize, &String)| CompTake {
            node: node.clone(),
            name: lane.take_names.get(index).cloned().unwrap_or_else(|| default_name(index + 1)),
            spans: Vec::new(),
        };
        let main = lane.takes.iter().position(|take| *take == lane.take).unwrap_or_default();
        let mut comp = Self { takes: lane.takes.iter().enumerate().map(take).collect(), main };
        for (node, index) in graph.splices(lane) {
            let spans = node.settings::<Splice>().into_iter().flat_map(|splice| &splice.spans);
            spans.for_each(|span| comp.use_for(index, span));
        }
        comp
    }

    /// `index`, if it is that of a take.
    pub(crate) fn checked(&self, index: usize) -> Result<usize> {
        let count = self.takes.len();
        if index < count { Ok(index) } else { Err(SketchError::UnknownTake { index, count }) }
    }

    /// Adds the take whose chain ends in `node`, unused, and returns its index.
    pub(crate) fn add(&mut self, node: String) -> usize {
        let number_of = |take: &CompTake| take.name.strip_prefix(DEFAULT_NAME)?.parse::<u16>().ok();
        let last =
            self.takes.iter().filter_map(number_of).map(usize::from).fold(self.takes.len(), usize::max);
        self.takes.push(CompTake { node, name: default_name(last + 1), spans: Vec::new() });
        self.takes.len() - 1
    }

    /// Removes a take that is not the only one. The main take gets its bars or, if it was that, the newest does.
    pub(crate) fn remove(&mut self, index: usize) {
        self.takes.remove(index);
        if index == self.main {
            self.main = self.takes.len() - 1;
            self.takes[self.main].spans.clear();
        } else if index < self.main {
            self.main -= 1;
        }
    }

    pub(crate) fn use_throughout(&mut self, index: usize) {
        self.main = index;
        self.takes.iter_mut().for_each(|take| take.spans.clear());
    }

    pub(crate) fn use_for(&mut self, index: usize, span: &Range<Beats>) {
        self.takes.iter_mut().for_each(|take| take.spans = without(&take.spans, span));
        if index == self.main {
            return;
        }
        let spans = &mut self.takes[index].spans;
        spans.insert(spans.partition_point(|it| it.start < span.start), span.clone());
        spans.dedup_by(|later, earlier| {
            let touches = earlier.end == later.start;
            if touches {
                earlier.end = later.end;
            }
            touches
        });
    }

    /// The spans for which a take is used.
    pub(crate) fn used(&self, index: usize) -> Vec<Range<Beats>> {
        if index != self.main {
            return self.takes[index].spans.clone();
        }
        let others = self.takes.iter().flat_map(|take| &take.spans);
        others.fold(vec![ALL_BARS], |left, span| without(&left, span))
    }

    /// The take that is used at `position`.
    pub(crate) fn take_at(&self, position: Beats) -> usize {
        let is_there = |take: &CompTake| take.spans.iter().any(|span| span.contains(&position));
        self.takes.iter().position(is_there).unwrap_or(self.main)
    }

    /// Makes it the comp of `lane`: its main take, a splice for each other take in use, and then the lane's steps.
    pub(crate) fn write(&self, document: &mut Document, lane: &Output, graph: &Graph) {
        let mut old = Vec::from_iter(graph.splices(lane).into_iter().map(|(node, _)| node));
        let old_end = old.last().map_or(&lane.take, |node| &node.name);
        let first_step = lane.steps.iter().rev().nth(old.len()).map(|step| &graph.nodes[step]);

        let mut end = self.takes[self.main].node.clone();
        for take in self.takes.iter().filter(|take| !take.spans.is_empty()) {
            let name = match old.iter().position(|node| node.inputs[1] == take.node) {
                Some(index) => old.remove(index).name.clone(),
                None => document.add_splice(graph, &take.node),
            };
            document.set(Nodes, &name, "notes", &end);
            document.set(Nodes, &name, "spans", &take.spans);
            end = name;
        }
        old.iter().for_each(|unused| document.remove(Nodes, &unused.name));
        match first_step {
            Some(step) => {
                let ports = step.wires().filter(|(_, source)| *source == old_end);
                ports.for_each(|(port, _)| document.set(Nodes, &step.name, port, &end));
            }
            None => document.set(Outputs, &lane.id, "notes", &end),
        }

        document.set(Outputs, &lane.id, "takes", &Vec::from_iter(self.takes.iter().map(|take| &take.node)));
        let names = Vec::from_iter(self.takes.iter().map(|take| &take.name));
        let is_named = names.iter().zip(1..).any(|(name, number)| **name != default_name(number));
        if is_named || !lane.take_names.is_empty() {
            document.set(Outputs, &lane.id, "take_names", &names);
        }
    }
}

/// What is left of `spans` beside `gap`.
fn without(spans: &[Range<Beats>], gap: &Range<Beats>) -> Vec<Range<Beats>> {
    let pieces =
        |span: &Range<Beats>| [span.start..span.end.min(gap.start), span.start.max(gap.end)..span.end];
    spans.iter().flat_map(pieces).filter(|piece| !piece.is_empty()).collect()
}

impl Output {
    /// The lane as it would be with only the take that ends in `node`, and without its steps.
    pub(crate) fn of_take(&self, node: &str) -> Self {
        let node = node.to_owned();
        Self {
            source: node.clone(),
            takes: vec![node.clone()],
            take: node,
            steps: Vec::new(),
            ..self.clone()
        }
    }
}

impl Graph {
    /// The splices that follow a lane's main take, in running order, each with the index of the take that it brings.
    /// Any that a program has put elsewhere is a step like another.
    pub(crate) fn splices(&self, lane: &Output) -> Vec<(&Node, usize)> {
        let steps = lane.steps.iter().rev().map(|step| &*self.nodes[step]);
        steps
            .take_while(|node| node.kernel.id() == Splice::ID && !node.bypass)
            .map_while(|node| Some((node, lane.takes.iter().position(|take| *take == node.inputs[1])?)))
            .collect()
    }

    /// The nodes that run `kernel` for a lane, whichever take it uses: one of its steps, or else one in each take.
    pub(crate) fn nodes_running(&self, lane: &Output, kernel: &str) -> Vec<&Node> {
        if let Some(step) = self.node_running(lane, kernel).filter(|node| lane.steps.contains(&node.name)) {
            return vec![step];
        }
        let runs_it = |node: &&Node| node.kernel.id() == kernel && !node.bypass;
        lane.takes.iter().filter_map(|take| self.chain(take).find(runs_it)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn three_takes() -> Comp {
        let mut comp = Comp::default();
        ["a", "b", "c"].into_iter().for_each(|node| _ = comp.add(node.to_owned()));
        comp
    }

    #[test]
    fn after_any_swipes_each_beat_has_the_take_that_was_last_swiped_there_and_spans_stay_apart() {
        const BEATS: u32 = 6;
        let spans = (0..BEATS).flat_map(|start| (start + 1..=BEATS).map(move |end| start..end));
        let swipes = Vec::from_iter(spans.flat_map(|span| (0..3).map(move |take| (take, span.clone()))));
        let mut comp = three_takes();
        let mut expected = [0; BEATS as usize];
        for (take, span) in swipes.iter().flat_map(|first| swipes.iter().flat_map(move |then| [first, then]))
        {
            comp.use_for(*take, &(Beats(span.start.into())..Beats(span.end.into())));
            expected[span.start as usize..span.end as usize].fill(*take);
            for (beat, take) in (0_u32..).map(|beat| Beats(beat.into())).zip(expected) {
                assert_eq!(comp.take_at(beat), take);
                assert!(comp.used(take).iter().any(|span| span.contains(&beat)));
                assert!(comp.used(take).is_sorted_by(|earlier, later| earlier.end < later.start));
            }
        }
    }

    #[test]
    fn a_new_take_never_gets_the_name_of_one_that_is_there() {
        let mut comp = three_takes();
        comp.remove(0);
        comp.add("d".to_owned());
        assert_eq!(Vec::from_iter(comp.takes.iter().map(|it| &*it.name)), ["Take 2", "Take 3", "Take 4"]);
    }
}
