//! Standard MIDI files, to and from bytes.

use std::collections::HashMap;

use midly::{Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind};

use crate::{
    Beats, Bpm, MAX_NOTES, Meter, Note, NoteNumber, PitchCurve, Ppq, Ticks, pitch_curve::BEND_RANGE,
};

/// FL Studio's finest timebase.
const WRITTEN_PPQ: Ppq = Ppq(960);
const MICROSECONDS_A_MINUTE: f64 = 60e6;

const HIGHEST_VELOCITY: f32 = 127.0;
/// What MIDI prescribes for a keyboard that does not sense it.
const RELEASE_VELOCITY: u8 = 64;
/// The usual last two numbers of a time signature.
const CLOCKS_A_CLICK: u8 = 24;
const THIRTY_SECONDS_A_QUARTER: u8 = 8;
/// No more notes can end at one tick on a channel.
const KEYS: usize = 128;

/// All but General MIDI's drums.
const MELODIC_CHANNELS: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15];

/// What humroll keeps of a MIDI file: its notes, in beats, and its opening tempo and time signature.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MidiFile {
    /// The tempo.
    pub bpm: Bpm,
    /// The time signature.
    pub meter: Meter,
    /// The notes of every track, in order.
    pub notes: Vec<Note>,
}

/// Why a MIDI file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum MidiError {
    /// It is cut off or damaged.
    #[error("it is cut off or damaged ({0}); export it again")]
    Damaged(String),
    /// It counts in film frames.
    #[error("it is timed in SMPTE frames, not beats; export it again with bars and beats")]
    NotInBeats,
    /// It is past the limit.
    #[error("it has more than {MAX_NOTES} notes, the limit for a lane; export fewer tracks")]
    TooManyNotes,
    /// It is past the limit.
    #[error("it is longer than {} beats, the limit for a lane; export a shorter stretch", Beats::FURTHEST.0)]
    TooLong,
}

impl MidiFile {
    /// The bytes with which every MIDI file starts.
    pub const SIGNATURE: &[u8] = b"MThd";

