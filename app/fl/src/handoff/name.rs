//! Reading the name of a channel, a row or a lane as words.

/// A name's words, in lower case and without its numbers.
pub(super) struct Name {
    pub(super) words: Vec<String>,
}

impl Name {
    /// A word also ends where a capital follows a small letter, or starts a word after capitals: "TRKick".
    pub(super) fn of(name: &str) -> Self {
        let mut words = Vec::new();
        for run in name.split(|letter: char| !letter.is_alphabetic()).filter(|run| !run.is_empty()) {
            let letters = Vec::from_iter(run.chars());
            let starts_word = |&at: &usize| {
                let precedes_small = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
                letters[at].is_uppercase() && (letters[at - 1].is_lowercase() || precedes_small)
            };
            let mut start = 0;
            for end in (1..letters.len()).filter(starts_word).chain([letters.len()]) {
                words.push(String::from_iter(&letters[start..end]).to_lowercase());
                start = end;
            }
        }
        Self { words }
    }

    /// In the singular or the plural, as one word or as two: "Bass drum".
    pub(super) fn has_any(&self, wanted: &[&str]) -> bool {
        let is_wanted = |word: &str| {
            wanted.contains(&word)
                || word.strip_suffix('s').is_some_and(|singular| wanted.contains(&singular))
        };
        self.words.iter().any(|word| is_wanted(word))
            || self.words.windows(2).any(|pair| is_wanted(&pair.concat()))
    }
}
