//! The failures that several parts of the link report.

use humroll_error::{Error, ErrorCode};
use serde_json::Value;

/// Whether FL may well be running, out of the controller script's reach.
pub fn means_no_link(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NoPort | ErrorCode::NoAnswer)
}

/// The project has no `what` with the index `value`.
pub fn out_of_range(what: &str, value: Value, min: Value, max: Value) -> Error {
    let message = format!("The project has no {what} {value}. Use {min} to {max}.");
    Error::new(ErrorCode::OutOfRange, message).with("argument", what).with("min", min).with("max", max)
}

/// FL's answer is not of the expected type.
pub fn unexpected(cause: serde_json::Error) -> Error {
    Error::new(
        ErrorCode::FlError,
        format!("FL Studio gave an unexpected answer ({cause}). Please report it."),
    )
}

/// FL opened another project in mid-call.
pub fn project_changed() -> Error {
    Error::new(ErrorCode::ProjectChanged, "FL Studio opened another project meanwhile. Try again.")
}

/// The piano roll is not as it was read.
pub fn roll_changed() -> Error {
    let message = "The piano roll changed after humroll read it, so nothing was written. Send again.";
    Error::new(ErrorCode::RollChanged, message)
}

/// FL is not running.
pub(crate) fn no_fl() -> Error {
    Error::new(ErrorCode::NoFl, "FL Studio is not running. Start it, or export a .mid file instead.")
}
