//! Scripted kernels. A script sees what its grants allow and a seeded random source, and runs within
//! budgets of operations, memory and time. `docs/reference/kernels.md` describes the language.
//!
//! The budget of memory needs the program to install [`MeteredAllocator`].

mod allocator;
mod budget;
mod declaration;
mod engine;
mod error;
mod functions;
mod guards;
mod note;
mod run;
mod script;
mod sort;
mod state;
#[cfg(test)]
mod tests;

pub use allocator::MeteredAllocator;
pub use declaration::{Declaration, Grant, Param, Unit};
pub use error::ScriptError;
pub use functions::{FUNCTIONS, Function};
pub use run::{EmittedNote, RunInput, RunOutput};
pub use script::Script;
pub use state::{State, type_name};

type RhaiResult<T> = Result<T, Box<rhai::EvalAltResult>>;

/// The sources of the kernels that come with humroll.
pub const SHIPPED: [&str; 5] = [
    include_str!("../kernels/harmonise.rhai"),
    include_str!("../kernels/chords.rhai"),
    include_str!("../kernels/arpeggiate.rhai"),
    include_str!("../kernels/strum.rhai"),
    include_str!("../kernels/echo.rhai"),
];
