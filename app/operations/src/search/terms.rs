//! A text as the terms by which it is matched.

use std::collections::{BTreeSet, HashMap};

use rust_stemmers::{Algorithm, Stemmer};

/// They say nothing of which tool is meant. Words such as "up", "off" and "on" do.
const STOP_WORDS: &str = "a an the i me my mine you your we our us it its this that these those is are am was were \
    be been to of for and or so as at in with by from can could would will should please pls some do does did have \
    has had there im ive id ill thats lets let want wanna like really kinda s them they";
/// In words, of a phrase in the thesaurus.
const LONGEST_PHRASE: usize = 4;

/// Something that two texts can have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Term {
    /// A word's stem.
    Word(String),
    /// Two stems with only stop words between them.
    Pair(String, String),
    /// The number of a group in the thesaurus.
    Meaning(usize),
}

/// Each line at the margin of a data file, with the indented lines that follow it. Comments are left out.
pub(super) fn entries(file: &str) -> Vec<Vec<&str>> {
    let lines = Vec::from_iter(file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')));
    lines.chunk_by(|_, next| next.starts_with(' ')).map(<[_]>::to_vec).collect()
}

/// The words of `text` in lower case, with each number replaced by its kind.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "").replace('%', " percent ");
    // Elsewhere that word is about panning.
    let text = text.replace("right now", "now");
    let mut words = Vec::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let is_number = rest.starts_with(|first: char| first.is_ascii_digit());
        let continues = |next: char| match is_number {
            true => next.is_ascii_digit() || "./:".contains(next),
            false => next.is_alphanumeric() || next == '#',
        };
        let (word, after) = rest.split_at(rest.find(|next| !continues(next)).unwrap_or(rest.len()));
        words.push(if is_number { kind_of_number(word) } else { word }.to_owned());
        rest = after;
    }
    words
}

fn kind_of_number(number: &str) -> &'static str {
    match number.trim_end_matches(['.', '/', ':']) {
        // To a producer this one is an instrument.
        "808" => "808",
        number if number.starts_with("1/") => "#note-value",
        number if number.contains('/') => "#time-signature",
        _ => "#number",
    }
}

/// Stems words, and looks them up in the thesaurus.
pub(super) struct Analyzer {
    stemmer: Stemmer,
    stop_words: BTreeSet<&'static str>,
    /// The groups that each phrase is in, by its stems.
    meanings: HashMap<Vec<String>, Vec<usize>>,
}

impl Analyzer {
    pub(super) fn new(thesaurus: &str) -> Self {
        let mut analyzer = Self {
            stemmer: Stemmer::create(Algorithm::English),
            stop_words: STOP_WORDS.split(' ').collect(),
            meanings: HashMap::new(),
        };
        for (group, lines) in entries(thesaurus).into_iter().enumerate() {
            for phrase in lines.concat().split(',') {
                let stems = analyzer.stems(&words(phrase));
                analyzer.meanings.entry(stems).or_default().push(group);
            }
        }
        analyzer
    }

    fn stems(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.stemmer.stem(word).into_owned()).collect()
    }

    pub(super) fn terms(&self, words: &[String]) -> BTreeSet<Term> {
        let stems = self.stems(words);
        let telling = words.iter().zip(&stems).filter(|(word, _)| !self.stop_words.contains(word.as_str()));
        let telling = Vec::from_iter(telling.map(|(_, stem)| stem));
        let phrases = (1..=LONGEST_PHRASE).flat_map(|length| stems.windows(length));

        let mut terms = BTreeSet::from_iter(telling.iter().map(|&stem| Term::Word(stem.clone())));
        terms.extend(telling.windows(2).map(|pair| Term::Pair(pair[0].clone(), pair[1].clone())));
        terms.extend(
            phrases.filter_map(|phrase| self.meanings.get(phrase)).flatten().copied().map(Term::Meaning),
        );
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_count_by_their_kind() {
        let words = words("Don't cut F#3's 2.5kHz by 10% in 6/8, on the 808.").join(" ");
        assert_eq!(words, "dont cut f#3s #number khz by #number percent in #time-signature on the 808");
    }

    #[test]
    fn a_phrase_and_a_word_of_one_group_share_a_meaning() {
        let analyzer = Analyzer::new("# A comment\nloud, quiet\ndelete,\n  get rid of\n");
        let [phrase, word] = ["getting rid of it", "Deletes"].map(|text| analyzer.terms(&words(text)));
        assert_eq!(Vec::from_iter(phrase.intersection(&word)), [&Term::Meaning(1)]);
    }
}
