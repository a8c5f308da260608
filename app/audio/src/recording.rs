//! A take in progress: a thread that writes the microphone's sound to disk and analyses it as it comes.

use std::io::{self, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use humroll_dsp::{Frame, SampleRate, Samples, Seconds};

use crate::analyser::Analyser;
use crate::limits::LONGEST;
use crate::microphone::lock;
use crate::wav::{GrowingWav, MOST_SAMPLES, unwritable};
use crate::{AudioError, FileAnalysis, Microphone, analyse_file};

/// The most sound that is lost if the program is killed.
const FLUSH_PERIOD: Seconds = Seconds(0.2);

/// How many of the latest frames of the live curve are fetched again, since the tracker may revise them.
const REVISED_FRAMES: usize = 100;

/// What a recording's thread is told.
#[derive(Clone)]
pub(crate) enum Input {
    Sound { mono: Arc<[f32]>, clipped: bool, overruns: usize },
    Lost,
    Stop,
}

/// A take being recorded. Its WAV file is valid all along, and stays if this is dropped.
pub struct Recording {
    input: StopOnDrop,
    curve: Arc<Mutex<Vec<Frame>>>,
    thread: JoinHandle<Result<FileAnalysis, AudioError>>,
    _keep_open: Option<Microphone>,
}

struct StopOnDrop(Sender<Input>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        // The thread has ended already if the disk filled up or the microphone was lost.
        _ = self.0.send(Input::Stop);
    }
}

impl Recording {
    pub(crate) fn start(
        path: &Path,
        rate: SampleRate,
        source: Option<Microphone>,
    ) -> Result<Self, AudioError> {
        let recorder = Recorder::new(path, GrowingWav::create(path, rate)?, rate);
        let curve = Arc::clone(&recorder.curve);
        let (input, inputs) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("recording".to_owned())
            .spawn(move || recorder.run(inputs))
            .map_err(|cause| unwritable(path, cause))?;
        Ok(Self { input: StopOnDrop(input), curve, thread, _keep_open: source })
    }

    pub(crate) fn input(&self) -> Sender<Input> {
        self.input.0.clone()
    }

    /// The live curve from frame `first` on. It waits for neither the disk nor the analysis.
    pub fn frames_since(&self, first: usize) -> Vec<Frame> {
        lock(&self.curve).get(first..).unwrap_or_default().to_vec()
    }

    /// Whether the take has ended by itself, for a reason that [`Self::finish`] gives as a warning.
    pub fn has_stopped(&self) -> bool {
        self.thread.is_finished()
    }

    /// Ends the take. The analysis equals that of [`analyse_file`] on its WAV file.
    pub fn finish(self) -> Result<FileAnalysis, AudioError> {
        drop(self.input);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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
    analyser: Analyser,
    curve: Arc<Mutex<Vec<Frame>>>,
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
            analyser: Analyser::new(rate),
            curve: Arc::default(),
            heard_anything: false,
            clipped: false,
            overruns: 0,
        }
    }

    fn run(mut self, inputs: Receiver<Input>) -> Result<FileAnalysis, AudioError> {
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
            _ => self.analyser.finish(),
        };
        Ok(FileAnalysis { analysis, warnings })
    }

    fn record(&mut self, inputs: Receiver<Input>) -> io::Result<Ending> {
        let ending = loop {
            match inputs.recv() {
                Ok(Input::Sound { mono, clipped, overruns }) => {
                    self.clipped |= clipped;
                    self.overruns += overruns;
                    let room = (self.most_samples - self.wav.len()).0 as usize;
                    self.keep(&mono[..mono.len().min(room)])?;
                    if mono.len() >= room {
                        break Ending::Full;
                    }
                }
                Ok(Input::Lost) => break Ending::MicrophoneLost,
                Ok(Input::Stop) | Err(_) => break Ending::Stopped,
            }
        };
        // A file without a single sample would be refused as cut off when its sketch is opened again.
        if self.wav.len() == Samples(0) {
            self.keep(&[0.0])?;
        }
        self.wav.flush()?;
        Ok(ending)
    }

    fn keep(&mut self, mono: &[f32]) -> io::Result<()> {
        self.wav.append(mono)?;
        if self.rate.seconds(self.wav.len() - self.flushed) >= FLUSH_PERIOD {
            self.wav.flush()?;
            self.flushed = self.wav.len();
        }
        self.heard_anything |= mono.iter().any(|&sample| sample != 0.0);
        self.analyser.push(mono);

        let mut curve = lock(&self.curve);
        let settled = curve.len().saturating_sub(REVISED_FRAMES);
        curve.truncate(settled);
        curve.extend(self.analyser.tracker().frames_since(settled));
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
