//! The link itself, and what happens in FL.

use std::time::{Duration, Instant, SystemTime};

use humroll_error::Result;
use humroll_fl::{Event, Transport, transaction::Transaction};

use crate::{
    declare::{Nothing, arguments, results},
    operation::{Operation, reads},
    topic::Topic,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const MODULES: [&str; 10] = [
    "arrangement",
    "channels",
    "device",
    "general",
    "mixer",
    "patterns",
    "playlist",
    "plugins",
    "transport",
    "ui",
];
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Fl.with([
        reads("fl_ping", ping, "Checks that FL Studio answers, and gives its version.").flmcp("meta.ping"),
        reads(
            "fl_reconnect",
            reconnect,
            "Shakes hands with FL Studio afresh, reopening the MIDI port if need be.",
        ),
        reads("fl_bridge_info", info, "Describes humroll's script in FL Studio and the link to it.")
            .flmcp("meta.info"),
        reads(
            "fl_events",
            events,
            "Lists changes of FL Studio's transport, edits and project loads. Pass the cursor of the last \
             answer as since. Watching begins with the first call.",
        ),
    ])
}

arguments! {
    struct Since {
        /// The cursor of the last answer; 0 for all that is remembered.
        #[serde(default)]
        since: u64,
        /// How long to wait for an event if there is none, in seconds.
        #[serde(default)]
        #[schemars(range(min = 0, max = 30))]
        wait_sec: f64,
    }
}

results! {
    struct Pong {
        bridge_version: &'static str,
        fl_version: String,
        /// The version of FL's scripting API.
        api_version: u32,
        /// Since FL loaded the script.
        uptime_sec: f64,
        /// files or SysEx.
        carrier: &'static str,
        /// Changes when FL opens a project or reloads the script.
        load: String,
    }

    struct Info {
        #[serde(flatten)]
        pong: Pong,
        api_modules: [&'static str; 10],
        script_dir: String,
        tcp_host: &'static str,
        /// 0, except through the fLMCP door: nothing listens inside FL.
        tcp_port: u16,
    }

    struct Events {
        events: Vec<Event>,
        cursor: u64,
        /// Absent while a project loads.
        transport: Option<Transport>,
    }
}

fn ping(fl: &mut Transaction<'_>, _: Nothing) -> Result<Pong> {
    let hello = fl.hello()?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    Ok(Pong {
        bridge_version: VERSION,
        api_version: hello.api,
        uptime_sec: (now - hello.loaded).max(0.0),
        carrier: hello.carrier(),
        load: hello.project_load_id(),
        fl_version: hello.fl_version,
    })
}

fn reconnect(fl: &mut Transaction<'_>, _: Nothing) -> Result<Pong> {
    fl.reconnect()?;
    ping(fl, Nothing {})
}

fn info(fl: &mut Transaction<'_>, _: Nothing) -> Result<Info> {
    let script_dir = fl.folder().controller_folder().display().to_string();
    Ok(Info {
        pong: ping(fl, Nothing {})?,
        api_modules: MODULES,
        script_dir,
        tcp_host: "127.0.0.1",
        tcp_port: 0,
    })
}

fn events(fl: &mut Transaction<'_>, Since { since, wait_sec }: Since) -> Result<Events> {
    let started = Instant::now();
    loop {
        let (events, transport) = fl.events_since(since)?;
        let has_waited = started.elapsed().as_secs_f64() >= wait_sec || fl.is_link_wanted();
        if has_waited || !events.is_empty() {
            return Ok(Events { cursor: events.last().map_or(since, |last| last.cursor), events, transport });
        }
        fl.wait(POLL_INTERVAL)?;
    }
}
