//! What `humroll.exe` and `humroll.com` both do with their standard streams.

use std::{io, os::windows::io::AsRawHandle};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

/// A child would inherit them beside its own, and a window that outlives us would keep a client's pipe open.
pub(crate) fn keep_from_children() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: Windows validates handles.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
