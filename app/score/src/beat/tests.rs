use fastrand::Rng;
use humroll_dsp::Pitch;

use super::*;

/// Eight bars, in beats. The last number is the end.
const TUNE: [f64; 35] = [
    0.0, 1.0, 1.5, 2.0, 3.0, 4.0, 4.75, 5.0, 6.0, 8.0, 8.5, 9.0, 10.0, 11.5, 12.0, 14.0, 14.25, 14.5, 15.0,
    16.0, 17.0, 17.5, 18.0, 19.0, 20.0, 20.75, 21.0, 22.0, 24.0, 24.5, 25.0, 26.0, 27.5, 28.0, 32.0,
];

/// Sings `beats` from 0.7 s, speeding up by the share `drift` and missing each onset by up to `jitter`.
fn sing(beats: &[f64], bpm: f64, drift: f64, jitter: f64) -> Vec<SungNote> {
    let mut random = Rng::with_seed(0);
    let length = beats[beats.len() - 1];
    let time = |beat: f64| 0.7 + 60.0 / bpm * (beat + drift * beat * (1.0 - beat / length) / 2.0 - beats[0]);
    let sung = |pair: &[f64]| SungNote {
        onset: Seconds(time(pair[0]) + jitter * (2.0 * random.f64() - 1.0)),
        offset: Seconds(time(pair[1]) - jitter - 0.01),
        pitch: Pitch(60.0),
        velocity: 0.8,
        confidence: 0.9,
    };
    beats.windows(2).map(sung).collect()
}

fn snapped(placement: &Placement, notes: &[SungNote], steps_in_beat: f64) -> Vec<f64> {
    notes.iter().map(|note| (placement.beats(note.onset).0 * steps_in_beat).round() / steps_in_beat).collect()
}

#[test]
fn a_steady_phrase_gives_its_tempo_and_starts_on_bar_one() {
    for timing in [Timing::Keep, Timing::Fit] {
        for bpm in [72.0, 84.0, 100.0, 128.0, 165.0] {
            let placement =
                BeatTracker { timing, ..BeatTracker::default() }.place(&sing(&TUNE, bpm, 0.0, 0.0));
            assert_eq!(placement.bpm(), Bpm(bpm));
            assert!((placement.bar_one().0 - 0.7).abs() < 0.001);
        }
    }
}

#[test]
fn fitting_follows_a_drifting_singer_and_keeping_does_not() {
    for (bpm, drift) in [(80.0, 0.1), (120.0, -0.15), (150.0, 0.12)] {
        let notes = sing(&TUNE, bpm, drift, 0.025);
        assert_eq!(snapped(&BeatTracker::default().place(&notes), &notes, 4.0), TUNE[..34]);

        let kept = BeatTracker { timing: Timing::Keep, ..BeatTracker::default() }.place(&notes);
        assert!(kept.is_steady() && (kept.bpm().0 - bpm).abs() < 2.0);
        assert_ne!(snapped(&kept, &notes, 4.0), TUNE[..34]);
    }
}

#[test]
fn half_and_double_rename_the_same_beat() {
    let notes = sing(&TUNE, 110.0, 0.06, 0.02);
    for factor in [0.5, 1.0, 2.0] {
        let tracker = BeatTracker {
            bpm: Auto::Given(Bpm(110.0 * factor)),
            timing: Timing::Fit,
            ..BeatTracker::default()
        };
        let placement = tracker.place(&notes);
        assert_eq!(placement.bpm(), Bpm(110.0 * factor));
        assert_eq!(snapped(&placement, &notes, 4.0 / factor), TUNE.map(|beat| beat * factor)[..34]);
    }
}

