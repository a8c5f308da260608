//! The functions of `include/humroll.h`, which documents them.
#![expect(missing_docs, clippy::missing_safety_doc, reason = "the header is their one description")]

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    ptr,
};

use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_serve::Conversation;
use humroll_session::{Client, Job, Session, default_home};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

/// It holds scripted kernels to their budget of memory.
#[global_allocator]
static ALLOCATOR: humroll_script::MeteredAllocator = humroll_script::MeteredAllocator;

pub struct Handle {
    session: Session,
    conversation: Mutex<Conversation>,
}

#[repr(C)]
pub struct Note {
    id: u64,
    start: f64,
    length: f64,
    velocity: f32,
    midi: i32,
}

thread_local! {
    static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

fn c_string(json: String) -> CString {
    CString::new(json).expect("JSON escapes a zero")
}

/// A panic must not unwind into C.
fn contained<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let fault = |_| Err(Error::new(ErrorCode::Internal, "humroll hit a fault. Please report this."));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault)
}

fn with_last_error<T>(work: impl FnOnce() -> Result<T, Error>) -> Option<T> {
    let outcome = contained(work);
    LAST_ERROR.set(outcome.as_ref().err().map(|error| c_string(json!(error).to_string())));
    outcome.ok()
}

/// `text` is null, or ends in a zero.
unsafe fn bytes<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

fn utf8(bytes: Option<&[u8]>) -> Result<Option<&str>, Error> {
    let not_text = |_| Error::new(ErrorCode::BadArguments, "A name is not UTF-8. Give it in that encoding.");
    bytes.map(str::from_utf8).transpose().map_err(not_text)
}

fn open(handle: Option<&Handle>) -> Result<&Handle, Error> {
    handle.ok_or_else(|| {
        Error::new(ErrorCode::BadArguments, "The session is NULL. Check what humroll_open returned.")
    })
}

fn run(handle: Option<&Handle>, fields: &[(&str, Option<&str>)]) -> Result<Value, Error> {
    let fields = Map::from_iter(fields.iter().map(|&(name, value)| (name.to_owned(), value.into())));
    open(handle)?.conversation.lock().run(fields)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn humroll_open(sketch: *const c_char) -> Option<Box<Handle>> {
    // SAFETY: the header asks for a C string or NULL.
    let sketch = unsafe { bytes(sketch) };
    with_last_error(|| {
        let session = Session::headless(&default_home());
        utf8(sketch)?.map(|path| session.open_or_start(Path::new(path), &Job::default())).transpose()?;
        let conversation = Mutex::new(Conversation::new(&session, Client::program("in process", false)));
        Ok(Box::new(Handle { session, conversation }))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn humroll_request(handle: Option<&Handle>, line: *const c_char) -> *mut c_char {
    // SAFETY: the header asks for a C string or NULL.
    let line = unsafe { bytes(line) }.unwrap_or_default();
    let reply = contained(|| Ok(open(handle)?.conversation.lock().answer(line)));
    c_string(reply.unwrap_or_else(|error| Conversation::reply(&Value::Null, Err(error)))).into_raw()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn humroll_free(reply: *mut c_char) {
    if !reply.is_null() {
        // SAFETY: the header asks for what `humroll_request` returned, once.
        drop(unsafe { CString::from_raw(reply) });
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn humroll_evaluate(handle: Option<&Handle>) -> i64 {
    let evaluated = with_last_error(|| run(handle, &[("op", Some("evaluate"))]));
    evaluated.map_or(-1, |evaluated| evaluated["executed"].as_array().map_or(0, Vec::len) as i64)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn humroll_read_notes(
    handle: Option<&Handle>,
    output: *const c_char,
    notes: *mut Note,
    capacity: usize,
) -> i64 {
    // SAFETY: the header asks for a C string or NULL.
    let output = unsafe { bytes(output) };
    let read = || run(handle, &[("op", Some("read")), ("format", Some("notes")), ("output", utf8(output)?)]);
    let Some(read) = with_last_error(read) else { return -1 };
    // The header's note cannot say that it is silent.
    let found =
        Vec::from_iter(read["notes"].as_array().into_iter().flatten().filter(|it| it["slide"] != true));
    for (place, note) in found.iter().take(if notes.is_null() { 0 } else { capacity }).enumerate() {
        let [start, length, velocity, midi] =
            ["start", "length", "velocity", "midi"].map(|field| note[field].as_f64().unwrap_or_default());
        let id = note["id"].as_u64().unwrap_or_default();
        // SAFETY: the header asks for room for `capacity` notes.
        unsafe {
            notes.add(place).write(Note { id, start, length, velocity: velocity as f32, midi: midi as i32 })
        };
    }
    found.len() as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn humroll_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|error| error.as_deref().map_or(ptr::null(), CStr::as_ptr))
}

#[unsafe(no_mangle)]
pub extern "C" fn humroll_close(handle: Option<Box<Handle>>) {
    handle.into_iter().for_each(|handle| handle.session.close());
}
