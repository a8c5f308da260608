//! What a release is built for.

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum System {
    Linux,
    Windows,
    Mac,
}

impl System {
    pub(super) const ALL: [Self; 3] = [Self::Linux, Self::Windows, Self::Mac];

    pub(super) fn name(self) -> &'static str {
        ["linux", "windows", "macos"][self as usize]
    }

    pub(super) fn program(self) -> &'static str {
        if self == Self::Windows { "humroll.exe" } else { "humroll" }
    }

    /// For Windows, the import library too, which each toolchain names in its own way.
    pub(super) fn libraries(self, is_cross: bool) -> &'static [&'static str] {
        match self {
            Self::Linux => &["libhumroll_capi.so"],
            Self::Mac => &["libhumroll_capi.dylib"],
            Self::Windows if is_cross => &["humroll_capi.dll", "libhumroll_capi.dll.a"],
            Self::Windows => &["humroll_capi.dll", "humroll_capi.dll.lib"],
        }
    }
}