    /// Reads a file of any format.
    pub fn parse(bytes: &[u8]) -> Result<Self, MidiError> {
        let damaged = |error: midly::Error| MidiError::Damaged(error.kind().message().to_owned());
        let (header, tracks) = midly::parse(bytes).map_err(damaged)?;
        let ppq = match header.timing {
            Timing::Metrical(ppq) if ppq > 0 => Ppq(ppq.as_int()),
            _ => return Err(MidiError::NotInBeats),
        };
        let mut reader = Reader { ppq, bpm: None, meter: None, notes: Vec::new(), held: HashMap::new() };
        for track in tracks {
            let mut now = Ticks(0);
            for event in track.map_err(damaged)? {
                let event = event.map_err(damaged)?;
                now = now + Ticks(event.delta.as_int().into());
                reader.read_event(now, event.kind);
                if reader.notes.len() > MAX_NOTES {
                    return Err(MidiError::TooManyNotes);
                }
            }
            for voice in reader.held.keys().copied().collect::<Vec<_>>() {
                reader.release(now, voice);
            }
        }
        let mut notes = reader.notes;
        if notes.iter().any(|note| note.end() > Beats::FURTHEST) {
            return Err(MidiError::TooLong);
        }
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0).then(a.midi.cmp(&b.midi)));
        // Layered tracks often double a note, and a piano roll has one place for it.
        notes.dedup_by_key(|note| (note.start, note.midi));
        Ok(Self { bpm: reader.bpm.unwrap_or_default(), meter: reader.meter.unwrap_or_default(), notes })
    }

    /// Writes a one-track file, whose track is called `name`.
    ///
    /// A note's pitch curve goes on the pitch wheel, which returns to its centre as the note ends. A wheel bends its
    /// whole channel, so if any note has a curve, notes that overlap get a channel each.
    pub fn to_bytes(&self, name: &str) -> Vec<u8> {
        let beat = (MICROSECONDS_A_MINUTE / self.bpm.0).round() as u32;
        let Meter { numerator, denominator } = self.meter;
        let mut events = Vec::from(
            [
                MetaMessage::TrackName(name.as_bytes()),
                MetaMessage::Tempo(beat.into()),
                MetaMessage::TimeSignature(
                    numerator,
                    denominator.trailing_zeros() as u8,
                    CLOCKS_A_CLICK,
                    THIRTY_SECONDS_A_QUARTER,
                ),
            ]
            .map(|meta| TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(meta) }),
        );
        let mut now = Ticks(0);
        for (time, channel, message) in self.messages() {
            let kind = TrackEventKind::Midi { channel: channel.into(), message };
            events.push(TrackEvent { delta: ((time - now).0 as u32).into(), kind });
            now = time;
        }
        events.push(TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(MetaMessage::EndOfTrack) });

        let header = Header::new(Format::SingleTrack, Timing::Metrical(WRITTEN_PPQ.0.into()));
        let mut bytes = Vec::new();
        Smf { header, tracks: vec![events] }.write(&mut bytes).expect("one track always fits in memory");
        bytes
    }

    /// Each with its channel, in order. At one tick the ends come first, or they would end a repeated note.
    fn messages(&self) -> Vec<(Ticks, u8, MidiMessage)> {
        let mut ends = Vec::new();
        let mut others = Vec::new();
        let is_bent = self.notes.iter().any(|note| note.curve.is_some());
        let mut free_from = vec![None; if is_bent { MELODIC_CHANNELS.len() } else { 1 }];
        for note in &self.notes {
            let key = note.midi.get().into();
            let start = WRITTEN_PPQ.ticks(note.start).max(Ticks(0));
            let end = WRITTEN_PPQ.ticks(note.end()).max(start + Ticks(1));
            let free = free_from.iter().position(|&from| from <= Some(start));
            let index = free.unwrap_or(0);
            let channel = MELODIC_CHANNELS[index];
            if is_bent && free_from[index].is_none() {
                others.extend(bend_range_messages().map(|message| (Ticks(0), channel, message)));
            }
            free_from[index] = free_from[index].max(Some(end));

            let moves =
                free.and(note.curve.as_ref()).map(|curve| wheel_moves(curve, start, end)).unwrap_or_default();
            others.extend(moves.iter().map(|&(time, message)| (time, channel, message)));
            // A velocity of 0 would mean off.
            let velocity = (note.velocity * HIGHEST_VELOCITY).round().clamp(1.0, HIGHEST_VELOCITY) as u8;
            others.push((start, channel, MidiMessage::NoteOn { key, vel: velocity.into() }));
            ends.push((end, channel, MidiMessage::NoteOff { key, vel: RELEASE_VELOCITY.into() }));
            ends.extend(moves.first().map(|_| (end, channel, wheel(0.0))));
        }
        ends.append(&mut others);
        ends.sort_by_key(|&(time, ..)| time);
        ends
    }
}

fn wheel(semitones: f32) -> MidiMessage {
    MidiMessage::PitchBend { bend: PitchBend::from_f32(semitones / f32::from(BEND_RANGE)) }
}

fn wheel_moves(curve: &PitchCurve, start: Ticks, end: Ticks) -> Vec<(Ticks, MidiMessage)> {
    let steps = curve.semitones();
    let time = |step: usize| start + Ticks((end - start).0 * step as i64 / steps.len() as i64);
    let mut moves = Vec::from_iter(steps.iter().enumerate().map(|(step, &it)| (time(step), wheel(it))));
    moves.dedup_by_key(|&mut (_, message)| message);
    moves
}

/// Sets a channel's pitch bend sensitivity: controllers 101 and 100 select registered parameter 0, and 6 and 38 give
/// it in semitones and cents.
fn bend_range_messages() -> [MidiMessage; 4] {
    let control = |(number, value): (u8, u8)| MidiMessage::Controller {
        controller: number.into(),
        value: value.into(),
    };
    [(101, 0), (100, 0), (6, BEND_RANGE), (38, 0)].map(control)
}

/// A MIDI channel and a key.
type Voice = (u8, u8);

struct Reader {
    ppq: Ppq,
    bpm: Option<Bpm>,
    meter: Option<Meter>,
    notes: Vec<Note>,
    /// The start and velocity of each sounding note.
    held: HashMap<Voice, (Ticks, u8)>,
}

