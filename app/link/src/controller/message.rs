//! What humroll and the controller script say to each other.

use std::{fmt::Write, ops::Range};

use humroll_error::{Error, ErrorCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::errors;

const FIRST_WITH_ROLL_SCRIPTS: (u32, u32) = (21, 1);

/// A call of a function on the script's allow-list, with the arguments that the list names.
#[derive(Clone, Debug, Serialize)]
pub struct ApiCall {
    call: &'static str,
    args: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    each: Option<[i64; 2]>,
}

/// Makes a [`ApiCall`] of an FL function with these arguments.
#[macro_export]
macro_rules! call {
    ($function:expr $(, $argument:expr)*) => {
        $crate::ApiCall::new($function, vec![$(serde_json::json!($argument)),*])
    };
}

/// The argument that [`ApiCall::over`] varies.
pub const EACH: Value = Value::Null;

impl ApiCall {
    /// Use [`call!`], which converts the arguments.
    pub fn new(function: &'static str, args: Vec<Value>) -> Self {
        Self { call: function, args, each: None }
    }

    /// Repeats the call with each of `indices` in place of [`EACH`]. Its result is then a list.
    pub fn over(self, indices: Range<i64>) -> Self {
        Self { each: Some([indices.start, indices.end]), ..self }
    }
}

/// SysEx carries only ASCII, and an old FL may lack codecs.
pub(super) fn ascii_json(message: &impl Serialize) -> Vec<u8> {
    let mut ascii = String::new();
    for unit in serde_json::to_string(message).expect("a message is plain data").encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    ascii.into_bytes()
}

/// A yes or no, which FL gives as a bool or as a number.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Flag {
    /// `True` or `False`.
    Bool(bool),
    /// 0 is no.
    Number(i64),
}

impl Flag {
    /// Whether it is a yes.
    pub fn is_set(self) -> bool {
        !matches!(self, Self::Bool(false) | Self::Number(0))
    }
}

#[derive(Serialize)]
pub(super) struct Batch<'a> {
    pub(super) epoch: &'a str,
    pub(super) sequence: u64,
    pub(super) project: u64,
    /// Unix time.
    pub(super) deadline: u64,
    pub(super) steps: &'a [ApiCall],
}

impl Batch<'_> {
    pub(super) fn reply_in(&self, body: &[u8]) -> Option<Reply> {
        let reply: Reply = serde_json::from_slice(body).ok()?;
        (reply.epoch == self.epoch && reply.sequence == self.sequence).then_some(reply)
    }
}

#[derive(Deserialize)]
pub(super) struct Reply {
    epoch: String,
    sequence: u64,
    pub(super) results: Vec<Value>,
    pub(super) failure: Option<Failure>,
}

/// A code, and its details.
#[derive(Deserialize)]
pub(super) struct Failure(Vec<Value>);

impl From<Failure> for Error {
    fn from(Failure(parts): Failure) -> Self {
        let part = |index: usize| parts.get(index).cloned().unwrap_or_default();
        let word = |index| part(index).as_str().unwrap_or_default().to_owned();
        match word(0).as_str() {
            "busy" | "late" => Self::new(
                ErrorCode::Busy,
                "FL Studio is busy, or has a dialog open. Close it or wait, then try again.",
            ),
            "no_idle" => Self::new(
                ErrorCode::Busy,
                "FL Studio gave humroll's script no time to edit. Bring FL to the front, close any dialog in it, \
                 and try again.",
            ),
            "project_changed" => errors::project_changed(),
            "out_of_range" => errors::out_of_range(&word(1).replace('_', " "), part(2), part(3), part(4)),
            "pattern_changed" => {
                let message = format!(
                    "FL Studio left pattern {} in mid-call, so the work stopped. Try again.",
                    part(1)
                );
                Self::new(ErrorCode::PatternChanged, message)
            }
            "no_plugin" => {
                let message = match (part(1), part(2).as_i64()) {
                    (track, Some(slot @ 0..)) => {
                        format!(
                            "Slot {slot} of mixer track {track} is empty. mixer_fx_slots lists the effects."
                        )
                    }
                    (channel, _) => {
                        format!("Channel {channel} holds no plugin; a sampler is none. Choose another.")
                    }
                };
                Self::new(ErrorCode::NoPlugin, message)
            }
            "grouped" => {
                let message = "This FL Studio counts channels within the group that the channel rack shows. \
                               Choose the group All there, and try again.";
                Self::new(ErrorCode::Grouped, message)
            }
            "unsupported" => {
                let reason = format!("This FL Studio lacks {}, which came with API {}.", word(1), part(2));
                Self::unsupported(&reason, "Do it by hand in FL, or update FL.").with("needs_api", part(2))
            }
            _ => {
                let remedy = "Please report this, with `humroll fl doctor --self-test`.";
                Self::new(ErrorCode::FlError, format!("FL Studio refused a call: {}. {remedy}", word(1)))
            }
        }
    }
}

