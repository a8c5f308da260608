//! Adding takes to a sketch, and adding and removing lanes.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_score::{MidiPart, Sound, Stated};

use super::{Sketch, never_cancel, stated};
use crate::{
    Colour, DOCUMENT_FILE, Kit, Lane, Progress, Settings, Take, Version,
    comp::Comp,
    document::Document,
    drums::Teaching,
    edit::Section,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    folder::{self, Folder},
    graph::{Graph, Output},
    kernels::Midi,
    paths::TAKES_FOLDER,
    song::METER_PARAM,
    take::{keep_original, plain_extension, sha256_of},
    write_atomically,
};

impl Sketch {
    /// Where to record the next take, so that it is found again after a crash.
    pub fn new_recording(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(Folder::new_recording)
    }

    /// The recordings in a sketch's `folder` that were never added, because the program or the machine
    /// stopped first.
    pub fn unfinished_recordings(folder: &Path) -> Vec<PathBuf> {
        folder::unfinished_recordings(folder)
    }

    /// Reads one of those. If the sketch can be written, what the speakers played is first taken out of it.
    pub fn read_unfinished(&self, path: &Path, progress: Progress<'_>) -> Result<Take, SketchError> {
        let is_writable = self.folder.as_ref().is_some_and(|folder| folder.check_writable().is_ok());
        if is_writable { Take::recovered(path, progress) } else { Take::read(path, progress) }
    }

    /// Keeps `take` in the sketch, as the newest take of `lane` and the one in use, with the lane's
    /// settings where `settings` has none. Without that lane, it
    /// gets a new one: a recording is not lost because its lane has gone meanwhile.
    ///
    /// A MIDI file gets a new lane for each of its parts. The first that is not drums is returned. It alone has the
    /// name and the destination of `settings`, and it alone is added to a lane that exists.
    pub fn add_take(
        &mut self,
        take: &Take,
        lane: Option<&str>,
        settings: &Settings,
    ) -> Result<Lane, SketchError> {
        self.add_take_with_kit(take, lane, settings, None)
    }

    /// The same, for a recording that learns from `kit`. A lane of beatbox passes on what it has learned instead.
    pub fn add_take_with_kit(
        &mut self,
        take: &Take,
        lane: Option<&str>,
        settings: &Settings,
        kit: Option<&Kit>,
    ) -> Result<Lane, SketchError> {
        let graph = Arc::clone(self.running.graph());
        let lane = lane.and_then(|lane| graph.output(Some(lane)).ok());
        let teaching = if take.is_midi() { None } else { self.teaching_for_take(lane, kit)? };
        let (number, file) = self.place_for(take);
        let mut document = self.document();
        self.hold_song(&mut document, lane);
        let take_node = document.add_take(number, &file);

        let parts = take.midi_parts()?;
        let main = parts.iter().flatten().position(|part| !part.is_drums).unwrap_or(0);
        let parts = parts.map_or_else(|| vec![None], |parts| parts.into_iter().map(Some).collect());
        let selection = |part: &Option<MidiPart>| {
            part.as_ref().map(|part| Midi::playing(part.selection, take.plays_kit(part)))
        };
        let settings_for = |settings: &Settings, part: &Option<MidiPart>| match part {
            Some(part) => for_part(settings, take.plays_kit(part)),
            None => settings.clone(),
        };

        if let Some(lane) = lane {
            let inherited = Settings::of(lane, &graph).of_every_take();
            let settings = settings_for(&settings.or(&inherited), &parts[main]);
            let earlier = self.takes_to_keep(lane);
            let mut comp = earlier.clone().unwrap_or_default();
            let newest = comp.add(document.add_chain(&take_node, number, selection(&parts[main])));
            comp.use_throughout(newest);
            comp.write(&mut document, lane, &graph);
            if earlier.is_none() {
                self.prune(&mut document, lane, &[comp.takes[newest].node.clone()]);
            }
            self.keep(take, &file, document, &[(lane.id.clone(), settings)], teaching)?;
            return self.lane(Some(&lane.id));
        }

        let mut colours = Vec::from_iter(graph.outputs.iter().map(|it| it.colour.unwrap_or_default()));
        let numbers = (number..).filter(|&number| !graph.uses_number(number));
        let mut lanes = Vec::new();
        for ((index, part), number) in parts.iter().enumerate().zip(numbers) {
            let mut settings = settings_for(settings, part);
            if index != main {
                settings = Settings { name: None, channel: None, pattern: None, colour: None, ..settings };
            }
            settings.colour = settings.colour.or_else(|| least_used_colour(&colours));
            colours.extend(settings.colour);

            let name = part.as_ref().and_then(|part| part.name.clone());
            let name = name.unwrap_or_else(|| format!("Lane {}", colours.len()));
            let chain = document.add_chain(&take_node, number, selection(part));
            lanes.push((document.add_lane(number, &name, &chain), settings));
        }
        self.keep(take, &file, document, &lanes, teaching)?;
        self.lane(Some(&lanes[main].0))
    }