#[test]
fn a_given_tempo_decides_what_the_notes_leave_open() {
    let dotted: Vec<f64> = (0..17).map(|count| 0.75 * f64::from(count)).collect();
    let notes = sing(&dotted, 90.0, 0.03, 0.01);
    assert_eq!(BeatTracker::default().place(&notes).bpm(), Bpm(120.0));
    let tracker = BeatTracker { bpm: Auto::Given(Bpm(92.0)), timing: Timing::Fit, ..BeatTracker::default() };
    assert_eq!(snapped(&tracker.place(&notes), &notes, 4.0), dotted[..16]);
}

#[test]
fn a_pickup_comes_before_bar_one() {
    for pickup in [&[-0.5][..], &[-1.0, -0.5], &[-0.25]] {
        let beats = [pickup, &TUNE].concat();
        let notes = sing(&beats, 104.0, 0.03, 0.02);
        assert_eq!(snapped(&BeatTracker::default().place(&notes), &notes, 4.0), beats[..notes.len()]);
    }
}

#[test]
fn a_shuffle_and_a_waltz_keep_their_beat() {
    let thirds = |bar: &[u8], length: u8| -> Vec<f64> {
        (0..6).flat_map(|count| bar.iter().map(move |step| f64::from(count * length + step) / 3.0)).collect()
    };
    for (beats, meter) in
        [(thirds(&[0, 2, 3, 5, 6, 9, 11], 12), "4/4"), (thirds(&[0, 6, 9, 12, 15], 18), "3/4")]
    {
        let notes = sing(&beats, 112.0, 0.03, 0.015);
        let placement = BeatTracker { meter: meter.parse().unwrap(), ..BeatTracker::default() }.place(&notes);
        assert_eq!(snapped(&placement, &notes, 3.0), beats[..notes.len()]);
    }
}

#[test]
fn a_false_start_a_stray_note_and_a_long_rest_do_not_lose_the_beat() {
    let beats = [&TUNE[..19], &TUNE.map(|beat| beat + 4.0)[19..]].concat();
    let sung = sing(&beats, 100.0, 0.0, 0.015);
    let stray =
        |time: Seconds| SungNote { onset: time, offset: time + Seconds(0.06), confidence: 0.2, ..sung[0] };
    let notes =
        [&[stray(Seconds(0.31))], &sung[..9], &[stray(sung[8].onset + Seconds(0.52))], &sung[9..]].concat();
    assert_eq!(snapped(&BeatTracker::default().place(&notes), &sung, 4.0), beats[..34]);
}

#[test]
fn what_is_given_is_used_and_too_few_notes_give_the_usual_tempo() {
    let notes = sing(&TUNE, 100.0, 0.04, 0.0);
    for timing in [Timing::Keep, Timing::Fit] {
        let placement = BeatTracker { bar_one: Auto::Given(Seconds(1.3)), timing, ..BeatTracker::default() }
            .place(&notes);
        assert!((placement.bar_one().0 - 1.3).abs() < 1e-9);
    }
    let given = BeatTracker { bpm: Auto::Given(Bpm(140.0)), ..BeatTracker::default() }.place(&notes);
    assert!(given.is_steady() && given.bpm() == Bpm(140.0));
    assert_eq!(BeatTracker::default().place(&notes[..2]), Placement::new(Bpm::default(), Seconds(0.7)));
    assert_eq!(BeatTracker::default().place(&[]), Placement::default());
}

#[test]
fn any_notes_in_any_meter_and_tempo_keep_their_order() {
    let mut random = Rng::with_seed(0);
    for (meter, bpm) in [("4/4", "auto"), ("6/8", "10"), ("1/128", "522"), ("255/1", "auto"), ("7/8", "97")] {
        let mut beat = 0.0;
        let mut wait = |_| {
            beat += 0.12 + 60.0 * random.f64().powi(12);
            beat
        };
        let notes = sing(&(0..60).map(&mut wait).collect::<Vec<_>>(), 120.0, 0.0, 0.0);
        let tracker = BeatTracker {
            bpm: bpm.parse().unwrap(),
            meter: meter.parse().unwrap(),
            timing: Timing::Fit,
            ..BeatTracker::default()
        };
        let placement = tracker.place(&notes);
        assert!(notes.iter().map(|note| placement.beats(note.onset)).is_sorted_by(|a, b| a < b), "{meter}");
    }
}

