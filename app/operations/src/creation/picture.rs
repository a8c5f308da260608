//! A lane as a picture, drawn without a display.

use std::ops::Range;

use humroll_dsp::{FRAME_PERIOD, Pitch};
use humroll_score::{Beats, NoteNumber};
use humroll_session::Screenshot;
use humroll_sketch::{Lane, Viewport};

type Rgb = [u8; 3];

const MARGIN: Rgb = [18, 20, 24];
const ROW: Rgb = [26, 29, 35];
const ROW_IN_KEY: Rgb = [37, 41, 49];
const COUNT_LINE: Rgb = [52, 57, 67];
const BAR_LINE: Rgb = [104, 112, 126];
const FIGURE: Rgb = [176, 183, 194];
const NOTE: Rgb = [245, 170, 60];
const MADE_NOTE: Rgb = [70, 200, 190];
const MUTED_NOTE: Rgb = [92, 98, 110];
const SLIDE: Rgb = [190, 140, 255];
const CURVE: Rgb = [240, 243, 248];

/// The brightness of a note without velocity, which still stands out from its row.
const SOFTEST_SHADE: f32 = 0.55;

/// The margins, in pixels, that hold the MIDI numbers and the bars' numbers.
const LEFT: f32 = 30.0;
const TOP: f32 = 16.0;
/// Lines and numbers are at least this many pixels apart.
const LEAST_GAP: f32 = 11.0;

/// The digits and a minus sign, each as five rows of three dots.
const FIGURES: [u16; 11] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717, 0o00700];
const MINUS: usize = 10;
const COLUMNS: usize = 3;
const DOTS: usize = 5 * COLUMNS;
/// Its width in pixels.
const DOT: f32 = 2.0;

pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pixels: Vec<Rgb>,
}

impl Picture {
    pub(crate) fn of_screenshot(Screenshot { size: [width, height], rgba }: &Screenshot) -> Self {
        let mut pixels =
            Vec::from_iter(rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]));
        let width = *width.max(&1);
        let height = *height.max(&1);
        pixels.resize(width * height, MARGIN);
        Self { width, height, pixels }
    }

    /// The piano roll of `span`: sung notes in amber, those that steps have made in teal, slides in violet, and the
    /// pitch as sung.
    pub(crate) fn of_lane(lane: &Lane, span: &Range<Beats>, [width, height]: [usize; 2]) -> Self {
        let notes =
            lane.shown().notes.iter().filter(|it| it.note.start < span.end && it.note.end() > span.start);
        let pitches = notes.clone().map(|it| it.note.midi);
        let [low, high] =
            [pitches.clone().min(), pitches.max()].map(|it| it.map_or(Pitch(60.0), Pitch::from));
        let picture = Self { width, height, pixels: vec![ROW; width * height] };
        let mut roll = Roll { picture, view: Viewport::new(span.start, span.end, low, high) };
        roll.rows(lane);
        roll.lines(lane);
        for it in notes {
            let colour = if it.muted {
                MUTED_NOTE
            } else if it.note.slide {
                SLIDE
            } else if it.is_generated() {
                MADE_NOTE
            } else {
                NOTE
            };
            let shade = colour.map(|part| {
                (f32::from(part) * (SOFTEST_SHADE + (1.0 - SOFTEST_SHADE) * it.note.velocity)) as u8
            });
            let start = roll.x(it.note.start).max(LEFT);
            let row = roll.row(it.note.midi);
            let end = (roll.x(it.note.end()) - 1.0).max(start + 1.0);
            roll.picture.fill(start..end, row.start..(row.end - 1.0).max(row.start + 1.0), shade);
        }
        roll.curve(lane);
        roll.margins(lane);
        roll.picture
    }

    fn fill(&mut self, across: Range<f32>, down: Range<f32>, colour: Rgb) {
        let within = |range: Range<f32>, most: usize| {
            [range.start, range.end].map(|it| (it.round() as usize).min(most))
        };
        let [left, right] = within(across, self.width);
        let [top, bottom] = within(down, self.height);
        for row in top..bottom {
            self.pixels[row * self.width..][left..right.max(left)].fill(colour);
        }
    }

    fn write(&mut self, number: i64, left: f32, top: f32) {
        for (place, figure) in number.to_string().chars().enumerate() {
            let dots = FIGURES[figure.to_digit(10).map_or(MINUS, |digit| digit as usize)];
            for dot in (0..DOTS).filter(|dot| dots >> (DOTS - 1 - dot) & 1 == 1) {
                let x = left + DOT * ((COLUMNS + 1) * place + dot % COLUMNS) as f32;
                let y = top + DOT * (dot / COLUMNS) as f32;
                self.fill(x..x + DOT, y..y + DOT, FIGURE);
            }
        }
    }

    pub(crate) fn to_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written =
            encoder.write_header().and_then(|mut png| png.write_image_data(self.pixels.as_flattened()));
        written.expect("it has as many pixels as its size says");
        file
    }
}

