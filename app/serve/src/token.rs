//! The bearer token, in a file that only the user can read.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use humroll_error::{Error, ErrorCode};
use humroll_session::Session;

const SHORTEST: usize = 16;

pub(crate) fn file(session: &Session) -> PathBuf {
    session.home().join("token")
}

pub(crate) fn matches(token: &str, given: &str) -> bool {
    constant_time_eq::constant_time_eq(given.trim().as_bytes(), token.as_bytes())
}

/// The token in `path`, which is made if there is none.
pub(crate) fn load(path: &Path) -> Result<String, Error> {
    let shown = path.display();
    let text = read_or_create(path).map_err(|cause| {
        Error::new(
            ErrorCode::Io,
            format!("Could not keep the token in {shown}: {cause}. Check that the folder is writable."),
        )
    })?;
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.len() < SHORTEST || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message = format!(
            "{shown} holds no token of {SHORTEST} or more plain characters. Delete it to get a new one."
        );
        return Err(Error::new(ErrorCode::Io, message));
    }
    Ok(token.to_owned())
}

fn read_or_create(path: &Path) -> io::Result<String> {
    if !path.exists() {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
        // A temporary file is private from the start. On Windows, the user's folder for app data is.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{:032x}", u128::from_le_bytes(secret))?;
        match draft.persist_noclobber(path) {
            Err(refused) if refused.error.kind() != ErrorKind::AlreadyExists => return Err(refused.error),
            _ => {}
        }
    }
    // An editor or a backup may have opened it up.
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        const FOR_OTHERS: u32 = 0o077;
        // One that is private already needs no write, which a read-only home would refuse.
        if fs::metadata(path)?.permissions().mode() & FOR_OTHERS != 0 {
            fs::set_permissions(path, PermissionsExt::from_mode(0o600))?;
        }
    }
    fs::read_to_string(path)
}
