//! Setting a parameter by what the plugin shows. No function converts that, so the knob is turned until it shows.

use std::time::{Duration, Instant};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::call;

use super::quantity::Quantity;
use crate::{
    control::{Control, Plugin},
    transaction::{Change, PARAMETER_LAG, SETTLING_TIME, Transaction},
};

/// A value is verified within this share of the target, and the search ends within a tenth of that.
const TOLERANCE: f64 = 0.01;
/// FL stores a parameter in 65,536 steps.
const BISECTIONS: usize = 16;
/// While FL plays, the knob goes no further than this past the target.
const STRIDE: f64 = 1.0 / 16.0;
/// How far from an end a number is looked for, where the end itself shows a word such as Off.
const INSETS: [f64; 4] = [0.0, 0.001, 0.01, 0.1];
/// A selector is tried at this many places after its first.
const SELECTOR_STEPS: u8 = 32;

/// What turning a knob came to.
pub struct Turned {
    /// What the plugin showed before, and shows now.
    pub change: Change<String>,
    /// What it shows at either end, if both were tried.
    pub range: Option<[String; 2]>,
    /// Whether the target lies beyond an end.
    pub clamped: bool,
}

/// A position from 0 to 1, and what the plugin shows there.
#[derive(Clone)]
struct Reading {
    position: f64,
    text: String,
}

/// A reading whose text is a number in the target's unit.
#[derive(Clone, Copy)]
struct Point {
    position: f64,
    /// How far the value is above the target.
    excess: f64,
}

impl Point {
    fn straddles(self, other: Self) -> bool {
        self.excess.min(other.excess) <= 0.0 && self.excess.max(other.excess) >= 0.0
    }
}

struct Found {
    position: f64,
    range: Option<[String; 2]>,
    clamped: bool,
}

/// Turns parameter `number` until the plugin shows `target`, or as near as it comes. A failure puts it back.
pub fn turn_until_shown(
    fl: &mut Transaction<'_>,
    plugin: Plugin,
    number: i64,
    target: &str,
) -> Result<Turned> {
    let mut knob = Knob::read(fl, plugin, number)?;
    let start = knob.now.clone();
    let quantity = Quantity::parse(target);
    check_target(target, quantity.as_ref(), &start.text)?;
    let is_playing = knob.fl.get(Control::Playing)?.is_on();
    knob.fl.save_values([(knob.control(), start.position.into())])?;

    let found = match &quantity {
        Some(quantity) => knob.find_number(quantity, is_playing),
        None => knob.find_word(target, is_playing),
    };
    let found = found.and_then(|found| found.ok_or_else(|| knob.never_shown(target)));
    let left = knob.leave_at(found.as_ref().map_or(start.position, |found| found.position));
    let Found { range, clamped, .. } = found?;
    left?;

    let after = knob.now.text;
    let verified = match &quantity {
        Some(quantity) => {
            excess(&after, quantity).is_some_and(|excess| is_within(TOLERANCE, excess, quantity))
        }
        None => is_same_word(&after, target),
    };
    if !verified {
        let cause =
            if clamped { "is beyond the parameter's range" } else { "falls between two of its steps" };
        fl.warn(format!("{target} {cause}. The plugin shows {after}."));
    }
    Ok(Turned { change: Change::new(start.text, after, verified), range, clamped })
}

/// Refuses what can be seen to be wrong before the knob has moved.
fn check_target(target: &str, quantity: Option<&Quantity>, shown: &str) -> Result<()> {
    if target.trim().is_empty() {
        return Err(Error::bad_argument(
            "target",
            format!("Say what the plugin should show. It shows {shown:?}."),
        ));
    }
    if shown.trim().is_empty() {
        let reason = "The plugin shows no value for this parameter.";
        return Err(Error::unsupported(reason, "Set it from 0 to 1 with plugin_set_param."));
    }
    if quantity.zip(Quantity::parse(shown)).is_some_and(|(target, shown)| !target.fits(&shown)) {
        let message =
            format!("The plugin shows this parameter as {shown:?}. Give the target in that form and unit.");
        return Err(Error::bad_argument("target", message).with("shown", shown));
    }
    Ok(())
}