struct Roll {
    picture: Picture,
    view: Viewport,
}

impl Roll {
    fn x(&self, position: Beats) -> f32 {
        LEFT + self.view.x_from_beats(position) * (self.picture.width as f32 - LEFT)
    }

    fn y(&self, pitch: Pitch) -> f32 {
        TOP + self.view.y_from_pitch(pitch) * (self.picture.height as f32 - TOP)
    }

    fn row(&self, note: NoteNumber) -> Range<f32> {
        let Pitch(middle) = note.into();
        self.y(Pitch(middle + 0.5))..self.y(Pitch(middle - 0.5))
    }

    /// The multiples of `step` that are in view, thinned until they are `gap` pixels apart.
    fn every(&self, step: Beats, gap: f32) -> impl Iterator<Item = (i64, f32)> + use<> {
        let origin = self.x(Beats(0.0));
        let apart = self.x(step) - self.x(Beats(0.0));
        let stride = ((gap / apart).ceil() as u32).next_power_of_two();
        let [first, last] = [0.0, 1.0].map(|x| (self.view.beats_from_x(x).0 / step.0).ceil() as i64);
        let counts = (first..last).filter(move |count| count % i64::from(stride) == 0);
        counts.map(move |count| (count, (origin + apart * count as f32).round()))
    }

    fn rows(&mut self, lane: &Lane) {
        let key = lane.key();
        for note in
            (0..128).map(NoteNumber::saturating).filter(|&note| key.is_some_and(|key| key.contains(note)))
        {
            let row = self.row(note);
            self.picture.fill(LEFT..f32::MAX, row.start..row.end - 1.0, ROW_IN_KEY);
        }
    }

    fn lines(&mut self, lane: &Lane) {
        for (step, colour) in [(lane.phrase.meter.count(), COUNT_LINE), (lane.phrase.meter.bar(), BAR_LINE)] {
            for (_, x) in self.every(step, LEAST_GAP) {
                self.picture.fill(x..x + 1.0, TOP..f32::MAX, colour);
            }
        }
    }

    fn curve(&mut self, lane: &Lane) {
        let phrase = lane.shown();
        let frames =
            phrase.pitch_track.iter().filter(|_| phrase.one_voice).flat_map(|analysis| analysis.frames());
        for (pitch, place) in
            frames.zip(0..).filter_map(|(frame, place)| Some((frame.pitch?, f64::from(place))))
        {
            let position = phrase.placement.beats(FRAME_PERIOD * place);
            let wrapped = phrase.wrapped.as_ref().filter(|span| span.contains(&(position + span.end)));
            let x = self.x(position + wrapped.map_or(Beats(0.0), |span| span.end));
            let y = self.y(phrase.pitch_in_lane(pitch));
            self.picture.fill(x..x + 1.5, y..y + 1.0, CURVE);
        }
    }

    fn margins(&mut self, lane: &Lane) {
        self.picture.fill(0.0..LEFT, 0.0..f32::MAX, MARGIN);
        for note in (0..128).map(NoteNumber::saturating) {
            let row = self.row(note);
            if row.end - row.start >= LEAST_GAP || note.get() % 12 == 0 {
                self.picture.write(note.get().into(), 4.0, (row.start + row.end - 5.0 * DOT).round() / 2.0);
            }
        }
        self.picture.fill(0.0..f32::MAX, 0.0..TOP, MARGIN);
        for (bar, x) in self.every(lane.phrase.meter.bar(), 4.0 * LEAST_GAP) {
            self.picture.write(bar + 1, x + 2.0, 3.0);
        }
    }
}
