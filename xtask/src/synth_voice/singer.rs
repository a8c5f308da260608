//! Someone who sings words or one syllable over and over, or hums, or whistles.

use super::controls::{Controls, OFF};
use super::curve::{ControlCurve, ease};
use super::diphones;
use super::festival::Talker;
use super::intonation::Intonation;
use super::melody::{self, WrittenNote};
use super::phonemes::{CLOSE_VOWELS, Consonant, Manner, Syllable, VOWELS};
use super::recording::Recording;
use super::tract::VocalTract;
use crate::effects::gain;
use crate::rng::SeededRng;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Words,
    /// "do re mi"
    Solfa,
    /// "da da da", "la la la", "dum dum dum"
    OneSyllable,
    Hum,
    Whistle,
}

struct Singer {
    style: Style,
    /// The consonants and vowels to choose from.
    consonants: Vec<Consonant>,
    vowels: Vec<[f32; 3]>,
    slur_chance: f32,
    closing_chance: f32,
    /// The formants beside a man's.
    formant_scale: f32,
    /// In decibels, from note to note and within them.
    unevenness: f32,
    /// The muffle for each decibel by which the voice softens.
    muffle_per_decibel: f32,
    creak_chance: f32,
    /// The chance of drawing out an "m" or an "l".
    long_consonant_chance: f32,
    /// From 0 to 1: how much of each consonant's notch is heard.
    nasality: f32,
    /// From 0 to 1: how much the tone follows the effort.
    expression: f32,
}

/// With a `talker`, there are always words or a syllable, and they have that person's sounds.
pub(super) fn sing(is_clean: bool, talker: Option<&Talker>, rng: &mut SeededRng) -> Recording {
    use Style::{Hum, OneSyllable, Solfa, Whistle, Words};
    let style = match rng.uniform(if is_clean { 0.6 } else { 0.0 }, talker.map_or(1.0, |_| 0.8)) {
        ..0.48 => Words,
        ..0.6 => Solfa,
        ..0.8 => OneSyllable,
        ..0.96 => Hum,
        _ => Whistle,
    };
    let home =
        if style == Whistle { rng.uniform(76.0, 96.0) } else { rng.uniform(43.0, 70.0) + rng.normal(3.0) };
    let singer = Singer::random(style, home, is_clean, rng);
    let phrases: Vec<_> =
        melody::phrases(home, is_clean, rng).iter().map(|it| singer.set_words(it, rng)).collect();

    let mut controls = Controls::silent(home, singer.vowels[0]);
    let mut free_from = 0.0;
    for phrase in &phrases {
        inhale(free_from, phrase[0].start(), &mut controls, rng);
        let mouthed = Vec::from_iter(phrase.iter().map(|it| talker.map_or(*it, |_| it.timing_alone())));
        free_from = singer.pronounce(&mouthed, &mut controls, rng);
    }
    for phrase in &phrases {
        phrase.iter().for_each(|syllable| singer.add_dynamics(syllable, &mut controls, rng));
    }
    for period in [0.04, 0.12, 0.35] {
        controls.level.wander(period, rng.up_to(0.5) * singer.unevenness, rng);
        controls.effort.wander(period, rng.up_to(0.8) * singer.expression * singer.unevenness, rng);
        controls.muffle.wander(period, rng.up_to(0.04) * singer.unevenness, rng);
    }
    for formant in &mut controls.formants {
        formant.wander(0.15, rng.up_to(0.04) * singer.unevenness * formant.0[0], rng);
        formant.0.iter_mut().for_each(|hertz| *hertz *= singer.formant_scale);
    }
    Intonation::random(is_clean, singer.slur_chance < 0.15 && rng.chance(0.6), rng).perform(
        &phrases,
        &mut controls,
        rng,
    );

    let mut tract = VocalTract::random(rng);
    if style == Whistle || rng.chance(0.03) {
        tract.buzz = rng.up_to(0.05);
        tract.hollowness = 0.0;
        tract.breathiness = rng.up_to(0.03);
    }
    let labels = phrases.iter().flatten().map(|syllable| syllable.note.label(syllable.offset)).collect();
    let samples = match talker {
        Some(talker) => {
            let envelopes = diphones::envelopes(talker, &phrases, style == OneSyllable, rng);
            tract.render_speech(envelopes, &controls, rng)
        }
        None => tract.render(&controls, rng),
    };
    Recording { samples, labels, curve: controls.sung_curve(), has_words: singer.has_words(), is_clean }
}

