//! The take being recorded: its curve and its notes as they are sung, and the count-in.

use eframe::egui::{Align2, FontId, Id, Role, Sense, Stroke, Ui, WidgetInfo};
use humroll_dsp::{FRAME_PERIOD, Frame, Pitch, Seconds, SungNote};
use humroll_score::{Beats, Bpm, KeyChoice, Note, NoteNumber, Placement, Sound};
use humroll_session::{LiveBeat, LiveTake};
use humroll_sketch::{Settings, Viewport};

use super::{
    live_loop::{bar_number, paint_passes},
    paint::paint_note,
    rows::Rows,
    shown::{Mark, ShownNote},
    surface::Surface,
};

const SHOWN: Seconds = Seconds(10.0);
/// The MIDI numbers in view until enough frames have a pitch: where most people hum.
const OPENING_RANGE: (f32, f32) = (48.0, 67.0);
const FEWEST_PITCHED_FRAMES: usize = 10;
/// The highest and the lowest pitch in so many are left out of the range, as they may be octave errors.
const FRAMES_PER_OUTLIER: usize = 50;
/// The waveform is scaled to at least this peak, so that the hiss before the first note stays small.
const EXPECTED_PEAK: f32 = 0.3;
const WAVEFORM_HEIGHT: f32 = 44.0;

pub(crate) fn live(ui: &Ui, take: &LiveTake, beat: Option<&LiveBeat>, settings: &Settings) {
    // Without a beat the ruler counts seconds, which at this tempo are beats.
    let placement = beat.map_or(Placement::new(Bpm(60.0), Seconds(0.0)), |beat| beat.placement.clone());
    let frames = &take.frames;
    let now = FRAME_PERIOD * take.frames.len() as f64;
    let end = (now + Seconds(1.0)).max(SHOWN);
    let recent = &frames[frames.len().saturating_sub((SHOWN.0 / FRAME_PERIOD.0) as usize)..];
    let glide = |name: &str, pitch: f32| Pitch(ui.animate_value_with_time(Id::unique(name), pitch, 0.4));
    let (low, high) = range(recent);
    let viewport = Viewport::new(
        placement.beats(end - SHOWN),
        placement.beats(end),
        glide("low", low),
        glide("high", high),
    );

    // Which drum a hit is takes the whole take to tell, and its pitch means nothing: only the waveform shows.
    let is_beatbox = settings.sound == Some(Sound::Drums);
    let mut surface = Surface::new(ui, viewport, Rows::Keys, false);
    if is_beatbox {
        surface.rect.min.x = surface.whole.left();
    }
    let response = ui.interact(surface.whole, Id::unique("live"), Sense::hover());
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Canvas, true, if is_beatbox { "Waveform" } else { "Piano roll" })
    });
    let painter = ui.painter().with_clip_rect(surface.rect);
    let palette = surface.palette;
    let key = if let Some(KeyChoice::Given(key)) = settings.key { Some(key) } else { None };
    if !is_beatbox {
        surface.paint_rows(&painter, key);
    }
    match beat {
        Some(beat) => surface.paint_bars(&painter, beat.meter),
        None => surface.paint_lines(&painter, Beats(1.0), palette.raised),
    }
    surface.paint_waveform(
        &painter,
        frames,
        &placement,
        recent.iter().map(|it| it.peak).fold(EXPECTED_PEAK, f32::max),
        if is_beatbox {
            surface.rect
        } else {
            surface.rect.with_min_y(surface.rect.bottom() - WAVEFORM_HEIGHT)
        },
    );
    if !is_beatbox {
        surface.paint_curve(&painter, frames, &placement, Stroke::new(2.0, palette.curve), |pitch| pitch);
    }
    for &SungNote { onset, offset, pitch, velocity, .. } in
        take.notes.iter().rev().take_while(|it| !is_beatbox && it.offset > end - SHOWN)
    {
        let start = placement.beats(onset);
        let midi = NoteNumber::nearest(pitch);
        let note = Note::new(start, placement.beats(offset) - start, midi, velocity);
        let colour = settings.colour.map_or(palette.accent, |colour| palette.shade(colour));
        paint_note(
            &painter,
            &surface,
            &ShownNote { id: None, note, mark: Mark::Plain, muted: false },
            false,
            colour,
        );
    }
    let x = surface.x_from_beats(placement.beats(now));
    painter.vline(x, surface.rect.y_range(), Stroke::new(1.5, palette.alert));
    match beat {
        Some(beat) => {
            paint_passes(ui, &surface, beat, placement.beats(now));
            surface.paint_edges(ui.painter(), beat.meter.bar(), |bar| bar_number(beat, bar).to_string());
        }
        None => surface
            .paint_edges(ui.painter(), Beats(1.0), |second| format!("{}:{:02}", second / 60, second % 60)),
    }
    if let Some(count) = beat.and_then(|beat| count(beat, placement.beats(now))) {
        let shown = painter.text(
            surface.rect.center(),
            Align2::CENTER_CENTER,
            count,
            FontId::proportional(120.0),
            palette.text,
        );
        let response = ui.interact(shown, Id::unique("count"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Count {count}")));
    }
}

/// Which count of the count-in it is, from 1.
fn count(beat: &LiveBeat, now: Beats) -> Option<u8> {
    let left = ((beat.count_in_end? - now).0 / beat.meter.count().0).ceil();
    (1.0..=f64::from(beat.meter.numerator)).contains(&left).then(|| beat.meter.numerator + 1 - left as u8)
}

/// The pitches to keep in view, in whole semitones and without the outliers, so that the rows hold still.
fn range(frames: &[Frame]) -> (f32, f32) {
    let mut pitches: Vec<f32> = frames.iter().filter_map(|frame| Some(frame.pitch?.0)).collect();
    if pitches.len() < FEWEST_PITCHED_FRAMES {
        return OPENING_RANGE;
    }
    pitches.sort_by(f32::total_cmp);
    let outliers = pitches.len() / FRAMES_PER_OUTLIER;
    (pitches[outliers].floor() - 1.0, pitches[pitches.len() - 1 - outliers].ceil() + 1.0)
}
