//! How often the key of a clip of `tunes` is named rightly.

use humroll_dsp::SungNote;
use humroll_score::{Key, KeyChoice, Tuning};

use crate::corpus::Clip;
use crate::metrics;

/// The songs in each key, at the pitch of their published notes. A song's number ends its clips' names.
///
/// These are model-labelled, from those notes. Songs 18 and 32 are left out: their openings suit two keys.
const SONGS: [(&str, &[u32]); 11] = [
    ("C major", &[4, 11, 12, 13, 14, 15, 17, 19, 22, 28, 30, 34, 35, 36, 39, 41, 43, 47]),
    ("Db major", &[40]),
    ("D major", &[16, 42]),
    ("Eb major", &[21, 38]),
    ("F major", &[20, 44]),
    ("G major", &[48]),
    ("Ab major", &[23]),
    ("A major", &[29, 37]),
    ("Bb major", &[25]),
    ("F minor", &[46]),
    ("B minor", &[33]),
];

/// Where the right key comes among those that are offered.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Naming {
    First,
    RunnerUp,
    Missed,
}

/// `None` if the clip's song has no key here.
pub(crate) fn naming(clip: &Clip, notes: &[SungNote]) -> Option<Naming> {
    let song: u32 = clip.path.file_stem()?.to_str()?.rsplit('-').next()?.parse().ok()?;
    let written: Key = SONGS.iter().find(|(_, songs)| songs.contains(&song))?.0.parse().ok()?;
    let (tuning, readings) = Tuning::read(notes, clip.analysis.frames(), KeyChoice::Auto);
    let meant = Vec::from_iter(readings.iter().map(|reading| i32::from(reading.note.get())));
    let sung = written.transposed(-metrics::best_shift(&meant, &clip.tune));
    Some(if tuning.key() == Some(sung) {
        Naming::First
    } else if tuning.runner_up_keys().any(|key| key == sung) {
        Naming::RunnerUp
    } else {
        Naming::Missed
    })
}
