//! Cutting a JSON value into pages of a given size, from which it can be put together again.

use std::{collections::VecDeque, io};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// An item that fits no page is cut only where it gets this much room, so that its small fields stay together.
const LEAST_ROOM_TO_CUT: usize = 8_000;
/// Room for any number, and for an empty list.
const LEAST_ROOM_OF_A_FIELD: usize = 64;
/// Of a comma, a colon or a bracket.
const PUNCTUATION: usize = 2;
/// Of the pair of quotes around a text.
const QUOTES: usize = 6;

/// The bytes that `value` adds to a result over MCP, which holds it as JSON, and again as a string of that JSON.
pub(super) fn size_as_sent(value: &(impl Serialize + ?Sized)) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, json: &[u8]) -> io::Result<usize> {
            let escapes = json.iter().filter(|byte| matches!(byte, b'"' | b'\\')).count();
            self.0 += 2 * json.len() + escapes;
            Ok(json.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("counting cannot fail");
    counter.0
}

/// More of a list, a text or an object that an earlier page has begun.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Part {
    /// Where it belongs in the whole result, as a JSON Pointer.
    pub(super) path: String,
    /// How many items, characters or fields came before it.
    pub(super) from: usize,
    /// To be added to what is at `path`.
    pub(super) more: Value,
}

/// A value in pages.
pub(super) struct Split {
    /// It has the value's shape, and the start of whatever is long.
    pub(super) first: Value,
    pub(super) later: Vec<Vec<Part>>,
}

/// What is left of the list, text or object at `path`.
struct Rest {
    path: String,
    from: usize,
    content: Content,
}

enum Content {
    Items(VecDeque<Value>),
    Text(VecDeque<char>),
    Fields(VecDeque<(String, Value)>),
}

/// Cuts `value` into pages that each take at most `room` bytes as they are sent.
pub(super) fn split(value: Value, room: usize) -> Split {
    let mut due = VecDeque::new();
    let first = shortened(value, "", room, &mut due);
    let mut later = Vec::new();
    while !due.is_empty() {
        later.push(next_page(&mut due, room));
    }
    Split { first, later }
}

fn next_page(due: &mut VecDeque<Rest>, mut room: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    while let Some(mut rest) = due.pop_front() {
        let mut part = Part { path: rest.path.clone(), from: rest.from, more: Value::Null };
        let mut begun = VecDeque::new();
        part.more = rest.take(room.saturating_sub(size_as_sent(&part)), parts.is_empty(), &mut begun);
        room = room.saturating_sub(size_as_sent(&part) + PUNCTUATION);
        if rest.from > part.from {
            parts.push(part);
        }
        let is_full = !rest.is_empty();
        if is_full {
            due.push_front(rest);
        }
        // An item that has been begun is finished before the next one starts.
        begun.into_iter().rev().for_each(|inner| due.push_front(inner));
        if is_full {
            break;
        }
    }
    parts
}

/// As much of `value` as fits in `room`. What is left out is added to `due`.
fn shortened(value: Value, path: &str, room: usize, due: &mut VecDeque<Rest>) -> Value {
    if size_as_sent(&value) <= room {
        return value;
    }
    let content = match value {
        Value::Object(fields) if least_size(&fields) <= room => {
            return with_every_field(fields, path, room, due);
        }
        Value::Object(fields) => Content::Fields(fields.into_iter().collect()),
        Value::Array(items) => Content::Items(items.into()),
        Value::String(text) => Content::Text(text.chars().collect()),
        scalar => return scalar,
    };
    let mut rest = Rest { path: path.to_owned(), from: 0, content };
    let start = rest.take(room, false, due);
    if !rest.is_empty() {
        due.push_back(rest);
    }
    start
}

fn size_of_name(name: &str) -> usize {
    size_as_sent(name) + 2 * PUNCTUATION
}

fn least_size(fields: &Map<String, Value>) -> usize {
    PUNCTUATION + fields.keys().map(|name| size_of_name(name) + LEAST_ROOM_OF_A_FIELD).sum::<usize>()
}

/// The small fields stay whole, and the large ones share the room that those leave.
fn with_every_field(fields: Map<String, Value>, path: &str, room: usize, due: &mut VecDeque<Rest>) -> Value {
    let mut room = room - PUNCTUATION - fields.keys().map(|name| size_of_name(name)).sum::<usize>();
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_cached_key(|(_, value)| size_as_sent(value));
    let count = fields.len();
    let mut kept = Map::new();
    for (name, value) in fields {
        let value = shortened(value, &pointer(path, &name), room / (count - kept.len()), due);
        room = room.saturating_sub(size_as_sent(&value));
        kept.insert(name, value);
    }
    kept.into()
}

