//! Writing notes as a MIDI file.

use midly::{Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind};

use super::{
    error::MidiError,
    notes::HIGHEST_VELOCITY,
    parts::{DRUM_CHANNEL, MidiSelection},
    slides::NoteFlags,
    song::MidiSong,
    tracks::MICROSECONDS_A_MINUTE,
};
use crate::{Beats, Bpm, Meter, Note, PitchCurve, Ppq, Ticks, pitch_curve::BEND_RANGE, slides};

/// FL Studio's finest timebase.
const WRITTEN_PPQ: Ppq = Ppq(960);

/// What MIDI prescribes for a keyboard that does not sense it.
const RELEASE_VELOCITY: u8 = 64;
/// The usual last two numbers of a time signature.
const CLOCKS_A_CLICK: u8 = 24;
const THIRTY_SECONDS_A_QUARTER: u8 = 8;

/// The ranges of the pitch wheel that are written, in semitones. A synth that ignores the file's range has to be
/// set to it by hand, and these are the usual ones.
const BEND_RANGES: [u8; 5] = [BEND_RANGE, 12, 24, 48, 127];
/// In a glide the wheel moves by about this many semitones at a time, and no more often than every so many ticks.
const WHEEL_STEP: f32 = 0.05;
const FEWEST_WHEEL_TICKS: i64 = 4;

/// The name of the first of several tracks, which has no notes.
const TIMING_TRACK: &str = "Tempo";

/// All but General MIDI's drums.
const MELODIC_CHANNELS: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15];

/// A MIDI file as one list of notes, in beats, with its opening tempo and time signature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MidiFile {
    /// The tempo.
    pub bpm: Bpm,
    /// The time signature.
    pub meter: Meter,
    /// The notes of every track, in order.
    pub notes: Vec<Note>,
    /// Whether they are written to channel 10, where General MIDI has its drums.
    pub is_drums: bool,
}

impl MidiFile {
    /// Reads a file, and merges its parts.
    pub fn parse(bytes: &[u8]) -> Result<Self, MidiError> {
        let song = MidiSong::parse(bytes)?;
        let notes = song.notes(MidiSelection::default(), true);
        Ok(Self { bpm: song.bpm(), meter: song.meter(), notes, is_drums: false })
    }

    /// Writes a one-track file, whose track is called `name`.
    ///
    /// A note's pitch curve, and what slide notes do to it, go on the pitch wheel, which returns to its centre as the
    /// note ends. A wheel bends its whole channel, so if any note is bent, notes that overlap get a channel each.
    pub fn to_bytes(&self, name: &str) -> Vec<u8> {
        self.to_bytes_with_tempo_changes(name, &[])
    }

    /// The same, with each of these tempos from its beat on.
    pub fn to_bytes_with_tempo_changes(&self, name: &str, changes: &[(Beats, Bpm)]) -> Vec<u8> {
        let part = MidiTrack { name, notes: &self.notes, is_drums: self.is_drums };
        let flags = part.flags();
        let events = timing(self.bpm, self.meter, changes).chain(part.events(&flags, &MELODIC_CHANNELS));
        file(Format::SingleTrack, vec![track(name, events)])
    }
}

/// One of several parts of a file.
#[derive(Clone, Copy, Debug)]
pub struct MidiTrack<'a> {
    /// The track's name.
    pub name: &'a str,
    /// Its notes, in order.
    pub notes: &'a [Note],
    /// Whether they are written to channel 10.
    pub is_drums: bool,
}

type TimedEvent<'a> = (Ticks, TrackEventKind<'a>);

