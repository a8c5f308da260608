//! Reads the tempo, time signature and key that a file states: in an `acid` chunk, in its tags or in its name.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use humroll_dsp::Seconds;
use humroll_score::{Bpm, Meter, Stated, StatedKey};
use lofty::config::ParseOptions;
use lofty::mp4::{AtomData, AtomIdent, Ilst};
use lofty::prelude::{ItemKey, TaggedFileExt};
use lofty::probe::Probe;
use lofty::tag::{Tag, TagType};

/// The flags of an `acid` chunk.
const ONE_SHOT: u32 = 1;
const HAS_ROOT: u32 = 2;

/// A file with more chunks than this is damaged.
const MOST_CHUNKS: usize = 256;

/// What the audio file at `path`, which has this `length`, says of itself. What cannot be read says nothing.
pub fn stated_by(path: &Path, length: Seconds) -> Stated {
    let mut sources = Vec::new();
    // A pipe can be read only once.
    if path.is_file() {
        sources.extend(acid_chunk(path).ok().flatten().map(|chunk| in_acid_chunk(&chunk, length)));
        sources.extend(in_tags(path));
    }
    sources.push(Stated::in_name(&path.file_stem().unwrap_or_default().to_string_lossy(), length));

    // Where they disagree, one was left over from before the file was stretched or cut.
    let meter = sources.iter().find_map(|it| it.meter);
    let tempos = || sources.iter().filter_map(|it| it.bpm);
    let fills_bars = |bpm: &Bpm| meter.unwrap_or_default().bars_in(length, *bpm).is_some();
    let keys = || sources.iter().filter_map(|it| it.key);
    Stated {
        bpm: tempos().find(fills_bars).or(tempos().next()),
        meter,
        key: keys().find(|key| key.has_scale()).or(keys().next()),
    }
}

/// It may come before or after the sound.
fn acid_chunk(path: &Path) -> io::Result<Option<[u8; 24]>> {
    let mut file = BufReader::new(File::open(path)?);
    let header: [u8; 12] = bytes(&mut file)?;
    if !(header.starts_with(b"RIFF") && header.ends_with(b"WAVE")) {
        return Ok(None);
    }
    for _ in 0..MOST_CHUNKS {
        let name: [u8; 4] = bytes(&mut file)?;
        let length = u32::from_le_bytes(bytes(&mut file)?);
        if &name == b"acid" && length >= 24 {
            return bytes(&mut file).map(Some);
        }
        file.seek_relative(length.into())?;
        // Not every writer pads a chunk of odd length.
        if length % 2 == 1 && bytes(&mut file)? != [0] {
            file.seek_relative(-1)?;
        }
    }
    Ok(None)
}

fn bytes<const COUNT: usize>(file: &mut impl Read) -> io::Result<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn in_acid_chunk(chunk: &[u8; 24], length: Seconds) -> Stated {
    let [flags, [root, ..], _, beats, [denominator, _, numerator, _], tempo] =
        std::array::from_fn(|index| chunk.as_chunks::<4>().0[index]);
    let flags = u32::from_le_bytes(flags);
    let key = (flags & HAS_ROOT != 0).then(|| StatedKey::on_root(root));
    if flags & ONE_SHOT != 0 {
        return Stated { key, ..Stated::default() };
    }
    // Some writers give only the number of beats.
    let by_beats =
        || Stated::tempo((6000.0 * f64::from(u32::from_le_bytes(beats)) / length.0).round() / 100.0);
    let bpm = Stated::tempo(f32::from_le_bytes(tempo).into()).or_else(by_beats);
    Stated { bpm, meter: Meter::checked(numerator, denominator), key }
}

fn in_tags(path: &Path) -> Option<Stated> {
    let options = ParseOptions::new().read_properties(false).read_cover_art(false);
    let file = Probe::open(path).ok()?.options(options).guess_file_type().ok()?.read().ok()?;
    let values = |name: ItemKey| file.tags().iter().filter_map(move |tag| tag.get_string(name));
    let mut tempos = values(ItemKey::Bpm).chain(values(ItemKey::IntegerBpm));
    Some(Stated {
        bpm: tempos
            .find_map(|text| Stated::tempo(text.trim().replace(',', ".").parse().ok()?))
            .or_else(|| mp4_tempo(file.tag(TagType::Mp4Ilst)?)),
        meter: None,
        key: values(ItemKey::InitialKey).find_map(StatedKey::in_tag),
    })
}

/// MP4's own tempo is a number, and so is not among the tags' texts.
fn mp4_tempo(tag: &Tag) -> Option<Bpm> {
    match *Ilst::from(tag.clone()).get(&AtomIdent::Fourcc(*b"tmpo"))?.data().next()? {
        AtomData::SignedInteger(bpm) => Stated::tempo(bpm.into()),
        AtomData::UnsignedInteger(bpm) => Stated::tempo(bpm.into()),
        _ => None,
    }
}
