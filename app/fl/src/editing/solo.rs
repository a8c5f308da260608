//! Solo, which in FL mutes the other strips, and on leaving forgets which were muted before.

use humroll_error::Result;
use humroll_link::{EACH, Flag, call};

use crate::{
    checkpoints::Saved,
    control::{Control, Strip, StripKind},
    transaction::{Change, Transaction},
};

/// How many checkpoints are searched for the mutes from before a solo.
const SEARCHED: usize = 500;

impl Transaction<'_> {
    /// Solos a strip, or ends its solo and brings the earlier mutes back. Given nothing, it toggles.
    pub fn set_solo(&mut self, Strip(kind, index): Strip, wanted: Option<bool>) -> Result<Change<bool>> {
        let solo_reader =
            kind.function(["channels.isChannelSolo", "mixer.isTrackSolo", "playlist.isTrackSolo"]);
        let is_solo = |fl: &mut Transaction<'_>| fl.read_one(call!(solo_reader, index)).map(Flag::is_set);
        let before = is_solo(self)?;
        let wanted = wanted.unwrap_or(!before);
        if wanted == before {
            return Ok(Change::new(before, before, true));
        }

        let count: i64 = self.read_one(call!(kind.function([
            "channels.channelCount",
            "mixer.getTrackInfo",
            "playlist.trackCount"
        ])))?;
        let indices = if kind == StripKind::Channels { 0..count } else { 1..count + 1 };
        let strips = indices.clone().map(|strip| Control::Muted(Strip(kind, strip)));
        let mutes = self.get_all(strips.clone())?;
        let solos = self.read_each::<Flag>(call!(solo_reader, EACH), indices.clone())?;
        // While a solo lasts, FL's mutes say nothing of the user's own.
        let earlier = match indices.clone().zip(solos).find(|(_, solo)| solo.is_set()) {
            Some((soloed, _)) => muted_before_solo(self, kind, soloed)?,
            None => indices
                .clone()
                .zip(&mutes)
                .filter(|(_, muted)| muted.is_on())
                .map(|(strip, _)| strip)
                .collect(),
        };
        let saved = strips.zip(mutes).map(|(control, value)| Saved::Control { control, value });
        self.save(saved.chain(wanted.then(|| Saved::BeforeSolo {
            kind,
            soloed: index,
            muted: earlier.clone(),
        })))?;

        let press = match kind {
            StripKind::Channels => call!("channels.soloChannel", index),
            StripKind::Mixer => call!("mixer.soloTrack", index, wanted),
            StripKind::Playlist => call!("playlist.soloTrack", index, wanted),
        };
        if wanted {
            return self.execute_and_verify(press, is_solo, |_, after| *after);
        }
        // Some versions ignore this, and setting the mutes then ends the solo.
        self.cancellable(|fl| fl.execute(press))?;
        self.set_all(
            &indices
                .map(|strip| (Control::Muted(Strip(kind, strip)), earlier.contains(&strip).into()))
                .collect::<Vec<_>>(),
        )?;
        let after = self.read_back(is_solo, |solo| !solo)?;
        self.check_applied(Change::new(before, after, !after), Ok(()))
    }
}

fn muted_before_solo(fl: &mut Transaction<'_>, kind: StripKind, strip: i64) -> Result<Vec<i64>> {
    let load = fl.hello()?.project_load_id();
    let mut newest_first =
        fl.resources.checkpoints.recent(&load).take(SEARCHED).flat_map(|saved| saved.into_iter().rev());
    let muted = newest_first.find_map(|saved| match saved {
        Saved::BeforeSolo { kind: of, soloed, muted } if of == kind => {
            Some((soloed == strip).then_some(muted))
        }
        _ => None,
    });
    Ok(muted.flatten().unwrap_or_default())
}
