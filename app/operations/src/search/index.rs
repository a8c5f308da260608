//! Ranking tools by BM25F, over their names, their descriptions and the wishes that they answer.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::terms::{Analyzer, Term, entries, words};
use crate::operation::Operation;

const WISHES: &str = include_str!("wishes.txt");
const THESAURUS: &str = include_str!("thesaurus.txt");

// What a term in each field counts for, where one in a wish counts for 1.
const NAME_WEIGHT: f64 = 2.0;
const DESCRIPTION_WEIGHT: f64 = 0.8;
// What each kind of term in a query counts for, where a word counts for 1.
const PAIR_WEIGHT: f64 = 0.6;
const MEANING_WEIGHT: f64 = 1.2;
/// BM25's k1: the frequency at which a term earns half of what it can.
const SATURATION: f64 = 1.5;
/// BM25's b. It is low, since a tool with many wishes is one that is often wanted.
const LENGTH_NORMALISATION: f64 = 0.3;
/// A question favours the tools that read by this factor, and a request the others.
const FITTING_EFFECT_BOOST: f64 = 1.2;
const QUESTION_WORDS: [&str; 12] =
    ["what", "whats", "which", "where", "wheres", "how", "hows", "is", "are", "does", "did", "tell"];
/// A shorter word is one letter away from too many others.
const SHORTEST_MISSPELT_WORD: usize = 5;

/// The example wishes, by their tool's name.
pub(super) fn wishes() -> BTreeMap<&'static str, Vec<&'static str>> {
    let of_tool = |lines: Vec<&'static str>| {
        (lines[0], lines[1..].iter().flat_map(|line| line.split(';')).map(str::trim).collect())
    };
    entries(WISHES).into_iter().map(of_tool).collect()
}

pub(super) struct Index {
    analyzer: Analyzer,
    tools: Vec<&'static Operation>,
    /// Each term's weighted frequency in each tool that has it, by the tool's place in `tools`.
    frequencies: HashMap<Term, BTreeMap<usize, f64>>,
    /// Every word as it is spelt.
    vocabulary: BTreeSet<String>,
}

impl Index {
    pub(super) fn of(tools: Vec<&'static Operation>) -> Self {
        let mut index = Self {
            analyzer: Analyzer::new(THESAURUS),
            tools: Vec::new(),
            frequencies: HashMap::new(),
            vocabulary: words(THESAURUS).into_iter().collect(),
        };
        let wishes = wishes();
        let usual_count = wishes.values().map(Vec::len).sum::<usize>() as f64 / wishes.len() as f64;
        for (place, tool) in tools.iter().enumerate() {
            index.add(place, tool.name(), NAME_WEIGHT);
            index.add(place, tool.description(), DESCRIPTION_WEIGHT);
            let own = wishes.get(tool.name()).map_or(&[][..], Vec::as_slice);
            let length = 1.0 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * own.len() as f64 / usual_count;
            for wish in own {
                index.add(place, wish, 1.0 / length);
            }
        }
        Self { tools, ..index }
    }

    fn add(&mut self, tool: usize, text: &str, weight: f64) {
        let words = words(text);
        for term in self.analyzer.terms(&words) {
            *self.frequencies.entry(term).or_default().entry(tool).or_default() += weight;
        }
        self.vocabulary.extend(words);
    }

    /// The tools that have anything in common with `query`, the best first.
    pub(super) fn ranked(&self, query: &str) -> Vec<&'static Operation> {
        let words = Vec::from_iter(words(query).into_iter().map(|word| self.respelt(word)));
        let mut scores = BTreeMap::<usize, f64>::new();
        for term in self.analyzer.terms(&words) {
            let Some(frequencies) = self.frequencies.get(&term) else { continue };
            let weight = weight_of(&term) * self.inverse_document_frequency(frequencies);
            for (&tool, frequency) in frequencies {
                *scores.entry(tool).or_default() += weight * frequency / (frequency + SATURATION);
            }
        }
        let is_question = words.first().is_some_and(|first| QUESTION_WORDS.contains(&first.as_str()));
        let boosted = |(tool, score): (usize, f64)| match self.tools[tool].gives_answers() == is_question {
            true => (tool, score * FITTING_EFFECT_BOOST),
            false => (tool, score),
        };
        let mut scores = Vec::from_iter(scores.into_iter().map(boosted));
        scores.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        scores.into_iter().map(|(tool, _)| self.tools[tool]).collect()
    }

    /// A term that one tool has often and others in passing still points to that one. So the tools that have it are
    /// counted as the perplexity of its frequencies.
    fn inverse_document_frequency(&self, frequencies: &BTreeMap<usize, f64>) -> f64 {
        let total: f64 = frequencies.values().sum();
        let shares = frequencies.values().map(|frequency| frequency / total);
        let entropy: f64 = shares.map(|share| -share * share.ln()).sum();
        ((self.tools.len() as f64 + 1.0) / (entropy.exp() + 0.5)).ln()
    }

    /// `word`, or the known one that it is surely a misspelling of.
    fn respelt(&self, word: String) -> String {
        let is_known = |term: &Term| self.frequencies.contains_key(term);
        if word.len() < SHORTEST_MISSPELT_WORD
            || self.vocabulary.contains(&word)
            || self.analyzer.terms(std::slice::from_ref(&word)).iter().any(is_known)
        {
            return word;
        }
        let first = word.chars().next();
        let mut alike = self.vocabulary.iter().filter(|known| known.chars().next() == first);
        alike.find(|known| strsim::damerau_levenshtein(&word, known) == 1).cloned().unwrap_or(word)
    }
}

fn weight_of(term: &Term) -> f64 {
    match term {
        Term::Word(_) => 1.0,
        Term::Pair(..) => PAIR_WEIGHT,
        Term::Meaning(_) => MEANING_WEIGHT,
    }
}
