//! On Windows the program has no console of its own, so that a double click opens none.

use windows_sys::Win32::{
    Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType},
    System::Console::{
        ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE,
        STD_OUTPUT_HANDLE, SetStdHandle,
    },
};

/// Joins the console of whatever started the program, if that has one. Pipes and files stay as they were given.
pub(crate) fn attach() {
    // SAFETY: these calls take no pointers, and Windows validates handles.
    unsafe {
        let given = [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE]
            .map(|stream| (stream, GetStdHandle(stream)));
        let is_redirected =
            given.map(|(_, handle)| matches!(GetFileType(handle), FILE_TYPE_DISK | FILE_TYPE_PIPE));
        AttachConsole(ATTACH_PARENT_PROCESS);
        for ((stream, handle), _) in
            given.into_iter().zip(is_redirected).filter(|&(_, is_redirected)| is_redirected)
        {
            SetStdHandle(stream, handle);
        }
    }
}
