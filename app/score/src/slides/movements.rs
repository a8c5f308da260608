//! Cutting a take's pitch curve into syllables, and those into level stretches and movements.
//!
//! Times are counts of frames, and pitches are fractional MIDI numbers.

use std::ops::Range;

use humroll_dsp::Frame;

/// The tracker loses a quick glide for up to this many frames.
const LONGEST_DROPOUT: usize = 5;
/// In semitones a frame. No voice moves faster, so such a jump is an octave error or another sound.
const FASTEST_MOVE: f32 = 2.5;
/// A consonant is a dip to this share of the level on both sides of it, within so many frames.
const CONSONANT_DEPTH: f32 = 0.5;
const CONSONANT_REACH: usize = 12;

/// The frames of half a cycle of vibrato, from about 3.5 to 10 Hz.
const VIBRATO_SWING: Range<usize> = 5..15;
/// In semitones from trough to crest. What is narrower is jitter.
const VIBRATO_DEPTH: Range<f32> = 0.2..3.0;
const FEWEST_VIBRATO_SWINGS: usize = 3;
/// A swing that is this many times as wide as the one beside it is a glide that the vibrato runs into.
const MOST_SWING_GROWTH: f32 = 2.0;

/// The straight lines that stand for a curve stay within this many semitones of it.
const LINE_TOLERANCE: f32 = 0.18;
/// No line has more frames, which keeps the work linear in a long drone.
const LONGEST_LINE: usize = 1000;
/// In semitones a frame. What is slower is drift.
const SLOWEST_MOVE: f32 = 0.008;
/// A line is a pause in a movement if it has this many frames, and less than this share of the steepest slope.
const SHORTEST_PAUSE: usize = 5;
const PAUSE_SLOPE: f32 = 0.15;

/// One unbroken sound.
pub(super) struct Syllable {
    /// The frame of its first pitch.
    pub(super) start: usize,
    pub(super) pitches: Vec<f32>,
}

pub(super) fn syllables(curve: &[Frame]) -> Vec<Syllable> {
    let mut found: Vec<Syllable> = Vec::new();
    let mut follows_consonant = false;
    for (index, frame) in curve.iter().enumerate() {
        if is_consonant(curve, index) {
            follows_consonant = true;
            continue;
        }
        let Some(pitch) = frame.pitch.map(|pitch| pitch.0) else { continue };
        let open = found.last_mut().filter(|_| !std::mem::take(&mut follows_consonant));
        if !open.is_some_and(|syllable| syllable.extend_to(index, pitch)) {
            found.push(Syllable { start: index, pitches: vec![pitch] });
        }
    }
    found
}

fn is_consonant(curve: &[Frame], index: usize) -> bool {
    let level = |from: usize, to: usize| {
        curve[from..=to.min(curve.len() - 1)].iter().map(|frame| frame.peak).fold(0.0, f32::max)
    };
    let before = level(index.saturating_sub(CONSONANT_REACH), index);
    let after = level(index, index + CONSONANT_REACH);
    // One frame is shorter than a period of a bass note, and may miss its peak.
    level(index, index + 1) < CONSONANT_DEPTH * before.min(after)
}

impl Syllable {
    /// Goes on to `pitch` at the frame `index`, if a voice could have.
    fn extend_to(&mut self, index: usize, pitch: f32) -> bool {
        let last = self.pitches[self.pitches.len() - 1];
        let frames = index + 1 - (self.start + self.pitches.len());
        let slope = (pitch - last) / frames as f32;
        let goes_on = frames <= LONGEST_DROPOUT + 1 && slope.abs() <= FASTEST_MOVE;
        if goes_on {
            self.pitches.extend((1..=frames).map(|frame| last + slope * frame as f32));
        }
        goes_on
    }

