//! The `humroll` program.
fn main() {}
