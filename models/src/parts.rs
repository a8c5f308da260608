//! The model and the runtime: which files they are, and where they are looked for.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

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
    sha256: &'static str,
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
    sha256: "2c3c1d144bfa61ad236e92e169c13535c880469a12a047d4e73451f2c059a0ec",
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
    sha256: "718c3fb0785d5ea06061b92c32ce4ad35be1bd4c71ae6192efe06f1ab21f0f8a",
};

pub(crate) const RUNTIME: Option<Part> = runtime_for(env::consts::OS, env::consts::ARCH);

pub(crate) const fn runtime_for(system: &str, processor: &str) -> Option<Part> {
    match (system.as_bytes(), processor.as_bytes()) {
        (b"linux", b"x86_64") => Some(LINUX_RUNTIME),
        (b"linux", b"aarch64") => Some(Part {
            platform: "manylinux_2_28_aarch64",
            wheel_bytes: 15_226_915,
            wheel_sha256: "76ff670550dc23e58ea9bc53b5149b99a44e63b34b524f7b8547469aaa0dcb8c",
            sha256: "ab8c4363e06ac80b3d1279ea55ebea44e906c5b131ba783ff684a067540c0e94",
            ..LINUX_RUNTIME
        }),
        (b"windows", b"x86_64") => Some(Part {
            platform: "win_amd64",
            wheel_bytes: 13_470_528,
            wheel_sha256: "25de5214923ce941a3523739d34a520aac30f21e631de53bba9174dc9c004435",
            file: "onnxruntime.dll",
            sha256: "462ea8e85b881b26388c595f96b1b9b39e57565aa4725fe29136695c1ead179f",
            ..LINUX_RUNTIME
        }),
        (b"macos", b"aarch64") => Some(Part {
            platform: "macosx_13_0_arm64",
            wheel_bytes: 17_195_929,
            wheel_sha256: "b8f029a6b98d3cf5be564d52802bb50a8489ab73409fa9db0bf583eabb7c2321",
            file: "libonnxruntime.1.23.2.dylib",
            sha256: "92500010659b052368797e30c1841956b0efd699a8061ef8b3b25f27449c86e7",
            ..LINUX_RUNTIME
        }),
        (b"macos", b"x86_64") => Some(Part {
            platform: "macosx_13_0_x86_64",
            wheel_bytes: 19_157_705,
            wheel_sha256: "218295a8acae83905f6f1aed8cacb8e3eb3bd7513a13fe4ba3b2664a19fc4a6b",
            file: "libonnxruntime.1.23.2.dylib",
            sha256: "41e7960eccef34f60ca21d091d37bc97d0e70a0b4ce902babf5f795a76e1af74",
            ..LINUX_RUNTIME
        }),
        _ => None,
    }
}

pub(crate) fn has_sum(bytes: &[u8], sha256: &str) -> bool {
    hex::encode(Sha256::digest(bytes)) == sha256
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

    /// Whether both files are there. It loads neither.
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
        let is_whole = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| has_sum(&bytes, part.sha256));
        // Absolute, or Windows would load the older ONNX Runtime that it ships with.
        let paths = self.folders.iter().filter_map(|folder| std::path::absolute(folder.join(part.file)).ok());
        let mut present = paths.filter(|path| path.is_file()).peekable();
        let first =
            present.peek().cloned().ok_or_else(|| ModelError::Missing { folder: self.own.clone() })?;
        present.find(is_whole).ok_or(ModelError::Damaged { path: first })
    }
}
