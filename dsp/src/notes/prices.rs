//! What each frame charges for starting a note, for resting, and for missing its pitch.

use serde::{Deserialize, Serialize};

use super::cues::Cues;
use crate::Pitch;

/// An attack is the strongest within this many frames on either side.
const ATTACK_SPACING: usize = 5;

/// How much each cue counts. All are positive. The unit of price is one steady frame that misses its
/// note by a semitone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// The price of a note that no cue announces.
    pub(super) onset: f32,
    /// The least price of a note that starts off an attack's peak.
    pub(super) onset_floor: f32,
    /// The share of an attack's strength that counts off its peak.
    pub(super) onset_off_peak: f32,
    /// Taken off the price of a note that starts in a glide.
    pub(super) onset_glide: f32,

    // The strength of an attack, which is taken off the price.
    pub(super) attack_body_rise: f32,
    pub(super) attack_body_valley: f32,
    pub(super) attack_vowel_rise: f32,
    pub(super) attack_vowel_valley: f32,
    pub(super) attack_flux: f32,
    pub(super) attack_clearing: f32,

    /// The price of resting through a frame of plain singing. The next five are taken off it.
    pub(super) rest: f32,
    pub(super) rest_faint: f32,
    pub(super) rest_breathy: f32,
    pub(super) rest_body_decayed: f32,
    pub(super) rest_body_early: f32,
    pub(super) rest_vowel_decayed: f32,
    /// The reward for resting through a frame with no pitch, and the most for any frame.
    pub(super) rest_unvoiced: f32,

    // Reasons to doubt that a frame's pitch is its note's.
    pub(super) doubt_glide: f32,
    pub(super) doubt_breathy: f32,
    pub(super) doubt_fresh: f32,
    pub(super) doubt_closing: f32,
    pub(super) doubt_muted: f32,

    /// A miss of up to this many semitones is free.
    pub(super) miss_free: f32,
    /// A miss costs no more than this, so that a slip of an octave is no worse than one of a tone.
    pub(super) miss_most: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Prices {
    pub(super) onset: f32,
    pub(super) rest: f32,
    /// Meaningless where `trust` is 0.
    pub(super) pitch: Pitch,
    /// From 0 to 1: the weight of a miss of `pitch`.
    pub(super) trust: f32,
}

impl Weights {
    pub(super) fn price(&self, cues: &[Cues]) -> Vec<Prices> {
        let attacks: Vec<f32> = cues.iter().map(|cues| self.attack(cues)).collect();
        let prices = |(index, cues): (usize, &Cues)| {
            let attack = attacks[index];
            let is_peak = attacks[..index].iter().rev().take(ATTACK_SPACING).all(|&other| other < attack)
                && attacks[index + 1..].iter().take(ATTACK_SPACING).all(|&other| other <= attack);
            Prices {
                onset: self.onset_price(cues, attack, is_peak),
                rest: self.rest_price(cues),
                pitch: cues.pitch.unwrap_or(Pitch(0.0)),
                trust: self.trust(cues),
            }
        };
        cues.iter().enumerate().map(prices).collect()
    }

    fn attack(&self, cues: &Cues) -> f32 {
        self.attack_body_rise * cues.body.rise
            + self.attack_body_valley * cues.body.valley
            + self.attack_vowel_rise * cues.vowel.rise
            + self.attack_vowel_valley * cues.vowel.valley
            + self.attack_flux * cues.flux
            + self.attack_clearing * cues.clearing
    }

    /// Only an attack's peak can make the price negative, and so repeat a note on the same pitch.
    fn onset_price(&self, cues: &Cues, attack: f32, is_peak: bool) -> f32 {
        let discount = self.onset_off_peak * attack + self.onset_glide * cues.glide;
        let ordinary = (self.onset - discount).max(self.onset_floor);
        if is_peak { ordinary.min(self.onset - attack).max(-self.onset_floor) } else { ordinary }
    }

    fn rest_price(&self, cues: &Cues) -> f32 {
        if cues.pitch.is_none() {
            return -self.rest_unvoiced;
        }
        let quietness = self.rest_faint * cues.faint
            + self.rest_breathy * cues.breathy
            + self.rest_body_decayed * cues.body.decayed
            + self.rest_body_early * cues.body.early
            + self.rest_vowel_decayed * cues.vowel.decayed;
        (self.rest - quietness).max(-self.rest_unvoiced)
    }

    fn trust(&self, cues: &Cues) -> f32 {
        let doubt = self.doubt_glide * cues.glide
            + self.doubt_breathy * cues.breathy
            + self.doubt_fresh * cues.fresh
            + self.doubt_closing * cues.closing
            + self.doubt_muted * cues.vowel.decayed.max(cues.vowel.early);
        if cues.pitch.is_some() { 1.0 / (1.0 + doubt) } else { 0.0 }
    }
}