/// How far `text` is above `target`, if it is a number in that unit.
fn excess(text: &str, target: &Quantity) -> Option<f64> {
    let shown = Quantity::parse(text).filter(|shown| target.fits(shown))?;
    Some(shown.value - target.value)
}

fn is_within(share: f64, excess: f64, target: &Quantity) -> bool {
    excess.abs() <= share * target.value.abs()
}

fn is_same_word(shown: &str, target: &str) -> bool {
    shown.trim().to_lowercase() == target.trim().to_lowercase()
}

struct Knob<'r, 'a> {
    fl: &'r mut Transaction<'a>,
    plugin: Plugin,
    number: i64,
    now: Reading,
    /// Every reading so far, from the one at the start.
    seen: Vec<Reading>,
    /// The longest that the text has taken to follow a write.
    lag: Option<Duration>,
}

impl<'r, 'a> Knob<'r, 'a> {
    fn read(fl: &'r mut Transaction<'a>, plugin: Plugin, number: i64) -> Result<Self> {
        let position = fl.read_one(Control::Parameter(plugin, number).read())?;
        let now = Reading { position, text: text_of(fl, plugin, number)? };
        Ok(Self { fl, plugin, number, seen: vec![now.clone()], now, lag: None })
    }

    fn control(&self) -> Control {
        Control::Parameter(self.plugin, self.number)
    }

    /// The text may follow late, or stay as it is. Only the time that it has taken before tells the two apart.
    fn turn_to(&mut self, position: f64) -> Result<()> {
        if position == self.now.position {
            return Ok(());
        }
        self.fl.check_cancel()?;
        self.now.position = position;
        // Some plugins take a value only the second time.
        for _ in 0..2 {
            let write = self.control().write(&position.into());
            self.fl.cancellable(|fl| fl.execute(write))?;
        }
        let written = Instant::now();
        let patience = self.lag.map_or(PARAMETER_LAG, |lag| lag + SETTLING_TIME);
        let look = |fl: &mut Transaction<'a>| text_of(fl, self.plugin, self.number);
        let text = self.fl.read_back_within(patience, look, |text| *text != self.now.text)?;
        if text != self.now.text {
            self.lag = self.lag.max(Some(written.elapsed()));
        }
        self.now.text = text;
        self.seen.push(self.now.clone());
        Ok(())
    }

    /// Also after a cancel. It waits for the number too, which the next write saves as its old value.
    fn leave_at(&mut self, position: f64) -> Result<()> {
        let was_uncancellable = std::mem::replace(&mut self.fl.is_uncancellable, true);
        let left =
            self.turn_to(position).and_then(|()| self.fl.get_settled(self.control(), &position.into()));
        let text = left.and_then(|_| text_of(self.fl, self.plugin, self.number));
        self.fl.is_uncancellable = was_uncancellable;
        text.map(|text| self.now.text = text)
    }

    fn point_at(&mut self, position: f64, target: &Quantity) -> Result<Option<Point>> {
        self.turn_to(position)?;
        Ok(excess(&self.now.text, target).map(|excess| Point { position, excess }))
    }

