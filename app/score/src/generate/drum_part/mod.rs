//! A groove as a drummer plays it over several bars: with swing, ghost notes, hat rolls and fills.

use super::{
    DrumStyle,
    DrumVoice::{self, Clap, ClosedHat, Kick, OpenHat, Ride, Snare, Tom},
    GenerateError, Groove, checks,
};
use crate::{Beats, Meter, Note, Random};

const STEPS_IN_A_BEAT: usize = 4;
/// In 6/8 a beat's steps fall at these shares of it: straight eighths become a shuffle.
const COMPOUND_STEPS: [f64; STEPS_IN_A_BEAT + 1] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 5.0 / 6.0, 1.0];
/// No bar has more hits for each of its steps.
const MOST_HITS_IN_A_STEP: f64 = 3.0;

/// The steps of a bar on which a snare is ghosted, the likeliest first: around the third beat, and into the next bar.
const GHOST_STEPS: [usize; 6] = [7, 15, 9, 3, 13, 1];
/// Each of those is less likely than the one before by this factor.
const GHOST_FALLOFF: f64 = 0.75;
const GHOST_VELOCITIES: (f64, f64) = (0.22, 0.34);
/// Ghost notes are part of the groove, and so come round with it.
const BARS_OF_GHOSTS: usize = 2;

/// A roll's length in steps, and its hits: thirty-seconds and sixteenth triplets.
const ROLLS: [(usize, usize); 5] = [(2, 4), (2, 4), (2, 3), (4, 6), (4, 8)];
const ROLL_VELOCITIES: (f32, f32) = (0.42, 0.78);

/// A letter for each step up to the bar line: snare, tom, kick or a rest.
const SHORT_FILLS: [&[u8]; 5] = [b"SSSS", b"SSTT", b"S.SS", b"STTK", b"SSKT"];
const LONG_FILLS: [&[u8]; 4] = [b"S.SSSSTT", b"SS.STTTT", b"SSKSSKTT", b"S.ST.STT"];
const FILL_VELOCITIES: (f32, f32) = (0.62, 0.95);

/// How much of each a groove gets, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Feel {
    /// How late every second sixteenth is, or eighth in a groove that has no sixteenths. At 1 it is a triplet's last.
    pub swing: f64,
    /// Soft snares between the beats.
    pub ghosts: f64,
    /// Quick runs on the hat.
    pub rolls: f64,
}

impl DrumStyle {
    /// How it is usually played.
    pub fn feel(self) -> Feel {
        let (swing, ghosts, rolls) = match self {
            Self::FourOnFloor | Self::Reggaeton => (0.0, 0.0, 0.0),
            Self::BoomBap => (0.5, 0.5, 0.0),
            Self::Trap => (0.0, 0.0, 0.6),
            Self::DrumAndBass => (0.0, 0.6, 0.0),
            Self::House => (0.3, 0.0, 0.0),
            Self::AmenBreak => (0.15, 0.3, 0.0),
            Self::Rock => (0.0, 0.25, 0.0),
        };
        Feel { swing, ghosts, rolls }
    }
}

impl DrumVoice {
    /// The drums that can play its part, the best first.
    fn stand_ins(self) -> &'static [Self] {
        match self {
            Kick => &[Kick],
            Snare => &[Snare, Clap],
            Clap => &[Clap, Snare],
            ClosedHat => &[ClosedHat, Ride],
            OpenHat => &[OpenHat, ClosedHat],
            Ride => &[Ride, ClosedHat],
            Tom => &[Tom, Snare, Clap],
        }
    }
}

/// Several bars of drums.
#[derive(Clone, Debug, PartialEq)]
pub struct DrumPart {
    /// What each bar plays. A shorter bar has its first beats, and a longer one starts it again.
    pub groove: Groove,
    /// The time signature.
    pub meter: Meter,
    /// How many bars.
    pub bars: i64,
    /// What is added to the groove.
    pub feel: Feel,
    /// A fill ends every bar whose number is a multiple of this, and every second fill is longer. 0 is none.
    pub fill_every: usize,
    /// The drums that there are. The most alike stands in for one that is missing.
    pub kit: Vec<DrumVoice>,
    /// Decides the ghost notes, rolls and fills.
    pub seed: u64,
}