    /// Replaces each stretch of vibrato with the line through the middles of its swings.
    pub(super) fn remove_vibrato(&mut self) {
        let sung = self.pitches.clone();
        let turns = turning_points(&sung);
        let swings = Vec::from_iter(turns.windows(2).map(|pair| pair[0]..pair[1]));
        let depth = |swing: &Range<usize>| (sung[swing.end] - sung[swing.start]).abs();
        let is_vibrato = |swing: &Range<usize>| {
            VIBRATO_SWING.contains(&swing.len()) && VIBRATO_DEPTH.contains(&depth(swing))
        };
        let are_alike = |a: &Range<usize>, b: &Range<usize>| {
            let growth = depth(a).max(depth(b)) / depth(a).min(depth(b));
            is_vibrato(a) && is_vibrato(b) && growth <= MOST_SWING_GROWTH
        };
        for run in swings.chunk_by(are_alike).filter(|run| run.len() >= FEWEST_VIBRATO_SWINGS) {
            let middle = |swing: &Range<usize>| {
                (swing.start.midpoint(swing.end), sung[swing.start].midpoint(sung[swing.end]))
            };
            let middles = Vec::from_iter(run.iter().map(middle));
            for pair in middles.windows(2) {
                let [(start, from), (end, to)] = [pair[0], pair[1]];
                for frame in start..=end {
                    self.pitches[frame] = from + (to - from) * (frame - start) as f32 / (end - start) as f32;
                }
            }
            // Each outer crest or trough goes too, up to where the curve next passes the vibrato's centre.
            let (first, last) = (middles[0], middles[middles.len() - 1]);
            self.level_swing(&sung, (0..first.0).rev(), run[0].start, first.1);
            self.level_swing(&sung, last.0 + 1..sung.len(), run[run.len() - 1].end, last.1);
        }
    }

    /// Sets `frames` to `centre`, through the frame `turn` and for as long as they then stay on its side.
    fn level_swing(&mut self, sung: &[f32], frames: impl Iterator<Item = usize>, turn: usize, centre: f32) {
        let side = sung[turn] - centre;
        let mut has_turned = false;
        for frame in frames.take(2 * VIBRATO_SWING.end) {
            let share = (sung[frame] - centre) / side;
            if has_turned && !(0.0..=1.0).contains(&share) {
                break;
            }
            has_turned |= frame == turn;
            self.pitches[frame] = centre;
        }
    }

    /// The stretches in which its pitch keeps rising or keeps falling, by their first and last frames.
    pub(super) fn movements(&self) -> Vec<Range<usize>> {
        let pitches = &self.pitches;
        let corners = corners(pitches);
        let lines = Vec::from_iter(corners.windows(2).map(|pair| pair[0]..pair[1]));
        let slope = |line: &Range<usize>| (pitches[line.end] - pitches[line.start]) / line.len() as f32;
        let mut movements = Vec::new();
        for run in lines.chunk_by(|a, b| slope(a) * slope(b) > 0.0) {
            let steepest = run.iter().map(|line| slope(line).abs()).fold(0.0, f32::max);
            let moves = |line: &Range<usize>| {
                let is_pause = line.len() >= SHORTEST_PAUSE && slope(line).abs() < PAUSE_SLOPE * steepest;
                slope(line).abs() >= SLOWEST_MOVE && !is_pause
            };
            let parts = run.split(|line| !moves(line)).filter(|part| !part.is_empty());
            movements.extend(parts.map(|part| part[0].start..part[part.len() - 1].end));
        }
        movements
    }
}

/// The crests and troughs that the curve leaves again by more than jitter.
fn turning_points(pitches: &[f32]) -> Vec<usize> {
    let mut turns = Vec::new();
    let mut extreme = 0;
    let mut direction = 1.0;
    for (frame, &pitch) in pitches.iter().enumerate() {
        let advance = direction * (pitch - pitches[extreme]);
        if advance <= -VIBRATO_DEPTH.start {
            turns.push(extreme);
            direction = -direction;
            extreme = frame;
        } else if advance > 0.0 {
            extreme = frame;
        }
    }
    turns.push(extreme);
    turns
}

/// The frames between which the curve is nearly straight, by Douglas and Peucker's method.
fn corners(pitches: &[f32]) -> Vec<usize> {
    let last = pitches.len() - 1;
    let mut corners = vec![0];
    let mut ahead = Vec::from_iter((0..last).step_by(LONGEST_LINE).skip(1).chain([last]).rev());
    while let Some(&end) = ahead.last().filter(|&&end| end > 0) {
        let start = corners[corners.len() - 1];
        let slope = (pitches[end] - pitches[start]) / (end - start) as f32;
        let miss = |frame: usize| (pitches[start] + slope * (frame - start) as f32 - pitches[frame]).abs();
        match (start + 1..end).max_by(|&a, &b| miss(a).total_cmp(&miss(b))) {
            Some(furthest) if miss(furthest) > LINE_TOLERANCE => ahead.push(furthest),
            _ => corners.extend(ahead.pop()),
        }
    }
    corners
}
