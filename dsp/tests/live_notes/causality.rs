//! What has been played never depends on what follows, nor on how the input is cut into blocks.

use humroll_dsp::live::{LiveSettings, LiveTracker, PitchClasses};
use humroll_dsp::{SampleRate, Samples, Seconds, synth};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::played::{Events, events, melody, notes};

fn settings() -> impl Strategy<Value = LiveSettings> {
    let key = prop::collection::vec(0_u8..12, 0..7).prop_map(PitchClasses::of);
    (0.0_f32..=1.0, key, any::<bool>()).prop_map(|(steadiness, key, bend)| LiveSettings {
        steadiness,
        key,
        bend,
    })
}

fn rate() -> impl Strategy<Value = SampleRate> {
    select(&[8000, 16_000, 22_050, 44_100, 48_000, 96_000]).prop_map(SampleRate)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn cutting_the_input_short_never_changes_what_had_been_emitted(
        pitches in prop::collection::vec(45.0_f32..80.0, 2..6),
        interval in 0.15..0.35,
        rate in rate(),
        settings in settings(),
        cut in any::<Index>(),
        block_sizes in prop::collection::vec(prop_oneof![1_usize..4, 1_usize..5000], 1..5),
    ) {
        let samples = synth::hum(&melody(&pitches, interval, 0.9 * interval), rate);
        let whole = events(&samples, rate, settings);
        prop_assert!(!notes(&whole).is_empty());

        let mut rest = &samples[..cut.index(samples.len())];
        let mut tracker = LiveTracker::new(rate, settings);
        let mut emitted = Events::new();
        let mut read = Samples(0);
        for &size in block_sizes.iter().cycle() {
            let Some(block) = rest.split_off(..size.min(rest.len())).filter(|it| !it.is_empty()) else { break };
            let before = rate.seconds(read);
            read += Samples(block.len() as u64);
            tracker.push(block, &mut |time, event| {
                // An event goes out in the very block that it is dated in.
                assert!(before < time && time <= rate.seconds(read));
                emitted.push((time, event));
            });
        }
        let by_then: Events = whole.into_iter().filter(|(time, _)| *time <= rate.seconds(read)).collect();
        prop_assert_eq!(&emitted, &by_then);

        tracker.finish(&mut |time, event| emitted.push((time, event)));
        notes(&emitted);
    }

    #[test]
    fn a_burst_of_damaged_samples_does_not_deafen_it(
        damage in prop::collection::vec(prop::num::f32::ANY, 1..400),
        rate in rate(),
        settings in settings(),
    ) {
        let mut samples = damage;
        samples.resize(rate.samples(Seconds(1.0)).0 as usize, 0.0);
        samples.extend(synth::hum(&melody(&[60.0], 0.5, 0.4), rate));
        let played = notes(&events(&samples, rate, LiveSettings { key: None, ..settings }));
        prop_assert_eq!(played.last().map(|note| note.pitch), Some(60));
    }
}
