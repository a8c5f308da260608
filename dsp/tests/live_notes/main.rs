//! Hums to the live tracker, and checks what it plays and when.

mod causality;
mod controls;
mod played;
mod singing;
mod speakers;
