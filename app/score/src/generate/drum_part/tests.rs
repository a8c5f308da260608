use super::*;

const PLAIN: Feel = Feel { swing: 0.0, ghosts: 0.0, rolls: 0.0 };

fn part(style: DrumStyle, feel: Feel, seed: u64) -> DrumPart {
    let kit = DrumVoice::ALL.to_vec();
    DrumPart { groove: style.into(), meter: Meter::default(), bars: 4, feel, fill_every: 0, kit, seed }
}

fn cases() -> impl Iterator<Item = (DrumStyle, u64)> {
    DrumStyle::ALL.iter().copied().cycle().zip(0..160)
}

fn starts(part: &DrumPart, drums: &[DrumVoice]) -> Vec<f64> {
    part.hits().unwrap().iter().filter(|(voice, _)| drums.contains(voice)).map(|(_, it)| it.start.0).collect()
}

/// The hits of `part` that its plain groove lacks.
fn added(part: &DrumPart) -> Vec<(DrumVoice, Note)> {
    let plain = DrumPart { feel: PLAIN, fill_every: 0, ..part.clone() };
    let is_new = |(voice, note): &(DrumVoice, Note)| !starts(&plain, &[*voice]).contains(&note.start.0);
    part.hits().unwrap().into_iter().filter(is_new).collect()
}

#[test]
fn with_nothing_added_it_is_the_named_groove() {
    for &style in DrumStyle::ALL {
        let notes = Vec::from_iter(part(style, PLAIN, 0).hits().unwrap().into_iter().map(|(_, note)| note));
        assert_eq!(notes, Groove::from(style).notes(Beats(0.25), 4, &[].into()).unwrap());
    }
}

#[test]
fn a_styles_own_feel_keeps_its_kicks_and_its_backbeat() {
    for (style, seed) in cases() {
        let played = DrumPart { fill_every: 4, ..part(style, style.feel(), seed) };
        for drum in [Kick, Snare, Clap] {
            let on_beats = starts(&part(style, PLAIN, 0), &[drum]).into_iter().filter(|it| it.fract() == 0.0);
            assert!(on_beats.into_iter().all(|start| starts(&played, &[drum]).contains(&start)), "{style:?}");
        }
    }
}

#[test]
fn swing_delays_every_second_note_and_no_beat() {
    let swung = |style, swing| starts(&part(style, Feel { swing, ..PLAIN }, 0), &[ClosedHat]);
    let in_ticks = |starts: &[f64]| Vec::from_iter(starts.iter().map(|start| (start * 96.0).round()));
    assert_eq!(in_ticks(&swung(DrumStyle::House, 1.0)[..3]), [0.0, 80.0, 96.0]);
    assert_eq!(in_ticks(&swung(DrumStyle::House, 0.5)[..3]), [0.0, 76.0, 96.0]);
    assert_eq!(in_ticks(&swung(DrumStyle::Rock, 1.0)[..3]), [0.0, 64.0, 96.0]);
}

#[test]
fn ghost_notes_are_soft_snares_between_the_beats_and_grow_with_the_amount() {
    let mut counts = [0, 0];
    for (style, seed) in cases() {
        for (count, ghosts) in counts.iter_mut().zip([0.1, 1.0]) {
            let added = added(&part(style, Feel { ghosts, ..PLAIN }, seed));
            let is_ghost = |(voice, note): &(_, Note)| {
                *voice == Snare && note.velocity < 0.35 && note.start.0 % 0.5 > 0.0
            };
            assert!(added.len() >= 4 && added.iter().all(is_ghost), "{style:?}");
            *count += added.len();
        }
    }
    assert!(counts[1] > 2 * counts[0], "{counts:?}");
}

#[test]
fn rolls_are_faster_than_sixteenths_and_only_on_the_hats() {
    for (style, seed) in cases() {
        let rolled = part(style, Feel { rolls: 0.3, ..PLAIN }, seed);
        assert!(added(&rolled).iter().all(|(voice, _)| matches!(voice, ClosedHat | Ride)));
        let hats = starts(&rolled, &[ClosedHat, Ride]);
        for bar in [1.0, 3.0] {
            assert!(
                hats.windows(2).any(|it| (it[0] / 4.0).floor() == bar && it[1] - it[0] < 0.2),
                "{style:?}"
            );
        }
    }
}

#[test]
fn a_fill_ends_every_fourth_bar_and_the_eighth_has_a_longer_one() {
    for (style, seed) in cases() {
        let filled = DrumPart { bars: 8, fill_every: 4, ..part(style, PLAIN, seed) };
        let spans = [15.0..16.0, 30.0..32.0];
        let is_in_fill = |start: &f64| spans.iter().any(|span| span.contains(start));
        assert!(added(&filled).iter().all(|(_, note)| is_in_fill(&note.start.0)));
        assert!(!starts(&filled, &[ClosedHat, OpenHat, Ride]).iter().any(is_in_fill));
        let hits = starts(&filled, &[Snare, Tom]);
        let [short, long] = spans.clone().map(|span| hits.iter().filter(|it| span.contains(it)).count());
        assert!(short >= 3 && long >= 6, "{style:?}");
    }
}

#[test]
fn a_missing_drum_has_a_stand_in() {
    let small = |style| DrumPart { kit: vec![Kick, Snare, ClosedHat], ..part(style, PLAIN, 0) };
    assert_eq!(starts(&small(DrumStyle::House), &[Snare])[..2], [1.0, 3.0]);
    assert_eq!(starts(&small(DrumStyle::Trap), &[Snare])[..2], [2.0, 6.0]);
    assert_eq!(starts(&small(DrumStyle::AmenBreak), &[ClosedHat]).len(), 32);
}

#[test]
fn in_any_meter_the_hits_of_a_drum_follow_each_other_within_the_bars() {
    let meters = ["4/4", "3/4", "6/8", "7/8", "5/4", "12/8", "1/16"].map(|it| it.parse::<Meter>().unwrap());
    for ((style, seed), meter) in cases().zip(meters.into_iter().cycle()) {
        let feel = Feel { swing: 1.0, ghosts: 1.0, rolls: 1.0 };
        let hits = DrumPart { meter, fill_every: 1, ..part(style, feel, seed) }.hits().unwrap();
        for (index, (voice, note)) in hits.iter().enumerate() {
            let next = hits[index + 1..].iter().find(|(other, _)| other == voice);
            let room = next.map_or(meter.bar() * 4.0, |(_, next)| next.start) - note.end();
            assert!(note.check().is_ok() && room.0 > -1e-9, "{style:?} in {meter}: {note:?}");
        }
    }
    let jig = DrumPart { meter: meters[2], bars: 1, ..part(DrumStyle::Rock, PLAIN, 0) };
    assert_eq!((starts(&jig, &[Snare]), starts(&jig, &[ClosedHat])), (vec![1.5], vec![0.0, 1.0, 1.5, 2.5]));
}

#[test]
fn what_cannot_be_played_is_refused() {
    let good = || part(DrumStyle::Trap, PLAIN, 0);
    assert!([0, 50_000].iter().all(|&bars| DrumPart { bars, ..good() }.hits().is_err()));
    assert!(DrumPart { feel: Feel { swing: f64::NAN, ..PLAIN }, ..good() }.hits().is_err());
}