fn for_project(bpm: f64) -> BeatTracker {
    BeatTracker { project_bpm: Some(Bpm(bpm)), ..BeatTracker::default() }
}

#[test]
fn a_take_that_fits_the_projects_tempo_keeps_it_on_a_grid() {
    for (sung, project) in [(140.0, 140.0), (70.0, 140.0), (87.5, 87.5), (174.0, 174.0), (120.0, 60.0)] {
        let notes = sing(&TUNE, sung, 0.0, 0.025);
        let InferredBeat { placement, on_grid, .. } = for_project(project).infer(&notes);
        assert!(on_grid.is_none() && placement.is_steady() && placement.bpm() == Bpm(project), "{sung}");
        assert!((placement.bar_one().0 - 0.7).abs() < 0.01, "{sung}");
    }
}

#[test]
fn a_take_at_another_tempo_keeps_its_timing_without_a_grid_and_its_rhythm_on_one() {
    // At 105, and at two thirds of 140, every eighth note happens to lie on a line of some grid at 140.
    for sung in [97.0, 105.0, 140.0 * 2.0 / 3.0, 128.0, 137.0, 160.0] {
        let notes = sing(&TUNE, sung, 0.0, 0.02);
        let InferredBeat { placement, on_grid, .. } = for_project(140.0).infer(&notes);
        assert!(placement.is_steady() && placement.bpm() == Bpm(140.0));
        assert_eq!(snapped(&on_grid.unwrap(), &notes, 4.0), TUNE[..34], "{sung}");
    }
}

#[test]
fn a_short_loose_phrase_is_not_garbled_by_a_tempo_that_it_fits_by_chance() {
    let even_eighths = Vec::from_iter((0..10).map(|count| f64::from(count) / 2.0));
    let mut garbled = Vec::new();
    for beats in [&even_eighths[..], &TUNE[..6]] {
        for sung in (80..=150).step_by(10).map(f64::from) {
            let notes = sing(beats, sung, 0.05, 0.04);
            let own = snapped(&BeatTracker::default().place(&notes), &notes, 2.0);
            for project in (70..=170).step_by(5).map(f64::from) {
                let InferredBeat { placement, on_grid, .. } = for_project(project).infer(&notes);
                let placement = on_grid.unwrap_or(placement);
                let is_own = |factor: f64| {
                    let found = snapped(&placement, &notes, 2.0 / factor);
                    found.iter().map(|start| start / factor).eq(own.iter().copied())
                };
                if ![0.5, 1.0, 2.0].into_iter().any(is_own) {
                    garbled.push((sung, project));
                }
            }
        }
    }
    assert_eq!(garbled, []);
}

#[test]
fn what_the_user_gives_overrules_the_projects_tempo() {
    let notes = sing(&TUNE, 97.0, 0.0, 0.0);
    let tempos = |tracker: BeatTracker| {
        let beat = tracker.infer(&notes);
        (beat.placement.bpm(), beat.on_grid.map(|it| it.bpm()))
    };
    assert_eq!(
        tempos(BeatTracker { bpm: Auto::Given(Bpm(120.0)), ..for_project(140.0) }),
        (Bpm(120.0), None)
    );
    assert_eq!(tempos(BeatTracker { timing: Timing::Keep, ..for_project(140.0) }), (Bpm(140.0), None));
    assert_eq!(tempos(BeatTracker { timing: Timing::Fit, ..for_project(140.0) }), (Bpm(97.0), None));
    assert_eq!(for_project(140.0).infer(&notes[..3]).placement, Placement::new(Bpm(140.0), Seconds(0.7)));
}