/// The script's half of the handshake.
#[derive(Clone, Debug, Deserialize)]
pub struct Hello {
    /// The greeting that it answers.
    #[serde(rename = "hello")]
    pub(super) nonce: String,
    /// Names one instance of the script in one copy of FL.
    pub epoch: String,
    pub(super) script: String,
    /// The version of FL's scripting API.
    pub api: u32,
    /// FL's edition and version, in its own words.
    pub fl_version: String,
    /// Whether FL lets the script read and write files.
    pub has_files: bool,
    /// Whether the script has a MIDI output.
    pub has_output: bool,
    /// Whether FL calls the script's `OnIdle`.
    pub idles: bool,
    /// When the script was loaded, in Unix time.
    pub loaded: f64,
    /// Changes whenever FL opens a project.
    pub project: u64,
    // With defaults, so that a script of another version is still recognised as that.
    /// Whether FL is opening a project.
    #[serde(default)]
    pub loading: bool,
    /// How often FL has told the script of a change.
    #[serde(default)]
    pub refreshes: u64,
    /// What FL said had changed, the last time.
    #[serde(default)]
    pub refresh_flags: i64,
    /// The last batch that the script accepted, from whichever process.
    pub(super) sequence: u64,
}

impl Hello {
    /// Names one project, for as long as it is open and the script is not reloaded.
    pub fn project_load_id(&self) -> String {
        format!("{}/{}", self.epoch, self.project)
    }

    /// What carries the messages, in the user's words.
    pub fn carrier(&self) -> &'static str {
        if self.has_files { "files" } else { "SysEx" }
    }

    /// Whether FL has piano-roll scripts. A version that cannot be read is given the benefit of the doubt.
    pub fn has_roll_scripts(&self) -> bool {
        let mut numbers = self.fl_version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        numbers.next().zip(numbers.next()).is_none_or(|version| version >= FIRST_WITH_ROLL_SCRIPTS)
    }
}

#[cfg(test)]
mod tests {
    use humroll_mangle as mangle;
    use proptest::prelude::*;

    use super::*;

    const REPLIES: [&str; 4] = [
        r#"{"epoch":"e","sequence":7,"results":[1,[0.5,"Kick"]],"failure":null}"#,
        r#"{"epoch":"e","sequence":7,"results":[],"failure":["out_of_range","mixer_track",17,0,16]}"#,
        r#"{"epoch":"e","sequence":7,"results":[],"failure":["no_plugin",3,-1]}"#,
        r#"{"epoch":"e","sequence":7,"results":[],"failure":["unsupported","ui.scrollWindow",13]}"#,
    ];
    const HELLO: &str = r#"{"hello":"a","epoch":"e","script":"1","api":38,"fl_version":"Producer v21.2.3 [build 4004]",
        "has_files":true,"has_output":false,"idles":true,"loaded":1.5,"project":2,"sequence":7}"#;

    proptest! {
        #[test]
        fn with_any_damage_a_reply_is_passed_over_or_has_words(body in mangle::bytes(&REPLIES)) {
            let batch = Batch { epoch: "e", sequence: 7, project: 0, deadline: 0, steps: &[] };
            if let Some(error) = batch.reply_in(&body).and_then(|reply| reply.failure).map(Error::from) {
                prop_assert!(error.message.ends_with('.'), "{}", error.message);
            }
        }

        #[test]
        fn with_any_damage_only_an_old_version_lacks_roll_scripts(body in mangle::bytes(&[HELLO])) {
            if let Ok(hello) = serde_json::from_slice::<Hello>(&body) {
                prop_assert!(hello.has_roll_scripts() || !hello.fl_version.starts_with("Producer v21.2."));
            }
        }

        #[test]
        fn text_with_any_damage_travels_as_ascii(text in mangle::text(&["Jürgen's \"🎹\" \\ 1\n"])) {
            let sent = ascii_json(&text);
            prop_assert!(sent.is_ascii());
            prop_assert_eq!(serde_json::from_slice::<String>(&sent).ok(), Some(text));
        }
    }
}
