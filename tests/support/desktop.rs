//! An X server and a sound server of the test's own, and a user with a mouse.

use std::{
    cell::LazyCell,
    fs,
    io::{BufRead, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::{
    ROOT, Run, Sandbox,
    screen::{Area, HEIGHT, Screen, Screenshot, WIDTH},
    wait_for,
};

/// Where `drag_source.py` puts its window: beside humroll's.
const DRAG_SOURCE: (usize, usize) = (1300, 100);

/// Beside humroll's window too, so that nothing is lit by the pointer or covered by a tooltip.
const PARKED: (usize, usize) = (WIDTH - 1, HEIGHT - 1);
const SOUND_LOG: &str = "pulseaudio.log";
const WIDGET_DUMP: &str = "widgets.json";

/// The button is enabled only while there is something to send.
pub(crate) const SEND_BUTTON: &str = "Send to *";

/// The microphone hears the speaker, as a laptop's does.
const ALSA_THROUGH_PULSE: &str = "pcm.default {
    type asym; hint.show on
    capture.pcm { type pulse; device microphone }
    playback.pcm { type pulse; device room }
}";

/// Two windows drawn in software would leave a small computer no time for sound.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// A process that ends with the test.
pub(crate) struct ChildGuard(Child);

impl ChildGuard {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|cause| panic!("{command:?}: {cause}; run scripts/test")))
    }

    pub(crate) fn pipes(&mut self) -> (ChildStdin, ChildStdout) {
        (self.0.stdin.take().unwrap(), self.0.stdout.take().unwrap())
    }

    /// What it prints.
    pub(crate) fn lines(&mut self) -> impl Iterator<Item = String> + Send + use<> {
        BufReader::new(self.0.stdout.take().unwrap()).lines().map(Result::unwrap)
    }

    pub(crate) fn id(&self) -> u32 {
        self.0.id()
    }

    /// Its exit status, once it has ended.
    pub(crate) fn status(&mut self) -> Option<i32> {
        self.0.try_wait().unwrap()?.code()
    }

    /// Returns once it has ended, and so let go of its locks.
    pub(crate) fn kill(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        if self.0.try_wait().is_ok_and(|status| status.is_some()) {
            return;
        }
        // Unlike a kill, this lets it remove its sockets and end its children.
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
        self.0.wait().ok();
    }
}

pub(crate) struct Desktop {
    display: String,
    /// The X server, then the sound server.
    servers: Vec<ChildGuard>,
    pub(crate) sandbox: Sandbox,
    _lock: MutexGuard<'static, ()>,
}