impl MidiTrack<'_> {
    /// Writes a file with a track for the tempo and the time signature, and then one for each of `parts`.
    ///
    /// Each has a MIDI channel of its own while there are enough. Those left over are shared out among the parts whose
    /// notes bend.
    pub fn to_file(parts: &[Self], bpm: Bpm, meter: Meter, changes: &[(Beats, Bpm)]) -> Vec<u8> {
        let pitched = Vec::from_iter((0..parts.len()).filter(|&index| !parts[index].is_drums));
        let mut channels = vec![Vec::new(); parts.len()];
        let mut free = MELODIC_CHANNELS.into_iter().cycle();
        for (&index, channel) in pitched.iter().zip(&mut free) {
            channels[index].push(channel);
        }
        let bends =
            |&&index: &&usize| parts[index].notes.iter().any(|note| note.slide || note.curve.is_some());
        let left_over = free.take(MELODIC_CHANNELS.len().saturating_sub(pitched.len()));
        for (&index, channel) in pitched.iter().filter(bends).cycle().zip(left_over) {
            channels[index].push(channel);
        }

        let flags = Vec::from_iter(parts.iter().map(Self::flags));
        let mut tracks = vec![track(TIMING_TRACK, timing(bpm, meter, changes))];
        for ((part, flags), channels) in parts.iter().zip(&flags).zip(&channels) {
            tracks.push(track(part.name, part.events(flags, channels)));
        }
        file(Format::Parallel, tracks)
    }

    fn flags(&self) -> Vec<(Ticks, Vec<u8>)> {
        let flags = self.notes.iter().filter_map(|note| NoteFlags::of(note, WRITTEN_PPQ));
        flags.map(|flags| (flags.time, flags.to_bytes())).collect()
    }

    fn events<'a>(
        &self,
        flags: &'a [(Ticks, Vec<u8>)],
        channels: &[u8],
    ) -> impl Iterator<Item = TimedEvent<'a>> + use<'a> {
        let messages = self.messages(channels).into_iter().map(|(time, channel, message)| {
            (time, TrackEventKind::Midi { channel: channel.into(), message })
        });
        let flags = flags
            .iter()
            .map(|(time, bytes)| (*time, TrackEventKind::Meta(MetaMessage::SequencerSpecific(bytes))));
        flags.chain(messages)
    }

    /// Each with its channel, in order. At one tick the ends come first, or they would end a repeated note.
    fn messages(&self, channels: &[u8]) -> Vec<(Ticks, u8, MidiMessage)> {
        let mut ends = Vec::new();
        let mut others = Vec::new();
        let notes = slides::rendered(self.notes);
        let is_bent = notes.iter().any(|note| note.curve.is_some());
        let range = bend_range(&notes);
        let mut free_from = vec![None; if is_bent { channels.len().max(1) } else { 1 }];
        for note in &notes {
            let key = note.midi.get().into();
            let start = WRITTEN_PPQ.ticks(note.start).max(Ticks(0));
            let end = WRITTEN_PPQ.ticks(note.end()).max(start + Ticks(1));
            let free = free_from.iter().position(|&from| from <= Some(start));
            let index = free.unwrap_or(0);
            let channel = if self.is_drums { DRUM_CHANNEL } else { channels[index] };
            if is_bent && free_from[index].is_none() {
                others.extend(bend_range_messages(range).map(|message| (Ticks(0), channel, message)));
            }
            free_from[index] = free_from[index].max(Some(end));

            let moves = free
                .and(note.curve.as_ref())
                .map(|curve| wheel_moves(curve, start, end, range))
                .unwrap_or_default();
            others.extend(moves.iter().map(|&(time, message)| (time, channel, message)));
            // A velocity of 0 would mean off.
            let velocity = (note.velocity * HIGHEST_VELOCITY).round().clamp(1.0, HIGHEST_VELOCITY) as u8;
            others.push((start, channel, MidiMessage::NoteOn { key, vel: velocity.into() }));
            ends.push((end, channel, MidiMessage::NoteOff { key, vel: RELEASE_VELOCITY.into() }));
            ends.extend(moves.first().map(|_| (end, channel, wheel(0.0, range))));
        }
        ends.append(&mut others);
        ends.sort_by_key(|&(time, ..)| time);
        ends
    }
}

