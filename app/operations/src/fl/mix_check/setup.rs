//! The faults that show without playing: solos, mutes, routes and bypassed effects.

use humroll_fl::mixer::{MASTER, Mixer, SILENT_DB, Send, Track, UNITY};
use serde_json::json;

use super::finding::{Fault, Finding, Severity, label};

pub(super) fn findings(mixer: &Mixer) -> Vec<Finding> {
    // While a solo lasts, FL's mutes say nothing of the producer's own.
    let has_solo = mixer.tracks.values().any(|track| track.solo);
    let mut findings = Vec::new();
    for track in mixer.tracks.values() {
        findings.extend(solos(track));
        if is_fed(mixer, track) {
            findings.extend(muted(track).filter(|_| !has_solo || track.track == MASTER));
            findings.extend(unrouted(track));
            findings.extend(fader_down(track));
            findings.extend(bypassed(track));
        }
    }
    findings.extend(straight_to_master(mixer));
    findings
}

/// Whether a channel's sound can get to it.
pub(super) fn is_fed(mixer: &Mixer, track: &Track) -> bool {
    let mut reached = vec![track.track];
    let mut next = 0;
    while let Some(&to) = reached.get(next) {
        next += 1;
        for (from, send) in mixer.senders_to(to) {
            if is_audible(send) && !reached.contains(&from.track) {
                reached.push(from.track);
            }
        }
    }
    track.track == MASTER || reached.iter().any(|track| mixer.tracks[track].instruments().next().is_some())
}

fn is_audible(send: Send) -> bool {
    send.level_db != Some(SILENT_DB)
}

fn solos(track: &Track) -> impl Iterator<Item = Finding> {
    let of_track = track.solo.then(|| {
        let evidence = format!("{} is soloed, so other inserts are muted.", label(track));
        Finding::new(Severity::High, Fault::Solo, track, evidence)
            .fixed_by("mixer_solo", json!({ "track": track.track, "solo": false }))
    });
    let of_channels = track.channels.iter().filter(|source| source.solo).map(|source| {
        let evidence = format!("The channel {} is soloed, so all others are muted.", source.name);
        Finding::new(Severity::High, Fault::Solo, track, evidence)
            .in_channel(source.channel)
            .fixed_by("channel_solo", json!({ "index": source.channel, "solo": false }))
    });
    of_track.into_iter().chain(of_channels)
}

fn muted(track: &Track) -> Option<Finding> {
    let severity = if track.track == MASTER { Severity::High } else { Severity::Medium };
    track.muted.then(|| {
        Finding::new(severity, Fault::Muted, track, format!("{} is in use and muted.", label(track)))
            .fixed_by("mixer_mute", json!({ "track": track.track, "muted": false }))
    })
}

/// Only the insert at which the sound ends is named. One that only feeds a sidechain is meant to be unheard.
fn unrouted(track: &Track) -> Option<Finding> {
    let finding = |cause| {
        Finding::new(
            Severity::High,
            Fault::Unrouted,
            track,
            format!("{} {cause}, so it is not heard.", label(track)),
        )
    };
    match track.sends[..] {
        [] if track.track != MASTER => Some(
            finding("is routed nowhere")
                .fixed_by("mixer_route", json!({ "src_track": track.track, "dst_track": MASTER })),
        ),
        [only] if only.to == MASTER && !is_audible(only) => {
            let arguments = json!({ "src_track": track.track, "dst_track": MASTER, "level": UNITY });
            Some(
                finding("has its send to the Master turned down").fixed_by("mixer_set_send_level", arguments),
            )
        }
        _ => None,
    }
}

/// Automation may be about to raise it, as in a fade-in.
fn fader_down(track: &Track) -> Option<Finding> {
    (track.volume_db == SILENT_DB).then(|| {
        let evidence = format!("{} is in use, and its fader is all the way down.", label(track));
        Finding::new(Severity::Low, Fault::FaderDown, track, evidence)
            .fixed_by("mixer_set_volume_db", json!({ "track": track.track, "db": 0 }))
    })
}

fn bypassed(track: &Track) -> impl Iterator<Item = Finding> {
    let chain = (track.effects_bypassed && !track.effects.is_empty()).then(|| {
        let names = Vec::from_iter(track.effects.iter().map(|effect| effect.name.as_str())).join(", ");
        let evidence = format!("{} has all its effects bypassed: {names}.", label(track));
        Finding::new(Severity::Medium, Fault::EffectsBypassed, track, evidence)
            .fixed_by("mixer_set_slots_enabled", json!({ "track": track.track, "enabled": true }))
    });
    let slots = track.effects.iter().filter(|effect| effect.enabled == Some(false)).map(|effect| {
        let evidence = format!("{} has {} switched off, in slot {}.", label(track), effect.name, effect.slot);
        Finding::new(Severity::Low, Fault::EffectBypassed, track, evidence)
            .fixed_by("mixer_set_slot", json!({ "track": track.track, "slot": effect.slot, "enabled": true }))
    });
    chain.into_iter().chain(slots)
}

/// Each is offered an insert of its own.
fn straight_to_master(mixer: &Mixer) -> Vec<Finding> {
    let mut free = mixer.untouched_inserts.iter();
    let Some(master) = mixer.tracks.get(&MASTER) else { return Vec::new() };
    let findings = master.instruments().map(|source| {
        let evidence = format!("The channel {} has no insert, and goes straight to the Master.", source.name);
        let finding =
            Finding::new(Severity::Low, Fault::StraightToMaster, master, evidence).in_channel(source.channel);
        match free.next() {
            Some(insert) => finding.fixed_by(
                "channel_route_to_mixer",
                json!({ "index": source.channel, "mixer_track": insert }),
            ),
            None => finding,
        }
    });
    findings.collect()
}
