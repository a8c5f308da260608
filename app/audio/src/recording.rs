//! A take in progress: a thread that writes the microphone's sound to disk and analyses it as it comes.

mod reference;

use std::io::{self, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use std::time::Instant;

use humroll_dsp::{SampleRate, Samples, Seconds};

use self::reference::ReferenceRecorder;
use crate::clock::after;
use crate::limits::LONGEST;
use crate::live::NoteSearch;
use crate::threads::{OwnedThread, lock};
use crate::tracker::ResamplingTracker;
use crate::wav::{GrowingWav, MOST_SAMPLES, unwritable};
use crate::{AudioError, FileAnalysis, LiveTake, OutputTap, analyse_file};

/// The most sound that is lost if the program is killed.
const FLUSH_PERIOD: Seconds = Seconds(0.2);

/// A stream that has just opened needs this long to know the time.
const CLOCK_SETTLING: Seconds = Seconds(2.0);

/// What a recording's thread is told.
#[derive(Clone)]
pub(crate) enum RecorderMessage {
    Sound { mono: Arc<[f32]>, began: Instant, clipped: bool, overruns: usize },
    Lost,
    Stop,
}

/// A take being recorded. Its WAV file is valid all along, and stays if this is dropped.
pub struct Recording {
    // Fields drop in this order: the thread is told to stop before it is joined.
    input: StopOnDrop,
    live: Arc<Mutex<LiveTake>>,
    thread: OwnedThread<Result<FileAnalysis, AudioError>>,
    reference: Option<OwnedThread>,
    /// Keeps the microphone open.
    _microphone: Option<Arc<OwnedThread>>,
}

struct StopOnDrop(Sender<RecorderMessage>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        // The thread has ended already if the disk filled up or the microphone was lost.
        _ = self.0.send(RecorderMessage::Stop);
    }
}

impl Recording {
    pub(crate) fn start(
        path: &Path,
        rate: SampleRate,
        microphone: Option<Arc<OwnedThread>>,
    ) -> Result<Self, AudioError> {
        let recorder = Recorder::new(path, GrowingWav::create(path, rate)?, rate);
        let live = Arc::clone(&recorder.live);
        let (input, inputs) = mpsc::channel();
        let thread = OwnedThread::spawn("recording", move |_| recorder.run(inputs))
            .map_err(|cause| unwritable(path, cause))?;
        Ok(Self { input: StopOnDrop(input), live, thread, reference: None, _microphone: microphone })
    }

    pub(crate) fn input(&self) -> Sender<RecorderMessage> {
        self.input.0.clone()
    }

    /// Also records, to `path`, what the speakers play, which the microphone hears `delay` later than the devices say.
    pub fn record_reference(
        &mut self,
        tap: OutputTap,
        path: PathBuf,
        delay: Seconds,
    ) -> Result<(), AudioError> {
        let recorder = ReferenceRecorder { tap, path: path.clone(), delay };
        let take = Arc::clone(&self.live);
        // A disk that fails it stops the take too, which reports that.
        let thread = OwnedThread::spawn("reference", move |stop| drop(recorder.run(&take, &stop)));
        self.reference = Some(thread.map_err(|cause| unwritable(&path, cause))?);
        Ok(())
    }

    /// Brings `copy` up to date with the take. It waits for neither the disk nor the analysis.
    pub fn follow(&self, copy: &mut LiveTake) {
        copy.follow(&lock(&self.live));
    }

    /// When its first sample was captured, as far as the device says.
    pub fn started(&self) -> Option<Instant> {
        lock(&self.live).started
    }

    /// Whether the take has ended by itself, for a reason that [`Self::finish`] gives as a warning.
    pub fn has_stopped(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the take. The analysis equals that of [`analyse_file`] on its WAV file.
    pub fn finish(self) -> Result<FileAnalysis, AudioError> {
        drop((self.input, self.reference));
        self.thread.join()
    }
}

/// Why a take ended.
enum Ending {
    Stopped,
    MicrophoneLost,
    Full,
    WriteFailed(io::Error),
}

struct Recorder<W: Write + Seek> {
    path: PathBuf,
    wav: GrowingWav<W>,
    rate: SampleRate,
    most_samples: Samples,
    flushed: Samples,
    tracker: ResamplingTracker,
    live: Arc<Mutex<LiveTake>>,
    search: NoteSearch,
    heard_anything: bool,
    clipped: bool,
    overruns: usize,
}

impl<W: Write + Seek> Recorder<W> {
    fn new(path: &Path, wav: GrowingWav<W>, rate: SampleRate) -> Self {
        Self {
            path: path.to_owned(),
            wav,
            rate,
            most_samples: rate.samples(LONGEST).min(MOST_SAMPLES),
            flushed: Samples(0),
            tracker: ResamplingTracker::new(rate),
            live: Arc::default(),
            search: NoteSearch::default(),
            heard_anything: false,
            clipped: false,
            overruns: 0,
        }
    }

