//! The faults of level. Their fixes are worked out together, so that no track is turned down twice for one cause.

use std::collections::BTreeMap;

use humroll_fl::mixer::{MASTER, Mixer, Peak, Track, decibels, gain};
use serde_json::json;

use super::{
    finding::{Fault, Finding, Severity, label},
    setup::is_fed,
};

/// An encoder or a converter can clip what peaks above this, between samples.
const MASTER_CEILING_DB: f64 = -1.0;
/// FL's inserts do not clip, but the plugins that they feed can.
const INSERT_CEILING_DB: f64 = 0.0;
/// A track that is over its ceiling is brought down to peak here.
const TARGET_PEAK_DB: f64 = -3.0;
const HIGHEST_FADER_DB: f64 = 3.0;
const FIX_STEPS_PER_DB: f64 = 10.0;

/// A track after the fixes.
#[derive(Clone, Copy)]
struct Planned {
    fader_db: f64,
    /// By how much its peak changes, through its own fader and those before it.
    change_db: f64,
}

struct Plan<'a> {
    mixer: &'a Mixer,
    /// Empty if the levels were not measured.
    peaks: &'a [Peak],
    tracks: BTreeMap<i64, Planned>,
}

pub(super) fn findings(mixer: &Mixer, peaks: &[Peak]) -> Vec<Finding> {
    let mut plan = Plan { mixer, peaks, tracks: BTreeMap::new() };
    let mut findings = Vec::new();
    for track in mixer.tracks.values() {
        let fader_db = plan.of(track).fader_db;
        let is_lowered = fader_db < track.volume_db;
        let fixed = |finding: Finding| match is_lowered {
            true => finding.fixed_by("mixer_set_volume_db", json!({ "track": track.track, "db": fader_db })),
            false => finding,
        };
        let peak_db = decibels(plan.level(track));
        if peak_db > ceiling_db(track) {
            let (severity, fault, verdict) = match track.track {
                MASTER if peak_db > 0.0 => (Severity::High, Fault::MasterClipping, ", which clips"),
                MASTER => (Severity::Medium, Fault::MasterHeadroom, ", less than 1 dB from clipping"),
                _ => (Severity::Medium, Fault::HotInsert, ""),
            };
            let remark = if is_lowered { "" } else { " The fixes of the tracks that feed it bring it down." };
            let evidence = format!(
                "{} peaked at {peak_db:+.1} dBFS{verdict}. Its fader is at {:+.1} dB.{remark}",
                label(track),
                track.volume_db
            );
            findings.push(fixed(Finding::new(severity, fault, track, evidence)));
        }
        if track.volume_db > HIGHEST_FADER_DB {
            let evidence = format!("{} has its fader at {:+.1} dB.", label(track), track.volume_db);
            findings.push(fixed(Finding::new(Severity::Medium, Fault::FaderHigh, track, evidence)));
        }
    }
    findings
}

/// The inserts that are fed and gave nothing while others sounded, unless a `known` fault says why.
pub(super) fn silent_inserts(mixer: &Mixer, peaks: &[Peak], known: &[Finding]) -> Vec<Finding> {
    if peaks.iter().all(|peak| peak.is_silent()) || known.iter().any(|finding| finding.fault == Fault::Solo) {
        return Vec::new();
    }
    let is_explained = |track: &Track| {
        known.iter().any(|it| it.track == track.track && matches!(it.fault, Fault::Muted | Fault::FaderDown))
    };
    let is_silent = |track: &&Track| {
        let gave_nothing = peaks.get(track.track as usize).is_some_and(|peak| peak.is_silent());
        track.track != MASTER && gave_nothing && is_fed(mixer, track) && !is_explained(track)
    };
    let finding = |track: &Track| {
        let finding = |cause| {
            Finding::new(
                Severity::Low,
                Fault::SilentInsert,
                track,
                format!("{} was silent. {cause}", label(track)),
            )
        };
        match track.instruments().next().filter(|_| track.instruments().all(|source| source.muted)) {
            Some(source) => finding(format!("The channel {} is muted.", source.name))
                .in_channel(source.channel)
                .fixed_by("channel_mute", json!({ "index": source.channel, "muted": false })),
            None => finding("It may have no notes here.".to_owned()),
        }
    };
    mixer.tracks.values().filter(is_silent).map(finding).collect()
}

fn ceiling_db(track: &Track) -> f64 {
    if track.track == MASTER { MASTER_CEILING_DB } else { INSERT_CEILING_DB }
}

impl Plan<'_> {
    fn level(&self, track: &Track) -> f64 {
        self.peaks.get(track.track as usize).map_or(0.0, |peak| peak.level())
    }

    fn of(&mut self, track: &Track) -> Planned {
        if let Some(planned) = self.tracks.get(&track.track) {
            return *planned;
        }
        // FL allows no feedback, but the routes may have changed while they were read.
        self.tracks.insert(track.track, Planned { fader_db: track.volume_db, change_db: 0.0 });
        let input_change_db = self.input_change_db(track);

        let mut fader_db = if track.volume_db > HIGHEST_FADER_DB { 0.0 } else { track.volume_db };
        let peak_db = decibels(self.level(track));
        if peak_db > ceiling_db(track) {
            let needed = track.volume_db + TARGET_PEAK_DB - (peak_db + input_change_db);
            fader_db = fader_db.min((needed * FIX_STEPS_PER_DB).floor() / FIX_STEPS_PER_DB);
        }
        let planned = Planned { fader_db, change_db: input_change_db + fader_db - track.volume_db };
        self.tracks.insert(track.track, planned);
        planned
    }

    /// An estimate, in which each sender counts by its peak.
    fn input_change_db(&mut self, track: &Track) -> f64 {
        // A channel has no meter, so it may be all that is heard here.
        if track.instruments().any(|source| !source.muted) {
            return 0.0;
        }
        let mut before = 0.0;
        let mut after = 0.0;
        for (sender, send) in self.mixer.senders_to(track.track) {
            let level = self.level(sender) * send.level_db.map_or(1.0, gain);
            before += level;
            after += level * gain(self.of(sender).change_db);
        }
        if before > 0.0 { decibels(after / before) } else { 0.0 }
    }
}
