//! The numbers of a Note FX knob as a musician reads and types them: C5, 60%, 3/16, a 3rd up.

use eframe::egui::DragValue;
use humroll_score::NoteNumber;
use humroll_sketch::Unit;

const BEATS_IN_A_WHOLE_NOTE: f64 = 4.0;
/// A time that is no multiple of a 64th note is shown in beats.
const NOTE_VALUES: [f64; 7] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];

pub(crate) fn in_unit(field: DragValue<'_>, unit: Unit) -> DragValue<'_> {
    field.custom_formatter(move |number, _| written(number, unit)).custom_parser(move |text| read(text, unit))
}

/// What a slider moves by, or 0 if that is free. A time that starts at a 32nd note or more goes in those.
pub(crate) fn slider_step(unit: Unit, least: f64) -> f64 {
    let [coarse, fine] = [32.0, 64.0].map(|value| BEATS_IN_A_WHOLE_NOTE / value);
    match unit {
        Unit::Beats if least > 0.0 && least % fine == 0.0 => least.min(coarse),
        Unit::Beats | Unit::Share => 0.0,
        Unit::Note | Unit::Semitones | Unit::ScaleSteps => 1.0,
    }
}

fn written(number: f64, unit: Unit) -> String {
    match unit {
        Unit::Note => NoteNumber::saturating(number.round() as i64).to_string(),
        Unit::Share => format!("{:.0}%", number * 100.0),
        Unit::Semitones => format!("{number:+.0} st"),
        Unit::ScaleSteps => interval(number.round() as i32),
        Unit::Beats => {
            let count = |value: f64| number / BEATS_IN_A_WHOLE_NOTE * value;
            match NOTE_VALUES.into_iter().find(|&value| number > 0.0 && count(value).fract() == 0.0) {
                Some(value) => format!("{}/{value}", count(value)),
                None => format!("{number:.2} beat"),
            }
        }
    }
}

fn interval(steps: i32) -> String {
    let direction = if steps < 0 { "down" } else { "up" };
    match steps.unsigned_abs().saturating_add(1) {
        1 => "Unison".to_owned(),
        2 => format!("2nd {direction}"),
        3 => format!("3rd {direction}"),
        8 => format!("Oct. {direction}"),
        size => format!("{size}th {direction}"),
    }
}

fn read(text: &str, unit: Unit) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let number =
        |text: &str| text.trim_end_matches(|it: char| !it.is_ascii_digit()).trim().parse::<f64>().ok();
    let named = |range: std::ops::Range<i32>| {
        range.map(f64::from).find(|&it| written(it, unit).to_lowercase() == text)
    };
    match unit {
        Unit::Note => named(0..128).or_else(|| text.parse().ok()),
        Unit::Share => Some(number(&text)? / 100.0),
        Unit::Semitones => number(&text),
        Unit::ScaleSteps => named(-7..8).or_else(|| {
            let size = number(&text)?;
            let is_down = size < 0.0 || text.ends_with("down");
            Some((size.abs() - 1.0).max(0.0) * if is_down { -1.0 } else { 1.0 })
        }),
        Unit::Beats => match text.split_once('/') {
            Some((count, value)) => Some(BEATS_IN_A_WHOLE_NOTE * number(count)? / number(value)?),
            None => number(&text),
        },
    }
    .filter(|it| it.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unit_reads_what_it_writes() {
        for (number, unit, text) in [
            (48.0, Unit::Note, "C4"),
            (0.6, Unit::Share, "60%"),
            (0.75, Unit::Beats, "3/16"),
            (1.0, Unit::Beats, "1/4"),
            (0.06, Unit::Beats, "0.06 beat"),
            (-5.0, Unit::Semitones, "-5 st"),
            (2.0, Unit::ScaleSteps, "3rd up"),
            (-7.0, Unit::ScaleSteps, "Oct. down"),
            (-9.0, Unit::ScaleSteps, "10th down"),
        ] {
            assert_eq!((written(number, unit).as_str(), read(text, unit)), (text, Some(number)));
        }
        assert_eq!(read("5", Unit::ScaleSteps), Some(4.0));
        assert_eq!([read("1/0", Unit::Beats), read("loud", Unit::Share)], [None, None]);
    }
}
