//! Cuts a file into WAV files, keeping its rate and its channels.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hound::WavWriter;
use humroll_dsp::Seconds;

use crate::decode::Decoder;
use crate::wav::{float_format, io_error, unwritable};
use crate::{AudioError, Progress};

/// A slice fades out over this, so that it does not end in a click.
const FADE: Seconds = Seconds(0.002);

/// One part of a file, as a file of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    /// Where it was written.
    pub path: PathBuf,
    /// When it starts in the whole.
    pub start: Seconds,
    /// When it ends there.
    pub end: Seconds,
}

/// Writes the sound from each of `starts`, which must be in order, up to the next or to `end`.
///
/// No file is ever replaced: where a name is taken, the set gets a number. A failure leaves none of it.
pub fn slice_file(
    path: &Path,
    starts: &[Seconds],
    end: Seconds,
    folder: &Path,
    progress: Progress<'_>,
) -> Result<Vec<Slice>, AudioError> {
    let mut decoder = Decoder::open(path)?;
    fs::create_dir_all(folder).map_err(|cause| unwritable(folder, cause))?;
    let ends = starts.iter().skip(1).chain([&end]);
    let paths = free_paths(folder, &path.file_stem().unwrap_or_default().to_string_lossy(), starts.len());
    let slices: Vec<Slice> = paths
        .into_iter()
        .zip(starts)
        .zip(ends)
        .map(|((path, &start), &end)| Slice { path, start, end })
        .collect();

    let mut created = 0;
    let outcome = write(&mut decoder, &slices, &mut created, progress);
    if outcome.is_err() {
        slices[..created].iter().for_each(|slice| drop(fs::remove_file(&slice.path)));
    }
    outcome.map(|()| slices)
}

fn free_paths(folder: &Path, stem: &str, count: usize) -> Vec<PathBuf> {
    // Room is left for the ending, within the 255 bytes of a name.
    let stem = &stem[..stem.floor_char_boundary(200)];
    let digits = count.to_string().len().max(2);
    let set =
        |name: String| Vec::from_iter((1..=count).map(|n| folder.join(format!("{name} {n:0digits$}.wav"))));
    let names = [stem.to_owned()].into_iter().chain((2_u32..).map(|number| format!("{stem} ({number})")));
    let is_free = |paths: &Vec<PathBuf>| paths.iter().all(|path| path.symlink_metadata().is_err());
    names.map(set).find(is_free).expect("a folder holds fewer files than that")
}

fn write(
    decoder: &mut Decoder,
    slices: &[Slice],
    created: &mut usize,
    progress: Progress<'_>,
) -> Result<(), AudioError> {
    let rate = decoder.rate();
    let mut position = 0;
    let fade = rate.samples(FADE).0.max(1) as f32;
    let mut open: Option<WavWriter<BufWriter<File>>> = None;
    while let ControlFlow::Continue(()) = progress(decoder.share_done()) {
        let Some(block) = decoder.next_block()? else {
            let Some(last) = open else { return Ok(()) };
            return last.finalize().map_err(|error| unwritable(&slices[*created - 1].path, io_error(error)));
        };
        for frame in block.interleaved.chunks_exact(block.channels) {
            let starting = slices.get(*created).filter(|next| rate.samples(next.start).0 <= position);
            let current = starting.or(slices[..*created].last());
            let mut put = |slice: &Slice| -> io::Result<()> {
                if starting.is_some() {
                    open.take().map(WavWriter::finalize).transpose().map_err(io_error)?;
                    let file = BufWriter::new(File::create_new(&slice.path)?);
                    *created += 1;
                    open =
                        Some(WavWriter::new(file, float_format(rate, frame.len() as u16)).map_err(io_error)?);
                }
                let gain = (rate.samples(slice.end).0.saturating_sub(position) as f32 / fade).min(1.0);
                let wav = open.as_mut().expect("a slice has started");
                // A packet that would not decode comes as one silent channel.
                let mut samples = frame.iter().cycle().take(wav.spec().channels.into());
                samples.try_for_each(|sample| wav.write_sample(gain * sample)).map_err(io_error)
            };
            current.map(|slice| put(slice).map_err(|cause| unwritable(&slice.path, cause))).transpose()?;
            position += 1;
        }
    }
    Err(decoder.cancelled())
}
