use super::*;
use crate::{
    Meter, Scale,
    arrange::testing::{chart, pitches},
    generate::Progression,
    slides::{rendered, slides_over},
};

fn from(lowest: i64) -> Register {
    Register::From(NoteNumber::saturating(lowest))
}

fn line(chords: &str, style: BassStyle, register: Register) -> Vec<Note> {
    Bassline::new(style, register).under(&chart(chords)).unwrap()
}

fn starts(notes: &[Note]) -> Vec<f64> {
    notes.iter().map(|note| note.start.0).collect()
}

#[test]
fn roots_are_reached_downward_as_well_as_upward_and_a_slash_chord_has_its_own() {
    assert_eq!(pitches(&line("C G Am F", BassStyle::Root, from(28))), [36, 31, 33, 29]);
    assert_eq!(pitches(&line("C G/B Am F", BassStyle::Root, from(28))), [36, 35, 33, 29]);
    assert_eq!(pitches(&line("C F G C", BassStyle::Root, from(40))), [48, 53, 55, 48]);
}

#[test]
fn a_walk_goes_up_from_a_low_root_and_down_from_a_high_one() {
    assert_eq!(pitches(&line("C F", BassStyle::Walking, from(28))), [36, 40, 43, 40, 41, 36, 33, 35]);
}

#[test]
fn with_roots_from_a_tonic_the_four_old_styles_are_those_of_flmcp() {
    let line = |style| line("i-VII-VI-V", style, Register::RootsFrom(NoteNumber::saturating(36)));
    assert_eq!(pitches(&line(BassStyle::Root)), [36, 46, 44, 43]);
    assert_eq!(pitches(&line(BassStyle::Octaves)), [36, 48, 46, 58, 44, 56, 43, 55]);
    let walk = [36, 39, 43, 44, 46, 50, 53, 46, 44, 48, 51, 44, 43, 47, 50, 38];
    assert_eq!(pitches(&line(BassStyle::Walking)), walk);
    assert_eq!(pitches(&line(BassStyle::Eighths))[6..10], [36, 36, 46, 46]);
}

#[test]
fn eighths_stop_at_the_change_and_at_the_limit() {
    let eighths = |length| {
        let progression = Progression::parse("i-VII-VI-V", Scale::MINOR)?;
        let chart =
            ChordChart::of_progression(&progression, "Cm".parse().unwrap(), Meter::default(), length)?;
        Bassline::new(BassStyle::Eighths, from(28)).under(&chart)
    };
    let short = eighths(Beats(1.25)).unwrap();
    assert_eq!((starts(&short[..4]), short[2].length), (vec![0.0, 0.5, 1.0, 1.25], Beats(0.25)));
    assert_eq!(eighths(Beats(20_000.0)).unwrap_err().valid, ["at most 100000 notes"]);
    assert!(Bassline::new(BassStyle::Root, from(120)).under(&chart("C")).is_err());
}

#[test]
fn every_style_is_one_voice_in_its_register_that_opens_each_chord_on_its_root() {
    let meters = ["4/4", "3/4", "6/8", "5/4", "7/8"].map(|it| it.parse::<Meter>().unwrap());
    for (seed, (lowest, meter)) in (0..135).zip((21..48).cycle().zip(meters.into_iter().cycle())) {
        let chart =
            ChordChart::parse("C | Bdim | Am G | F | Em | Dm G7/B | C | E | Am | D", None, meter).unwrap();
        for &style in BassStyle::ALL {
            let notes = Bassline { seed, ..Bassline::new(style, from(lowest)) }.under(&chart).unwrap();
            let case = format!("{style:?} in {meter}, seed {seed}");
            assert!(notes.windows(2).all(|it| (it[0].end() - it[1].start).0 < 1e-9), "{case}");
            for placed in chart.chords() {
                let own = Vec::from_iter(notes.iter().filter(|note| placed.covers(note.start)));
                assert_eq!(own[0].midi.pitch_class(), placed.chord.bass(), "{case}");
                // Only the note that leads into the next chord may be outside this one.
                assert!(own[..own.len() - 1].iter().all(|it| placed.chord.contains(it.midi)), "{case}");
                for pitch in own.iter().map(|note| i64::from(note.midi.get())) {
                    assert!((lowest..=lowest + HIGHEST_NOTE).contains(&pitch), "{case}");
                    assert!(chart.degrees_over(placed.chord).has(pitch), "{case}");
                }
            }
        }
    }
}

