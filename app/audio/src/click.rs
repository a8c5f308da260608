//! A click on the default output, for counting in.

use std::{
    f32::consts::TAU,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

/// Above any hum, and gone within a tenth of a second.
const HERTZ: f32 = 1760.0;
const DECAY_SECONDS: f32 = 0.015;
const AMPLITUDE: f32 = 0.4;

/// An open output that is silent between clicks.
pub struct Click {
    is_due: Arc<AtomicBool>,
    _stream: cpal::Stream,
}

impl Click {
    /// `None` if nothing can be played.
    pub fn open() -> Option<Self> {
        crate::capture::quieten_alsa();
        let device = cpal::default_host().default_output_device()?;
        let config = device.default_output_config().ok()?.config();
        let (period, channels) = (1.0 / config.sample_rate as f32, usize::from(config.channels).max(1));
        let is_due = Arc::new(AtomicBool::new(false));
        let (trigger, mut age) = (Arc::clone(&is_due), 1.0);
        let play = move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| {
            if trigger.swap(false, Relaxed) {
                age = 0.0;
            }
            for frame in samples.chunks_mut(channels) {
                frame.fill(AMPLITUDE * (-age / DECAY_SECONDS).exp() * (TAU * HERTZ * age).sin());
                age = f32::min(age + period, 1.0);
            }
        };
        let stream = device.build_output_stream(config, play, |_| (), None).ok()?;
        stream.play().ok()?;
        Some(Self { is_due, _stream: stream })
    }

    /// Sounds it once.
    pub fn sound(&self) {
        self.is_due.store(true, Relaxed);
    }
}
