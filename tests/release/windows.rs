//! The Windows archive, under Wine.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    iter,
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use serde_json::json;

use super::{hears_a_hum_and_chords, unpack};
use crate::support::{
    ROOT, Run, Sandbox, TUNE,
    agent::Agent,
    desktop::{ChildGuard, Desktop, SEND_BUTTON},
    tune_in,
};

const FL_DATA: &str = "Jürgen's FL data";

/// A new Windows on which the archive has been unpacked.
struct Wine<'a> {
    desktop: &'a Desktop,
    sandbox: &'a Sandbox,
    unpacked: PathBuf,
}

impl<'a> Wine<'a> {
    fn boot(desktop: &'a Desktop) -> Self {
        let wine = Self { desktop, sandbox: &desktop.sandbox, unpacked: unpack(&desktop.sandbox, "windows") };
        // Its services would keep a pipe open.
        let mut boot = wine.command("wineboot");
        assert!(boot.arg("-i").stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
        let missing = wine.sandbox.path("wine/drive_c/windows/system32/bcryptprimitives.dll");
        wine.compile("random.c", &missing, &["-shared", "-ladvapi32"]);
        wine
    }

    fn compile(&self, source: &str, to: &Path, options: &[&str]) {
        let mut compiler = self.sandbox.command("x86_64-w64-mingw32-gcc");
        Run::of(compiler.arg(format!("{ROOT}/tests/release/{source}")).arg("-o").arg(to).args(options))
            .succeeds();
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.desktop.command("wine");
        command.arg(program.as_ref()).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=;winmm=n,b");
        command.env_remove("HUMROLL_HOME");
        command
    }

    fn humroll(&self) -> Command {
        self.command(self.unpacked.join("humroll.exe"))
    }

    /// Does what FL's own installer does, and then installs humroll's scripts.
    fn install_scripts(&self) {
        fs::create_dir_all(self.sandbox.path(FL_DATA).join("FL Studio/Settings")).unwrap();
        let folder = format!("Z:{}\\", self.sandbox.path(FL_DATA).display()).replace('/', "\\");
        let key = ["add", r"HKCU\Software\Image-Line\Shared\Paths", "/v", "Shared data", "/d", &folder];
        Run::of(self.command("reg").args(key)).succeeds();
        Run::of(self.humroll().args(["fl", "install"])).succeeds();
    }

    /// A program whose window is of `class`, and the keys that this gets.
    fn window(
        &self,
        program: &str,
        class: &str,
    ) -> (ChildGuard, impl Iterator<Item = String> + Send + use<>) {
        self.compile("window.c", &self.sandbox.path(program), &[]);
        let mut running = ChildGuard::start(self.command(program).arg(class).stdout(Stdio::piped()));
        let mut said = running.lines();
        assert_eq!(said.next().as_deref(), Some("shown"));
        (running, said)
    }

    fn end_all(&self) {
        self.sandbox.command("wineserver").arg("-k").status().unwrap();
    }
}

impl Drop for Wine<'_> {
    fn drop(&mut self) {
        self.end_all();
    }
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn the_program_has_an_icon_and_needs_no_console_or_runtime() {
    let sandbox = Sandbox::new();
    let folder = unpack(&sandbox, "windows");
    let headers =
        |file| Run::of(sandbox.command("x86_64-w64-mingw32-objdump").arg("-p").arg(folder.join(file))).stdout;
    for file in ["humroll.exe", "humroll.com", "lib/humroll_capi.dll"] {
        let headers = headers(file).to_lowercase();
        let needed = Vec::from_iter(headers.lines().filter(|line| line.contains("dll name:")));
        let is_foreign = |line: &&str| ["vcruntime", "msvcp", " lib"].iter().any(|name| line.contains(name));
        assert!(!needed.is_empty() && !needed.iter().any(is_foreign), "{needed:?}");
    }
    const ICON_GROUP: &str = "Entry: ID: 0x00000e";
    assert!(["(Windows GUI)", ICON_GROUP].iter().all(|it| headers("humroll.exe").contains(it)));
    assert!(headers("humroll.com").contains("(Windows CUI)"));
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn it_serves_the_command_line_and_mcp() {
    let desktop = Desktop::without_microphone();
    let wine = Wine::boot(&desktop);
    hears_a_hum_and_chords(wine.sandbox, || wine.humroll());

    let prompt =
        |arguments: &[&str]| Run::of(wine.command(wine.unpacked.join("humroll.com")).args(arguments));
    assert_eq!(
        prompt(&["--version"]).succeeds().stdout.trim(),
        concat!("humroll ", env!("CARGO_PKG_VERSION"))
    );
    prompt(&["transcribe", "*.flac"]).exits(1, &["no file at *.flac"]);
    prompt(&["transcribe", r".\*.WAV", "-o", r"notes\", "--format", "csv"]).succeeds();
    assert_eq!(fs::read_dir(wine.sandbox.path("notes")).unwrap().count(), 2);

    let mut without_runtime = wine.humroll();
    without_runtime.env("WINEDLLOVERRIDES", "msvcp140,vcruntime140=");
    Run::of(without_runtime.args(["transcribe", "chords.wav"]))
        .exits(0, &["(pyin)", "Visual C++ Redistributable"]);

    let mut agent = Agent::start(&desktop, wine.command(wine.unpacked.join("humroll.com")).arg("mcp"));
    assert_eq!(agent.call("voice_transcribe_file", json!({ "audio_path": "hum.wav" }))["count"], TUNE.len());
    assert_eq!(agent.call("voice_open_gui", json!({}))["already_open"], false);
    agent.close_input();
    desktop.find("Hum");
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn its_window_records_the_microphone_and_takes_in_an_agent() {
    let desktop = Desktop::with_microphone();
    let wine = Wine::boot(&desktop);
    wine.sandbox.hum("hum.wav", 0.5);
    let mut agent = Agent::start(&desktop, wine.humroll().arg("mcp"));
    agent.call("sketch_read", json!({}));
    let _window = desktop.open(&mut wine.humroll());
    desktop.click("Hum");
    desktop.find("Stop");
    desktop.play("hum.wav");
    desktop.click("Stop");
    desktop.find(SEND_BUTTON);

    let lane = agent.call("lane_read", json!({}));
    let heard =
        lane["notes"].as_array().unwrap_or_else(|| panic!("{lane}")).iter().map(|note| note["midi"].clone());
    assert_eq!(Vec::from_iter(heard), TUNE.map(|(_, midi)| midi));
}

#[test]
#[ignore = "scripts/test-release runs it"]
fn it_finds_fls_folder_and_port_and_presses_the_hotkey_in_fl_alone() {
    let desktop = Desktop::without_microphone();
    let _manager = desktop.start(desktop.sandbox.command("openbox").stderr(Stdio::null()));
    let wine = Wine::boot(&desktop);
    let sandbox = wine.sandbox;
    wine.install_scripts();
    assert!(sandbox.path(FL_DATA).join("FL Studio/Settings/Piano roll scripts/humroll.pyscript").is_file());
    wine.compile("midi_ports.c", &wine.unpacked.join("winmm.dll"), &["-shared"]);

    // The simulated FL runs the scripts, and stand-ins are its MIDI port and its window.
    let mut simulate = sandbox.command(Path::new(ROOT).join("fl_scripts/simulate"));
    simulate.args(["--folder", FL_DATA, "--dump", "fl.json", "--", "sh", "-c"]);
    simulate.arg("echo $SIMULATED_FL_USER; echo $HUMROLL_FL_SIM; exec tail -F midi.txt 2>/dev/null");
    let mut fl = ChildGuard::start(simulate.stdout(Stdio::piped()));
    let mut said = fl.lines();
    let [user, mut cable] = [(); 2].map(|()| TcpStream::connect(said.next().unwrap()).unwrap());
    thread::spawn(move || {
        let messages = said.filter_map(|line| line.strip_suffix(" to humroll").map(str::to_owned));
        iter::once("cable".to_owned()).chain(messages).try_for_each(|line| writeln!(cable, "{line}"))
    });
    let (_fl_window, keys_in_fl) = wine.window("FL64.exe", "TFruityLoopsMainForm");
    let (_in_front, other_keys) = wine.window("editor.exe", "Editor");
    let relay = thread::spawn(move || {
        let pass_on = |key: &String| {
            writeln!(&user, "{}", if key == "Ctrl+Alt+Y" { "hotkey" } else { "look" }).unwrap();
            BufReader::new(&user).read_line(&mut String::new()).unwrap();
        };
        Vec::from_iter(keys_in_fl.inspect(pass_on))
    });

    sandbox.hum("hum.wav", 0.0);
    Run::of(wine.humroll().args(["send", "hum.wav", "--channel", "4", "--grid", "1/16"])).succeeds();
    assert_eq!(sandbox.notes_in_fl(), tune_in(1, 4));
    let rung = fs::read_to_string(sandbox.path("midi.txt")).unwrap();
    assert!(!rung.is_empty() && rung.lines().all(|line| line == "bf7701 to humroll"), "{rung}");

    let mut beside_a_bad_driver = wine.humroll();
    beside_a_bad_driver.env("DRIVER_WITHOUT_INTERFACE", "1").args(["fl", "doctor"]);
    assert!(
        Run::of(&mut beside_a_bad_driver).stdout.contains("without idle calls"),
        "the script did not answer"
    );

    wine.end_all();
    let keys = relay.join().unwrap();
    assert!(!keys.is_empty() && keys.iter().all(|key| key == "Ctrl+Alt+Y"), "{keys:?}");
    assert_eq!(Vec::from_iter(other_keys), [""; 0]);
}