    fn run(mut self, inputs: Receiver<RecorderMessage>) -> Result<FileAnalysis, AudioError> {
        let ending = self.record(inputs).unwrap_or_else(Ending::WriteFailed);
        let warnings = self.warnings(&ending);
        drop(self.wav);
        let analysis = match ending {
            // Only the file can say how much of the sound reached it.
            Ending::WriteFailed(cause) => {
                match analyse_file(&self.path, &mut |_| ControlFlow::Continue(())) {
                    Ok(saved) => saved.analysis,
                    Err(_) => return Err(unwritable(&self.path, cause)),
                }
            }
            _ => self.tracker.finish(),
        };
        Ok(FileAnalysis { analysis, warnings })
    }

    fn record(&mut self, inputs: Receiver<RecorderMessage>) -> io::Result<Ending> {
        let ending = loop {
            match inputs.recv() {
                Ok(RecorderMessage::Sound { mono, began, clipped, overruns }) => {
                    let length = self.rate.seconds(self.wav.len());
                    if length < CLOCK_SETTLING {
                        lock(&self.live).started = Some(after(began, -length));
                    }
                    self.clipped |= clipped;
                    self.overruns += overruns;
                    let room = (self.most_samples - self.wav.len()).0 as usize;
                    self.process_block(&mono[..mono.len().min(room)])?;
                    if mono.len() >= room {
                        break Ending::Full;
                    }
                }
                Ok(RecorderMessage::Lost) => break Ending::MicrophoneLost,
                Ok(RecorderMessage::Stop) | Err(_) => break Ending::Stopped,
            }
        };
        // A file without a single sample would be refused as cut off when its sketch is opened again.
        if self.wav.len() == Samples(0) {
            self.process_block(&[0.0])?;
        }
        self.wav.flush()?;
        Ok(ending)
    }

    fn process_block(&mut self, mono: &[f32]) -> io::Result<()> {
        self.wav.append(mono)?;
        self.heard_anything |= mono.iter().any(|&sample| sample != 0.0);
        self.tracker.push(mono);
        lock(&self.live).update_curve(self.tracker.inner());
        if let Some(recent) = self.search.if_due(self.tracker.inner()) {
            lock(&self.live).update_notes(recent);
        }
        if self.rate.seconds(self.wav.len() - self.flushed) >= FLUSH_PERIOD {
            self.wav.flush()?;
            self.flushed = self.wav.len();
        }
        Ok(())
    }

    fn warnings(&self, ending: &Ending) -> Vec<String> {
        let length = self.rate.seconds(self.wav.len());
        let ending = match ending {
            Ending::Stopped => None,
            Ending::MicrophoneLost => Some(format!(
                "The microphone was unplugged or stopped sending sound after {:.1} s, and the take was \
                 kept up to there; reconnect it to record more.",
                length.0
            )),
            Ending::Full => Some(format!(
                "The take reached its limit of {:.0} minutes and was kept up to there; start another to go on.",
                length.0 / 60.0
            )),
            Ending::WriteFailed(cause) => Some(format!(
                "Writing {} failed ({cause}), and the take was kept up to there; free some disk space to \
                 record more.",
                self.path.display()
            )),
        };
        let faults = [
            (
                !self.heard_anything && length >= FLUSH_PERIOD,
                "The microphone sent pure silence; unmute it, and allow humroll to use it in the \
                 system's privacy settings.",
            ),
            (
                self.clipped,
                "The take was loud enough to distort; lower the input gain or move back from the microphone.",
            ),
            (
                self.overruns > 0,
                "The computer fell behind and lost some sound, so later notes may be early; close other \
                 programs and record again.",
            ),
        ];
        let faults = faults.into_iter().filter(|(found, _)| *found).map(|(_, sentence)| sentence.to_owned());
        ending.into_iter().chain(faults).collect()
    }
}

#[cfg(test)]
mod tests;
