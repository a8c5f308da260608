//! A sequence as a file, with no speaker.

use std::{io::Cursor, sync::Arc};

use hound::{SampleFormat, WavSpec, WavWriter};
use humroll_dsp::{SampleRate, Seconds};

use super::{
    Sequence,
    mixer::{Command, Mixer, SLICE},
};

const RATE: SampleRate = SampleRate(44_100);
/// In this the last notes die away.
const TAIL: Seconds = Seconds(0.25);

impl Sequence {
    /// How long its span lasts.
    pub fn duration(&self) -> Seconds {
        self.placement.seconds(self.span.end) - self.placement.seconds(self.span.start)
    }

    /// Its span as a mono 16-bit WAV file.
    pub fn to_wav(self) -> Vec<u8> {
        let mut mixer = Mixer::new(RATE);
        let start = self.span.start;
        let slices = ((self.duration() + TAIL).0 * f64::from(RATE.0)) as usize / SLICE;
        mixer.apply(Command::Play(Arc::new(self), start));
        let spec = WavSpec {
            channels: 1,
            sample_rate: RATE.0,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let mut slice = [0.0; SLICE];
        let written = WavWriter::new(&mut file, spec).and_then(|mut wav| {
            for _ in 0..slices {
                mixer.render(&mut slice);
                slice
                    .iter()
                    .try_for_each(|sample| wav.write_sample((sample * f32::from(i16::MAX)) as i16))?;
            }
            wav.finalize()
        });
        written.expect("memory can be written");
        file.into_inner()
    }
}