    /// Gives a lane that has just got a recording, and has no preset, the one for what was heard. A lane that has
    /// only a number is named after it. That is part of the same step of the history.
    pub fn adopt_preset(&mut self, lane: Lane) -> Result<Lane, SketchError> {
        if lane.settings.sound.is_some() || lane.recording.is_none() || lane.phrase.notes.is_empty() {
            return Ok(lane);
        }
        let sound = lane.heard_preset();
        let name = lane.is_unnamed().then(|| sound.name().to_owned());
        let same_step = self.history.reopen();
        self.set(
            Some(&lane.id),
            &Settings { sound: Some(sound), name, ..Settings::default() },
            Some(same_step),
        )?;
        self.lane(Some(&lane.id))
    }

    /// The takes that stay in `lane` when it gets another. An empty lane has none worth keeping.
    pub(super) fn takes_to_keep(&self, lane: &Output) -> Option<Comp> {
        let shown = self.running.latest.lane(lane);
        let is_empty = shown.is_drawn() && matches!(&shown.takes[..], [only] if only.phrase.notes.is_empty());
        (!is_empty).then(|| Comp::of(lane, self.running.graph()))
    }

    /// A number for a new take, and its file in the folder.
    fn place_for(&self, take: &Take) -> (u32, String) {
        let file_of = |number| format!("{TAKES_FOLDER}/take-{number}.{}", plain_extension(&take.path));
        // An undone or removed take keeps its file, so its number is not used again.
        let is_free = |&number: &u32| {
            let file = file_of(number);
            let on_disk = self.folder().is_some_and(|folder| folder.join(&file).exists());
            !(on_disk || self.running.takes.contains(&file) || self.running.graph().uses_number(number))
        };
        let number = (1..).find(is_free).expect("a sketch has fewer takes than that");
        (number, file_of(number))
    }

    /// Runs `document`, in which `take` is `file`, with these settings for these lanes.
    fn keep(
        &mut self,
        take: &Take,
        file: &str,
        mut document: Document,
        lanes: &[(String, Settings)],
        teaching: Option<Teaching>,
    ) -> Result<()> {
        let graph = Graph::parse(&document.0, &self.running.library)?;
        let stated = stated::stated_by(take);
        for (lane, settings) in lanes {
            // Its earlier takes stay as they are.
            let lane = graph.output(Some(lane))?;
            let lane = &Output { takes: vec![lane.take.clone()], ..lane.clone() };
            settings.write(&mut document, lane, &graph)?;
            stated::write(stated, &mut document, lane, &graph);
            teaching.iter().try_for_each(|teaching| teaching.write(&mut document, lane, &graph))?;
        }

        let mut kept = take.clone();
        if let Some(folder) = &self.folder {
            folder.check_writable()?;
            kept.sha256 = Some(sha256_of(&take.path, &mut never_cancel)?);
            kept.path = folder.path().join(file);
        }
        let moved_to = self.import_file(&take.path, file)?;
        self.running.takes.insert(file, kept);
        let chooses_meter =
            self.running.lanes().iter().all(|lane| lane.is_drawn() && lane.phrase.notes.is_empty())
                && lanes.iter().all(|(_, settings)| settings.meter.is_none());
        let changed = match chooses_meter {
            true => self.change_with_meter(document, stated),
            false => self.change_in(EvalOptions::lenient(&mut never_cancel), document.0, None),
        };
        if let Err(error) = changed {
            if let Some(kept) = moved_to {
                // Back under its first name, the recording is recovered when the sketch is next opened.
                fs::rename(&kept, &take.path).map_err(SketchError::writing(&kept))?;
            }
            return Err(error);
        }
        if let Some(kept) = moved_to {
            keep_original(&take.path, &kept);
        }
        Ok(())
    }

