//! The three-band equaliser of a mixer track.

use humroll_error::{Error, Result};
use humroll_fl::{
    control::Control,
    transaction::{Change, Transaction},
};
use humroll_link::{EACH, call};
use serde::Deserialize;

use super::values::{WhichTrack, Written, written};
use crate::{
    declare::{arguments, results},
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

const LOWEST_HERTZ: f64 = 10.0;
const HIGHEST_HERTZ: f64 = 16_000.0;
const BANDS: i64 = 3;
/// Gains are given to four decimals, so that flat reads as 0.
const GAIN_STEPS: f64 = 1e4;
const SEARCH_STEPS: usize = 16;
/// The search ends this near to the frequency, which is about 3 cents.
const RELATIVE_TOLERANCE: f64 = 0.002;
const LEAST_TOLERANCE_HERTZ: f64 = 0.5;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([
        reads("mixer_get_eq", get, "Reads the three bands of a mixer track's own equaliser.")
            .flmcp("mixer.getEQ")
            .needs(Needs::Api(35)),
        writes(
            "mixer_set_eq_band",
            set,
            "Sets the gain, the frequency or both of one band of a mixer track's own equaliser.",
        )
        .flmcp("mixer.setEQBand")
        .needs(Needs::Api(35)),
    ])
}

arguments! {
    struct Setting {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// 0 is low, 1 middle and 2 high.
        #[schemars(range(min = 0, max = 2))]
        band: i64,
        /// 0 is flat; -1 and 1 are about 18 dB of cut and boost.
        #[schemars(range(min = -1, max = 1))]
        gain: Option<f64>,
        /// Up to 1, a share of the knob's travel. Otherwise hertz, from 10 to 16000.
        #[schemars(range(min = 0, max = 16_000))]
        frequency: Option<f64>,
    }
}

results! {
    #[derive(Clone, Copy, PartialEq, Deserialize)]
    struct Band {
        band: i64,
        /// From -1 to 1, where 0 is flat.
        gain: f64,
        gain_db: f64,
        /// From 0 to 1.
        frequency: f64,
        frequency_hz: f64,
        bandwidth: f64,
    }

    struct Bands {
        bands: Vec<Band>,
        band_count: i64,
    }
}

fn get(fl: &mut Transaction<'_>, WhichTrack { track }: WhichTrack) -> Result<Bands> {
    let columns = [
        call!("mixer.getEqGain", track, EACH, 0),
        call!("mixer.getEqGain", track, EACH, 1),
        call!("mixer.getEqFrequency", track, EACH, 0),
        call!("mixer.getEqFrequency", track, EACH, 1),
        call!("mixer.getEqBandwidth", track, EACH),
    ];
    let band_count = fl.read_one::<i64>(call!("mixer.getEqBandCount"))?.min(BANDS);
    // FL's own gain runs from 0 to 1.
    let centred =
        |band: Band| Band { gain: ((band.gain * 2.0 - 1.0) * GAIN_STEPS).round() / GAIN_STEPS, ..band };
    Ok(Bands {
        bands: fl.read_table(&columns, 0..band_count)?.into_iter().map(centred).collect(),
        band_count,
    })
}

fn set(
    fl: &mut Transaction<'_>,
    Setting { track, band, gain, frequency }: Setting,
) -> Result<Written<Bands>> {
    if gain.is_none() && frequency.is_none() {
        return Err(Error::bad_argument("gain", "Give a gain, a frequency or both."));
    }
    if frequency.is_some_and(|frequency| frequency > 1.0 && frequency < LOWEST_HERTZ) {
        return Err(Error::bad_argument("frequency", "Use 0 to 1, or 10 to 16000 hertz."));
    }
    let of_band = |bands: &Bands| bands.bands.get(band as usize).copied();
    let before = of_band(&get(fl, WhichTrack { track })?);
    let mut verified = match frequency {
        Some(hertz) if hertz > 1.0 => tune(fl, track, band, hertz)?,
        Some(share) => fl.set(Control::EqFrequency(track, band), share)?.verified,
        None => true,
    };
    if let Some(gain) = gain {
        verified &= fl.set(Control::EqGain(track, band), gain.midpoint(1.0))?.verified;
    }
    let now = get(fl, WhichTrack { track })?;
    written(fl.check_applied(Change::new(before, of_band(&now), verified), Ok(()))?, now)
}

/// FL takes only a share of the knob's travel, along an unpublished curve, so this searches for `wanted` hertz.
fn tune(fl: &mut Transaction<'_>, track: i64, band: i64, wanted: f64) -> Result<bool> {
    let knob = Control::EqFrequency(track, band);
    let hertz = call!("mixer.getEqFrequency", track, band, 1);
    let is_near =
        |seen: f64| (seen - wanted).abs() <= (wanted * RELATIVE_TOLERANCE).max(LEAST_TOLERANCE_HERTZ);
    let (share, mut seen): (f64, f64) = fl.read(&[knob.read(), hertz.clone()])?;
    if !is_near(seen) {
        fl.save_values([(knob, share.into())])?;
    }
    // Each end is a share, and its hertz.
    let mut low = (0.0, LOWEST_HERTZ);
    let mut high = (1.0, HIGHEST_HERTZ);
    for _ in 0..SEARCH_STEPS {
        if is_near(seen) {
            break;
        }
        let share =
            (low.0 + (high.0 - low.0) * (wanted / low.1).ln() / (high.1 / low.1).ln()).clamp(0.0, 1.0);
        fl.cancellable(|fl| fl.execute(call!("mixer.setEqFrequency", track, band, share)))?;
        seen = fl.read_back(|fl| fl.read_one(hertz.clone()), |now| *now != seen)?;
        *(if seen < wanted { &mut low } else { &mut high }) = (share, seen.max(1.0));
    }
    Ok(is_near(seen))
}
