//! MCP clients send calls without waiting, and mean them in order. So writes take turns.

use std::{
    pin::pin,
    sync::{Arc, Weak},
    time::Duration,
};

use humroll_error::{Error, Result};
use humroll_operations::{Operation, Topic};
use humroll_session::Effect;
use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

/// A stop that closely follows a play lets that end first, or the play would be reported as not applied.
const BRIEF_CALL: Duration = Duration::from_millis(250);

/// Holds later writes back until it is dropped.
pub(crate) type Turn = OwnedMutexGuard<()>;

/// The writes of all clients of one server.
#[derive(Clone, Default)]
pub(crate) struct WriteQueue {
    /// This lock is fair.
    turn: Arc<Mutex<()>>,
    /// Each call that may start playback holds a weak reference to this, while it waits or runs.
    starts: Arc<()>,
}

impl WriteQueue {
    /// Makes the `call` of `operation` when its turn has come.
    ///
    /// A stop does not wait. If it overtakes a call that may start playback, it is made again after that.
    pub(crate) async fn run<T, F: Future<Output = Result<T>>>(
        &self,
        operation: Option<&Operation>,
        cancel: &CancellationToken,
        call: impl Fn(Option<Turn>) -> F,
    ) -> Result<T> {
        let Some(write) = operation.filter(|it| it.effect() != Effect::Reads) else {
            return call(None).await;
        };
        let may_start = matches!(write.topic(), Topic::Transport | Topic::Fl) && !write.is_urgent();
        let _start: Option<Weak<()>> = may_start.then(|| Arc::downgrade(&self.starts));
        let mut turn = pin!(Arc::clone(&self.turn).lock_owned());
        if write.is_urgent() {
            let follows_a_start = Arc::weak_count(&self.starts) > 0;
            let wait = if follows_a_start { BRIEF_CALL } else { Duration::ZERO };
            match timeout(wait, &mut turn).await {
                Ok(turn) => return call(Some(turn)).await,
                Err(_) if follows_a_start => drop(call(None).await),
                Err(_) => return call(None).await,
            }
        }
        let turn = cancel.run_until_cancelled(turn).await.ok_or_else(Error::cancelled)?;
        // These go on in real time, and a change of tempo must not wait for them.
        let is_real_time = matches!(write.topic(), Topic::Automation | Topic::Voice);
        call((!is_real_time).then_some(turn)).await
    }
}

#[cfg(test)]
mod tests {
    use humroll_operations::table;
    use serde_json::Value;

    use super::*;

    /// The order in which calls that are sent in this order end. The first lasts until another has ended.
    fn order_of(names: &[&'static str]) -> Vec<&'static str> {
        let queue = WriteQueue::default();
        let ended = Arc::new(parking_lot::Mutex::new(Vec::new()));
        crate::runtime().unwrap().block_on(async {
            let mut calls = tokio::task::JoinSet::new();
            for (place, &name) in names.iter().enumerate() {
                let queue = queue.clone();
                let ended = Arc::clone(&ended);
                calls.spawn(async move {
                    let ended = &ended;
                    let call = move |turn| async move {
                        while place == 0 && ended.lock().is_empty() {
                            tokio::time::sleep(Duration::from_millis(1)).await;
                        }
                        ended.lock().push(name);
                        drop(turn);
                        Ok(())
                    };
                    let (operation, _) = table().resolve(name, Value::Null).unwrap();
                    queue.run(Some(operation), &CancellationToken::new(), call).await.unwrap();
                });
            }
            timeout(Duration::from_secs(60), calls.join_all()).await.expect("the stop waited in the queue");
        });
        ended.lock().clone()
    }

    #[test]
    fn a_stop_overtakes_a_slow_write_and_still_follows_an_earlier_play() {
        let [slow, play, stop] = ["piano_roll_add_notes", "transport_play", "transport_stop"];
        assert_eq!(order_of(&[slow, "mixer_mute", stop]), [stop, slow, "mixer_mute"]);
        assert_eq!(order_of(&[slow, play, stop, "mixer_mute"]), [stop, slow, play, stop, "mixer_mute"]);
    }
}
