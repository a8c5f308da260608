//! What a lane has been taught, as its document holds that.

use humroll_score::DrumRow;

use crate::{
    document::Document,
    edit::Section,
    error::{Result, SketchError},
    graph::{Graph, Output},
    kernels::{Example, Kernel, Transcribe},
};

/// A lane's rows, and the examples for its takes, whose files are in the sketch.
pub(crate) struct Teaching {
    pub(crate) kit: Option<String>,
    pub(crate) rows: Vec<DrumRow>,
    pub(crate) taught: Vec<Example>,
}

impl Teaching {
    pub(crate) fn write(&self, document: &mut Document, lane: &Output, graph: &Graph) -> Result<()> {
        graph.node_running(lane, Transcribe::ID).ok_or(SketchError::MissingStep(Transcribe::ID))?;
        for node in graph.nodes_running(lane, Transcribe::ID) {
            let Some(old) = node.settings::<Transcribe>() else { continue };
            match &self.kit {
                Some(name) => document.set(Section::Nodes, &node.name, "kit", name),
                None if old.kit.is_some() => document.remove_member(&node.name, "kit"),
                None => {}
            }
            document.replace_list(&node.name, "taught", &old.taught, &self.taught);
        }
        document.set_rows(lane, &self.rows);
        Ok(())
    }
}
