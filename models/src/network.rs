//! Basic Pitch's network, a window at a time.

use std::fs;

use ort::{environment::Environment, session::Session, value::TensorRef};
use parking_lot::Mutex;

use crate::{
    ModelError, Models,
    activations::{BINS, Frame, KEYS},
    rewrite::rewritten,
    windows::{HOP, KEPT, WINDOW},
};

/// A process can have only one.
static ENVIRONMENT: Mutex<Option<Environment>> = Mutex::new(None);

/// The model, loaded into ONNX Runtime.
pub struct Network {
    environment: Environment,
    model: Vec<u8>,
    /// Each thread borrows one. Whole windows share out better than the work within one.
    idle: Mutex<Vec<Session>>,
}

impl Network {
    /// Fails if either is missing or damaged.
    pub fn load(models: &Models) -> Result<Self, ModelError> {
        let model = models.model()?;
        let runtime = models.runtime()?;
        let quicker = fs::read(&model).ok().and_then(|file| rewritten(&file));
        let model = quicker.ok_or(ModelError::Damaged { path: model })?;
        let mut shared = ENVIRONMENT.lock();
        let environment = match &mut *shared {
            Some(environment) => environment,
            empty => {
                let unloadable = |detail: String| ModelError::Unloadable { path: runtime.clone(), detail };
                let builder = ort::init_from(&runtime).map_err(|error| unloadable(error.to_string()))?;
                empty.insert(builder.with_telemetry(false).build()?)
            }
        };
        Ok(Self { environment: environment.clone(), model, idle: Mutex::default() })
    }

    pub(crate) fn kept_frames(&self, window: &[f32]) -> Result<Vec<Frame>, ModelError> {
        let idle = self.idle.lock().pop();
        let mut session = idle.map_or_else(|| self.new_session(), Ok)?;
        let frames = run(&mut session, window);
        self.idle.lock().push(session);
        frames
    }

    fn new_session(&self) -> Result<Session, ModelError> {
        Ok(Session::builder(&self.environment)?.with_intra_threads(1)?.commit_from_memory(&self.model)?)
    }
}

fn run(session: &mut Session, window: &[f32]) -> Result<Vec<Frame>, ModelError> {
    let outputs = session.run(ort::inputs![TensorRef::from_array_view(([1, WINDOW, 1], window))?])?;
    let output = |name: &str| outputs[name].try_extract_tensor::<f32>().map(|(_, values)| values);
    let contours = output("StatefulPartitionedCall:0")?.as_chunks::<BINS>().0;
    let notes = output("StatefulPartitionedCall:1")?.as_chunks::<KEYS>().0;
    let onsets = output("StatefulPartitionedCall:2")?.as_chunks::<KEYS>().0;
    let frame = |index: usize| {
        let own_samples = &window[index * HOP..][..2 * HOP];
        Frame::new(&notes[index], &onsets[index], &contours[index], own_samples)
    };
    Ok(KEPT.map(frame).collect())
}

#[cfg(test)]
mod tests {
    use std::{ops::ControlFlow, path::Path};

    use super::*;

    #[test]
    #[ignore = "it fetches the model, so scripts/test runs it with those that need the corpus"]
    fn a_real_model_gives_the_same_outputs_once_it_is_rewritten() {
        let models = Models::only_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/models"));
        models.fetch(&mut |_, _| ControlFlow::Continue(())).unwrap();
        let rewritten = Network::load(&models).unwrap();
        let model = fs::read(models.model().unwrap()).unwrap();
        let published = Network { model, ..Network::load(&models).unwrap() };

        // A sawtooth that rises through seven octaves, from 29 Hz.
        let sweep = |index: usize| (12.0 * (7.0 * index as f32 / WINDOW as f32).exp2()).fract() - 0.5;
        let window = Vec::from_iter((0..WINDOW).map(sweep));
        let [ours, theirs] = [rewritten, published].map(|network| network.kept_frames(&window).unwrap());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            for output in [Frame::note, Frame::onset, Frame::contour] {
                assert!((0..KEYS).all(|key| (output(ours, key) - output(theirs, key)).abs() < 0.005));
            }
        }
    }
}
