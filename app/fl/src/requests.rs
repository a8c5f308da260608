//! What any process can ask of the link's owner. Each request is one transaction.

use humroll_error::{ErrorCode, Result};
use humroll_link::Timeout;
use humroll_relay::{Relay, Request};
use humroll_score::{ChannelIndex, Meter, PatternNumber};
use serde::{Deserialize, Serialize};

use crate::{
    change_detector::{self, Extent, Fingerprint},
    doctor::{self, Check},
    handoff::{self, Delivery, Pulled, RollCount, Sent, TakenBack},
    notes::Source,
    owner::LinkService,
    playback::{self, Playhead},
    project::Project,
    transaction::Transaction,
};

/// A request that is answered by a transaction with FL.
pub(crate) trait FlRequest: Request {
    fn run(&self, fl: &mut Transaction<'_>) -> Result<Self::Response>;
}

/// Declares each request with its fields, its response, whether it can be repeated, and how it is answered.
macro_rules! requests {
    ($($name:ident { $($field:ident: $kind:ty),* } -> $response:ty, repeatable: $repeatable:literal,
        |$fl:ident| $answer:expr;)+) => {
        $(
            #[derive(Serialize, Deserialize)]
            pub(crate) struct $name { $(pub(crate) $field: $kind),* }

            impl Request for $name {
                const NAME: &'static str = stringify!($name);
                type Response = $response;

                fn is_repeatable(&self) -> bool {
                    $repeatable
                }
            }

            impl FlRequest for $name {
                fn run(&self, $fl: &mut Transaction<'_>) -> Result<$response> {
                    let Self { $($field),* } = self;
                    $answer
                }
            }
        )+

        /// Has `relay` answer them for other processes.
        pub(crate) fn handle_all(relay: &Relay<LinkService>) {
            $(handle::<$name>(relay);)+
        }
    };
}

requests! {
    ReadProject {} -> Project, repeatable: true, |fl| read_project(fl);
    ReadMeter {} -> Meter, repeatable: true, |fl| read_meter(fl);
    ReadFingerprint { extent: Extent } -> Option<Fingerprint>, repeatable: true, |fl| change_detector::fingerprint(fl.resources, extent);
    ExamineLink {} -> Vec<Check>, repeatable: true, |fl| Ok(doctor::examine_link(fl));
    SendNotes { delivery: Delivery } -> Sent, repeatable: true, |fl| handoff::send(fl, delivery);
    CountReplaced { delivery: Delivery } -> RollCount, repeatable: true, |fl| handoff::count(fl, delivery);
    TakeBack { lane: Option<Source>, force: bool } -> TakenBack, repeatable: false,
        |fl| handoff::take_back(fl, *lane, *force);
    Pull { channel: Option<ChannelIndex>, pattern: Option<PatternNumber> } -> Pulled, repeatable: true,
        |fl| handoff::pull(fl, *channel, *pattern);
    ReadPlayhead { start: bool } -> Playhead, repeatable: true, |fl| Playhead::read(fl, *start);
    StopPlayback {} -> (), repeatable: true, |fl| playback::stop_playback(fl).map(drop);
}

fn handle<Q: FlRequest>(relay: &Relay<LinkService>) {
    relay.handle(|lease, request: Q, mut requester| {
        request.run(&mut Transaction::new(lease.resource()?, &mut requester.on_update, &requester.cancel))
    });
}

fn read_project(fl: &mut Transaction<'_>) -> Result<Project> {
    let mut read = || fl.greet(Timeout::Brief).and_then(|_| Project::read(fl));
    read().or_else(|error| match error.code {
        // FL changed under the read, which can simply start again.
        ErrorCode::ProjectChanged | ErrorCode::OutOfRange => read(),
        _ => Err(error),
    })
}

fn read_meter(fl: &mut Transaction<'_>) -> Result<Meter> {
    fl.user_timeout = Transaction::AGENTS_USER_TIMEOUT;
    Ok(fl.certain_timebase()?.meter)
}
