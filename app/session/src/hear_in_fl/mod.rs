//! Hear it in FL: touched notes and played lanes sound through their channels in FL Studio.

mod follower;
mod part;
mod player;

pub(crate) use part::{FlPart, FlPlayback, routing_of};
pub(crate) use player::FlPlayer;