impl Singer {
    fn random(style: Style, home: f32, is_clean: bool, rng: &mut SeededRng) -> Self {
        use Manner::{
            Aspirate, Fricative, Gap, Glide, Lateral, Nasal, Pulse, Stop, VoicedFricative, VoicedStop,
        };
        let (manners, count): (&[Manner], _) = match style {
            Style::Words => (
                &[
                    Stop,
                    Stop,
                    Stop,
                    Fricative,
                    Fricative,
                    Fricative,
                    VoicedStop,
                    VoicedStop,
                    Nasal,
                    Nasal,
                    Nasal,
                    Lateral,
                    Lateral,
                    Lateral,
                    Glide,
                    Glide,
                    VoicedFricative,
                    Aspirate,
                    Pulse,
                    Gap,
                ],
                30,
            ),
            Style::Solfa => {
                (&[Stop, VoicedStop, Glide, Lateral, Lateral, Nasal, Nasal, Fricative, Fricative], 7)
            }
            Style::OneSyllable => {
                (&[VoicedStop, VoicedStop, Stop, Nasal, Nasal, Lateral, Lateral, Gap, Pulse], 1)
            }
            Style::Hum | Style::Whistle => (&[Pulse, Pulse, Gap, Aspirate], 2),
        };
        let (manners, sag) =
            if is_clean && rng.chance(0.6) { (&[Pulse, Gap][..], 0.0) } else { (manners, 1.0) };
        let consonant = |rng: &mut SeededRng| {
            let usual = Consonant::random(*rng.pick(manners), rng);
            Consonant { sag: sag * usual.sag, ..usual }
        };
        let vowels = match style {
            Style::Words => VOWELS.to_vec(),
            Style::Solfa => [0, 0, 0, 1, 2, 3, 4, 5, 6].map(|index| VOWELS[index]).to_vec(),
            Style::OneSyllable => vec![*rng.pick(&VOWELS)],
            Style::Hum | Style::Whistle => {
                vec![[rng.uniform(220.0, 330.0), rng.uniform(900.0, 1600.0), 2400.0]]
            }
        };
        Self {
            style,
            consonants: (0..count).map(|_| consonant(rng)).collect(),
            vowels,
            slur_chance: match style {
                Style::Words => rng.up_to(0.5),
                Style::Solfa => 0.0,
                Style::OneSyllable if !is_clean && rng.chance(0.75) => rng.up_to(0.3),
                _ => rng.uniform(-0.3, 1.3),
            },
            closing_chance: match style {
                Style::Words => rng.up_to(0.5),
                Style::Solfa => rng.up_to(0.4),
                Style::OneSyllable if rng.chance(0.3) => 1.0,
                _ => 0.0,
            },
            formant_scale: rng.uniform(0.92, 1.1) + if home > 57.0 { 0.13 } else { 0.0 },
            unevenness: if is_clean { rng.up_to(1.0) } else { rng.uniform(0.5, 4.0) },
            muffle_per_decibel: rng.uniform(0.0, 0.08),
            creak_chance: if is_clean { 0.0 } else { rng.up_to(0.15) },
            long_consonant_chance: if style == Style::Hum { 0.0 } else { rng.uniform(-0.3, 0.5) },
            nasality: rng.uniform(-0.5, 1.5).clamp(0.0, 1.0),
            expression: rng.uniform(-0.5, 1.5).clamp(0.0, 1.0),
        }
    }

    fn set_words(&self, phrase: &[WrittenNote], rng: &mut SeededRng) -> Vec<Syllable> {
        let mut syllables: Vec<Syllable> = Vec::new();
        let mut sounds = (self.consonants[0], self.vowels[0]);
        for &note in phrase {
            let before = syllables.last_mut();
            let longest = before.as_ref().map_or(0.1, |before| 0.45 * before.note.length());
            // A repeated note often repeats its syllable, and in sight-singing always does.
            let is_repeat =
                before.as_ref().is_some_and(|before| (note.pitch - before.note.pitch).abs() < 0.8);
            if !is_repeat || self.style != Style::Solfa && rng.chance(0.5) {
                sounds = (*rng.pick(&self.consonants), *rng.pick(&self.vowels));
            }
            let mut consonant = sounds.0.again(longest, rng);
            if consonant.voicing_level > -10.0 && rng.chance(self.long_consonant_chance) {
                consonant.length = consonant.length.max(rng.uniform(0.3, 1.2) * longest.min(0.25));
            }
            let mut vowel = sounds.1.map(|hertz| hertz * rng.uniform(0.95, 1.05));
            if before.is_none() && consonant.is_voiced() {
                // A singer feels for the first pitch with a long "m" or "l".
                consonant.length += rng.up_to(if self.style == Style::Solfa { 0.25 } else { 0.1 });
            }
            if let Some(before) = before {
                // The shorter a note, the likelier that it shares its syllable.
                let haste = if before.note.length() < 0.16 { 1.5 } else { 1.0 };
                if !is_repeat && rng.chance(haste * self.slur_chance) {
                    consonant = Consonant::random(Manner::Slur, rng);
                    vowel = if rng.chance(0.7) { before.vowel } else { vowel };
                    before.closing = None;
                }
                before.offset = note.onset - consonant.length;
            }
            let closing = rng.chance(self.closing_chance).then(|| Consonant::random(Manner::Nasal, rng));
            syllables.push(Syllable { note, offset: note.end, consonant, vowel, closing });
        }
        syllables
    }

