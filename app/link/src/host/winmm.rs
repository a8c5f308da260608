//! A MIDI port on Windows without midir, which lists no port at all if one of them has no device interface.
//! This asks ports only for their names.

use std::{
    collections::VecDeque,
    ptr, thread,
    time::{Duration, Instant},
};

use humroll_error::Result;
use windows_sys::Win32::Media::{
    Audio::{
        CALLBACK_NULL, HMIDIIN, HMIDIOUT, MHDR_DONE, MIDIERR_STILLPLAYING, MIDIHDR, MIDIINCAPSW,
        MIDIOUTCAPSW, midiInAddBuffer, midiInClose, midiInGetDevCapsW, midiInGetNumDevs, midiInOpen,
        midiInPrepareHeader, midiInReset, midiInStart, midiInStop, midiInUnprepareHeader, midiOutClose,
        midiOutGetDevCapsW, midiOutGetNumDevs, midiOutLongMsg, midiOutOpen, midiOutPrepareHeader,
        midiOutShortMsg, midiOutUnprepareHeader,
    },
    MMSYSERR_NOERROR,
};

use super::{
    MidiPort,
    ports::{SYSEX, number_of, unavailable},
};

/// Our frames are shorter.
const SYSEX_BYTES: usize = 1024;
const INPUT_BUFFERS: usize = 4;
const HEADER_SIZE: u32 = size_of::<MIDIHDR>() as u32;
const LONGEST_SEND: Duration = Duration::from_secs(2);

pub(super) struct WinmmPort {
    output: HMIDIOUT,
    /// The link works without it, unless FL refuses files.
    input: Option<Input>,
}

// SAFETY: WinMM's handles belong to no thread, and nothing else points to the buffers.
unsafe impl Send for WinmmPort {}

impl WinmmPort {
    pub(super) fn open(name: &str) -> Result<Self> {
        // SAFETY: it has no preconditions.
        let number = number_of(name, (0..unsafe { midiOutGetNumDevs() }).map(output_name))?;
        let mut output = ptr::null_mut();
        // SAFETY: `output` is writable, and there is no callback.
        check(unsafe { midiOutOpen(&mut output, number as u32, 0, 0, CALLBACK_NULL) })?;
        Ok(Self { output, input: Input::open(name).ok() })
    }

    fn send_sysex(&mut self, message: &[u8]) -> Result<()> {
        let buffer = Buffer::holding(message.into());
        // SAFETY: the header stays where it is, and is freed only once the driver has let go of it.
        unsafe {
            let sent = check(midiOutPrepareHeader(self.output, buffer.0, HEADER_SIZE))
                .and_then(|()| check(midiOutLongMsg(self.output, buffer.0, HEADER_SIZE)));
            let started = Instant::now();
            while midiOutUnprepareHeader(self.output, buffer.0, HEADER_SIZE) == MIDIERR_STILLPLAYING {
                if started.elapsed() > LONGEST_SEND {
                    return Err(unavailable("it takes no more messages"));
                }
                thread::sleep(Duration::from_millis(1));
            }
            buffer.free();
            sent
        }
    }
}

impl MidiPort for WinmmPort {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        if message.first() == Some(&SYSEX) {
            return self.send_sysex(message);
        }
        let packed = message.iter().rev().fold(0, |packed, &byte| packed << 8 | u32::from(byte));
        // SAFETY: the port is open.
        check(unsafe { midiOutShortMsg(self.output, packed) })
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        self.input.as_mut()?.receive()
    }

    fn attach_time(&self) -> Duration {
        Duration::ZERO
    }
}

impl Drop for WinmmPort {
    fn drop(&mut self) {
        // SAFETY: the port is open, and is not used again.
        unsafe { midiOutClose(self.output) };
    }
}

struct Input {
    handle: HMIDIIN,
    /// In the order in which the driver fills them.
    buffers: VecDeque<Buffer>,
}

