//! Scripted kernels. A script sees what its grants allow and a seeded random source, and runs within
//! budgets of operations, memory and time. `docs/kernels.md` describes the language.

mod budget;
mod declaration;
mod engine;
mod error;
mod functions;
mod note;
mod script;
mod sort;
mod stage;
mod state;

pub use declaration::{Declaration, Grant, Param};
pub use error::ScriptError;
pub use functions::{FUNCTIONS, Function};
pub use script::Script;
pub use stage::{Emitted, Ran, Stage};
pub use state::{State, type_name};

/// The sources of the kernels that come with humroll.
pub const SHIPPED: [&str; 5] = [
    include_str!("../kernels/harmonise.rhai"),
    include_str!("../kernels/chords.rhai"),
    include_str!("../kernels/arpeggiate.rhai"),
    include_str!("../kernels/strum.rhai"),
    include_str!("../kernels/echo.rhai"),
];
