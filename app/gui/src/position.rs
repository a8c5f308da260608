//! Positions and lengths as FL Studio shows them: bar, step and tick, such as 2:05:00.

use eframe::egui::DragValue;
use humroll_score::{Beats, Meter};

/// At FL's usual timebase of 96 to a beat.
const TICKS_PER_STEP: i64 = 24;
const TICKS_PER_BEAT: f64 = 96.0;

/// A position counts its bars and steps from 1, and a length from 0.
#[derive(Clone, Copy)]
pub(crate) enum Counted {
    FromZero = 0,
    FromOne = 1,
}

pub(crate) fn written(position: Beats, meter: Meter) -> String {
    format(position, meter, Counted::FromOne)
}

/// A field for a number of `beats`.
pub(crate) fn field(beats: &mut f64, meter: Meter, counted: Counted) -> DragValue<'_> {
    DragValue::new(beats)
        .speed(0.02)
        .custom_formatter(move |beats, _| format(Beats(beats), meter, counted))
        .custom_parser(move |text| Some(parse(text, meter, counted)?.0))
}

fn ticks(beats: Beats) -> i64 {
    (beats.0 * TICKS_PER_BEAT).round() as i64
}

fn format(beats: Beats, meter: Meter, counted: Counted) -> String {
    let first = counted as i64;
    let bar = ticks(beats).div_euclid(ticks(meter.bar()));
    let in_bar = ticks(beats).rem_euclid(ticks(meter.bar()));
    format!("{}:{:02}:{:02}", bar + first, in_bar / TICKS_PER_STEP + first, in_bar % TICKS_PER_STEP)
}

/// The step and the tick may be left out.
fn parse(text: &str, meter: Meter, counted: Counted) -> Option<Beats> {
    let first = counted as i64;
    let parts: Option<Vec<i64>> =
        text.split(':').map(|it| it.trim().parse::<i16>().ok().map(i64::from)).collect();
    let (bar, step, tick) = match parts?[..] {
        [bar] => (bar, first, 0),
        [bar, step] => (bar, step, 0),
        [bar, step, tick] => (bar, step, tick),
        _ => return None,
    };
    let ticks = (bar - first) * ticks(meter.bar()) + (step - first) * TICKS_PER_STEP + tick;
    Some(Beats(ticks as f64 / TICKS_PER_BEAT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_and_lengths_are_written_and_read_as_in_fl() {
        let waltz = Meter::checked(3, 4).unwrap();
        for (beats, meter, counted, text) in [
            (0.0, Meter::default(), Counted::FromOne, "1:01:00"),
            (5.125, Meter::default(), Counted::FromOne, "2:05:12"),
            (-1.0, Meter::default(), Counted::FromOne, "0:13:00"),
            (4.0, waltz, Counted::FromOne, "2:05:00"),
            (0.75, waltz, Counted::FromZero, "0:03:00"),
        ] {
            assert_eq!(format(Beats(beats), meter, counted), text);
            assert_eq!(parse(text, meter, counted), Some(Beats(beats)));
        }
        assert_eq!(parse(" 3 ", waltz, Counted::FromOne), Some(Beats(6.0)));
        for text in ["", "1.5", "1:2:3:4", "99999999999"] {
            assert_eq!(parse(text, waltz, Counted::FromOne), None);
        }
    }
}