#[test]
fn a_groove_repeats_its_figure_turns_round_in_the_fourth_bar_and_steps_into_each_root() {
    for seed in 0..50 {
        let bassline = Bassline { seed, ..Bassline::new(BassStyle::Groove, from(28)) };
        let notes = bassline.under(&chart("Am F C G")).unwrap();
        let bars =
            Vec::from_iter(notes.chunk_by(|a, b| (a.start.0 / 4.0).floor() == (b.start.0 / 4.0).floor()));
        let figure = |bar: usize| Vec::from_iter(bars[bar].iter().map(|it| (it.start.0 % 4.0, it.length)));
        assert!(figure(0) == figure(1) && figure(0) == figure(2) && figure(0) != figure(3), "seed {seed}");
        let step = |pair: &[&[Note]]| pair[0][pair[0].len() - 1].midi.get().abs_diff(pair[1][0].midi.get());
        assert!(bars.windows(2).all(|pair| (1..=2).contains(&step(pair))), "seed {seed}");
    }
}

#[test]
fn locked_to_the_kick_it_plays_on_each_kick_and_nowhere_else() {
    let locked = |style, chords, kicks: &[f64]| {
        let kicks = kicks.iter().copied().map(Beats).collect();
        Bassline { kicks, ..Bassline::new(style, from(28)) }.under(&chart(chords)).unwrap()
    };
    for &style in BassStyle::ALL {
        let notes = locked(style, "Am F", &[2.5, 0.0, 1.79]);
        assert_eq!(starts(&notes), [0.0, 1.79, 2.5, 4.0, 5.79, 6.5], "{style:?}");
        assert_eq!(([notes[0].midi.get(), notes[3].midi.get()], notes[2].end()), ([33, 29], Beats(4.0)));
    }
    // A kick that is a little early has the new chord, a roll is one note, and a chord without a kick is still heard.
    let notes = locked(BassStyle::Root, "Am | F G", &[0.0, 0.125, 3.95, 4.5]);
    assert_eq!((starts(&notes), pitches(&notes)), (vec![0.0, 3.95, 4.5, 6.0], vec![33, 29, 29, 31]));
    assert_eq!(notes[0].end(), Beats(3.95));
}

#[test]
fn a_slide_bends_the_end_of_one_note_to_the_pitch_of_the_next() {
    for (&style, seed) in BassStyle::ALL.iter().cycle().zip(0..36) {
        let bassline = Bassline { slides: true, seed, ..Bassline::new(style, from(28)) };
        let notes = bassline.under(&chart("Am F C G")).unwrap();
        let slides = Vec::from_iter(notes.iter().filter(|note| note.slide));
        assert!(slides.len() >= 3, "{style:?}");
        for slide in &slides {
            let under = Vec::from_iter(notes.iter().filter(|note| slides_over(slide, note)));
            assert!(under.len() == 1 && under[0].start < slide.start && under[0].velocity == slide.velocity);
            assert!(notes.iter().any(|next| (next.start, next.midi) == (slide.end(), slide.midi)));
        }
        assert_eq!(rendered(&notes).iter().filter(|note| note.curve.is_some()).count(), slides.len());
    }
}

#[test]
fn a_bass_follows_a_change_of_chord() {
    let [old, new] = ["G", "Em"].map(|name| name.parse::<Chord>().unwrap());
    let followed = [31, 35, 38, 33].map(|midi| old.bass_note_for(NoteNumber::saturating(midi), new).get());
    assert_eq!(followed, [28, 31, 35, 33]);
}
