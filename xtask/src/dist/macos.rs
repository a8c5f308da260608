//! The .app, without which macOS would not ask for the microphone in humroll's name.

use std::{
    fs::{self, File},
    io::BufReader,
    path::Path,
    process::Command,
};

use anyhow::Result;

use super::target::VERSION;
use crate::paths::workspace;

pub(super) const APP: &str = "humroll.app";
pub(super) const PROGRAM: &str = "Contents/MacOS/humroll";
pub(super) const IDENTITY_VARIABLE: &str = "HUMROLL_SIGNING_IDENTITY";
const AD_HOC: &str = "-";

const INFO: [(&str, &str); 12] = [
    ("CFBundleName", "humroll"),
    ("CFBundleIdentifier", "org.humroll.humroll"),
    ("CFBundleExecutable", "humroll"),
    ("CFBundleIconFile", "humroll.icns"),
    ("CFBundlePackageType", "APPL"),
    ("CFBundleVersion", VERSION),
    ("CFBundleShortVersionString", VERSION),
    ("LSApplicationCategoryType", "public.app-category.music"),
    // The least that cpal supports.
    ("LSMinimumSystemVersion", "14.2"),
    (
        "NSMicrophoneUsageDescription",
        "humroll listens while you hum, to turn that into notes. The sound stays on this Mac.",
    ),
    (
        "NSAppleEventsUsageDescription",
        "humroll presses FL Studio's key for running a script, to put your notes in its piano roll.",
    ),
    (
        "NSDocumentsFolderUsageDescription",
        "FL Studio keeps its scripts in Documents, and humroll talks to it through them.",
    ),
];

/// Moves the program and the models in `folder` into an app there.
pub(super) fn make_app(folder: &Path) -> Result<()> {
    let contents = folder.join(APP).join("Contents");
    fs::create_dir_all(contents.join("MacOS"))?;
    fs::rename(folder.join("humroll"), folder.join(APP).join(PROGRAM))?;
    fs::rename(folder.join("models"), contents.join("Resources"))?;

    let mut icon = icns::IconFamily::new();
    icon.add_icon(&icns::Image::read_png(BufReader::new(File::open(workspace().join("assets/icon.png"))?))?)?;
    icon.write(File::create(contents.join("Resources/humroll.icns"))?)?;
    Ok(plist::Value::Dictionary(INFO.into_iter().collect()).to_file_xml(contents.join("Info.plist"))?)
}

/// Signs the app in `folder`. macOS ties what the user has allowed to the certificate, or else to the one build.
pub(super) fn signing(folder: &Path, identity: Option<&str>) -> Command {
    let identity = identity.filter(|identity| !identity.is_empty()).unwrap_or_else(|| {
        eprintln!(
            "warning: signing ad hoc, so whoever updates to this build must allow the microphone and Accessibility \
             again. Set {IDENTITY_VARIABLE} to the certificate that signs every release."
        );
        AD_HOC
    });
    let mut codesign = Command::new("codesign");
    codesign.args(["--force", "--sign", identity]).arg(folder.join(APP));
    codesign
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_app_is_signed_ad_hoc_only_without_a_certificate() {
        // A workflow gives a secret that is not set as an empty text.
        for (given, used) in [(Some("humroll releases"), "humroll releases"), (Some(""), "-"), (None, "-")] {
            let codesign = signing(Path::new(""), given);
            assert_eq!(Vec::from_iter(codesign.get_args()), ["--force", "--sign", used, APP]);
        }
    }

    #[test]
    fn the_app_has_what_its_list_names_and_says_why_it_listens() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("models")).unwrap();
        for file in ["humroll", "models/nmp.onnx"] {
            fs::write(folder.path().join(file), file).unwrap();
        }
        make_app(folder.path()).unwrap();

        let contents = folder.path().join("humroll.app/Contents");
        let info = plist::Value::from_file(contents.join("Info.plist")).unwrap().into_dictionary().unwrap();
        let text = |key: &str| info[key].as_string().unwrap();
        assert!(text("NSMicrophoneUsageDescription").contains("hum"));
        assert!(contents.join("MacOS").join(text("CFBundleExecutable")).is_file());
        assert!(contents.join("MacOS/../Resources/nmp.onnx").is_file());
        assert!(
            fs::read(contents.join("Resources").join(text("CFBundleIconFile"))).unwrap().starts_with(b"icns")
        );
    }
}
