//! Plugins: those that are installed, loading an effect, and setting a parameter in its own units.

mod database;
mod loading;
mod quantity;
mod turning;

pub use database::{Installed, Kind, installed};
pub use loading::{Loaded, load_effect};
pub use turning::{Turned, turn_until_shown};
