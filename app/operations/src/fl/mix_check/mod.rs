//! The mix check: what is wrong in the mixer, the evidence, and the calls that would mend it.

mod finding;
mod levels;
mod setup;

use std::time::Duration;

use humroll_error::Result;
use humroll_fl::{
    mixer::{MASTER, Mixer, Peak, decibels, read_peaks, track_count, watch_peaks},
    transaction::{Change, Transaction},
};

use self::finding::{Finding, Fix, Severity};
use super::{
    levels::Listened,
    values::{Written, written},
};
use crate::{
    declare::{arguments, results},
    operation::{Operation, writes},
    topic::Topic,
};

/// More would flood an agent's context, and the first are the ones to mend.
const MOST_FINDINGS: usize = 20;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([writes(
        "mixer_diagnose",
        diagnose,
        "Checks the mix, and changes nothing: clipping, headroom, hot, silent or unrouted tracks, leftover solos \
         and mutes, bypassed effects. Each finding has evidence and a fix. fl_batch takes `fixes` as its calls.",
    )
    .can_only_read()])
}

arguments! {
    struct Check {
        /// Plays for this long to measure levels; 8 is usual. At 0, a stopped FL's levels go unchecked.
        #[serde(default)]
        #[schemars(range(min = 0, max = 120))]
        listen_seconds: f64,
    }
}

results! {
    struct Diagnosis {
        /// The gravest first.
        findings: Vec<Finding>,
        /// How many lesser ones are left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        more_findings: Option<usize>,
        /// The fixes of all high and medium findings, as calls for fl_batch. Check again after them.
        fixes: Vec<Fix>,
        /// In dBFS. Null if the levels were not measured.
        master_peak_db: Option<f64>,
        /// Absent without listen_seconds.
        #[serde(skip_serializing_if = "Option::is_none")]
        listened: Option<Listened>,
    }
}

/// Before and after are whether FL plays.
fn diagnose(fl: &mut Transaction<'_>, Check { listen_seconds }: Check) -> Result<Written<Diagnosis>> {
    let (peaks, listened, playing) = if listen_seconds > 0.0 {
        let watched = watch_peaks(fl, Duration::from_secs_f64(listen_seconds), true)?;
        let listened = Listened::of(fl, &watched)?;
        (watched.peaks, Some(listened), watched.playing)
    } else {
        let (peaks, is_playing) = glance(fl)?;
        (peaks, None, Change::new(is_playing, is_playing, true))
    };
    // An insert can sound without a channel, from an audio input.
    let sounding = (0..).zip(&peaks).filter(|(_, peak)| !peak.is_silent()).map(|(track, _)| track);
    let mixer = Mixer::read(fl, &Vec::from_iter(sounding))?;

    let mut findings = setup::findings(&mixer);
    findings.extend(levels::findings(&mixer, &peaks));
    if !peaks.is_empty() && findings.iter().any(Finding::hides_sound) {
        fl.warn("Some of the mix was not heard as it will be after the fixes, so check again then.");
    }
    if let Some(listened) = &listened {
        let silent = levels::silent_inserts(&mixer, &peaks, &findings);
        if let Some(pattern) = listened.pattern.filter(|_| !silent.is_empty()) {
            fl.warn(format!(
                "Only pattern {} was heard, in which some tracks are silent, so the whole mix may be louder. \
                 pattern_select chooses a fuller one, and transport_set_loop_mode the song.",
                pattern.0
            ));
        }
        findings.extend(silent);
    }
    findings.sort_by_key(|finding| (finding.severity, finding.fault));

    let mut fixes = Vec::new();
    for fix in findings.iter().filter(|it| it.severity != Severity::Low).filter_map(|it| it.fix.clone()) {
        if !fixes.contains(&fix) {
            fixes.push(fix);
        }
    }
    let more_findings = findings.len().checked_sub(MOST_FINDINGS).filter(|more| *more > 0);
    findings.truncate(MOST_FINDINGS);
    let master_peak_db = peaks.get(MASTER as usize).map(|peak| decibels(peak.level()));
    written(playing, Diagnosis { findings, more_findings, fixes, master_peak_db, listened })
}

/// The meters at this moment, and whether FL plays. Those of a stopped FL say nothing, and are left out.
fn glance(fl: &mut Transaction<'_>) -> Result<(Vec<Peak>, bool)> {
    let count = track_count(fl)?;
    let (peaks, is_playing) = read_peaks(fl, 0..count)?;
    fl.warn(match is_playing {
        true => "The meters were read only once, so clipping may have been missed. Give listen_seconds, such as 8.",
        false => "FL Studio is stopped, so clipping and levels were not checked. Give listen_seconds, such as 8.",
    });
    Ok((if is_playing { peaks } else { Vec::new() }, is_playing))
}
