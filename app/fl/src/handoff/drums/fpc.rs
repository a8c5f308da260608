//! The pads of FPC, FL's drum machine, as its default kit has them.

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{DrumRow, NoteNumber};

/// The notes of the first bank's pads, which are General MIDI's, from the bottom left.
const PADS: [u8; 16] = [37, 36, 42, 54, 40, 38, 46, 44, 48, 47, 45, 43, 49, 55, 51, 53];
/// Notes that have no pad, and the pad that is most like each: a clap takes the second snare.
const NEAREST: [(u8, u8); 9] =
    [(35, 36), (39, 40), (41, 43), (50, 48), (52, 55), (57, 49), (59, 51), (69, 54), (70, 54)];

fn own_or_nearest_pad(row: &DrumRow) -> Option<u8> {
    let note = row.note.get();
    let nearest = NEAREST.iter().find(|&&(without, _)| without == note).map(|&(_, pad)| pad);
    nearest.or(Some(note).filter(|note| PADS.contains(note)))
}

/// The pad of `row`. Rows that are like no pad take those that the other `rows` leave free, in order.
pub(super) fn pad_of(row: &DrumRow, rows: &[DrumRow]) -> Result<NoteNumber> {
    let taken = Vec::from_iter(rows.iter().filter_map(own_or_nearest_pad));
    let free = PADS.into_iter().filter(|pad| !taken.contains(pad));
    let mut others = rows.iter().filter(|other| own_or_nearest_pad(other).is_none()).zip(free);
    let pad = own_or_nearest_pad(row).or_else(|| Some(others.find(|(other, _)| other.note == row.note)?.1));
    pad.map(|pad| NoteNumber::saturating(pad.into())).ok_or_else(|| {
        let message = format!(
            "Nothing was sent: FPC's {} pads leave none for the row \"{}\". Use the General MIDI map.",
            PADS.len(),
            row.name
        );
        Error::new(ErrorCode::NoChannel, message).with("row", row.name.as_str())
    })
}

#[test]
fn every_row_of_a_lane_has_a_pad_of_its_own() {
    let mut rows = DrumRow::standard().to_vec();
    for name in ["Zap", "Clap", "Rim", "Cowbell"] {
        rows.push(DrumRow::beside(&rows, name).unwrap());
    }
    let pads = Vec::from_iter(rows.iter().map(|row| pad_of(row, &rows).unwrap().get()));
    assert_eq!(pads, [36, 38, 42, 46, 54, 40, 37, 44]);

    let all = Vec::from_iter((35..60).map(|note| DrumRow::of_note(NoteNumber::saturating(note))));
    assert_eq!(
        pad_of(&DrumRow::of_note(NoteNumber::saturating(56)), &all).unwrap_err().code,
        ErrorCode::NoChannel
    );
}
