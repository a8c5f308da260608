//! A hum that is recorded with humroll's own lanes and clicks coming from the speakers.
#![cfg(test)]

use std::ops::ControlFlow;

use humroll_audio::{Metronome, Sequence, analyse_file, decode_channel, write_wav};
use humroll_dsp::{Pitch, SampleRate, synth};
use humroll_score::{Beats, Bpm, Meter, Note, NoteNumber, Placement, Sound};

const RATE: SampleRate = SampleRate(44_100);

/// What [`synth::demo`] hums.
const DEMO: [f32; 14] = [57.0, 60.0, 64.0, 62.0, 60.0, 62.0, 57.0, 60.0, 64.0, 67.0, 64.0, 62.0, 59.0, 57.0];

/// A bass, a chord and a high line on every beat of four bars, with the metronome.
fn played(folder: &std::path::Path) -> Vec<f32> {
    let beat = |beat: u8| {
        let root = [45.0, 41.0, 48.0, 43.0][usize::from(beat / 4)];
        let parts = [(0.0, Sound::Bass), (12.0, Sound::Chords), (19.0, Sound::Chords), (31.0, Sound::Lead)];
        parts.map(|(rise, sound)| {
            (
                Note::new(Beats(beat.into()), Beats(0.8), NoteNumber::nearest(Pitch(root + rise)), 0.8),
                sound.into(),
            )
        })
    };
    let placement = Placement::new(Bpm(synth::DEMO_BPM), synth::DEMO_BAR_ONE);
    let mut sequence = Sequence::new(placement, Beats(-0.5)..Beats(16.0), (0..16).flat_map(beat).collect());
    sequence.metronome = Some(Metronome { meter: Meter::default(), until: Beats(16.0) });
    let path = folder.join("played.wav");
    std::fs::write(&path, sequence.to_wav()).unwrap();
    decode_channel(&path, 0, RATE).unwrap()
}

#[test]
fn the_lanes_and_the_clicks_are_no_notes_in_mono_or_on_one_side() {
    let folder = tempfile::tempdir().unwrap();
    let hum = synth::demo(RATE);
    let played = played(folder.path());
    let energy = |samples: &[f32]| samples.iter().map(|it| it * it).sum::<f32>();
    // 6 dB below the voice.
    let gain = 0.5 * (energy(&hum) / energy(&played)).sqrt();
    let mixed: Vec<f32> = hum.iter().zip(played).map(|(hum, played)| hum + gain * played).collect();

    let mono = folder.path().join("mono.wav");
    write_wav(&mono, &mixed, RATE).unwrap();
    let stereo = folder.path().join("stereo.wav");
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: RATE.0,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut wav = hound::WavWriter::create(&stereo, format).unwrap();
    mixed
        .iter()
        .zip(&hum)
        .flat_map(|(left, right)| [*left, *right])
        .for_each(|it| wav.write_sample(it).unwrap());
    wav.finalize().unwrap();

    for path in [mono, stereo] {
        let analysis = analyse_file(&path, &mut |_| ControlFlow::Continue(())).unwrap().analysis;
        assert!(!analysis.has_chords());
        let mut heard = Vec::from_iter(analysis.notes().iter().map(|note| note.pitch.0.round()));
        // A note that a lane doubles may be cut in two where that lane is struck again.
        heard.dedup();
        assert_eq!(heard, DEMO, "{path:?}");
    }
}
