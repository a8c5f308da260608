//! A socket in a new folder that only the user can enter.

pub(crate) use std::os::unix::net::UnixStream as Stream;
use std::{
    env, fs, io,
    os::unix::{fs::PermissionsExt, net::UnixListener},
    path::Path,
};

use tempfile::TempDir;

const FOLDER_PREFIX: &str = "humroll-link-";
const SOCKET_NAME: &str = "socket";

pub(crate) struct Listener {
    socket: UnixListener,
    folder: TempDir,
}

impl Listener {
    pub(crate) fn open() -> io::Result<Self> {
        // A socket's path is limited to about 100 bytes, which TMPDIR may not leave room for.
        Self::under(&env::temp_dir()).or_else(|_| Self::under(Path::new("/tmp")))
    }

    fn under(parent: &Path) -> io::Result<Self> {
        let private = fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().permissions(private).prefix(FOLDER_PREFIX).tempdir_in(parent)?;
        Ok(Self { socket: UnixListener::bind(folder.path().join(SOCKET_NAME))?, folder })
    }

    pub(crate) fn address(&self) -> String {
        self.folder.path().join(SOCKET_NAME).to_string_lossy().into_owned()
    }

    pub(crate) fn accept(&self) -> io::Result<Stream> {
        Ok(self.socket.accept()?.0)
    }

    pub(crate) fn admits(&self, _: &Stream) -> bool {
        true
    }
}

fn folder_of(address: &str) -> Option<&Path> {
    let folder = Path::new(address).parent()?;
    (folder.file_name()?.to_str()?.starts_with(FOLDER_PREFIX) && Path::new(address).ends_with(SOCKET_NAME))
        .then_some(folder)
}

pub(crate) fn connect(address: &str) -> Option<Stream> {
    folder_of(address).and_then(|_| Stream::connect(address).ok())
}

/// Tidies up after a listener that was killed.
pub(crate) fn remove_abandoned(address: &str) -> Option<()> {
    let folder = folder_of(address)?;
    // An address that was copied with FL's folder belongs to the living owner of the original.
    Stream::connect(address).err()?;
    fs::remove_file(address).and_then(|()| fs::remove_dir(folder)).ok()
}