    /// Runs the `document` of a sketch's first take, whose time signature becomes the sketch's in the same step.
    fn change_with_meter(&mut self, mut document: Document, stated: Stated) -> Result<()> {
        let mut next = Version { paused_at: None, ..self.draft() };
        let run = |next: &mut Version, document: &Document| {
            next.documents.set(
                DOCUMENT_FILE,
                Some(Document(document.0.clone()).in_current_format(self.running.graph())),
            );
            next.rebuild(EvalOptions::lenient(&mut never_cancel))
        };
        run(&mut next, &document)?;
        let graph = Arc::clone(next.graph());
        let lane = graph.output(None)?;
        if let Some(meter) = stated::other_meter(stated, &next, lane) {
            document.set(Section::Params, METER_PARAM, "value", &meter);
            run(&mut next, &document)?;
        }
        self.commit(next, Vec::new(), None).map(drop)
    }

    /// Copies `source` into the folder as `file`. Our own recording is moved, and its new path returned.
    fn import_file(&self, source: &Path, file: &str) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let kept = folder.path().join(file);
        if folder.is_recording(source) {
            fs::rename(source, &kept).map_err(SketchError::writing(&kept))?;
            return Ok(Some(kept));
        }
        write_atomically(&kept, File::open(source).map_err(SketchError::reading(source))?)?;
        Ok(None)
    }

    /// Removes a lane, and the steps that nothing else uses. Its takes stay in the folder.
    pub fn remove_lane(&mut self, lane: Option<&str>) -> Result<(), SketchError> {
        let output = self.running.graph().output(lane)?;
        let mut document = self.document();
        document.remove(Section::Outputs, &output.id);
        self.prune(&mut document, output, &[]);
        self.change_in(EvalOptions::lenient(&mut never_cancel), document.0, None)
    }

    /// Removes the nodes of `lane`, but for those of the takes `kept` and those that something else uses.
    pub(super) fn prune(&self, document: &mut Document, lane: &Output, kept: &[String]) {
        let graph = self.running.graph();
        let other_lanes = graph.outputs.iter().filter(|other| other.id != lane.id);
        let theirs = other_lanes.flat_map(|other| other.takes.iter().chain([&other.source]));
        let shown: HashSet<&String> = theirs.chain(kept).collect();
        // A lane that stays has wired its steps to another take.
        let mut gone: HashSet<&String> = lane.steps.iter().filter(|_| !kept.is_empty()).collect();
        for take in kept.is_empty().then_some(&lane.source).into_iter().chain(&lane.takes) {
            for node in graph.chain(take) {
                let mut others = graph.nodes.values().filter(|other| !gone.contains(&other.name));
                if shown.contains(&node.name) || others.any(|other| other.inputs.contains(&node.name)) {
                    break;
                }
                document.remove(Section::Nodes, &node.name);
                gone.insert(&node.name);
            }
        }
    }
}

pub(super) fn least_used_colour(used: &[Colour]) -> Option<Colour> {
    Colour::ALL.into_iter().min_by_key(|colour| used.iter().filter(|&it| it == colour).count())
}

/// Those of `settings` that apply to a part of a MIDI file. The file says whether that is drums.
fn for_part(settings: &Settings, is_drums: bool) -> Settings {
    Settings {
        sound: settings.sound.filter(|&sound| (sound == Sound::Drums) == is_drums),
        routing: settings.routing.filter(|_| is_drums),
        ..settings.for_midi()
    }
}