impl Desktop {
    pub(crate) fn without_microphone() -> Self {
        let _lock = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let sandbox = Sandbox::new();
        let mut xvfb = sandbox.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        xvfb.arg(format!("{WIDTH}x{HEIGHT}x24")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut xvfb = ChildGuard::start(&mut xvfb);
        let number = xvfb.lines().next().unwrap();
        // Whatever sound cards this computer has, ALSA is to know none.
        fs::write(sandbox.path("alsa.conf"), "").unwrap();
        Self { display: format!(":{number}"), servers: vec![xvfb], sandbox, _lock }
    }

    pub(crate) fn with_microphone() -> Self {
        Self::with_sound_server(ALSA_THROUGH_PULSE, &[])
    }

    /// Its speaker is late by `seconds` that it does not report, as a Bluetooth one is. Its dropouts are counted.
    pub(crate) fn with_late_speaker(seconds: f64) -> Self {
        let delay = format!(
            "module-ladspa-sink sink_name=late sink_master=room plugin=delay label=delay_5s control={seconds},1"
        );
        let log = format!("--log-target=file:{SOUND_LOG}");
        let alsa = ALSA_THROUGH_PULSE.replace("device room", "device late");
        Self::with_sound_server(&alsa, &["-L", &delay, "--log-level=debug", &log])
    }

    /// With a second output, which the microphone does not hear.
    pub(crate) fn with_headphones() -> Self {
        let headphones = "pcm.headphones { type pulse; device headphones; hint.description Headphones }";
        let sink = "module-null-sink sink_name=headphones rate=48000 channels=1 norewinds=1";
        Self::with_sound_server(&format!("{ALSA_THROUGH_PULSE}\n{headphones}"), &["-L", sink])
    }

    /// Its microphone hears the speaker with the amplitude multiplied by `gain`, and what is sung as it is.
    pub(crate) fn with_quiet_speaker(gain: f32) -> Self {
        let amplifier = format!(
            "module-ladspa-sink sink_name=quiet sink_master=room plugin=amp label=amp_mono control={gain}"
        );
        let alsa = ALSA_THROUGH_PULSE.replace("device room", "device quiet");
        Self::with_sound_server(&alsa, &["-L", &amplifier])
    }

    fn with_sound_server(alsa: &str, options: &[&str]) -> Self {
        let mut desktop = Self::without_microphone();
        let sandbox = &desktop.sandbox;
        fs::write(sandbox.path("alsa.conf"), alsa).unwrap();
        let mut pulse = sandbox.command("pulseaudio");
        pulse.args(["-n", "--daemonize=no", "--exit-idle-time=-1"]).stderr(Stdio::null());
        for module in [
            "module-native-protocol-unix",
            // With rewinds, the first two seconds never arrive.
            "module-null-sink sink_name=room rate=48000 channels=1 norewinds=1",
            "module-remap-source master=room.monitor source_name=microphone",
        ] {
            pulse.args(["-L", module]);
        }
        desktop.servers.push(ChildGuard::start(pulse.args(options)));
        let sources = || Run::of(desktop.sandbox.command("pactl").args(["list", "short", "sources"])).stdout;
        wait_for("the virtual microphone", || sources().contains("microphone").then_some(()));
        desktop
    }

    /// Starts a program here.
    pub(crate) fn start(&self, command: &mut Command) -> ChildGuard {
        command.env("DISPLAY", &self.display).env("ALSA_CONFIG_PATH", self.sandbox.path("alsa.conf"));
        command.env("HUMROLL_WIDGET_DUMP", self.sandbox.path(WIDGET_DUMP));
        ChildGuard::start(command.env("WINIT_X11_SCALE_FACTOR", "1").env("LP_NUM_THREADS", "0"))
    }

    /// Starts a program, and waits for humroll's window.
    pub(crate) fn open(&self, command: &mut Command) -> ChildGuard {
        // An earlier window may have left one.
        fs::remove_file(self.sandbox.path(WIDGET_DUMP)).ok();
        let running = self.start(command);
        self.focus();
        running
    }

    /// Waits for humroll's window, and gives it the keyboard.
    pub(crate) fn focus(&self) {
        self.find("Hum");
        // Wine leaves room for a title bar. In the corner, the window's coordinates are the screen's.
        self.xdotool("search --sync --onlyvisible --name humroll windowmove 0 0 windowfocus");
    }

    /// Waits until `find` sees the same thing twice running, so that nothing is caught half drawn.
    #[track_caller]
    pub(crate) fn see<T: PartialEq>(&self, what: &str, find: impl Fn(&Screen<'_>) -> Option<T>) -> T {
        let mut last = None;
        wait_for(what, || {
            let before = std::mem::replace(&mut last, find(&self.screen()?));
            before.filter(|before| Some(before) == last.as_ref())
        })
    }

    /// There is none until the window has drawn a frame.
    fn screen(&self) -> Option<Screen<'_>> {
        let widgets = serde_json::from_slice(&fs::read(self.sandbox.path(WIDGET_DUMP)).ok()?).unwrap();
        let screenshot = || {
            let shot = self.command("import").args(["-window", "root", "-depth", "8", "rgb:-"]).output();
            Screenshot(shot.unwrap().stdout)
        };
        Some(Screen { widgets, screenshot: LazyCell::new(Box::new(screenshot)) })
    }

    /// Waits for [`Screen::widget`].
    #[track_caller]
    pub(crate) fn find(&self, label: &str) -> Area {
        self.see(label, |screen| screen.widget(label))
    }

    #[track_caller]
    pub(crate) fn click(&self, label: &str) {
        self.click_at(self.find(label).centre());
    }

    /// Clicks, and moves the pointer out of the way.
    pub(crate) fn click_at(&self, (x, y): (usize, usize)) {
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.3 click 1 sleep 0.3 mousemove {} {}",
            PARKED.0, PARKED.1
        ));
    }

    /// Presses keys one after another, by xdotool's names for them.
    pub(crate) fn press(&self, keys: &str) {
        keys.split(' ').for_each(|key| self.xdotool(&format!("key {key} sleep 0.4")));
    }

    /// Types into a field, in place of what it holds.
    #[track_caller]
    pub(crate) fn fill(&self, label: &str, text: &str) {
        self.click(label);
        self.press("ctrl+a");
        Run::of(self.command("xdotool").args(["type", text])).succeeds();
        self.press("Return");
    }

    pub(crate) fn drag(&self, from: (usize, usize), to: (usize, usize)) {
        const STEPS: usize = 10;
        self.xdotool(&format!("mousemove {} {} sleep 0.3 mousedown 1", from.0, from.1));
        for step in 1..=STEPS {
            let between = |from: usize, to: usize| (from * (STEPS - step) + to * step) / STEPS;
            self.xdotool(&format!(
                "mousemove {} {} sleep 0.15",
                between(from.0, to.0),
                between(from.1, to.1)
            ));
        }
        self.xdotool(&format!("sleep 0.3 mouseup 1 sleep 0.3 mousemove {} {}", PARKED.0, PARKED.1));
    }

    pub(crate) fn resize(&self, width: i64, height: i64) {
        self.xdotool(&format!(
            "search --onlyvisible --name humroll windowsize --sync {width} {height} sleep 1"
        ));
    }

    /// Saves a picture of humroll's window.
    pub(crate) fn capture(&self, file: &str) {
        let window = Run::of(self.command("xdotool").args(["search", "--onlyvisible", "--name", "humroll"]));
        Run::of(self.command("import").args(["-window", window.succeeds().stdout.trim(), file])).succeeds();
    }

    /// Drags a file out of another program's window, and lets it go over humroll's.
    pub(crate) fn drop_file(&self, name: &str) {
        // GTK's bindings come with the system's own Python.
        let mut source = self.command("/usr/bin/python3");
        source.arg(format!("{ROOT}/tests/support/drag_source.py")).arg(name).stdout(Stdio::piped());
        let mut source = ChildGuard::start(source.env("NO_AT_BRIDGE", "1"));
        let mut said = source.lines();
        assert_eq!(said.next().as_deref(), Some("shown"));
        self.drag(DRAG_SOURCE, self.find("Hum").centre());
        assert_eq!(said.next().as_deref(), Some("dropped"));
    }

    /// Plays a file into the microphone, to its end.
    pub(crate) fn play(&self, name: &str) {
        Run::of(self.sandbox.command("paplay").args(["--device", "room", name])).succeeds();
    }

    /// Plays a file into the microphone, until it ends or the result is dropped.
    pub(crate) fn start_playing(&self, name: &str) -> ChildGuard {
        ChildGuard::start(self.sandbox.command("paplay").args(["--device", "room", name]))
    }

    /// Returns when the sound server has played this much silence.
    pub(crate) fn play_silence(&self, seconds: f64) {
        self.sandbox.write_audio("silence.wav", &vec![0.0; (seconds * f64::from(super::RATE.0)) as usize]);
        self.play("silence.wav");
    }

    /// Records the room until the result is dropped.
    pub(crate) fn record(&self, name: &str) -> ChildGuard {
        self.record_from("microphone", name)
    }

    /// The same for another of the sound server's sources.
    pub(crate) fn record_from(&self, source: &str, name: &str) -> ChildGuard {
        let mut recorder = self.sandbox.command("parecord");
        let recorder = ChildGuard::start(recorder.args(["--device", source, "--latency-msec", "50", name]));
        wait_for("the recorder", || fs::metadata(self.sandbox.path(name)).ok().filter(|it| it.len() > 4000));
        recorder
    }

    /// Whether the sound server got all of humroll's sound in time during `act`, and humroll all of the server's.
    pub(crate) fn is_gapless(&self, act: impl FnOnce()) -> bool {
        let dropouts = || {
            let log = fs::read_to_string(self.sandbox.path(SOUND_LOG)).unwrap();
            let is_underrun = |line: &str| line.contains("nderrun") && line.contains("'ALSA Playback'");
            // After an overrun, ALSA closes the stream and opens another.
            let is_overrun = |line: &str| line.contains("Freeing output") && line.contains("ALSA Capture");
            log.lines().filter(|line| is_underrun(line) || is_overrun(line)).count()
        };
        let before = dropouts();
        act();
        dropouts() == before
    }

    pub(crate) fn unplug_microphone(&mut self) {
        self.servers[1].kill();
    }

    fn xdotool(&self, words: &str) {
        Run::of(self.command("xdotool").args(words.split(' '))).succeeds();
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("DISPLAY", &self.display);
        command
    }
}