    fn find_number(&mut self, target: &Quantity, is_playing: bool) -> Result<Option<Found>> {
        let (bracket, range) = if is_playing {
            (self.walk_towards(target)?, None)
        } else {
            let (low, low_text) = self.number_near_end(0.0, target)?;
            let (high, high_text) = self.number_near_end(1.0, target)?;
            (low.zip(high), Some([low_text, high_text]))
        };
        let Some((mut first, mut second)) = bracket else { return Ok(None) };
        let clamped = !first.straddles(second);
        for _ in 0..BISECTIONS {
            if clamped || [first, second].iter().any(|end| is_within(TOLERANCE / 10.0, end.excess, target)) {
                break;
            }
            let Some(middle) = self.point_at(first.position.midpoint(second.position), target)? else {
                break;
            };
            *(if middle.straddles(first) { &mut second } else { &mut first }) = middle;
        }

        // Of equals the earliest wins, so a knob that showed the target already stays where it was.
        let distance = |reading: &Reading| Some((reading.position, excess(&reading.text, target)?.abs()));
        let nearest =
            self.seen.iter().filter_map(distance).reduce(|best, it| if it.1 < best.1 { it } else { best });
        let is_stuck = self.lag.is_none() && self.seen.len() > 1;
        Ok(nearest.filter(|_| !is_stuck).map(|(position, _)| Found { position, range, clamped }))
    }

    /// Also gives the text of the very end.
    fn number_near_end(&mut self, end: f64, target: &Quantity) -> Result<(Option<Point>, String)> {
        self.turn_to(end)?;
        let text = self.now.text.clone();
        Ok((self.point_near(end, target)?, text))
    }

    fn point_near(&mut self, position: f64, target: &Quantity) -> Result<Option<Point>> {
        for inset in INSETS {
            if let Some(point) = self.point_at(position.clamp(inset, 1.0 - inset), target)? {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    /// Goes stride by stride until it has passed the target or reached an end, and gives the last two points.
    fn walk_towards(&mut self, target: &Quantity) -> Result<Option<(Point, Point)>> {
        let Some(mut here) = self.point_near(self.now.position, target)? else { return Ok(None) };
        // Most values rise with the knob. One that does not is found out after a stride.
        let mut stride = -STRIDE * here.excess.signum();
        let mut may_reverse = true;
        while here.excess != 0.0 {
            let next = self.point_near((here.position + stride).clamp(0.0, 1.0), target)?;
            match next.filter(|next| next.position != here.position) {
                Some(next) if next.straddles(here) => return Ok(Some((here, next))),
                Some(next) if next.excess.abs() <= here.excess.abs() => {
                    may_reverse &= next.excess == here.excess;
                    here = next;
                }
                _ if may_reverse => {
                    may_reverse = false;
                    stride = -stride;
                }
                _ => break,
            }
        }
        Ok(Some((here, here)))
    }

    fn find_word(&mut self, target: &str, is_playing: bool) -> Result<Option<Found>> {
        // A knob that shows numbers has words only at its ends.
        let positions: Vec<f64> = match Quantity::parse(&self.now.text) {
            Some(_) => vec![0.0, 1.0],
            None => (0..=SELECTOR_STEPS).map(|step| f64::from(step) / f64::from(SELECTOR_STEPS)).collect(),
        };
        for position in [self.now.position].into_iter().chain(positions) {
            // The top of such a knob can be loud.
            if is_playing && position > self.now.position && Quantity::parse(&self.now.text).is_some() {
                break;
            }
            self.turn_to(position)?;
            if is_same_word(&self.now.text, target) {
                return Ok(Some(Found { position, range: None, clamped: false }));
            }
        }
        Ok(None)
    }

    fn never_shown(&self, target: &str) -> Error {
        let mut texts: Vec<&str> = Vec::new();
        for reading in &self.seen {
            if !texts.contains(&reading.text.as_str()) {
                texts.push(&reading.text);
            }
        }
        if let [only] = texts[..] {
            let message = format!(
                "FL Studio took the writes, and the plugin still shows {only:?}. Try plugin_set_param, or set it in FL."
            );
            return Error::new(ErrorCode::NotApplied, message).with("verified", false);
        }
        let message =
            format!("The plugin never showed {target:?}, so the knob was put back. It showed {texts:?}.");
        Error::bad_argument("target", message).with("shown", texts)
    }
}

fn text_of(fl: &mut Transaction<'_>, Plugin { index, slot }: Plugin, number: i64) -> Result<String> {
    fl.read_one(call!("plugins.getParamValueString", number, index, slot))
}
