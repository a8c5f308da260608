//! Why a script cannot be used, and where in it.

use rhai::{EvalAltResult, ParseError, Position};

/// A thrown value can be as long as the script likes.
const LONGEST_MESSAGE: usize = 600;

/// A mistake in a script, or a run that failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
#[non_exhaustive]
pub struct ScriptError {
    /// `bad_kernel`, `kernel_failed`, `over_budget` or `cancelled`.
    pub code: &'static str,
    /// What went wrong, without a full stop.
    pub cause: String,
    /// The line and the column, from 1.
    pub place: Option<(usize, usize)>,
}

impl ScriptError {
    pub(crate) fn new(code: &'static str, cause: impl Into<String>) -> Self {
        let mut cause = cause.into();
        cause.truncate(cause.floor_char_boundary(LONGEST_MESSAGE));
        Self { code, cause, place: None }
    }

    /// A reason for which a script cannot be used, completing "The kernel cannot be used: ...".
    pub fn mistake(cause: impl Into<String>) -> Self {
        Self::new("bad_kernel", cause)
    }

    pub(crate) fn failure(cause: impl Into<String>) -> Self {
        Self::new("kernel_failed", cause)
    }

    pub(crate) fn at(self, position: Position) -> Self {
        let place = position.line().map(|line| (line, position.position().unwrap_or(1)));
        Self { place: self.place.or(place), ..self }
    }
}

impl From<ParseError> for ScriptError {
    fn from(error: ParseError) -> Self {
        Self::mistake(error.err_type().to_string()).at(error.position())
    }
}

impl From<Box<EvalAltResult>> for ScriptError {
    fn from(mut error: Box<EvalAltResult>) -> Self {
        let position = error.take_position();
        let here = match *error {
            EvalAltResult::ErrorInFunctionCall(.., inner, _) => inner.into(),
            EvalAltResult::ErrorTerminated(reason, _) => reason.cast(),
            EvalAltResult::ErrorRuntime(thrown, _) => Self::failure(thrown.to_string()),
            EvalAltResult::ErrorStackOverflow(_) => {
                Self::new("over_budget", "its functions call each other too deeply; use a loop")
            }
            other => Self::failure(other.to_string()),
        };
        here.at(position)
    }
}
