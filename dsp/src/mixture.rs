//! A whole recording's excerpts, kept so that networks which are being trained can be run on them.

use std::ops::Range;

use crate::inference::GraphNet;
use crate::voice::{Excerpt, VoiceTrack};
use crate::{Analysis, Tracker};

/// A recording, as pYIN hears it and as the voice's network sees it.
pub struct Mixture {
    /// pYIN's own analysis.
    pub plain: Analysis,
    /// Every excerpt, with the frames that it decides.
    pub excerpts: Vec<(Range<usize>, Excerpt)>,
}

impl Mixture {
    /// Of samples at the analysis rate.
    pub fn new(samples: &[f32]) -> Self {
        let (plain, excerpts) = Tracker::having_measured(samples).into_excerpts();
        Self { plain, excerpts }
    }

    /// pYIN's own analysis alone.
    pub fn plain(samples: &[f32]) -> Analysis {
        Tracker::having_measured(samples).into_plain_analysis()
    }

    /// The analysis that follows the voice which `network` finds, whether or not one leads.
    pub fn following_voice(&self, network: &GraphNet) -> Analysis {
        let mut track = VoiceTrack::default();
        for (frames, excerpt) in &self.excerpts {
            track.add(frames.clone(), excerpt, network);
        }
        self.plain.clone().following(track)
    }
}