#[derive(Clone, Copy)]
struct Hit {
    voice: DrumVoice,
    /// From the start of its bar, without swing.
    step: f64,
    velocity: f32,
}

/// The velocity of hit `index` of `count` that grow from the first of two velocities to the second.
fn crescendo((from, to): (f32, f32), index: usize, count: usize) -> f32 {
    from + (to - from) * index as f32 / (count - 1) as f32
}

impl DrumPart {
    /// Each hit and its drum, in order from beat 0. The notes are General MIDI's.
    pub fn hits(&self) -> Result<Vec<(DrumVoice, Note)>, GenerateError> {
        let Feel { swing, ghosts, rolls } = self.feel;
        for (what, amount) in
            [("the swing", swing), ("the ghost notes' amount", ghosts), ("the rolls' amount", rolls)]
        {
            checks::within(what, amount, 0.0..=1.0)?;
        }
        let bars = checks::repeats(self.bars)?;
        checks::room_for((bars * self.steps()) as f64 * MOST_HITS_IN_A_STEP, self.meter.bar() * bars as f64)?;
        let plain = self.plain_bar()?;
        let swung_steps =
            if plain.iter().any(|hit| hit.voice != Tom && hit.step % 2.0 == 1.0) { 1.0 } else { 2.0 };

        let mut random = Random::new(self.seed);
        let ghosted = [(); BARS_OF_GHOSTS].map(|()| self.with_ghosts(plain.clone(), &mut random));
        let mut notes = Vec::new();
        for bar in 0..bars {
            let mut hits = ghosted[bar % BARS_OF_GHOSTS].clone();
            let fill = self.fill_in(bar, &mut random);
            self.add_rolls(&mut hits, bar, self.steps() - fill.len(), &mut random);
            self.add_fill(&mut hits, fill);
            let hits = self.on_the_kit(hits);
            let position = |step: f64| self.meter.bar() * bar as f64 + self.position(step, swung_steps);
            for (index, hit) in hits.iter().enumerate() {
                let next = hits[index + 1..].iter().find(|next| next.voice == hit.voice);
                let end = next.map_or(self.steps() as f64, |next| next.step).min(hit.step + 1.0);
                let start = position(hit.step);
                let note = Note::new(start, position(end) - start, hit.voice.general_midi(), hit.velocity);
                notes.push((hit.voice, note));
            }
        }
        Ok(notes)
    }

    fn beat(&self) -> Beats {
        if self.meter.is_compound() { self.meter.beat() } else { Beats(1.0) }
    }

    /// In a bar.
    fn steps(&self) -> usize {
        checks::steps_in(self.meter.bar(), self.beat() / STEPS_IN_A_BEAT as f64) as usize
    }

    /// Where `step` falls in its bar, if every second note of `swung_steps` is swung.
    fn position(&self, step: f64, swung_steps: f64) -> Beats {
        let beats = if self.meter.is_compound() {
            let in_beat = step % STEPS_IN_A_BEAT as f64;
            let [from, to] = [0, 1].map(|next| COMPOUND_STEPS[in_beat as usize + next]);
            (step / STEPS_IN_A_BEAT as f64).floor() + from + (to - from) * in_beat.fract()
        } else {
            // Full swing moves a note from half of its pair to two thirds, which is a third of its length.
            let lateness = swung_steps - (step % (2.0 * swung_steps) - swung_steps).abs();
            (step + self.feel.swing * lateness / 3.0) / STEPS_IN_A_BEAT as f64
        };
        (self.beat() * beats).min(self.meter.bar())
    }

    fn plain_bar(&self) -> Result<Vec<Hit>, GenerateError> {
        let mut hits = Vec::new();
        for (voice, row) in self.groove.steps(1)? {
            let row = row.into_iter().cycle().take(self.steps()).enumerate();
            let sounding = row.filter(|&(_, velocity)| velocity > 0.0);
            hits.extend(sounding.map(|(step, velocity)| Hit { voice, step: step as f64, velocity }));
        }
        Ok(hits)
    }

