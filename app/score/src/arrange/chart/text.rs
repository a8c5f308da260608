//! A chart as text: `Am F C G`, `i-VI-III-VII`, or with bar lines, `Am | F G | C`.

use std::fmt;

use super::{ChordChart, in_a_row};
use crate::{
    Beats, Key, Meter, Scale,
    arrange::Chord,
    generate::{GenerateError, Progression, checks},
};

const BAR_LINE: char = '|';
const FORMS: [&str; 3] = [
    "names such as Am F#m7 Bbmaj7 Dsus4 G7/B",
    "Roman numerals such as ii7 V7 Imaj7",
    "bar lines for several chords in a bar as in Am | F G",
];

impl ChordChart {
    /// Reads names or Roman numerals. Each lasts a bar, or where there are bar lines, an equal share of its bar.
    ///
    /// Without a key, names have their likeliest. Numerals are then in C major, or in C minor if one of them is `i`.
    pub fn parse(text: &str, key: Option<Key>, meter: Meter) -> Result<Self, GenerateError> {
        let is_minor_tonic = |symbol: &str| symbol.starts_with('i') && !symbol[1..].starts_with(['i', 'v']);
        let scale = if Progression::symbols(text).any(is_minor_tonic) { Scale::MINOR } else { Scale::MAJOR };
        let counted_in = key.unwrap_or(Key::new(0, scale));
        let of_numerals = |text: &str| {
            Progression::parse(text, counted_in.scale()).map(|it| Chord::all_in(&it, counted_in))
        };
        let chord = |symbol: &str| {
            let read = symbol.parse().ok().or_else(|| of_numerals(symbol).ok()?.pop());
            read.ok_or_else(|| GenerateError::unknown(symbol, "a chord", FORMS))
        };
        let chords_of = |text: &str| {
            of_numerals(text)
                .or_else(|_| Progression::symbols(text).map(chord).collect::<Result<Vec<_>, _>>())
        };

        let bars: Vec<Vec<Chord>> = if text.contains(BAR_LINE) {
            text.split(BAR_LINE).map(chords_of).collect::<Result<_, _>>()?
        } else {
            chords_of(text)?.into_iter().map(|chord| vec![chord]).collect()
        };
        let bars = bars.iter().filter(|chords| !chords.is_empty()).enumerate();
        let placed = bars.flat_map(|(bar, chords)| {
            in_a_row(chords, meter.bar() * bar as f64, meter.bar() / chords.len() as f64)
        });
        let has_numerals = Progression::symbols(text).any(|symbol| symbol.parse::<Chord>().is_err());
        let chart = Self::new(placed.collect(), key.or(has_numerals.then_some(counted_in)), meter);
        let chart = chart.ok_or_else(|| GenerateError::unknown(text, "a list of chords", FORMS))?;
        checks::room_for(chart.chords.len() as f64, chart.end())?;
        Ok(chart.with_repeats_tied())
    }

    /// `C C C G` in one bar is C for three beats.
    fn with_repeats_tied(mut self) -> Self {
        let bar = self.meter.bar();
        self.chords.dedup_by(|next, held| {
            let is_tied = next.chord == held.chord && bar_of(next.start, bar) == bar_of(held.start, bar);
            held.length += if is_tied { next.length } else { Beats(0.0) };
            is_tied
        });
        self
    }

    /// The chords of a bar, in as few equal shares as show its changes.
    fn shares_of(&self, bar: usize) -> Vec<Chord> {
        const MOST_SHARES: usize = 8;
        let length = self.meter.bar();
        let start = length * bar as f64;
        let from = self.chords.partition_point(|it| bar_of(it.start, length) < bar);
        let changes = self.chords[from..].iter().take_while(|it| bar_of(it.start, length) == bar);
        let shows_all = |&shares: &usize| {
            let mut places = changes.clone().map(|it| (it.start - start).0 / length.0 * shares as f64);
            places.all(|place| (place - place.round()).abs() < checks::ROUNDING_ERROR)
        };
        let shares = (1..MOST_SHARES).find(shows_all).unwrap_or(MOST_SHARES);
        (0..shares).map(|share| self.chord_at(start + length * (share as f64 / shares as f64))).collect()
    }
}

fn bar_of(position: Beats, bar: Beats) -> usize {
    (position.0 / bar.0 + checks::ROUNDING_ERROR) as usize
}

/// As [`ChordChart::parse`] reads it. A bar without a chord of its own has the one before.
impl fmt::Display for ChordChart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bars =
            Vec::from_iter((0..checks::steps_in(self.end(), self.meter.bar()) as usize).map(|bar| {
                Vec::from_iter(self.shares_of(bar).into_iter().map(|chord| chord.name_in(self.key)))
            }));
        let has_shared_bar = bars.iter().any(|names| names.len() > 1);
        let text = Vec::from_iter(bars.iter().map(|names| names.join(" ")));
        f.write_str(&text.join(if has_shared_bar { " | " } else { " " }))?;
        f.write_str(if has_shared_bar && bars.len() == 1 { " |" } else { "" })
    }
}
