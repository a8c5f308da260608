//! `humroll send`.

use std::{num::NonZeroU16, ops::RangeInclusive, path::PathBuf};

use clap::{Args, ValueEnum};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode};
use humroll_operations::{
    FlProject, LaneReport, LaneRows, LaneSend, LaneSet, Operations, SketchOpen, SongSend, TakeImport,
};
use humroll_score::{Auto, Beats, Bpm, DrumRouting, DrumRow, Grid, TempoSource, Timing};
use humroll_session::{Job, Session, channel_in};
use humroll_sketch::{NoteId, RowChange, RowChannel, Settings, Sketch};

use crate::{
    Failure,
    note_options::{NoteOptions, at_tempo},
    terminal::{interruptible_job, print, say, warn_of},
};

/// A take whose beat is this near to the grid of its file was played to that grid.
const ON_THE_GRID: Seconds = Seconds(0.025);

#[derive(Clone, Copy, ValueEnum)]
enum Routing {
    /// Each row to its own channel, which is guessed from FL's names
    Rows,
    /// All to --channel, on General MIDI's notes
    GeneralMidi,
    /// All to --channel, on the notes of FPC's pads
    Fpc,
}

fn row_and_channel(text: &str) -> Result<(String, u32), &'static str> {
    let parsed =
        text.rsplit_once('=').and_then(|(row, channel)| Some((row.to_owned(), channel.parse().ok()?)));
    parsed.ok_or("give a row and its channel from 0, such as kick=0")
}

fn bars(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| *range.start() > 0 && !range.is_empty())
        .ok_or("give a bar from 1, or two such as 3-4")
}

#[derive(Args)]
pub(crate) struct Send {
    /// An audio file, a MIDI file, or a sketch's folder. Audio is placed at FL's tempo, unless it states its own, or is given --bpm or a --grid that it does not fit
    file: PathBuf,

    /// The channel, from 0 [default: the sketch's, or the one that suits its lane's name or preset; or else the one selected in FL]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    channel: Option<u32>,

    /// The pattern, from 1 [default: the sketch's, or else the current one in FL]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..=999))]
    pattern: Option<u32>,

    /// The bar of that pattern, from 1, at which the lane's first bar lands [default: the sketch's, or else 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    bar: Option<NonZeroU16>,

    /// Only the notes that start in these bars of the lane, such as 3 or 3-4. They are added to what it has sent before
    #[arg(long, value_name = "FIRST[-LAST]", value_parser = bars)]
    only_bars: Option<RangeInclusive<u32>>,

    /// Every lane of a sketch or a MIDI file, each to its own channel
    #[arg(long, conflicts_with_all = ["lane", "channel", "routing", "rows", "replace", "only_bars"])]
    all: bool,

    /// For drums: where the rows go [default: general-midi with --channel; or else the sketch's, or rows]
    #[arg(long, value_enum, ignore_case = true)]
    routing: Option<Routing>,

    /// For drums: send ROW to the channel N, from 0. ROW is kick, snare, clhat, ophat, or a row's name
    #[arg(long = "row", value_name = "ROW=N", value_parser = row_and_channel, conflicts_with_all = ["channel", "routing"])]
    rows: Vec<(String, u32)>,

    /// Remove all other notes of the piano roll, your own too. `humroll take-back` brings them back
    #[arg(long)]
    replace: bool,

    /// Which lane of a sketch or a MIDI file to send, by name or id [default: a sketch's newest; a file's first that is not drums]
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,

    #[command(flatten)]
    options: NoteOptions,
}

impl Send {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        let job = interruptible_job(|progress| progress.fraction.is_none());
        let mut settings = self.options.given()?;
        self.options.start_threads()?;
        settings.channel = self.channel.map(Into::into);
        settings.pattern = self.pattern.map(Into::into);
        settings.bar = self.bar;
        let file = Some(self.file.clone());
        let is_sketch = Sketch::folder_of(&self.file).is_some();
        if is_sketch {
            if self.options.teaches() {
                let message = "--teach and --kit are for an audio file. Teach a sketch in the window.";
                return Err(Failure::Usage(message.to_owned()));
            }
            warn_of(&session.call(SketchOpen { path: self.file.clone() }, &job)?.warnings);
        }
        if self.all {
            return self.send_all(session, &job, settings, is_sketch);
        }
        let lane = if is_sketch {
            session.call(LaneSet { lane: self.lane.clone(), settings, gesture: None }, &job)?
        } else {
            import(session, &job, self.options.import(self.file.clone(), settings), self.lane.clone())?
        };
        say(format_args!("{} ({}): {}", lane.name, lane.engine, lane.summary));
        if lane.note_count == 0 {
            return Ok(print("Nothing was sent: there are no notes.\n")?);
        }
        self.route_drums(session, &job, &lane)?;
        warn_of_vst(session, &job, &lane, is_sketch);