#[test]
fn a_tempo_map_is_followed_under_any_name_for_its_beat() {
    let anchors = [(1.0, 0.0), (3.0, 4.0), (7.0, 8.0)].map(|(time, beats)| (Seconds(time), Beats(beats)));
    let tempo_map = Placement::through(Bpm(120.0), anchors.to_vec());
    let at_five_seconds = |bpm: &str, timing| {
        let bar_one = Auto::Given(Seconds(1.0));
        let tracker = BeatTracker {
            bpm: bpm.parse().unwrap(),
            timing,
            bar_one,
            tempo_map: tempo_map.clone(),
            ..for_project(90.0)
        };
        tracker.infer(&[]).placement.beats(Seconds(5.0))
    };
    assert_eq!(at_five_seconds("auto", Timing::Auto), Beats(6.0));
    assert_eq!(at_five_seconds("120", Timing::Fit), Beats(6.0));
    assert_eq!(at_five_seconds("240", Timing::Fit), Beats(12.0));
    assert_eq!(at_five_seconds("120", Timing::Keep), Beats(8.0));
}

/// `bars` of a rhythm that starts at `start` seconds, with its beats in each of `pattern`'s bars.
fn repeated(pattern: &[&[f64]], bar: f64, bars: usize, bpm: f64, start: f64) -> Vec<SungNote> {
    let in_bar = |count: usize| pattern[count % pattern.len()].iter().map(move |at| count as f64 * bar + at);
    let beats = Vec::from_iter((0..bars).flat_map(in_bar).chain([bars as f64 * bar]));
    let shift = Seconds(start - 0.7 + beats[0] * 60.0 / bpm);
    let moved = |note: SungNote| SungNote { onset: note.onset + shift, offset: note.offset + shift, ..note };
    sing(&beats, bpm, 0.0, 0.012).into_iter().map(moved).collect()
}

const RIFF: &[&[f64]] = &[&[0.0, 1.5, 2.0, 3.0], &[0.0, 0.5, 1.5, 3.0, 3.5]];

#[test]
fn a_stated_tempo_overrules_the_project_unless_the_notes_contradict_it() {
    let notes = repeated(RIFF, 4.0, 4, 174.0, 0.0);
    let stating = |bpm| BeatTracker { stated_bpm: Some(Bpm(bpm)), ..for_project(140.0) };
    let believed = InferredBeat::new(Placement::new(Bpm(174.0), Seconds(0.0)), Some(TempoSource::Stated));
    assert_eq!(stating(174.0).infer(&notes), believed);
    assert_eq!(stating(174.0).infer(&notes[..2]), believed);
    for wrong in [100.0, 124.0, 150.0] {
        assert_eq!(stating(wrong).infer(&notes), for_project(140.0).infer(&notes), "{wrong}");
    }
    let given = BeatTracker { bpm: Auto::Given(Bpm(90.0)), ..stating(174.0) };
    assert_eq!(given.infer(&notes).placement.bpm(), Bpm(90.0));
}

#[test]
fn at_a_stated_tempo_an_opening_rest_is_kept_and_a_late_start_is_not() {
    let tracker = BeatTracker { stated_bpm: Some(Bpm(90.0)), ..BeatTracker::default() };
    let bar_one = |start| tracker.infer(&repeated(RIFF, 4.0, 4, 90.0, start)).placement.bar_one().0;
    assert_eq!(bar_one(2.0 * 60.0 / 90.0), 0.0);
    assert!((bar_one(0.75) - 0.75).abs() < 0.01);
}

