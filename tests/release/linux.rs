use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::{hears_a_hum_and_chords, unpack};
use crate::support::{
    ROOT, Run, Sandbox,
    desktop::{Desktop, SEND_BUTTON},
    tune_in, wait_for,
};

const WITHOUT_NETWORK: &str = "ip link set lo up && exec \"$@\"";

/// Someone who has nothing in their home folder, and this humroll first on their PATH.
pub(super) struct FreshAccount<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) programs: PathBuf,
    pub(super) is_online: bool,
}

impl FreshAccount<'_> {
    pub(super) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.sandbox.command(if self.is_online { "env" } else { "unshare" });
        if !self.is_online {
            command.args(["--map-root-user", "--net", "sh", "-c", WITHOUT_NETWORK, "sh"]);
        }
        let others = env::var_os("PATH").unwrap();
        let home = self.sandbox.path("account");
        let folders = [self.programs.clone()].into_iter().chain(env::split_paths(&others));
        fs::create_dir_all(&home).unwrap();
        command.arg(program.as_ref()).env("PATH", env::join_paths(folders).unwrap()).env("HOME", home);
        command.env_remove("HUMROLL_HOME").env_remove("XDG_DATA_HOME");
        command
    }

    pub(super) fn home(&self) -> PathBuf {
        self.sandbox.path("account/.local/share/humroll")
    }

    fn transcribes_and_sends(&self, desktop: &Desktop) {
        hears_a_hum_and_chords(self.sandbox, || self.command("humroll"));
        let mut window = self.command(Path::new(ROOT).join("fl_scripts/simulate"));
        // The simulator would lend it another home.
        let _window =
            desktop.open(window.args(["--dump", "fl.json", "--", "env", "-u", "HUMROLL_HOME", "humroll"]));
        desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
        desktop.drop_file("hum.wav");
        desktop.click(SEND_BUTTON);
        let sent =
            wait_for("notes in FL", || Some(self.sandbox.notes_in_fl()).filter(|notes| !notes.is_empty()));
        assert_eq!(sent, tune_in(1, 5));
        assert!(
            fs::read_to_string(self.home().join("logs/humroll_rCURRENT.log")).unwrap().contains("window")
        );
    }
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn the_archive_works_without_a_network() {
    let desktop = Desktop::without_microphone();
    let sandbox = &desktop.sandbox;
    let programs = unpack(&desktop.sandbox, "linux");
    FreshAccount { sandbox, programs, is_online: false }.transcribes_and_sends(&desktop);
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn what_cargo_installs_works() {
    let desktop = Desktop::without_microphone();
    let sandbox = &desktop.sandbox;
    let programs = desktop.sandbox.path("bin");
    let installed = Path::new(ROOT).join("target/installed/bin");
    assert_eq!(fs::read_dir(&installed).unwrap().count(), 1);
    fs::create_dir(&programs)
        .and_then(|()| fs::copy(installed.join("humroll"), programs.join("humroll")))
        .unwrap();
    FreshAccount { sandbox, programs, is_online: true }.transcribes_and_sends(&desktop);
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn the_archives_c_library_builds_its_example_and_all_that_is_in_it_has_a_notice() {
    let sandbox = Sandbox::new();
    let folder = unpack(&sandbox, "linux");
    let mut compiler = sandbox.command("cc");
    compiler.current_dir(&folder).args(["assets/clients/client.c", "-Iinclude", "-Llib", "-lhumroll_capi"]);
    compiler.arg(format!("-Wl,-rpath,{}", folder.join("lib").display()));
    Run::of(compiler.arg("-o").arg(sandbox.path("client"))).succeeds();
    Run::of(sandbox.command(sandbox.path("client")).arg("sketch").env_remove("LD_LIBRARY_PATH")).succeeds();

    let notices = fs::read_to_string(folder.join("NOTICES.txt")).unwrap();
    for owed in
        ["Spotify", "Microsoft Corporation", "Mozilla Public License", "SIL OPEN FONT LICENSE", "rhai"]
    {
        assert!(notices.contains(owed), "{owed}");
    }
}
