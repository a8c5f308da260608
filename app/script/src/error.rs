//! Why a script cannot be used, and where in it.

use std::io::{Cursor, Write};

use humroll_error::ErrorCode;
use humroll_schema::{is_typo, nearest};
use rhai::{Dynamic, EvalAltResult, ParseError, ParseErrorType, Position};

use crate::FUNCTIONS;

/// A thrown value can be as long as the script likes.
const LONGEST_MESSAGE: usize = 600;
const OWN_VARIABLES: &str = "a function or a closure sees only its own variables and arguments";

/// A mistake in a script, or a run that failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ScriptError {
    /// `bad_kernel`, `kernel_failed`, `over_budget` or `cancelled`.
    pub code: ErrorCode,
    /// What went wrong, without a full stop.
    pub cause: String,
    /// The line and the column, from 1.
    pub place: Option<(usize, usize)>,
    /// The functions that may have been meant.
    pub similar: Vec<&'static str>,
    /// The first lines that it printed before it failed.
    pub printed: Vec<String>,
}

impl ScriptError {
    pub(crate) fn new(code: ErrorCode, cause: impl Into<String>) -> Self {
        let mut cause = cause.into();
        cause.truncate(cause.floor_char_boundary(LONGEST_MESSAGE));
        Self { code, cause, place: None, similar: Vec::new(), printed: Vec::new() }
    }

    /// A reason for which a script cannot be used, completing "The kernel cannot be used: ...".
    pub fn mistake(cause: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadKernel, cause)
    }

    pub(crate) fn failure(cause: impl Into<String>) -> Self {
        Self::new(ErrorCode::KernelFailed, cause)
    }

    /// `call` is a name and the types that it was given, as in `note (i64, i64)`.
    fn no_function(call: &str) -> Self {
        let name = call.split(' ').next().unwrap_or_default();
        let meant = FUNCTIONS.iter().filter(|function| is_typo(name, function.name)).map(|it| it.name);
        let similar = nearest(name, meant);
        let remedy = match FUNCTIONS.iter().find(|function| similar.first() == Some(&function.name)) {
            Some(function) => format!("call {}", function.usage.replace("), ", ") or ")),
            None => "`help` lists those that humroll adds to Rhai".to_owned(),
        };
        Self { similar, ..Self::failure(format!("there is no function {call:.200}; {remedy}")) }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        let place = position.line().map(|line| (line, position.position().unwrap_or(1)));
        Self { place: self.place.or(place), ..self }
    }
}

/// As much of `value` as a message can hold. The whole may be larger than any budget.
fn start_of(value: &Dynamic) -> String {
    let mut text = Cursor::new([0; LONGEST_MESSAGE + char::MAX_LEN_UTF8]);
    write!(text, "{value}").ok();
    String::from_utf8_lossy(&text.get_ref()[..text.position() as usize]).into_owned()
}

impl From<ParseError> for ScriptError {
    fn from(error: ParseError) -> Self {
        let cause = match error.err_type() {
            undefined @ ParseErrorType::VariableUndefined(_) => format!("{undefined}; {OWN_VARIABLES}"),
            other => other.to_string(),
        };
        Self::mistake(cause).at(error.position())
    }
}

impl From<Box<EvalAltResult>> for ScriptError {
    fn from(mut error: Box<EvalAltResult>) -> Self {
        let position = error.take_position();
        let here = match *error {
            EvalAltResult::ErrorInFunctionCall(.., inner, _) => inner.into(),
            EvalAltResult::ErrorTerminated(reason, _) => reason.cast(),
            EvalAltResult::ErrorRuntime(thrown, _) => Self::failure(start_of(&thrown)),
            EvalAltResult::ErrorStackOverflow(_) => {
                Self::new(ErrorCode::OverBudget, "its functions call each other too deeply; use a loop")
            }
            EvalAltResult::ErrorFunctionNotFound(call, _) => Self::no_function(&call),
            EvalAltResult::ErrorDotExpr(cause, _) if cause.contains("note") => {
                Self::failure(format!("{cause:.200}; a note has start, length, end, midi and velocity"))
            }
            EvalAltResult::ErrorPropertyNotFound(name, _) => Self::failure(format!(
                "the map has no {name:.200?}; `params` and `this` have only what `kernel` declares"
            )),
            unknown @ EvalAltResult::ErrorVariableNotFound(..) => {
                Self::failure(format!("{unknown}; {OWN_VARIABLES}"))
            }
            other => Self::failure(other.to_string()),
        };
        here.at(position)
    }
}