#[test]
fn a_loops_length_gives_its_exact_tempo_and_its_first_downbeat() {
    let offbeat: &[&[f64]] = &[&[0.5, 1.0, 2.5, 3.0], &[0.5, 1.0, 2.0]];
    for (pattern, bars, bpm) in [(RIFF, 2, 93.5), (offbeat, 4, 126.0), (RIFF, 12, 129.0)] {
        let notes = repeated(pattern, 4.0, bars, bpm, 0.0);
        let length = Bpm(bpm).seconds(Beats(4.0 * bars as f64));
        let infer = |length| BeatTracker { length: Some(length), ..BeatTracker::default() }.infer(&notes);
        let exact = Placement::new(Bpm(bpm), Seconds(0.0));
        assert_eq!(infer(length), InferredBeat::new(exact.clone(), Some(TempoSource::LoopLength)));
        assert_eq!(infer(length + Seconds(0.37)).source, None, "{bpm}");
        let in_project = BeatTracker { length: Some(length), ..for_project(150.0) }.infer(&notes);
        assert_eq!((in_project.placement.bpm(), in_project.on_grid), (Bpm(150.0), Some(exact)));
    }
}

#[test]
fn what_starts_on_a_downbeat_has_no_pickup() {
    let notes = sing(&[&[-0.5][..], &TUNE].concat(), 104.0, 0.0, 0.0);
    let placement = BeatTracker { starts_on_downbeat: true, ..BeatTracker::default() }.place(&notes);
    assert!((placement.bar_one().0 - 0.7).abs() < 0.01);
}

#[test]
fn three_four_and_six_eight_are_found_with_their_tempo_and_downbeat() {
    let waltz: &[&[f64]] = &[&[0.0, 2.0], &[0.0, 1.0, 2.0], &[0.0, 1.5, 2.0], &[0.0]];
    let jig: &[&[f64]] = &[&[0.0, 1.0, 1.5, 2.5], &[0.0, 0.5, 1.0, 1.5]];
    for (pattern, bpm, meter) in [
        (waltz, 90.0, "3/4"),
        (waltz, 132.0, "3/4"),
        (waltz, 170.0, "3/4"),
        (jig, 105.0, "6/8"),
        (jig, 150.0, "6/8"),
    ] {
        let notes = repeated(pattern, 3.0, 8, bpm, 0.7);
        // Without its first notes it starts with a pickup.
        for (notes, bar_one) in [(&notes[..], 0.7), (&notes[pattern[0].len() - 1..], 0.7 + 180.0 / bpm)] {
            let found = BeatTracker::default().likeliest_meter(notes);
            let placement = BeatTracker { meter: found, ..BeatTracker::default() }.place(notes);
            assert_eq!((found.to_string().as_str(), placement.bpm()), (meter, Bpm(bpm)));
            assert!((placement.bar_one().0 - bar_one).abs() < 0.03, "{meter} at {bpm}");
        }
    }
}

#[test]
fn a_waltz_keeps_its_tempo_beside_a_project_in_four() {
    let waltz: &[&[f64]] = &[&[0.0, 2.0], &[0.0, 1.0, 2.0], &[0.0, 1.5, 2.0], &[0.0]];
    for bpm in [90.0, 132.0, 170.0] {
        let beat = for_project(113.0).infer(&repeated(waltz, 3.0, 8, bpm, 0.7));
        assert_eq!(beat.on_grid.unwrap().bpm(), Bpm(bpm));
    }
}

#[test]
fn syncopation_swing_and_even_notes_stay_in_four() {
    let tresillo: &[&[f64]] = &[&[0.0, 1.5, 3.0]];
    let dotted: &[&[f64]] = &[&[0.0, 0.75, 1.5, 2.25, 3.0, 3.5]];
    let swung: &[&[f64]] = &[&[0.0, 2.0 / 3.0, 1.0, 5.0 / 3.0, 2.0, 3.0, 11.0 / 3.0]];
    for pattern in [RIFF, tresillo, dotted, swung, &[&[0.0, 1.0, 2.0, 3.0]]] {
        for (bars, bpm) in [(2, 90.0), (4, 100.0), (4, 140.0), (8, 120.0)] {
            let found = BeatTracker::default().likeliest_meter(&repeated(pattern, 4.0, bars, bpm, 0.7));
            assert_eq!(found, Meter::default(), "{bars} bars of {pattern:?} at {bpm}");
        }
    }
}