fn timing<'a>(bpm: Bpm, meter: Meter, changes: &[(Beats, Bpm)]) -> impl Iterator<Item = TimedEvent<'a>> {
    let tempo = |bpm: Bpm| MetaMessage::Tempo(((MICROSECONDS_A_MINUTE / bpm.0).round() as u32).into());
    let signature = MetaMessage::TimeSignature(
        meter.numerator,
        meter.denominator.trailing_zeros() as u8,
        CLOCKS_A_CLICK,
        THIRTY_SECONDS_A_QUARTER,
    );
    let opening = [tempo(bpm), signature].map(|meta| (Ticks(0), meta));
    let changes = changes.iter().map(move |&(at, bpm)| (WRITTEN_PPQ.ticks(at), tempo(bpm)));
    opening.into_iter().chain(changes).map(|(time, meta)| (time, TrackEventKind::Meta(meta)))
}

/// Events at one tick stay in the order given.
fn track<'a>(name: &'a str, events: impl Iterator<Item = TimedEvent<'a>>) -> Vec<TrackEvent<'a>> {
    let untimed = |meta| TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(meta) };
    let mut timed = Vec::from_iter(events);
    timed.sort_by_key(|&(time, _)| time);
    let mut track = vec![untimed(MetaMessage::TrackName(name.as_bytes()))];
    let mut now = Ticks(0);
    for (time, kind) in timed {
        track.push(TrackEvent { delta: ((time - now).0 as u32).into(), kind });
        now = time;
    }
    track.push(untimed(MetaMessage::EndOfTrack));
    track
}

fn file(format: Format, tracks: Vec<Vec<TrackEvent<'_>>>) -> Vec<u8> {
    let header = Header::new(format, Timing::Metrical(WRITTEN_PPQ.0.into()));
    let mut bytes = Vec::new();
    Smf { header, tracks }.write(&mut bytes).expect("a sketch has fewer lanes than a file can have tracks");
    bytes
}

/// The narrowest range that holds the curves of `notes`.
fn bend_range(notes: &[Note]) -> u8 {
    let reach = notes.iter().filter_map(|note| Some(note.curve.as_ref()?.reach())).fold(0.0, f32::max);
    let [.., widest] = BEND_RANGES;
    BEND_RANGES.into_iter().find(|&range| f32::from(range) >= reach).unwrap_or(widest)
}

fn wheel(semitones: f32, range: u8) -> MidiMessage {
    MidiMessage::PitchBend { bend: PitchBend::from_f32(semitones / f32::from(range)) }
}

fn wheel_moves(curve: &PitchCurve, start: Ticks, end: Ticks, range: u8) -> Vec<(Ticks, MidiMessage)> {
    let length = (end - start).0;
    // The last tick is the next note's, and there the wheel is back at its centre.
    let tick = |share: f32| ((length as f64 * f64::from(share)).round() as i64).min(length - 1);
    let points = Vec::from_iter(curve.points().map(|(share, semitones)| (tick(share), semitones)));
    let mut moves = vec![(0, curve.at(0.0))];
    for pair in points.windows(2) {
        let [(first, from), (last, to)] = [pair[0], pair[1]];
        let steps = (((to - from).abs() / WHEEL_STEP) as i64).min((last - first) / FEWEST_WHEEL_TICKS).max(1);
        moves.extend((1..=steps).map(|step| {
            (first + (last - first) * step / steps, from + (to - from) * step as f32 / steps as f32)
        }));
    }
    let mut moves = Vec::from_iter(
        moves.into_iter().map(|(tick, semitones)| (start + Ticks(tick), wheel(semitones, range))),
    );
    moves.dedup_by_key(|&mut (_, message)| message);
    moves
}

/// Sets a channel's pitch bend sensitivity: controllers 101 and 100 select registered parameter 0, and 6 and 38 give
/// it in semitones and cents.
fn bend_range_messages(range: u8) -> [MidiMessage; 4] {
    let control = |(number, value): (u8, u8)| MidiMessage::Controller {
        controller: number.into(),
        value: value.into(),
    };
    [(101, 0), (100, 0), (6, range), (38, 0)].map(control)
}
