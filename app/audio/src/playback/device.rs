//! The system's outputs.

use cpal::traits::{DeviceTrait, HostTrait};

use crate::AudioError;
use crate::stream::silence_alsa_errors;

/// An output of the system's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputDevice {
    /// Names it from one run to the next.
    pub id: String,
    /// Its name for people.
    pub name: String,
}

impl OutputDevice {
    /// Those that the system has now.
    pub fn list() -> Result<Vec<Self>, AudioError> {
        silence_alsa_errors();
        let described = |device: cpal::Device| {
            let id = device.id().ok()?.to_string();
            let name = device.description().map_or_else(|_| id.clone(), |it| it.name().to_owned());
            Some(Self { id, name })
        };
        Ok(cpal::default_host().output_devices().map_err(failed)?.filter_map(described).collect())
    }
}

/// Without an `id`, the default is meant.
pub(super) fn find(id: Option<&str>) -> Result<cpal::Device, AudioError> {
    silence_alsa_errors();
    let host = cpal::default_host();
    match id {
        Some(id) => {
            id.parse().ok().and_then(|id| host.device_by_id(&id)).ok_or_else(|| failed("it is not connected"))
        }
        None => host.default_output_device().ok_or_else(|| failed("there is none")),
    }
}

pub(super) fn failed(detail: impl ToString) -> AudioError {
    AudioError::NoOutput { detail: detail.to_string() }
}
