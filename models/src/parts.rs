//! The model and the runtime: which files they are, and where they are looked for.

use std::{
    env,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use flate2::CrcWriter;

use crate::ModelError;

/// One file out of a wheel that its makers publish.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) title: &'static str,
    /// As pip takes it.
    pub(crate) package: &'static str,
    pub(crate) platform: &'static str,
    pub(crate) wheel_bytes: u64,
    pub(crate) wheel_sha256: &'static str,
    pub(crate) folder_in_wheel: &'static str,
    pub(crate) file: &'static str,
    /// Its licence and notices, in the wheel.
    pub(crate) notices: [&'static str; 2],
    /// Checked at every load, for which SHA-256 is too slow.
    crc32: u32,
}

pub(crate) const MODEL: Part = Part {
    title: "Basic Pitch",
    package: "basic-pitch==0.4.0",
    platform: "any",
    wheel_bytes: 758_279,
    wheel_sha256: "738adb503aae7fdfc7d1e1511aa0ce35052315f260a19531ef4c356708425db0",
    folder_in_wheel: "basic_pitch/saved_models/icassp_2022",
    file: "nmp.onnx",
    notices: ["basic_pitch-0.4.0.dist-info/LICENSE", "basic_pitch-0.4.0.dist-info/NOTICE"],
    crc32: 0xba67_cb0d,
};

/// 1.23.2 is the last version for Intel Macs, and has none of the telemetry that later ones upload.
const LINUX_RUNTIME: Part = Part {
    title: "ONNX Runtime",
    package: "onnxruntime==1.23.2",
    platform: "manylinux_2_28_x86_64",
    wheel_bytes: 17_382_649,
    wheel_sha256: "0f9b4ae77f8e3c9bee50c27bc1beede83f786fe1d52e99ac85aa8d65a01e9b77",
    folder_in_wheel: "onnxruntime/capi",
    file: "libonnxruntime.so.1.23.2",
    notices: ["onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt"],
    crc32: 0xcda3_6b55,
};

pub(crate) const RUNTIME: Option<Part> = runtime_for(env::consts::OS, env::consts::ARCH);

pub(crate) const fn runtime_for(system: &str, processor: &str) -> Option<Part> {
    match (system.as_bytes(), processor.as_bytes()) {
        (b"linux", b"x86_64") => Some(LINUX_RUNTIME),
        (b"linux", b"aarch64") => Some(Part {
            platform: "manylinux_2_28_aarch64",
            wheel_bytes: 15_226_915,
            wheel_sha256: "76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c",
            crc32: 0x6877_e76d,
            ..LINUX_RUNTIME
        }),
        (b"windows", b"x86_64") => Some(Part {
            platform: "win_amd64",
            wheel_bytes: 13_470_528,
            wheel_sha256: "25de5214923ce941a3523739d34a520aac30f21e631de53bba9174dc9c004435",
            file: "onnxruntime.dll",
            crc32: 0x8985_301e,
            ..LINUX_RUNTIME
        }),
        (b"macos", b"aarch64") => Some(Part {
            platform: "macosx_13_0_arm64",
            wheel_bytes: 17_195_929,
            wheel_sha256: "b8f029a6b98d3cf5be564d52802bb50a8489ab73409fa9db0bf583eabb7c2321",
            file: "libonnxruntime.1.23.2.dylib",
            crc32: 0xf49c_eea7,
            ..LINUX_RUNTIME
        }),
        (b"macos", b"x86_64") => Some(Part {
            platform: "macosx_13_0_x86_64",
            wheel_bytes: 19_157_705,
            wheel_sha256: "218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
            file: "libonnxruntime.1.23.2.dylib",
            crc32: 0x09c0_d496,
            ..LINUX_RUNTIME
        }),
        _ => None,
    }
}

fn crc32_of(path: &Path) -> io::Result<u32> {
    let mut summed = CrcWriter::new(io::sink());
    io::copy(&mut File::open(path)?, &mut summed)?;
    Ok(summed.crc().sum())
}

/// The folders in which the model and the runtime are looked for.
#[derive(Clone, Debug)]
pub struct Models {
    /// In the order of the search.
    folders: Vec<PathBuf>,
    /// Where a download goes.
    pub(crate) own: PathBuf,
}

impl Models {
    /// `HUMROLL_MODELS`, then beside the program, then `models` in `home`. Downloads go to the first if
    /// it is set, and otherwise to the last.
    pub fn usual(home: &Path) -> Self {
        let chosen = env::var_os("HUMROLL_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let program = env::current_exe().ok();
        // macOS names a link by which the program was started, and keeps an app's data in a folder of its own.
        let (program, own) = match cfg!(target_os = "macos") {
            true => (program.and_then(|path| path.canonicalize().ok()), "../Resources"),
            false => (program, "models"),
        };
        let beside = program.as_deref().and_then(Path::parent).map(|it| [it.join(own), it.to_owned()]);
        let in_home = home.join("models");
        let folders = chosen.clone().into_iter().chain(beside.into_iter().flatten()).chain([in_home.clone()]);
        Self { folders: folders.collect(), own: chosen.unwrap_or(in_home) }
    }

    /// This folder and no other.
    pub fn only_in(folder: &Path) -> Self {
        Self { folders: vec![folder.to_owned()], own: folder.to_owned() }
    }

    /// Whether both files are there, and whole. It loads neither.
    pub fn check(&self) -> Result<(), ModelError> {
        self.model().and(self.runtime()).map(drop)
    }

    pub(crate) fn model(&self) -> Result<PathBuf, ModelError> {
        self.find(&MODEL)
    }

    pub(crate) fn runtime(&self) -> Result<PathBuf, ModelError> {
        self.find(&RUNTIME.ok_or(ModelError::UnsupportedSystem)?)
    }

    /// The first copy that has the right sum. A damaged runtime would crash the program.
    pub(crate) fn find(&self, part: &Part) -> Result<PathBuf, ModelError> {
        // Absolute, or Windows would load the older ONNX Runtime that it ships with.
        let paths = self.folders.iter().filter_map(|folder| std::path::absolute(folder.join(part.file)).ok());
        let mut present = paths.filter(|path| path.is_file()).peekable();
        let first =
            present.peek().cloned().ok_or_else(|| ModelError::Missing { folder: self.own.clone() })?;
        present
            .find(|path| crc32_of(path).is_ok_and(|sum| sum == part.crc32))
            .ok_or(ModelError::Damaged { path: first })
    }
}