    /// Any amount gives a bar one ghost note at least.
    fn with_ghosts(&self, mut hits: Vec<Hit>, random: &mut Random) -> Vec<Hit> {
        let is_taken = |step: usize| {
            hits.iter().any(|hit| hit.step == step as f64 && matches!(hit.voice, Kick | Snare | Clap | Tom))
        };
        let free =
            Vec::from_iter(GHOST_STEPS.into_iter().filter(|&step| step < self.steps() && !is_taken(step)));
        let likelihoods = std::iter::successors(Some(self.feel.ghosts), |it| Some(it * GHOST_FALLOFF));
        let drawn = free.iter().zip(likelihoods).filter(|&(_, likelihood)| random.chance(likelihood));
        let mut steps = Vec::from_iter(drawn.map(|(&step, _)| step));
        if steps.is_empty() && self.feel.ghosts > 0.0 {
            steps.extend(free.first());
        }
        for step in steps {
            let velocity = random.between(GHOST_VELOCITIES.0, GHOST_VELOCITIES.1) as f32;
            hits.push(Hit { voice: Snare, step: step as f64, velocity });
        }
        hits
    }

    /// Rolls lead into the bar line, and at greater amounts into the middle of the bar. Any amount gives one in every
    /// second bar.
    fn add_rolls(&self, hits: &mut Vec<Hit>, bar: usize, free_steps: usize, random: &mut Random) {
        let amount = self.feel.rolls;
        let is_due = amount > 0.0 && (bar % 2 == 1 || self.bars == 1);
        let middle = self.steps() / (2 * STEPS_IN_A_BEAT) * STEPS_IN_A_BEAT;
        let voice = if hits.iter().any(|hit| hit.voice == Ride) { Ride } else { ClosedHat };
        for (end, is_wanted) in
            [(middle, random.chance(amount * amount)), (free_steps, is_due || random.chance(amount))]
        {
            let &(steps, count) = random.pick(&ROLLS);
            let Some(start) = end.checked_sub(steps).filter(|_| is_wanted) else { continue };
            let span = start as f64..end as f64;
            hits.retain(|hit| !(matches!(hit.voice, ClosedHat | OpenHat | Ride) && span.contains(&hit.step)));
            hits.extend((0..count).map(|index| Hit {
                voice,
                step: span.start + (index * steps) as f64 / count as f64,
                velocity: crescendo(ROLL_VELOCITIES, index, count),
            }));
        }
    }

    /// The fill that ends `bar`, which is empty if it has none. It takes no more than half of the bar.
    fn fill_in(&self, bar: usize, random: &mut Random) -> &'static [u8] {
        let ends_group_of = |bars: usize| (bar + 1).is_multiple_of(bars);
        let fills: &[&[u8]] =
            if ends_group_of(self.fill_every.saturating_mul(2)) { &LONG_FILLS } else { &SHORT_FILLS };
        let fill = *random.pick(fills);
        let room = if ends_group_of(self.fill_every) { self.steps() / 2 } else { 0 };
        &fill[fill.len().saturating_sub(room)..]
    }

    /// The hands leave the groove for the fill, and the kick goes on with the beats.
    fn add_fill(&self, hits: &mut Vec<Hit>, fill: &[u8]) {
        let start = self.steps() - fill.len();
        let is_on_beat = |hit: &Hit| hit.step % STEPS_IN_A_BEAT as f64 == 0.0;
        hits.retain(|hit| {
            hit.step < start as f64 || (matches!(hit.voice, Kick | Snare | Clap) && is_on_beat(hit))
        });
        for (index, letter) in fill.iter().enumerate() {
            let voice = match letter {
                b'S' => Snare,
                b'T' => Tom,
                b'K' => Kick,
                _ => continue,
            };
            let velocity = crescendo(FILL_VELOCITIES, index, fill.len().max(2));
            hits.push(Hit { voice, step: (start + index) as f64, velocity });
        }
    }

    /// `hits` in order, on the drums that there are. Of two that one drum would play at once, it plays the louder.
    fn on_the_kit(&self, hits: Vec<Hit>) -> Vec<Hit> {
        let played = |hit: Hit| {
            Some(Hit { voice: *hit.voice.stand_ins().iter().find(|voice| self.kit.contains(voice))?, ..hit })
        };
        let mut hits = Vec::from_iter(hits.into_iter().filter_map(played));
        hits.sort_by(|a, b| {
            a.step.total_cmp(&b.step).then(a.voice.cmp(&b.voice)).then(b.velocity.total_cmp(&a.velocity))
        });
        hits.dedup_by(|a, b| a.step == b.step && a.voice == b.voice);
        hits
    }
}

#[cfg(test)]
mod tests;