fn pointer(path: &str, name: &str) -> String {
    format!("{path}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// How many of `sizes`, from the first, fit in `room`.
fn count_fitting(sizes: impl Iterator<Item = usize>, room: usize) -> usize {
    let mut total = 0;
    sizes
        .take_while(|size| {
            total += size;
            total <= room
        })
        .count()
}

impl Rest {
    fn is_empty(&self) -> bool {
        match &self.content {
            Content::Items(items) => items.is_empty(),
            Content::Text(text) => text.is_empty(),
            Content::Fields(fields) => fields.is_empty(),
        }
    }

    /// Takes what fits in `room` from its start, and something in any case if it `starts_a_page`.
    fn take(&mut self, room: usize, starts_a_page: bool, due: &mut VecDeque<Rest>) -> Value {
        let room = room.saturating_sub(QUOTES);
        let may_cut_one = starts_a_page || (self.from == 0 && room >= LEAST_ROOM_TO_CUT);
        let (count, taken) = match &mut self.content {
            Content::Items(items) => {
                match count_fitting(items.iter().map(|item| size_as_sent(item) + PUNCTUATION), room) {
                    0 if may_cut_one => {
                        let path = pointer(&self.path, &self.from.to_string());
                        (1, items.drain(..1).map(|item| shortened(item, &path, room, due)).collect())
                    }
                    count => (count, items.drain(..count).collect()),
                }
            }
            Content::Fields(fields) => {
                let sizes = fields.iter().map(|(name, value)| size_of_name(name) + size_as_sent(value));
                match count_fitting(sizes, room) {
                    0 if may_cut_one => {
                        let cut = |(name, value): (String, Value)| {
                            let room = room.saturating_sub(size_of_name(&name));
                            let value = shortened(value, &pointer(&self.path, &name), room, due);
                            (name, value)
                        };
                        (1, fields.drain(..1).map(cut).collect())
                    }
                    count => (count, fields.drain(..count).collect()),
                }
            }
            Content::Text(text) => {
                let count = length_to_take(text, room).max(usize::from(starts_a_page));
                (count, String::from_iter(text.drain(..count)).into())
            }
        };
        self.from += count;
        taken
    }
}

/// A text is cut after a line, or else after a word, if one ends in the later half of what fits.
fn length_to_take(text: &VecDeque<char>, room: usize) -> usize {
    let fitting = count_fitting(text.iter().map(|character| size_as_sent(character) - QUOTES), room);
    if fitting == text.len() {
        return fitting;
    }
    let after_last = |end: char| (fitting / 2..fitting).rfind(|&at| text[at] == end).map(|at| at + 1);
    after_last('\n').or_else(|| after_last(' ')).unwrap_or(fitting)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;

    const ROOM: usize = 10_000;

    fn joined(Split { mut first, later }: Split) -> Value {
        for Part { path, from, more } in later.into_iter().flatten() {
            match (first.pointer_mut(&path).expect("an earlier page has begun it"), more) {
                (Value::Array(items), Value::Array(more)) if items.len() == from => items.extend(more),
                (Value::Object(fields), Value::Object(more)) if fields.len() == from => fields.extend(more),
                (Value::String(text), Value::String(more)) if text.chars().count() == from => *text += &more,
                (_, more) => panic!("{path} does not go on at {from} with {more}"),
            }
        }
        first
    }

    /// With about `leaves` characters and numbers in all, shared unevenly.
    fn random_value(rng: &mut Rng, leaves: usize) -> Value {
        let character =
            |rng: &mut Rng| rng.choice(['a', ' ', '\n', '"', '\\', '/', '~', '音', '\u{1}']).unwrap();
        let kind = rng.u8(..5);
        if leaves <= 1 {
            return [json!(null), json!(rng.f64() - 0.5), json!(true), json!([]), json!("")][kind as usize]
                .clone();
        }
        if kind == 0 {
            return String::from_iter((0..leaves).map(|_| character(rng))).into();
        }
        let largest = rng.choice([2, 40, leaves]).unwrap();
        let mut children = Vec::new();
        let mut left = leaves - 1;
        while left > 0 {
            let share = rng.usize(1..=left.min(largest));
            children.push(random_value(rng, share));
            left -= share;
        }
        match kind {
            1 | 2 => children.into(),
            _ => (0..)
                .zip(children)
                .map(|(index, child)| (format!("{}{index}", character(rng)), child))
                .collect(),
        }
    }

    #[test]
    fn every_page_fits_and_together_they_are_the_whole() {
        let mut pages_in_all = 0;
        for seed in 0..60 {
            let value = random_value(&mut Rng::with_seed(seed), 5_000);
            let pages = split(value.clone(), ROOM);
            assert!(size_as_sent(&pages.first) <= ROOM, "seed {seed}");
            assert!(pages.later.iter().all(|page| size_as_sent(page) <= ROOM), "seed {seed}");
            pages_in_all += pages.later.len();
            assert!(joined(pages) == value, "seed {seed}");
        }
        assert!(pages_in_all > 200, "{pages_in_all}");
    }

    #[test]
    fn the_first_page_has_every_field_and_whole_items() {
        let note = json!({ "midi": 60, "start": 0.5 });
        let value = json!({ "ok": true, "state": { "count": 2000, "notes": vec![&note; 2000] }, "warnings": ["Look."] });
        let Split { first, later } = split(value, ROOM);
        assert_eq!((&first["state"]["count"], &first["warnings"]), (&json!(2000), &json!(["Look."])));
        let notes = first["state"]["notes"].as_array().unwrap();
        assert!(notes.len() > 150 && notes.iter().all(|kept| *kept == note));
        assert_eq!((&*later[0][0].path, later[0][0].from), ("/state/notes", notes.len()));
    }

    #[test]
    fn a_text_is_cut_between_lines() {
        let Split { first, later } = split("one line of text\n".repeat(1000).into(), ROOM);
        assert!(first.as_str().unwrap().ends_with("text\n"));
        assert!(later.iter().all(|page| page[0].more.as_str().unwrap().starts_with("one")));
    }

    #[test]
    fn the_size_is_that_of_both_copies() {
        let value = json!({ "name": "a \"音\"\n" });
        let json = value.to_string();
        assert_eq!(size_as_sent(&value), json.len() + json!(json).to_string().len() - "\"\"".len());
    }
}
