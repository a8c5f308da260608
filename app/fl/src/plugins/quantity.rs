//! A number with a unit, as a plugin shows it or a person types it.

/// Other spellings, each with the unit that it is compared in, and how many of those it is.
const SPELLINGS: [(&str, &str, f64); 16] = [
    ("khz", "hz", 1e3),
    ("k", "hz", 1e3),
    ("hertz", "hz", 1.0),
    ("s", MILLISECONDS, 1e3),
    ("sec", MILLISECONDS, 1e3),
    ("second", MILLISECONDS, 1e3),
    ("seconds", MILLISECONDS, 1e3),
    ("msec", MILLISECONDS, 1.0),
    ("us", MILLISECONDS, 1e-3),
    ("\u{b5}s", MILLISECONDS, 1e-3),
    ("dbfs", "db", 1.0),
    ("percent", "%", 1.0),
    ("st", "cents", 100.0),
    ("semitones", "cents", 100.0),
    ("ct", "cents", 1.0),
    (":1", "", 1.0),
];
const MILLISECONDS: &str = "ms";
/// Beyond any value of a plugin, and unlike infinity it has a distance from each.
const INFINITY: f64 = 1e9;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Quantity {
    pub(super) value: f64,
    /// In lower case. Empty for a bare number or a ratio.
    pub(super) unit: String,
}

impl Quantity {
    /// `None` unless `text` starts with a number, and has no other.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text: String = text.split_whitespace().collect();
        let text = text.to_lowercase().replace('\u{2212}', "-").replace('\u{221e}', "inf");
        let (sign, text) = match text.strip_prefix('-') {
            Some(rest) => (-1.0, rest),
            None => (1.0, text.strip_prefix('+').unwrap_or(&text)),
        };
        let (number, unit) = match text.strip_prefix("inf").filter(|rest| ["", "db", ":1"].contains(rest)) {
            Some(unit) => (INFINITY, unit),
            None => {
                let end =
                    text.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(text.len());
                (with_point(&text[..end]).parse().ok()?, &text[end..])
            }
        };
        let (unit, scale) =
            SPELLINGS.iter().find(|(spelling, ..)| *spelling == unit).map_or((unit, 1.0), |it| (it.1, it.2));
        // Such as the note value 1/8, which is one of a selector's words.
        let has_second_number = unit.contains(|c: char| c.is_ascii_digit());
        (!has_second_number).then(|| Self { value: sign * number * scale, unit: unit.to_owned() })
    }

    /// Plugins often show infinity without its unit.
    fn is_infinite(&self) -> bool {
        self.value.abs() == INFINITY
    }

    /// Whether it can be compared with what a plugin has `shown`. A bare time could be seconds or milliseconds.
    pub(super) fn fits(&self, shown: &Self) -> bool {
        self.unit == shown.unit || shown.is_infinite() || (self.unit.is_empty() && shown.unit != MILLISECONDS)
    }
}

/// A comma is a decimal point, unless it groups thousands.
fn with_point(digits: &str) -> String {
    let groups = |(whole, rest): (&str, &str)| rest.len() == 3 && !whole.is_empty() && whole != "0";
    let is_grouped = digits.contains('.') || digits.split_once(',').is_some_and(groups);
    digits.replace(',', if is_grouped { "" } else { "." })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_however_it_is_spelled() {
        let spellings = [
            ("2.5 kHz", 2500.0, "hz"),
            ("2,5k", 2500.0, "hz"),
            ("2,500 Hz", 2500.0, "hz"),
            ("0,125 s", 125.0, "ms"),
            (" \u{2212}6dB", -6.0, "db"),
            ("+.5 dB", 0.5, "db"),
            ("-INF dB", -INFINITY, "db"),
            ("-\u{221e}", -INFINITY, ""),
            ("4.0 : 1", 4.0, ""),
            ("30 %", 30.0, "%"),
            ("-2 st", -200.0, "cents"),
        ];
        for (text, value, unit) in spellings {
            assert_eq!(Quantity::parse(text), Some(Quantity { value, unit: unit.to_owned() }), "{text}");
        }
        for word in ["", "Off", "Infrared", "1/8", "C4", "-", "1.2.3", "nan", "1e9"] {
            assert_eq!(Quantity::parse(word), None, "{word}");
        }
    }
}
