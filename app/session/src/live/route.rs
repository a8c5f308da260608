//! What Live should be playing, given the sketch, FL's project and the preferences.

use std::path::PathBuf;

use humroll_dsp::live::LiveSettings;
use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{DrumMap, Project, live::Routing};
use humroll_score::{DrumRouting, DrumRow, Instrument, Key, KeyChoice, Sound};
use humroll_sketch::{DrumLane, Lane, Settings};

use super::{LiveDestination, LivePlan};
use crate::view::{View, channel_in};

/// What Live plays, and where.
#[derive(Clone, PartialEq)]
pub(crate) struct Route {
    pub(super) target: Target,
    /// The target in words.
    pub(super) name: String,
    /// A note does not last from one lane into the next.
    lane: Option<String>,
    pub(super) instrument: Instrument,
    pub(super) transposition: i32,
    /// For drums, where their sounds were taught.
    pub(super) kit: Option<KitSource>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Fl(Box<Routing>),
    /// With the id of its output.
    Synth(Option<String>),
    Port(Option<String>),
}

/// Where the examples of drums are.
#[derive(Clone, PartialEq)]
pub(crate) enum KitSource {
    /// In a lane of beatbox. The other fields change with what it has learned.
    Lane {
        id: String,
        drums: DrumLane,
        recording: PathBuf,
    },
    /// In the kit of this name.
    Kept(String),
    Untaught,
}

/// The lane that is played, or the one to come.
struct Part<'a> {
    lane: Option<&'a Lane>,
    settings: &'a Settings,
}

impl<'a> Part<'a> {
    fn of(view: &'a View, plan: &'a LivePlan) -> Self {
        let lane = view.lanes.iter().find(|lane| Some(&lane.id) == plan.lane.as_ref());
        Self { lane, settings: lane.map_or(&plan.settings, |lane| &lane.settings) }
    }

    fn instrument(&self) -> Instrument {
        self.lane.map_or_else(|| self.settings.sound.unwrap_or_default().into(), Lane::instrument)
    }

    fn is_drums(&self) -> bool {
        self.instrument().sound == Sound::Drums
    }

    fn drum_map(&self) -> Option<DrumMap> {
        let drums = self.lane.and_then(|lane| lane.drums.as_ref());
        self.is_drums().then(|| DrumMap {
            rows: drums.map_or_else(|| DrumRow::standard().into(), |drums| drums.rows.clone()),
            routing: self.settings.routing.unwrap_or_default(),
        })
    }

    fn kit(&self, view: &View) -> KitSource {
        match self.lane {
            Some(Lane { id, drums: Some(drums), recording: Some(recording), .. }) => {
                KitSource::Lane { id: id.clone(), drums: drums.clone(), recording: recording.clone() }
            }
            _ => view.preferences.kit.clone().map_or(KitSource::Untaught, KitSource::Kept),
        }
    }

    fn in_fl(&self, project: &Project) -> Result<(Target, String)> {
        let drums = self.drum_map();
        let index = channel_in(Some(project), self.settings).or(project.selected_channel);
        let routing = Routing::in_project(project, index, drums.as_ref())?;
        let channel = project.channels.iter().find(|channel| Some(channel.index) == index);
        let is_by_rows = drums.is_some_and(|drums| drums.routing == DrumRouting::Rows);
        let name = channel.filter(|_| !is_by_rows).map_or("the rows' channels", |channel| &channel.name);
        Ok((Target::Fl(Box::new(routing)), format!("{name} in FL")))
    }
}

impl Route {
    pub(super) fn of(view: &View, plan: &LivePlan) -> Result<Self> {
        let part = Part::of(view, plan);
        let preferences = &view.preferences;
        let (target, name) = match (preferences.live.destination, &view.fl) {
            (LiveDestination::Auto | LiveDestination::Fl, Some(Ok(project))) => part.in_fl(project)?,
            (LiveDestination::Fl, Some(Err(error))) => return Err(error.clone()),
            (LiveDestination::Fl, None) => {
                return Err(Error::new(ErrorCode::NoFl, "FL Studio has not answered yet. Start it."));
            }
            (LiveDestination::Auto | LiveDestination::Synth, _) => {
                (Target::Synth(preferences.output_device.clone()), "the built-in synth".to_owned())
            }
            (LiveDestination::Midi, _) => {
                let port = preferences.live.port.clone();
                let name = format!("the MIDI port {}", port.as_deref().unwrap_or(humroll_fl::live::OWN_PORT));
                (Target::Port(port), name)
            }
        };
        let transposition = part.settings.transpose.filter(|_| !part.is_drums()).map_or(0, |it| it.get());
        let kit = part.is_drums().then(|| part.kit(view));
        let lane = part.lane.map(|lane| lane.id.clone());
        Ok(Self { target, name, lane, instrument: part.instrument(), transposition, kit })
    }

    /// Whether a note can go on from `earlier`. The synthesiser's sound and volume change under it.
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        self.target == earlier.target
            && self.lane == earlier.lane
            && self.transposition == earlier.transposition
            && self.kit == earlier.kit
    }
}

impl LivePlan {
    /// The key in which it is sung: its lane's, or else the one chosen, or else the song's.
    pub fn key(&self, view: &View) -> Option<Key> {
        let part = Part::of(view, self);
        let as_sung = |key: Key| key.transposed(-part.settings.transpose.unwrap_or_default().get());
        let chosen = if let Some(KeyChoice::Given(key)) = part.settings.key { Some(key) } else { None };
        part.lane.and_then(Lane::key).map(as_sung).or(chosen).or(view.song.key.map(as_sung))
    }

    pub(super) fn tracker_settings(&self, view: &View) -> LiveSettings {
        let live = &view.preferences.live;
        LiveSettings {
            steadiness: live.steadiness.get() as f32,
            key: self.key(view).filter(|_| live.in_key).map(Key::pitch_classes),
            bend: live.bend,
        }
    }
}