    /// Moves the mouth through a phrase, and returns when it falls silent.
    fn pronounce(&self, phrase: &[Syllable], controls: &mut Controls, rng: &mut SeededRng) -> f32 {
        let mut dynamic = if rng.chance(0.15) { -rng.up_to(28.0) } else { rng.normal(2.0) };
        for (index, syllable) in phrase.iter().enumerate() {
            let Syllable { note, consonant, .. } = syllable;
            if !consonant.is_slur() && rng.chance(0.02) {
                dynamic = -rng.uniform(0.0, 28.0);
            }
            let level = dynamic + rng.normal(self.unevenness);
            if consonant.is_slur() {
                let (from, to) = (note.onset - 0.06, note.onset + 0.06);
                controls.level.glide(from, to, level);
                move_mouth(controls, from, to, Some(syllable.vowel));
            } else {
                controls.level.glide(syllable.start() - 0.01, note.onset, level);
                self.open(syllable, index == 0, controls, rng);
            }
            self.sustain(syllable, controls, rng);
        }
        let last = &phrase[phrase.len() - 1];
        let fade = rng.log_uniform(0.012, 0.3).min(0.6 * last.note.length());
        controls.voicing.glide(last.offset - 0.8 * fade, last.offset + 0.2 * fade, 0.0);
        if self.style == Style::Words && rng.chance(0.15) {
            let manner = *rng.pick(&[Manner::Stop, Manner::Fricative]);
            make_noise(&Consonant::random(manner, rng), last.offset + 0.12, controls);
        }
        last.offset + 0.12
    }

    /// The consonant, and the start of the vowel.
    fn open(&self, syllable: &Syllable, from_silence: bool, controls: &mut Controls, rng: &mut SeededRng) {
        let Syllable { note, consonant, .. } = syllable;
        let start = syllable.start();
        let closure = (consonant.release * rng.uniform(1.0, 2.5) + 0.01).min(consonant.length + 0.02);
        let (from, to) = (start - 0.6 * closure, start + 0.4 * closure);
        // Without a consonant to sound, a voice does not start early.
        let is_mute = from_silence && (consonant.formants.is_none() || rng.chance(0.3));
        controls.voicing.glide(from, to, if is_mute { 0.0 } else { gain(consonant.voicing_level) });
        controls.muffle.glide(from, to, consonant.muffle.max(self.least_muffle()));
        move_mouth(controls, from - rng.uniform(0.0, 0.03), to, consonant.formants);
        make_noise(consonant, note.onset, controls);
        controls.notch.glide(from, to, self.nasality * consonant.notch_depth);
        controls.notch_hertz.glide(from - 0.02, to, consonant.notch_hertz);

        let release = if is_mute { consonant.release * rng.uniform(1.0, 2.5) } else { consonant.release };
        let (from, to) = (note.onset - 0.35 * release, note.onset + 0.65 * release);
        controls.voicing.glide(from, to, 1.0);
        controls.muffle.glide(from, to, self.least_muffle());
        controls.notch.glide(from, to, self.nasality * consonant.notch_depth * rng.up_to(0.7));
        controls.notch.glide(to, to + rng.uniform(0.05, 0.3), 0.0);
        if self.has_words() && note.length() > 0.2 && rng.chance(0.2) {
            // As in "lia" or "kua".
            move_mouth(controls, from, to, Some(*rng.pick(&CLOSE_VOWELS)));
            move_mouth(controls, to, to + rng.uniform(0.05, 0.14), Some(syllable.vowel));
        } else {
            move_mouth(controls, from - 0.005, to + rng.uniform(0.0, 0.04), Some(syllable.vowel));
        }
    }

