//! Loading an effect. No function is meant for that, but the one that opens Edison takes any effect's preset.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call, spelled_for_fl};
use tempfile::TempDir;

use super::database::{Kind, installed, is_preset};
use crate::{
    control::{Control, Plugin, SLOTS},
    transaction::{Change, Transaction},
};

/// A large plugin takes seconds.
const LOAD_TIME: Duration = Duration::from_secs(8);
const MOST_CANDIDATES: usize = 8;
const SEPARATORS: [char; 2] = ['/', '\\'];
const BY_HAND: &str = "In FL's mixer, select the track, click an empty slot and choose the effect.";

/// An effect that has been loaded.
pub struct Loaded {
    /// Where it is.
    pub slot: i64,
    /// As FL names it.
    pub name: String,
    /// The names of the track's effects, in order.
    pub change: Change<Vec<String>>,
}

/// Adds the effect that `wanted` names, or the preset at that path, in the first free slot of `track`.
pub fn load_effect(fl: &mut Transaction<'_>, track: i64, wanted: &str) -> Result<Loaded> {
    let before = effects_of(fl, track)?;
    let preset = preset_of(fl, wanted.trim())?;
    if before.iter().all(Option::is_some) {
        let message = format!(
            "All {SLOTS} slots of mixer track {track} are taken. Use another track, or free one in FL."
        );
        return Err(Error::new(ErrorCode::OutOfRange, message));
    }
    let module: Option<String> = fl.read_one(call!("humroll.midi_module_file"))?;
    let Some(system) = module.as_deref().and_then(SystemFolder::beside) else {
        return Err(Error::unsupported(
            "This FL Studio does not tell scripts where it is installed.",
            BY_HAND,
        ));
    };
    // The copy has to last until FL has read it.
    let (relative, _copy) = system.reach(&preset, &fl.folder().controller_folder())?;

    let name = preset.file_stem().unwrap_or_default().to_string_lossy();
    fl.save_irreversible(format!(
        "{name}, if it is on mixer track {track}: a script can only switch it off, so delete it in FL Studio"
    ))?;
    let sending = fl.send_writes(&[call!("humroll.load_effect", track, relative)])?;
    let after = fl.read_back_within(LOAD_TIME, |fl| effects_of(fl, track), |now| *now != before)?;

    let mut changed = (0..).zip(before.iter().zip(&after)).filter(|(_, (old, new))| old != new);
    let added =
        changed.clone().find_map(|(slot, (old, new))| Some((slot, new.clone().filter(|_| old.is_none())?)));
    let verified = added.is_some() && changed.nth(1).is_none();
    let names = |slots: Vec<Option<String>>| Vec::from_iter(slots.into_iter().flatten());
    let change = Change::new(names(before), names(after), verified);
    let Some((slot, name)) = added else {
        let message =
            format!("FL Studio took the call, and shows no new effect on mixer track {track}. {BY_HAND}");
        let error = sending.err().unwrap_or_else(|| Error::new(ErrorCode::NotApplied, message));
        return Err(error.with("before", change.before).with("after", change.after).with("verified", false));
    };
    // A restore cannot remove it, but can bring the sound back.
    fl.save_values([(Control::SlotEnabled(Plugin { index: track, slot }), false.into())])?;
    if !fl.get(Control::SlotsEnabled(track))?.is_on() {
        fl.warn("This track's effects are bypassed as a whole. mixer_set_slots_enabled switches them on.");
    }
    Ok(Loaded { slot, name, change: fl.check_applied(change, sending)? })
}

/// The name of the effect in each slot.
fn effects_of(fl: &mut Transaction<'_>, track: i64) -> Result<Vec<Option<String>>> {
    let taken: Vec<Flag> = fl.read_each(call!("plugins.isValid", track, EACH), 0..SLOTS)?;
    let mut name = |(slot, is_taken): (i64, Flag)| {
        is_taken.is_set().then(|| fl.read_one(call!("plugins.getPluginName", track, slot))).transpose()
    };
    (0..).zip(taken).map(&mut name).collect()
}

fn preset_of(fl: &Transaction<'_>, wanted: &str) -> Result<PathBuf> {
    let path = Path::new(wanted);
    if is_preset(path) {
        let message = format!("There is no preset at {wanted}. Give an absolute path, or an effect's name.");
        let is_there = path.is_absolute() && path.is_file();
        return if is_there {
            Ok(path.to_owned())
        } else {
            Err(Error::new(ErrorCode::FileNotFound, message))
        };
    }
    if wanted.is_empty() {
        return Err(Error::bad_argument("plugin", "Name the effect. plugin_search lists them."));
    }
    let mut alike = installed(fl.folder())?;
    alike.retain(|plugin| plugin.is_named_by(wanted));
    let is_instrument = !alike.is_empty();
    alike.retain(|plugin| plugin.kind == Kind::Effect);
    if let Some(exact) = alike.iter().find(|plugin| plugin.name.to_lowercase() == wanted.to_lowercase()) {
        return Ok(exact.preset.clone());
    }
    match &alike[..] {
        [only] => Ok(only.preset.clone()),
        [] if is_instrument => Err(Error::unsupported(
            &format!("{wanted:?} is an instrument, and FL Studio gives scripts no way to add a channel."),
            "Choose it in FL's Add menu.",
        )),
        [] => {
            let message = format!("No installed effect is named {wanted:?}. plugin_search lists them.");
            Err(Error::new(ErrorCode::NotFound, message))
        }
        several => {
            let names =
                Vec::from_iter(several.iter().take(MOST_CANDIDATES).map(|plugin| plugin.name.as_str()));
            let message = format!(
                "{} effects fit {wanted:?}. Give a whole name, such as {}.",
                several.len(),
                names.join(", ")
            );
            Err(Error::bad_argument("plugin", message).with("similar", names))
        }
    }
}

