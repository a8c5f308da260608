//! The simulated FL's stand-ins for the MIDI port and the key press. All else is as with a real FL.

use std::{
    io::{BufRead, BufReader, Write},
    net::{Shutdown, SocketAddr, TcpStream},
    sync::mpsc::{self, Receiver},
    time::{Duration, SystemTime},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_threads::ThreadGroup;

use super::{Host, Keyboard, MidiPort, RealHost, no_hotkey, ports::unavailable};

const TIMEOUT: Duration = Duration::from_secs(30);

/// The value of `HUMROLL_FL_SIM`.
#[derive(Clone, Debug)]
pub struct Simulator {
    /// Its loopback address and port.
    pub address: String,
}

impl Simulator {
    fn connect(&self) -> Result<TcpStream> {
        let address = self.address.parse().ok().filter(|address: &SocketAddr| address.ip().is_loopback());
        let address = address.ok_or_else(|| {
            Error::new(ErrorCode::NoFl, "HUMROLL_FL_SIM is not a loopback address and port. Unset it.")
        })?;
        TcpStream::connect_timeout(&address, TIMEOUT).map_err(|_| gone())
    }

    /// The simulator's answer to `request`, and the open connection.
    fn ask(&self, request: &str) -> Result<(String, BufReader<TcpStream>)> {
        let mut stream = self.connect()?;
        stream.set_nodelay(true).and(stream.set_read_timeout(Some(TIMEOUT))).map_err(|_| gone())?;
        stream.write_all(format!("{request}\n").as_bytes()).map_err(|_| gone())?;
        let mut reader = BufReader::new(stream);
        let mut answer = String::new();
        reader.read_line(&mut answer).map_err(|_| gone())?;
        Ok((answer, reader))
    }

    fn use_keyboard(&self, request: &str) -> Result<()> {
        let (answer, _) = self.ask(request)?;
        if answer == "ok\n" { Ok(()) } else { Err(no_hotkey("the simulated system refuses key presses")) }
    }
}

fn gone() -> Error {
    Error::new(ErrorCode::NoFl, "The simulated FL Studio is not running. Start it, or unset HUMROLL_FL_SIM.")
}

impl Host for Simulator {
    fn find_fl(&self) -> Result<()> {
        self.connect().map(drop)
    }

    fn fl_started(&self) -> Option<SystemTime> {
        let (answer, _) = self.ask("started").ok()?;
        let since_epoch = Duration::try_from_secs_f64(answer.trim_end().parse().ok()?).ok()?;
        SystemTime::UNIX_EPOCH.checked_add(since_epoch)
    }

    fn open_port(&self, port: &str) -> Result<Box<dyn MidiPort>> {
        let (answer, reader) = self.ask("cable")?;
        match answer.trim_end() {
            "ok" => {}
            "jack" => return RealHost.open_port(port),
            _ => return Err(Error::new(ErrorCode::NoPort, "The simulated FL Studio has no MIDI port.")),
        }
        let stream = reader.get_ref().try_clone().map_err(|_| gone())?;
        stream.set_read_timeout(None).map_err(|_| gone())?;
        let (sender, inbox) = mpsc::channel();
        let forward = move |_| {
            let mut messages = reader.lines().map_while(Result::ok).filter_map(|line| from_hex(&line));
            messages.try_for_each(|message| sender.send(message)).ok();
        };
        let receiver = ThreadGroup::default();
        receiver.spawn("simulated MIDI input", forward).map_err(unavailable)?;
        Ok(Box::new(SimulatedPort { stream, inbox, _receiver: receiver }))
    }

    fn keyboard(&self) -> Result<Box<dyn Keyboard>> {
        self.use_keyboard("keyboard")?;
        Ok(Box::new(self.clone()))
    }
}

/// The simulator has no desktop, so FL is always in front.
impl Keyboard for Simulator {
    fn raise(&mut self) -> Result<()> {
        Ok(())
    }

    fn press(&mut self) -> Result<()> {
        self.use_keyboard("key")
    }

    fn restore_focus(&mut self) {}
}

struct SimulatedPort {
    stream: TcpStream,
    inbox: Receiver<Vec<u8>>,
    /// Its thread ends when the stream is shut down.
    _receiver: ThreadGroup,
}

impl MidiPort for SimulatedPort {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        let line: String = message.iter().map(|byte| format!("{byte:02x}")).chain(["\n".into()]).collect();
        self.stream.write_all(line.as_bytes()).map_err(|_| gone())
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        self.inbox.try_recv().ok()
    }

    fn attach_time(&self) -> Duration {
        Duration::ZERO
    }
}

impl Drop for SimulatedPort {
    fn drop(&mut self) {
        self.stream.shutdown(Shutdown::Both).ok();
    }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}