        let notes = self.only_bars.as_ref().map(|bars| notes_in(bars, session, &lane)).transpose()?;
        let send = LaneSend { lane: Some(lane.lane), replace: self.replace, notes, agreed: None, file };
        Ok(print(format!("{}\n", session.call(send, &job)?))?)
    }

    /// Each lane gets those of `settings` that it can have.
    fn send_all(
        &self,
        session: &Session,
        job: &Job,
        settings: Settings,
        is_sketch: bool,
    ) -> Result<(), Failure> {
        if !is_sketch {
            let added = session.call(self.options.import(self.file.clone(), Settings::default()), job)?;
            if added.lane.settings.bpm.is_some() {
                let message =
                    "--all is for a sketch or a MIDI file. An audio file has one lane, so leave it out.";
                return Err(Failure::Usage(message.to_owned()));
            }
            warn_of(&added.warnings);
        }
        for lane in &session.view().lanes {
            let settings = settings.within(&lane.settings);
            session.call(LaneSet { lane: Some(lane.id.clone()), settings, gesture: None }, job)?;
        }
        let sent = session.call(SongSend { file: Some(self.file.clone()), ..SongSend::default() }, job)?;
        Ok(print(format!("{sent}\n"))?)
    }

    /// Gives the rows of a drum lane the destinations that were asked for.
    fn route_drums(&self, session: &Session, job: &Job, lane: &LaneReport) -> Result<(), Error> {
        let Some(drums) = &lane.drums else {
            if self.routing.is_none() && self.rows.is_empty() {
                return Ok(());
            }
            let message = format!(
                "--routing and --row are for drums, and {} has notes. For beatbox, add --engine drums.",
                lane.name
            );
            return Err(Error::new(ErrorCode::BadArguments, message));
        };
        let routing = match self.routing {
            Some(Routing::Rows) => DrumRouting::Rows,
            Some(Routing::GeneralMidi) => DrumRouting::GeneralMidi,
            Some(Routing::Fpc) => DrumRouting::Fpc,
            None if !self.rows.is_empty() => DrumRouting::Rows,
            None if self.channel.is_some() && drums.routing == DrumRouting::Rows => DrumRouting::GeneralMidi,
            None => drums.routing,
        };
        let destination = |(name, channel): &(String, u32)| {
            let row = DrumRow::named(&drums.rows, name).ok_or_else(|| {
                let names = Vec::from_iter(drums.rows.iter().map(|row| row.name.as_str())).join(", ");
                Error::new(
                    ErrorCode::UnknownName,
                    format!("There is no row {name:?}. The rows are: {names}."),
                )
            })?;
            Ok(RowChannel { note: row.note, channel: Some((*channel).into()) })
        };
        let change = RowChange::Channels(self.rows.iter().map(destination).collect::<Result<_, Error>>()?);
        let lane = Some(lane.lane.clone());
        session.call(LaneRows { lane: lane.clone(), change, gesture: None }, job)?;
        let settings = Settings { routing: Some(routing), ..Settings::default() };
        session.call(LaneSet { lane, settings, gesture: None }, job).map(drop)
    }
}

/// The notes of a lane that start in these `bars`, from 1.
fn notes_in(bars: &RangeInclusive<u32>, session: &Session, lane: &LaneReport) -> Result<Vec<NoteId>, Error> {
    let lane = session.current_version().lane(Some(&lane.lane))?;
    let bar_of = |start: Beats| (start.0 / lane.song.meter.bar().0) as u32 + 1;
    let notes =
        Vec::from_iter(lane.unmuted().filter(|it| bars.contains(&bar_of(it.note.start))).map(|it| it.id));
    if notes.is_empty() {
        let message = format!("Nothing was sent: {} has no notes in those bars. Choose others.", lane.name);
        return Err(Error::new(ErrorCode::NoNotes, message));
    }
    Ok(notes)
}

