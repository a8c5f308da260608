//! Damaged versions of good input. Random bytes seldom get past a parser's first line, and these mostly do.

use std::ops::Range;

use proptest::{
    prelude::*,
    sample::{Index, select},
};

const NUMBERS: &str = "0 -1 1 2 3 7 127 128 255 256 65536 -2147483648 2147483647 4294967295 4294967296 \
    9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 \
    0.0 -0.0 0.5 1e-320 1e-9 99999.9 1e15 1e308 -1e308 1e999 nan inf -inf";
const WORDS: [&str; 20] = [
    "", "\"\"", "null", "true", "[]", "{}", "[[]]", "\"", "'", "\\", "\n", "\r\n", "\0", "\u{feff}", "é",
    "İ", "🎹", "../", "#", "/",
];

#[derive(Clone, Debug)]
enum Damage {
    /// A number becomes another.
    Number(&'static str),
    /// A word or a sign does.
    Word(&'static str),
    Insertion(&'static str),
    /// It becomes another of the same text's.
    Swap(Index),
    /// So many are left out.
    Gap(usize),
    /// So many are said twice.
    Repeat(usize),
    Byte(u8),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        6 => select(Vec::from_iter(NUMBERS.split(' '))).prop_map(Damage::Number),
        2 => select(&WORDS[..]).prop_map(Damage::Word),
        1 => select(&WORDS[..]).prop_map(Damage::Insertion),
        3 => any::<Index>().prop_map(Damage::Swap),
        1 => (1..24_usize).prop_map(Damage::Gap),
        1 => (1..24_usize).prop_map(Damage::Repeat),
        1 => any::<u8>().prop_map(Damage::Byte),
    ]
}

/// The places of the numbers, the words and the single signs.
fn tokens(bytes: &[u8]) -> Vec<Range<usize>> {
    let in_number = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let in_word = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_' || !byte.is_ascii();
    let runs = bytes.chunk_by(|a, b| (in_number(a) && in_number(b)) || (in_word(a) && in_word(b)));
    runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end)).collect()
}

fn damaged(mut bytes: Vec<u8>, (place, damage): &(Index, Damage)) -> Vec<u8> {
    let all = tokens(&bytes);
    let fits = |token: &&Range<usize>| match damage {
        Damage::Number(_) => bytes[token.start].is_ascii_digit(),
        Damage::Swap(_) => bytes[token.start].is_ascii_alphanumeric(),
        _ => true,
    };
    let fitting = Vec::from_iter(all.iter().filter(fits).cloned());
    if fitting.is_empty() {
        return bytes;
    }
    let at = place.index(fitting.len());
    let token = fitting[at].clone();
    let run = |count: usize| fitting[at].start..fitting[(at + count).min(fitting.len()) - 1].end;
    let (place, new) = match *damage {
        Damage::Number(text) | Damage::Word(text) => (token, text.into()),
        Damage::Insertion(text) => (token.start..token.start, text.into()),
        Damage::Swap(other) => (token, bytes[other.get(&fitting).clone()].to_vec()),
        Damage::Gap(count) => (run(count), Vec::new()),
        Damage::Repeat(count) => (token.start..token.start, bytes[run(count)].to_vec()),
        Damage::Byte(byte) => (token.start..token.start + 1, vec![byte]),
    };
    bytes.splice(place, new);
    bytes
}

/// One of `samples`, damaged in up to three places.
pub fn bytes<S: AsRef<[u8]>>(samples: &[S]) -> impl Strategy<Value = Vec<u8>> + use<S> {
    let samples = Vec::from_iter(samples.iter().map(|sample| sample.as_ref().to_vec()));
    let damages = prop::collection::vec((any::<Index>(), damage()), 0..=3);
    (select(samples), damages).prop_map(|(sample, damages)| damages.iter().fold(sample, damaged))
}

/// The same, as text.
pub fn text<S: AsRef<[u8]>>(samples: &[S]) -> impl Strategy<Value = String> + use<S> {
    bytes(samples).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