    /// What the mouth does during a note, none of which starts another.
    fn sustain(
        &self,
        Syllable { note, offset, closing, .. }: &Syllable,
        controls: &mut Controls,
        rng: &mut SeededRng,
    ) {
        let within = |share: f32| note.onset + share * (offset - note.onset);
        if let Some(nasal) = closing {
            let from = within(rng.uniform(0.3, 0.8)).max(note.onset + 0.05);
            let to = from + rng.uniform(0.02, 0.08);
            controls.voicing.glide(from, to, gain(nasal.voicing_level));
            controls.muffle.glide(from, to, nasal.muffle);
            move_mouth(controls, from - 0.02, to, nasal.formants);
            controls.notch.glide(from - 0.04, to, self.nasality * nasal.notch_depth);
            controls.notch_hertz.glide(from - 0.06, from - 0.04, nasal.notch_hertz);
        } else if self.has_words() && rng.chance(0.35) {
            // As in "ai" or "ou".
            let from = within(rng.uniform(0.25, 0.7));
            let towards = if rng.chance(0.7) { *rng.pick(&CLOSE_VOWELS) } else { *rng.pick(&VOWELS) };
            let to = (from + rng.uniform(0.08, 0.3)).min(*offset);
            move_mouth(controls, from, to, Some(towards));
            controls.voicing.glide(from, to, gain(rng.uniform(-6.0, 1.0)));
        }
    }

    /// Swells, fades and creaks.
    fn add_dynamics(&self, Syllable { note, .. }: &Syllable, controls: &mut Controls, rng: &mut SeededRng) {
        let swell = rng.up_to(2.5) * self.unevenness;
        let fade = rng.up_to(3.0) * self.unevenness;
        let crest = rng.uniform(0.1, 0.6);
        let length = note.length();
        let softness = |share: f32| {
            let joined = ease(share * length / 0.02) * ease((1.0 - share) * length / 0.04);
            let below_crest =
                swell * ease(1.0 - share / crest) + fade * ease((share - crest) / (1.0 - crest));
            joined * below_crest * (length / 0.4).min(1.0)
        };
        controls.level.add(note.onset, note.end, |share| -softness(share));
        controls.effort.add(note.onset, note.end, |share| {
            -10.0 * self.expression * self.muffle_per_decibel * softness(share)
        });
        controls.muffle.add(note.onset, note.end, |share| self.muffle_per_decibel * softness(share));
        if self.style != Style::Whistle && rng.chance(self.creak_chance) {
            let middle = note.onset + length * rng.pick(&[0.0, 0.0, 0.3, 0.6, 1.0]);
            let reach = rng.log_uniform(0.03, 0.2);
            controls.creak.bump(middle - reach, middle + reach, rng.uniform(0.2, 0.9));
        }
    }

    fn has_words(&self) -> bool {
        matches!(self.style, Style::Words | Style::Solfa)
    }

    fn least_muffle(&self) -> f32 {
        if self.style == Style::Hum { 0.85 } else { 0.0 }
    }
}

fn move_mouth(controls: &mut Controls, from: f32, to: f32, formants: Option<[f32; 3]>) {
    for (curve, hertz) in controls.formants.iter_mut().zip(formants.into_iter().flatten()) {
        curve.glide(from, to, hertz);
    }
}

fn make_noise(consonant: &Consonant, end: f32, controls: &mut Controls) {
    let start = end - consonant.noisy_share * consonant.length;
    let rise = consonant.noisy_share.powi(3) * 0.4 * consonant.length + 0.002;
    controls.hiss_hertz.glide(start - 0.02, start - 0.01, consonant.hiss_hertz);
    for (curve, level) in [(&mut controls.hiss, consonant.hiss), (&mut controls.breath, consonant.breath)] {
        sound(curve, start - 0.5 * rise, rise, end + 0.015, level);
    }
}

fn inhale(from: f32, to: f32, controls: &mut Controls, rng: &mut SeededRng) {
    let length = rng.uniform(0.15, 0.5).min(to - from);
    if length > 0.08 && rng.chance(0.7) {
        sound(&mut controls.breath, to - length, 0.3 * length, to, rng.uniform(-40.0, -10.0));
    }
}

/// Turns a source of noise on, taking `rise`, and off again by `end`.
fn sound(curve: &mut ControlCurve, start: f32, rise: f32, end: f32, level: f32) {
    let length = end - start;
    curve.add(start, end, |share| {
        let open = (share * length / rise).min((1.0 - share) * length / rise.max(0.012)).min(1.0);
        (level - OFF) * open.sqrt()
    });
}