impl Reader {
    fn read_event(&mut self, now: Ticks, event: TrackEventKind<'_>) {
        match event {
            TrackEventKind::Midi { channel, message: MidiMessage::NoteOn { key, vel } } if vel > 0 => {
                let voice = (channel.as_int(), key.as_int());
                self.release(now, voice);
                self.held.insert(voice, (now, vel.as_int()));
            }
            TrackEventKind::Midi {
                channel,
                message: MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. },
            } => {
                // Some programs write a repeated note's on before the off of the note it follows.
                let voice = (channel.as_int(), key.as_int());
                let follows = |note: &Note| note.midi.get() == voice.1 && note.end() == self.ppq.beats(now);
                let just_struck = self.held.get(&voice).is_some_and(|&(start, _)| start == now);
                if !(just_struck && self.notes.iter().rev().take(KEYS).any(follows)) {
                    self.release(now, voice);
                }
            }
            TrackEventKind::Meta(MetaMessage::Tempo(beat)) => {
                // To a thousandth, as FL Studio keeps it.
                let bpm = (1000.0 * MICROSECONDS_A_MINUTE / f64::from(beat.as_int())).round() / 1000.0;
                self.bpm.get_or_insert(Bpm(bpm.clamp(Bpm::MIN.0, Bpm::MAX.0)));
            }
            TrackEventKind::Meta(MetaMessage::TimeSignature(numerator @ 1.., power @ 0..=6, ..)) => {
                self.meter.get_or_insert(Meter { numerator, denominator: 1 << power });
            }
            _ => {}
        }
    }

    fn release(&mut self, now: Ticks, voice: Voice) {
        if let Some((start, velocity)) = self.held.remove(&voice) {
            self.notes.push(Note::new(
                self.ppq.beats(start),
                self.ppq.beats((now - start).max(Ticks(1))),
                NoteNumber::saturating(voice.1.into()),
                f32::from(velocity) / HIGHEST_VELOCITY,
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(start: f64, length: f64, midi: i64) -> Note {
        Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 1.0)
    }

    fn file_of(track: &[u8]) -> Vec<u8> {
        [b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk".as_slice(), &(track.len() as u32).to_be_bytes(), track]
            .concat()
    }

    #[test]
    fn tempo_meter_chords_and_repeats_come_back() {
        let notes = vec![note(0.0, 1.0, 60), note(0.0, 3.0, 64), note(1.0, 0.5, 60), note(4.25, 0.25, 0)];
        let file = MidiFile { bpm: Bpm(140.0), meter: "6/8".parse().unwrap(), notes };
        assert_eq!(MidiFile::parse(&file.to_bytes("哼唱")).unwrap(), file);
    }

    #[test]
    fn a_bend_touches_only_its_own_note_and_returns_to_the_centre() {
        let notes = vec![note(0.0, 2.0, 60), note(1.0, 2.0, 64), note(2.0, 1.0, 67)];
        let file = MidiFile { notes, ..MidiFile::default() };
        let mut bent = file.clone();
        bent.notes[0].curve = PitchCurve::new([0.0, 1.0]).map(Into::into);
        let bytes = bent.to_bytes("");
        assert_eq!(MidiFile::parse(&bytes).unwrap(), file);

        let (mut wheels, mut heard) = ([0; 16], Vec::new());
        for event in &Smf::parse(&bytes).unwrap().tracks[0] {
            let TrackEventKind::Midi { channel, message } = event.kind else { continue };
            let wheel = &mut wheels[usize::from(channel.as_int())];
            match message {
                MidiMessage::PitchBend { bend } => *wheel = bend.as_int(),
                MidiMessage::NoteOff { key, .. } => heard.push((key.as_int(), channel.as_int(), *wheel)),
                _ => {}
            }
        }
        assert_eq!((heard, wheels), (vec![(60, 0, 4096), (64, 1, 0), (67, 0, 0)], [0; 16]));
    }

    #[test]
    fn running_status_late_offs_and_hanging_notes_are_read() {
        let track = [0, 0x90, 60, 127, 96, 60, 127, 0, 60, 0, 96, 60, 0, 0, 62, 127, 48, 0xFF, 0x2F, 0];
        let notes = MidiFile::parse(&file_of(&track)).unwrap().notes;
        assert_eq!(notes, [note(0.0, 1.0, 60), note(1.0, 1.0, 60), note(2.0, 0.5, 62)]);
    }

    #[test]
    fn a_cut_off_file_is_refused_not_shortened() {
        let notes = (0..20).map(|beat| note(f64::from(beat), 1.0, 60)).collect();
        let bytes = MidiFile { notes, ..MidiFile::default() }.to_bytes("");
        for length in [4, 13, 30, bytes.len() - 9] {
            assert!(matches!(MidiFile::parse(&bytes[..length]), Err(MidiError::Damaged(_))), "{length}");
        }
    }
}
