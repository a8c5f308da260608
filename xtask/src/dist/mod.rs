//! `cargo xtask dist`: what a producer downloads.

mod archive;
mod bundle;
mod macos;
mod notices;
mod target;

use std::{
    env::{self, consts},
    fs,
    path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use humroll_models::Models;

use self::archive::copy;
use self::target::{System, VERSION};
use crate::paths::workspace;

const CROSS_TO_WINDOWS: &str = "x86_64-pc-windows-gnu";

pub(crate) fn run(only: Option<&str>) -> Result<()> {
    let can_build = |system: &System| {
        system.name() == consts::OS || (cfg!(target_os = "linux") && *system == System::Windows)
    };
    let wanted =
        System::ALL.into_iter().filter(can_build).filter(|it| only.is_none_or(|only| only == it.name()));
    match Vec::from_iter(wanted) {
        none if none.is_empty() => {
            bail!("Linux builds linux and windows; windows and macos build themselves.")
        }
        systems => systems.into_iter().try_for_each(package),
    }
}

fn package(system: System) -> Result<()> {
    let cross = (system.name() != consts::OS).then_some(CROSS_TO_WINDOWS);
    let processor = if cross.is_some() { "x86_64" } else { consts::ARCH };
    let built = build(system, cross)?;
    let dist = workspace().join("target/dist");
    let name = format!("humroll-{VERSION}-{}-{processor}", system.name());
    let scratch = fs::create_dir_all(&dist).and_then(|()| tempfile::tempdir_in(&dist))?;
    let folder = scratch.path().join(&name);

    let fetched = Models::only_in(&folder.join("models")).fetch_for(system.name(), processor)?;
    fs::write(folder.join("NOTICES.txt"), notices::of_everything(cross, &fetched)?)?;
    copy(&built.join(system.program()), &folder.join(system.program()))?;
    for library in system.libraries(cross.is_some()) {
        copy(&built.join(library), &folder.join("lib").join(library))?;
    }
    copy(&workspace().join("app/capi/include/humroll.h"), &folder.join("include/humroll.h"))?;
    for part in ["LICENSE-MIT", "LICENSE-APACHE", "README.md", "CHANGELOG.md", "docs", "assets/clients"] {
        copy(&workspace().join(part), &folder.join(part))?;
    }
    if system == System::Windows {
        copy(&built.join("examples/console.exe"), &folder.join("humroll.com"))?;
    }
    if system == System::Mac {
        macos::make_app(&folder)?;
        let identity = env::var(macos::IDENTITY_VARIABLE).ok();
        succeed(&mut macos::signing(&folder, identity.as_deref()))?;
    }

    let bundle = scratch.path().join("bundle");
    bundle::lay_out(system, &folder, &bundle)?;
    let [bundled, archived] = [".mcpb", if system == System::Linux { ".tar.gz" } else { ".zip" }]
        .map(|it| dist.join(name.clone() + it));
    archive::zip(&bundle, &bundle, &bundled)?;
    match system {
        System::Linux => archive::tar(&folder, &name, &archived)?,
        _ => archive::zip(&folder, scratch.path(), &archived)?,
    }
    println!("{}\n{}", archived.display(), bundled.display());
    Ok(())
}

/// Returns the folder of what was built.
fn build(system: System, cross: Option<&str>) -> Result<PathBuf> {
    let mut cargo =
        Command::new(if cross.is_some() { workspace().join("scripts/cross") } else { env!("CARGO").into() });
    cargo.current_dir(workspace()).args(cross).args([
        "build",
        "--release",
        "-p",
        "humroll",
        "-p",
        "humroll-capi",
    ]);
    if system == System::Windows {
        cargo.args(["--lib", "--bins", "--example", "console"]);
    }
    if cross.is_none() {
        cargo.args(["--locked", "--target-dir", "target"]);
    }
    succeed(&mut cargo)?;
    Ok(workspace()
        .join(cross.map_or("target".to_owned(), |target| format!("target/cross/{target}")))
        .join("release"))
}

fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("Could not start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}