impl Input {
    fn open(name: &str) -> Result<Self> {
        // SAFETY: it has no preconditions.
        let number = number_of(name, (0..unsafe { midiInGetNumDevs() }).map(input_name))?;
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is writable, and there is no callback.
        check(unsafe { midiInOpen(&mut handle, number as u32, 0, 0, CALLBACK_NULL) })?;
        let buffers = (0..INPUT_BUFFERS).map(|_| Buffer::holding([0; SYSEX_BYTES].into())).collect();
        let input = Self { handle, buffers };
        for buffer in &input.buffers {
            // SAFETY: the header stays where it is until `input` is dropped.
            check(unsafe { midiInPrepareHeader(handle, buffer.0, HEADER_SIZE) })?;
            // SAFETY: as above, and it has been prepared.
            check(unsafe { midiInAddBuffer(handle, buffer.0, HEADER_SIZE) })?;
        }
        // SAFETY: the port is open.
        check(unsafe { midiInStart(handle) }).map(|()| input)
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        let oldest = self.buffers.front()?.0;
        // SAFETY: the header is alive. The driver writes to it from a thread of its own, until it is done.
        let MIDIHDR { dwFlags: flags, dwBytesRecorded: length, lpData: data, .. } =
            unsafe { oldest.read_volatile() };
        if flags & MHDR_DONE == 0 {
            return None;
        }
        // SAFETY: the driver is done with the data, which is `SYSEX_BYTES` long.
        let message = unsafe { std::slice::from_raw_parts(data, SYSEX_BYTES.min(length as usize)) }.to_vec();
        // SAFETY: the header is still prepared, and the driver has returned it.
        if unsafe { midiInAddBuffer(self.handle, oldest, HEADER_SIZE) } != MMSYSERR_NOERROR {
            return None;
        }
        self.buffers.rotate_left(1);
        Some(message)
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        // SAFETY: the port is open, and a buffer is freed only once the driver has let go of it.
        unsafe {
            midiInStop(self.handle);
            midiInReset(self.handle);
            for buffer in self.buffers.drain(..) {
                if midiInUnprepareHeader(self.handle, buffer.0, HEADER_SIZE) == MMSYSERR_NOERROR {
                    buffer.free();
                }
            }
            midiInClose(self.handle);
        }
    }
}

/// A header and its bytes, which leak unless they are freed, since a driver may still be using them.
struct Buffer(*mut MIDIHDR);

impl Buffer {
    fn holding(bytes: Box<[u8]>) -> Self {
        let length = bytes.len() as u32;
        let header =
            MIDIHDR { lpData: Box::into_raw(bytes).cast(), dwBufferLength: length, ..MIDIHDR::default() };
        Self(Box::into_raw(Box::new(header)))
    }

    /// # Safety
    /// No driver may hold it.
    unsafe fn free(self) {
        // SAFETY: both pointers came from boxes, and drivers change neither the data's address nor its length.
        unsafe {
            let header = Box::from_raw(self.0);
            drop(Box::from_raw(ptr::slice_from_raw_parts_mut(header.lpData, header.dwBufferLength as usize)));
        }
    }
}

fn output_name(number: u32) -> Option<String> {
    let mut about = MIDIOUTCAPSW::default();
    // SAFETY: `about` is writable, and of the size given.
    check(unsafe { midiOutGetDevCapsW(number as usize, &mut about, size_of::<MIDIOUTCAPSW>() as u32) })
        .ok()?;
    Some(text(about.szPname))
}

fn input_name(number: u32) -> Option<String> {
    let mut about = MIDIINCAPSW::default();
    // SAFETY: `about` is writable, and of the size given.
    check(unsafe { midiInGetDevCapsW(number as usize, &mut about, size_of::<MIDIINCAPSW>() as u32) }).ok()?;
    Some(text(about.szPname))
}

fn text(name: [u16; 32]) -> String {
    String::from_utf16_lossy(name.split(|&unit| unit == 0).next().unwrap_or_default())
}

fn check(result: u32) -> Result<()> {
    if result == MMSYSERR_NOERROR {
        Ok(())
    } else {
        Err(unavailable(format!("Windows gave the error {result}")))
    }
}
