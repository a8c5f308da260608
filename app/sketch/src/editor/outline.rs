//! Where each table and each key stands in a document's bytes.

use std::ops::Range;

use toml_parser::{
    Source,
    parser::{Event, EventKind, parse_document},
};

use super::{List, blanked};

/// A section, an item and a member. Nothing deeper is named in an edit.
const DEEPEST: usize = 3;

/// A table's header, or a key with its value.
pub(crate) struct Entry {
    /// From the top of the document.
    pub(crate) path: Vec<String>,
    /// How much of the path the table around it gives.
    pub(super) given: usize,
    /// From the key, or the header's bracket, to the end of the value or the header.
    pub(super) span: Range<usize>,
    /// A header has none.
    pub(crate) value: Option<Range<usize>>,
    pub(super) is_inline: bool,
    /// Where its last line ends, after any comment. For a header, the last line of its table.
    pub(super) end: usize,
}

/// The entries of `text`, which is valid TOML, in the order of their starts.
pub(super) fn outline(text: &str) -> Vec<Entry> {
    outline_of_blanked(text, &blanked(text, &List::long_ones(text)))
}

/// The same, given `text` with its long lists blanked out.
pub(crate) fn outline_of_blanked(text: &str, blanked: &str) -> Vec<Entry> {
    let source = Source::new(blanked);
    let mut events = Vec::<Event>::new();
    parse_document(&source.lex().into_vec(), &mut events, &mut ());
    let mut reader = Reader { source, events: events.into_iter(), entries: Vec::new() };
    let mut table = Vec::new();
    let mut header = None;
    while let Some(event) = reader.events.next() {
        let start = event.span().start();
        let index = reader.entries.len();
        match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => {
                table.clear();
                let span = start..reader.keys(&mut table);
                let path = table.clone();
                let end = span.end;
                reader.entries.push(Entry { path, given: 0, span, value: None, is_inline: false, end });
                header = Some(index);
            }
            EventKind::SimpleKey => reader.pair(event, &table, false),
            _ => continue,
        }
        let end = line_end(text, reader.entries[index].span.end);
        for entry in [Some(index), header].into_iter().flatten() {
            reader.entries[entry].end = end;
        }
    }
    reader.entries
}

pub(super) fn line_end(text: &str, from: usize) -> usize {
    text[from..].find(['\r', '\n']).map_or(text.len(), |length| from + length)
}

struct Reader<'a> {
    source: Source<'a>,
    events: std::vec::IntoIter<Event>,
    entries: Vec<Entry>,
}

impl Reader<'_> {
    fn key(&self, event: Event) -> String {
        let mut key = String::new();
        self.source.get(event).inspect(|raw| raw.decode_key(&mut key, &mut ()));
        key
    }

    /// Reads the rest of a dotted key, and returns the end of the `=` or the bracket after it.
    fn keys(&mut self, path: &mut Vec<String>) -> usize {
        while let Some(event) = self.events.next() {
            match event.kind() {
                EventKind::SimpleKey => path.push(self.key(event)),
                EventKind::KeySep | EventKind::Whitespace => {}
                _ => return event.span().end(),
            }
        }
        self.source.input().len()
    }

    fn pair(&mut self, key: Event, table: &[String], is_inline: bool) {
        let mut path = [table, &[self.key(key)]].concat();
        self.keys(&mut path);
        let Some(first) = self.events.find(|event| event.kind() != EventKind::Whitespace) else { return };
        let index = self.entries.len();
        let given = table.len();
        let span = 0..0;
        self.entries.push(Entry { path: path.clone(), given, span, value: None, is_inline, end: 0 });

        let looks_inside = first.kind() == EventKind::InlineTableOpen && path.len() < DEEPEST;
        let mut depth = 0;
        let mut event = first;
        loop {
            match event.kind() {
                EventKind::InlineTableOpen | EventKind::ArrayOpen => depth += 1,
                EventKind::InlineTableClose | EventKind::ArrayClose => depth -= 1,
                EventKind::SimpleKey if looks_inside => self.pair(event, &path, true),
                _ => {}
            }
            let Some(next) = (depth > 0).then(|| self.events.next()).flatten() else { break };
            event = next;
        }
        let entry = &mut self.entries[index];
        let end = event.span().end();
        entry.span = key.span().start()..end;
        entry.value = Some(first.span().start()..end);
        entry.end = end;
    }
}
