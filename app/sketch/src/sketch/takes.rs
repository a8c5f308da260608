//! Choosing among the takes of a lane, naming them and removing them.

use std::ops::Range;

use humroll_error::ErrorCode;
use humroll_score::Beats;

use super::{Sketch, never_cancel};
use crate::{
    comp::Comp,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    kernels::Splice,
};

/// In letters.
const LONGEST_NAME: usize = 80;

impl Sketch {
    /// Has a lane use one of its takes, counted from 0, for all its bars.
    pub fn choose_take(&mut self, lane: Option<&str>, index: usize) -> Result<(), SketchError> {
        self.change_comp(lane, |comp| comp.checked(index).map(|index| comp.use_throughout(index)))
    }

    /// Has a lane use one of its takes for `span`, in quarter notes from bar 1 as it is shown.
    pub fn use_take(
        &mut self,
        lane: Option<&str>,
        index: usize,
        span: Range<Beats>,
    ) -> Result<(), SketchError> {
        let shown = self.running.latest.lane(self.running.graph().output(lane)?);
        let downbeat = shown.shown().downbeat;
        let span = span.start - downbeat..span.end - downbeat;
        if !Splice::accepts(&span) {
            let message = "span must end after it starts, within 100,000 quarter notes of bar 1.";
            return Err(SketchError::refused(ErrorCode::BadArguments, message).with("field", "span"));
        }
        if let Some(take) = shown.takes.get(index).filter(|it| it.phrase.is_drums != shown.phrase.is_drums) {
            let message = format!(
                "Only one of {} and {} is heard as drums, so they cannot be joined. Choose a preset for the lane first.",
                take.name, shown.takes[shown.take_index].name
            );
            return Err(SketchError::refused(ErrorCode::BadArguments, message));
        }
        self.change_comp(lane, |comp| comp.checked(index).map(|index| comp.use_for(index, &span)))
    }

    /// Gives one of a lane's takes another name.
    pub fn rename_take(&mut self, lane: Option<&str>, index: usize, name: &str) -> Result<(), SketchError> {
        let name = name.trim();
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let message = format!("A take's name is one line of 1 to {LONGEST_NAME} letters. Type another.");
            return Err(SketchError::refused(ErrorCode::BadArguments, message).with("field", "name"));
        }
        self.change_comp(lane, |comp| {
            comp.checked(index).map(|index| comp.takes[index].name = name.to_owned())
        })
    }

    /// Removes one of a lane's takes or else its main one, and with its last take the lane. The file stays in the
    /// folder.
    pub fn remove_take(&mut self, lane: Option<&str>, index: Option<usize>) -> Result<(), SketchError> {
        let graph = self.running.graph();
        let output = graph.output(lane)?;
        let mut comp = Comp::of(output, graph);
        let index = comp.checked(index.unwrap_or(comp.main))?;
        if comp.takes.len() == 1 {
            return self.remove_lane(lane);
        }
        comp.remove(index);
        let mut document = self.document();
        comp.write(&mut document, output, graph);
        self.prune(&mut document, output, &Vec::from_iter(comp.takes.into_iter().map(|take| take.node)));
        self.change_in(EvalOptions::lenient(&mut never_cancel), document.0, None)
    }

    fn change_comp(
        &mut self,
        lane: Option<&str>,
        change: impl FnOnce(&mut Comp) -> Result<()>,
    ) -> Result<()> {
        let graph = self.running.graph();
        let output = graph.output(lane)?;
        let mut comp = Comp::of(output, graph);
        change(&mut comp)?;
        let mut document = self.document();
        comp.write(&mut document, output, graph);
        self.change_in(EvalOptions::lenient(&mut never_cancel), document.0, None)
    }
}