/// FL's `Data/System`, from which it looks for the preset. Its path is FL's, and under Wine not this system's.
struct SystemFolder<'a> {
    parts: Vec<&'a str>,
    separator: &'static str,
}

impl<'a> SystemFolder<'a> {
    /// From the file of FL's module `midi`, which is below `Shared` in FL's folder.
    fn beside(module: &'a str) -> Option<Self> {
        let mut parts: Vec<&str> = module.split(SEPARATORS).collect();
        parts.truncate(parts.iter().rposition(|part| part.eq_ignore_ascii_case("Shared"))?);
        parts.extend(["Data", "System"]);
        Some(Self { parts, separator: if module.contains('\\') { "\\" } else { "/" } })
    }

    /// The relative path to `preset` or, if that is on another drive, to a copy of it.
    fn reach(&self, preset: &Path, spare_folder: &Path) -> Result<(String, Option<TempDir>)> {
        if let Some(relative) = self.path_to(preset) {
            return Ok((relative, None));
        }
        let drive = PathBuf::from(format!("{}{}", self.parts[0], self.separator));
        for folder in [spare_folder, &std::env::temp_dir(), &drive].into_iter().filter(|it| it.is_absolute())
        {
            let Ok(scratch) = tempfile::Builder::new().prefix("humroll-").tempdir_in(folder) else {
                continue;
            };
            let copy = scratch.path().join(preset.file_name().unwrap_or_default());
            if let Some(relative) = self.path_to(&copy) {
                fs::copy(preset, &copy).map_err(|cause| Error::io("copy the preset to", &copy, &cause))?;
                return Ok((relative, Some(scratch)));
            }
        }
        let reason = "FL Studio loads presets only from its own drive, and humroll can put no copy there.";
        Err(Error::unsupported(reason, BY_HAND))
    }

    fn path_to(&self, file: &Path) -> Option<String> {
        let spelled = spelled_for_fl(file);
        let parts: Vec<&str> = spelled.trim_end_matches(SEPARATORS).split(SEPARATORS).collect();
        let shared = self.parts.iter().zip(&parts).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        let up = self.parts[shared..].iter().map(|_| "..");
        (shared > 0).then(|| Vec::from_iter(up.chain(parts[shared..].iter().copied())).join(self.separator))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const ON_WINDOWS: &str = r"c:\Program Files\Image-Line\FL Studio 2026\Shared\Python\Lib\midi.py";

    #[test]
    fn a_preset_on_fls_drive_is_named_from_its_system_folder() {
        let preset = Path::new("/home/me/.wine/drive_c/users/me/Limiter.fst");
        let relative = SystemFolder::beside(ON_WINDOWS).unwrap().path_to(preset);
        assert_eq!(relative.unwrap(), r"..\..\..\..\..\users\me\Limiter.fst");

        let system = SystemFolder::beside("/Applications/FL.app/FL/Shared/Python/Lib/midi.py").unwrap();
        let relative = system.path_to(Path::new("/Users/Shared/Limiter.fst"));
        assert_eq!(relative.unwrap(), "../../../../../Users/Shared/Limiter.fst");
        assert!(SystemFolder::beside("midi.py").is_none());
    }

    #[test]
    fn a_preset_on_another_drive_is_copied_for_as_long_as_it_is_needed() {
        let disk = tempfile::tempdir().unwrap();
        let preset = disk.path().join("Limiter.fst");
        let spare = disk.path().join("drive_c/users");
        fs::write(&preset, "sound").unwrap();
        fs::create_dir_all(&spare).unwrap();
        let system = SystemFolder::beside(ON_WINDOWS).unwrap();

        let (relative, copy) = system.reach(&preset, &spare).unwrap();
        let in_drive = relative.strip_prefix(r"..\..\..\..\..\").unwrap().replace('\\', "/");
        assert_eq!(fs::read_to_string(disk.path().join("drive_c").join(in_drive)).unwrap(), "sound");
        drop(copy);
        assert_eq!(fs::read_dir(&spare).unwrap().count(), 0);
        assert_eq!(system.reach(&preset, disk.path()).unwrap_err().code, ErrorCode::Unsupported);
    }
}
