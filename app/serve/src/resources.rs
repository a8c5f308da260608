//! FL's state as MCP resources. Each is a reading tool under another name.

use std::time::{Duration, Instant};

use humroll_error::{Error, ErrorCode};
use humroll_operations::Operations;
use humroll_session::{Client, Job, Session};
use rmcp::{ErrorData, model::Resource};
use serde_json::{Value, json};

use crate::polling::poll_interval;

const STATUS: &str = "fl://status";
const FASTEST_POLL: Duration = Duration::from_millis(400);

const RESOURCES: [(&str, &str, &str); 7] = [
    (STATUS, "fl_ping", "Whether FL Studio answers, and its version; or why it does not."),
    ("fl://project", "project_metadata", "Tempo, time signature, counts and selection."),
    ("fl://transport", "transport_status", "Playback, recording, position and loop mode."),
    ("fl://channels", "channel_all", "Every channel, with its index, name and levels."),
    ("fl://mixer", "mixer_all_tracks", "The mixer tracks in use, with their levels."),
    ("fl://patterns", "pattern_list", "The patterns in use."),
    ("fl://playlist", "playlist_all_tracks", "The Playlist's named tracks."),
];

pub(crate) fn list() -> Vec<Resource> {
    let resource = |(uri, _, description): (&str, _, &str)| {
        Resource::new(uri, uri.trim_start_matches("fl://"))
            .with_description(description)
            .with_mime_type("application/json")
    };
    RESOURCES.map(resource).into()
}

/// One resource, as one client sees it.
#[derive(Clone)]
pub(crate) struct Reader {
    session: Session,
    client: Client,
    pub(crate) uri: &'static str,
    tool: &'static str,
}

impl Reader {
    pub(crate) fn of(uri: &str, session: &Session, client: Client) -> Result<Self, ErrorData> {
        let Some(&(uri, tool, _)) = RESOURCES.iter().find(|(known, ..)| *known == uri) else {
            let valid = RESOURCES.map(|(uri, ..)| uri);
            let message = format!("There is no such resource. Use {}.", valid.join(", "));
            return Err(ErrorData::resource_not_found(message, Some(json!({ "valid": valid }))));
        };
        Ok(Self { session: session.clone(), client, uri, tool })
    }

    async fn call(&self, client: Client, tool: &'static str) -> Result<Value, Error> {
        let session = self.session.clone();
        let call =
            tokio::task::spawn_blocking(move || session.call_as(&client, tool, Value::Null, &Job::default()));
        call.await.unwrap_or_else(|_| Err(Error::new(ErrorCode::Cancelled, "The server is closing.")))
    }

    pub(crate) async fn read(&self) -> Result<Value, ErrorData> {
        match (self.call(self.client.clone(), self.tool).await, self.uri) {
            (outcome, STATUS) => {
                let connected = outcome.is_ok();
                let mut status = outcome.unwrap_or_else(|why| json!(why));
                status["ok"] = connected.into();
                status["connected"] = connected.into();
                Ok(status)
            }
            (outcome, _) => {
                outcome.map_err(|error| ErrorData::internal_error(error.message.clone(), Some(json!(error))))
            }
        }
    }

    /// What is compared to see a change. Another project is one, even if it looks the same.
    pub(crate) async fn look(&self) -> Result<(Value, Value), String> {
        let call = |tool| self.call(self.client.polling(), tool);
        let load = call("fl_ping").await.map_err(|error| error.code.to_string())?["load"].take();
        let content = if self.uri == STATUS {
            Value::Null
        } else {
            call(self.tool).await.map_err(|error| error.code.to_string())?
        };
        Ok((load, content))
    }

    /// Returns once it differs from `seen`, which it updates. Newer FLs tell a script nothing, so it has to look.
    pub(crate) async fn changed(&self, seen: &mut Result<(Value, Value), String>) {
        let last_news = Instant::now();
        loop {
            tokio::time::sleep(poll_interval(last_news, FASTEST_POLL)).await;
            let now = self.look().await;
            if now != *seen {
                *seen = now;
                return;
            }
        }
    }
}
