//! Standard MIDI files, to and from bytes.

use std::collections::HashMap;

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::{Beats, Bend, Bpm, MAX_NOTES, Meter, Note, NoteNumber, Ppq, Ticks, bend};

/// FL Studio's finest timebase.
const WRITTEN_PPQ: Ppq = Ppq(960);
const MICROSECONDS_A_MINUTE: f64 = 60e6;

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
#[non_exhaustive]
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
                reader.hear(now, event.kind);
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
    pub fn to_bytes(&self, name: &str) -> Vec<u8> {
        self.to_bytes_with_bends(name, &[])
    }

    /// The same, with a bend for each note. The wheel returns to its centre as each ends.
    ///
    /// A wheel bends its whole channel, so notes that overlap then get a channel each.
    pub fn to_bytes_with_bends(&self, name: &str, bends: &[Bend]) -> Vec<u8> {
        let beat = (MICROSECONDS_A_MINUTE / self.bpm.0).round() as u32;
        let Meter { numerator, denominator } = self.meter;
        let mut events = Vec::from(
            [
                MetaMessage::TrackName(name.as_bytes()),
                MetaMessage::Tempo(beat.into()),
                MetaMessage::TimeSignature(numerator, denominator.trailing_zeros() as u8, 24, 8),
            ]
            .map(|meta| TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(meta) }),
        );
        let mut now = Ticks(0);
        for (time, channel, message) in self.messages(bends) {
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
    fn messages(&self, bends: &[Bend]) -> Vec<(Ticks, u8, MidiMessage)> {
        let (mut ends, mut others) = (Vec::new(), Vec::new());
        let is_bent = bends.iter().any(|bend| *bend != Bend::default());
        let mut free_from = vec![None; if is_bent { MELODIC_CHANNELS.len() } else { 1 }];
        for (index, note) in self.notes.iter().enumerate() {
            let key = note.midi.get().into();
            let start = WRITTEN_PPQ.ticks(note.start).max(Ticks(0));
            let end = WRITTEN_PPQ.ticks(note.end()).max(start + Ticks(1));
            let free = free_from.iter().position(|&from| from <= Some(start));
            let (place, channel) = free.map_or((0, 0), |place| (place, MELODIC_CHANNELS[place]));
            if is_bent && free_from[place].is_none() {
                others.extend(bend::range_messages().map(|message| (Ticks(0), channel, message)));
            }
            free_from[place] = free_from[place].max(Some(end));

            let moves = free.and(bends.get(index)).map(|bend| bend.moves(start, end)).unwrap_or_default();
            others.extend(moves.iter().map(|&(time, message)| (time, channel, message)));
            // A velocity of 0 would mean off.
            let velocity = (note.velocity * 127.0).round().clamp(1.0, 127.0) as u8;
            others.push((start, channel, MidiMessage::NoteOn { key, vel: velocity.into() }));
            ends.push((end, channel, MidiMessage::NoteOff { key, vel: 64.into() }));
            ends.extend(moves.first().map(|_| (end, channel, bend::wheel(0.0))));
        }
        ends.append(&mut others);
        ends.sort_by_key(|&(time, ..)| time);
        ends
    }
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
    fn hear(&mut self, now: Ticks, event: TrackEventKind<'_>) {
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
                if !(just_struck && self.notes.iter().rev().take(128).any(follows)) {
                    self.release(now, voice);
                }
            }
            TrackEventKind::Meta(MetaMessage::Tempo(beat)) => {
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
            self.notes.push(Note {
                start: self.ppq.beats(start),
                length: self.ppq.beats((now - start).max(Ticks(1))),
                midi: NoteNumber::saturating(voice.1.into()),
                velocity: f32::from(velocity) / 127.0,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(start: f64, length: f64, midi: i64) -> Note {
        Note { start: Beats(start), length: Beats(length), midi: NoteNumber::saturating(midi), velocity: 1.0 }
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
        let bytes = file
            .to_bytes_with_bends("", &[[0.0, 1.0].into_iter().collect(), Bend::default(), Bend::default()]);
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