/// Says beforehand if the lane's slides will be sent as overlapping notes.
fn warn_of_vst(session: &Session, job: &Job, lane: &LaneReport, is_sketch: bool) {
    let has_slides = session.view().lanes.iter().any(|it| it.id == lane.lane && it.has_slides());
    // Without a link, the send is the one to say why.
    if has_slides
        && let Ok(project) = session.call(FlProject {}, job)
        && let Some(channel) = project.vst_at(channel_in(is_sketch.then_some(&project), &lane.settings))
    {
        warn_of(&[channel.ignores_slides()]);
    }
}

fn import(
    session: &Session,
    job: &Job,
    file: TakeImport,
    wanted: Option<String>,
) -> Result<LaneReport, Error> {
    let given = file.settings.clone();
    // The file first: one that cannot be read should not have to wait for FL.
    let added = session.call(file, job)?;
    warn_of(&added.warnings);
    if added.lane.settings.bpm.is_none() {
        if given.needs_recording() {
            say("warning: A MIDI file is in beats already, so only --key, --grid and --transpose change it.");
        }
        return choose_part(session, job, added.lane, wanted, &given);
    }
    // Audio has one lane, so any other name is a mistake.
    session.call(LaneSet { lane: wanted, ..LaneSet::default() }, job)?;

    // Without a link the send may still work, and it is the one to say why if it does not.
    let project = session.call(FlProject {}, job).ok();
    let tempo = project.as_ref().map(|fl| fl.tempo);
    let mut settings = given;
    settings.meter = settings.meter.or(project.filter(|fl| !fl.is_meter_guessed).map(|fl| fl.meter));
    let is_open = settings.bpm.is_none() && settings.timing.unwrap_or_default() == Timing::Auto;
    if is_open && added.lane.bpm_source == TempoSource::Stated {
        return set(session, job, settings);
    }
    let moves_notes = settings.strength.is_none_or(|strength| strength.get() > 0.0);
    if let Some(grid) = settings.grid.filter(|&grid| is_open && moves_notes && grid != Grid::OFF) {
        settings.project_bpm = tempo;
        return on_grid(session, job, settings, grid);
    }
    if tempo.is_none() && settings.bpm.is_none() {
        say(format_args!(
            "warning: FL's tempo is not known, so {} is assumed. Give it with --bpm.",
            Bpm::default()
        ));
    }
    set(session, job, at_tempo(settings, Auto::Given(tempo.unwrap_or_default())))
}

/// The lane of a MIDI file that is `wanted`, or else the `usual` one.
fn choose_part(
    session: &Session,
    job: &Job,
    usual: LaneReport,
    wanted: Option<String>,
    given: &Settings,
) -> Result<LaneReport, Error> {
    let lanes = &session.view().lanes;
    if wanted.is_none() && lanes.len() > 1 {
        let names = Vec::from_iter(lanes.iter().map(|lane| format!("\"{}\"", lane.name))).join(", ");
        say(format_args!(
            "This file has the lanes {names}. Sending \"{}\". Choose another with --lane.",
            usual.name
        ));
    }
    if lanes.iter().any(|lane| !lane.tempo_changes().is_empty()) {
        say("warning: This file changes its tempo. The notes keep their beats, and play at FL's tempo.");
    }
    let settings =
        Settings { channel: given.channel, pattern: given.pattern, bar: given.bar, ..Settings::default() };
    session.call(LaneSet { lane: wanted.or(Some(usual.lane)), settings, gesture: None }, job)
}

/// The take keeps FL's tempo if it fits that, and otherwise has its own beat.
fn on_grid(session: &Session, job: &Job, settings: Settings, grid: Grid) -> Result<LaneReport, Error> {
    let lane = set(session, job, settings.clone())?;
    let bar_one = lane.bpm.beats(lane.bar_one_s);
    let miss = lane.bpm.seconds(bar_one - grid.snap(bar_one));
    let is_at_fls_tempo = session.view().lanes.last().is_some_and(|it| it.phrase.placement.is_steady())
        && Some(lane.bpm) == settings.project_bpm;
    // A loop or a bounce starts with its bar 1, although its first note may come later.
    if is_at_fls_tempo && settings.bar_one.is_none() && miss.0.abs() <= ON_THE_GRID.0 {
        return set(session, job, at_tempo(settings, Auto::Given(lane.bpm)));
    }
    Ok(lane)
}

fn set(session: &Session, job: &Job, settings: Settings) -> Result<LaneReport, Error> {
    session.call(LaneSet { lane: None, settings, gesture: None }, job)
}
