//! The TOML editor, through which every change to a document goes. No byte changes but those of what it names.
//!
//! It splices the text at positions that `toml_parser` gives. Printing a `toml_edit` document would not do: that drops
//! a byte order mark and carriage returns, and respells and regroups dotted keys.
//!
//! A line is added after the end of another, and removed with the line break before it. So removing what was
//! added gives back the very same bytes, also where the last line has no break.

mod lists;
mod outline;
mod snippet;

use std::ops::Range;

use humroll_schema::nearest;
use lists::ListEntry;
pub(crate) use lists::{List, blanked};
pub(crate) use outline::outline_of_blanked;
use outline::{Entry, line_end, outline};
use snippet::{TableText, bad_edit, dotted, value_in};

use crate::{
    DOCUMENT_FILE,
    edit::{Edit, Section},
    error::{Result, SketchError},
    text::line_and_column,
};

/// Each edit reads the whole document, so their number times its length is limited.
const MOST_WORK: usize = 128 << 20;

/// `text`, which is valid TOML, after `edits`.
pub(crate) fn apply_edits(text: &str, edits: &[Edit]) -> Result<String> {
    let mut text = text.to_owned();
    for (index, edit) in edits.iter().enumerate() {
        if edits.len() > 1 && edits.len() * text.len() > MOST_WORK {
            return Err(bad_edit("there are too many for so long a document; give its whole `text` instead"));
        }
        apply(&mut text, edit).map_err(|error| error.with("edit", index))?;
    }
    Ok(text)
}

impl SketchError {
    /// Adds the place in `text` of the item and the member that it names, unless it is about another file.
    pub(crate) fn located_in(self, text: &str) -> Self {
        let fields = self.fields();
        if fields.contains_key("path") {
            return self;
        }
        let field = |name| fields.get(name).and_then(|value| value.as_str());
        let item =
            Section::ALL.into_iter().find_map(|section| Some([section.table(), field(section.item())?]));
        let place =
            item.and_then(|item| locate(text, &Vec::from_iter(item.into_iter().chain(field("field")))));
        self.with("path", DOCUMENT_FILE).at(place)
    }
}

/// The line and the column of the deepest part of `path` that valid TOML has.
fn locate(text: &str, path: &[&str]) -> Option<(usize, usize)> {
    let entries = outline(text);
    let first = |depth| entries.iter().find(|entry| entry.is_under(&path[..depth]));
    (1..=path.len()).rev().find_map(first).map(|entry| line_and_column(text, entry.span.start))
}

impl Entry {
    fn is_under(&self, path: &[&str]) -> bool {
        self.path.get(..path.len()).is_some_and(|start| start == path)
    }
}

fn apply(text: &mut String, edit: &Edit) -> Result<()> {
    let (section, name, mut member) = edit.target().ok_or_else(|| {
        bad_edit("it must name exactly one of `node`, `param` and `output`")
            .with("fields", ["node", "param", "output", "member", "text"])
    })?;
    let editor = Editor::new(text);
    let new = edit.text.as_deref().map(|new| editor.with_own_line_breaks(new.trim()));
    let is_bare_value = |new: &String| new.parse::<toml_edit::Value>().is_ok_and(|it| !it.is_inline_table());
    if section == Section::Params && new.as_ref().is_some_and(is_bare_value) {
        member = member.or(Some("value"));
    }
    let item = [section.table(), name];
    let exists = editor.entries.iter().any(|entry| entry.is_under(&item));
    match (member, new) {
        (None, Some(new)) => editor.set_item(item, &new)?,
        (Some(member), Some(new)) if exists || member == section.first_member() => {
            editor.set_member([item[0], name, member], value_in(&new, member)?)?;
        }
        (_, None) if exists => editor.remove(&Vec::from_iter(item.into_iter().chain(member))),
        _ => {
            let items = editor.entries.iter().filter(|entry| entry.is_under(&item[..1]));
            let mut names = Vec::from_iter(items.filter_map(|entry| Some(entry.path.get(1)?.as_str())));
            names.dedup();
            let similar = nearest(name, names);
            let repair = similar.first().map(|near| section.edit(near, member, edit.text.clone()));
            return Err(SketchError::unknown(section.item(), name, similar).repaired_by(repair.filter(
                |_| {
                    // Which one to delete is never guessed.
                    edit.text.is_some()
                },
            )));
        }
    }
    Ok(())
}

/// Makes one change to valid TOML.
pub(crate) struct Editor<'a> {
    text: &'a mut String,
    /// Good up to the first place that has been changed.
    entries: Vec<Entry>,
    newline: &'static str,
}

impl<'a> Editor<'a> {
    pub(crate) fn new(text: &'a mut String) -> Self {
        let newline = if text[line_end(text, 0)..].starts_with('\r') { "\r\n" } else { "\n" };
        Self { entries: outline(text), text, newline }
    }

    pub(crate) fn with_own_line_breaks(&self, text: &str) -> String {
        text.replace("\r\n", "\n").replace('\n', self.newline)
    }

    /// Makes a member that is the list `old` the list `new`, one entry a line. `new` pairs each entry with its index in
    /// `old`, if it had one, and so with the comments around it.
    pub(crate) fn set_list<T: PartialEq>(
        self,
        path: [&str; 3],
        old: &[T],
        new: &[(Option<usize>, T)],
        print: impl Fn(&T) -> String,
    ) -> Result<()> {
        let value =
            self.entries.iter().find(|entry| entry.path == path).and_then(|entry| entry.value.as_ref());
        let written = value.and_then(|value| List::at(self.text, value.start));
        let mut list = "[".to_owned();
        for (index, entry) in new {
            match index.and_then(|index| Some((&old[index], written.as_ref()?.entries.get(index)?))) {
                Some((old, place)) if old == entry => list += &self.text[place.whole.clone()],
                Some((_, ListEntry { value, whole })) => {
                    list.extend([
                        &self.text[whole.start..value.start],
                        &print(entry),
                        &self.text[value.end..whole.end],
                    ]);
                }
                None => list.extend([self.newline, "    ", &print(entry)]),
            }
            list.push(',');
        }
        list.extend([written.map_or(self.newline, |written| &self.text[written.trailing]), "]"]);
        self.set_member(path, &list)
    }

    pub(crate) fn remove(mut self, path: &[&str]) {
        self.remove_pieces(path, 0);
    }

    /// The outermost entries that together say all about `path`.
    fn pieces(&self, path: &[&str]) -> Vec<usize> {
        let is_piece = |entry: &Entry| entry.is_under(path) && entry.given < path.len();
        (0..self.entries.len()).filter(|&index| is_piece(&self.entries[index])).collect()
    }

    /// Removes the pieces of `path`, but for so many first ones.
    fn remove_pieces(&mut self, path: &[&str], spared: usize) {
        for index in self.pieces(path).into_iter().skip(spared).rev() {
            let entry = &self.entries[index];
            let gone = if entry.is_inline { self.with_comma(&entry.span) } else { self.lines_of(entry) };
            self.text.replace_range(gone, "");
        }
    }

    fn lines_of(&self, entry: &Entry) -> Range<usize> {
        let without_break = |text: &str| text.strip_suffix('\n').map(|it| it.trim_end_matches('\r').len());
        let before = self.text[..entry.span.start].trim_end_matches([' ', '\t']);
        let Some(start) = without_break(before) else {
            let after = self.text[entry.end..].find('\n').map_or(0, |length| length + 1);
            return before.len()..entry.end + after;
        };
        let blank_line = without_break(&before[..start]).filter(|_| entry.value.is_none());
        blank_line.unwrap_or(start)..entry.end
    }

    fn with_comma(&self, pair: &Range<usize>) -> Range<usize> {
        let mut after = self.text[pair.end..].trim_start();
        while after.starts_with('#') {
            after = after[line_end(after, 0)..].trim_start();
        }
        if let Some(rest) = after.strip_prefix(',') {
            return pair.start..self.text.len() - rest.trim_start_matches(' ').len();
        }
        let before = self.text[..pair.start].trim_end_matches([' ', '\t']).strip_suffix(',');
        before.map_or(pair.start, str::len)..pair.end
    }

    pub(crate) fn set_member(mut self, path: [&str; 3], value: &str) -> Result<()> {
        let pair = self.pieces(&path).first().copied().filter(|&first| self.entries[first].value.is_some());
        if let Some(pair) = pair {
            self.replace_pair(pair, &path, value);
            return Ok(());
        }
        // It is new, or is written as tables of its own. Those follow its item, or else are looked for again.
        if !self.pieces(&path).is_empty() {
            self.remove_pieces(&path, 0);
            self.entries = outline(self.text);
        }
        if !self.add_pair(&path, value) {
            let item = [path[0], path[1]];
            self.add_item(item, &TableText::read(&format!("{} = {value}", dotted(&path[2..])), item)?);
        }
        Ok(())
    }

    /// Sets a key at the top of the document, or in a table there. A new table follows the keys at the top.
    pub(crate) fn set_outside_items(mut self, path: &[&str], value: &str) {
        if let Some(&pair) = self.pieces(path).first() {
            return self.replace_pair(pair, path, value);
        }
        if !self.add_pair(path, value) {
            let at_the_top = self.entries.iter().take_while(|entry| entry.value.is_some());
            let at = at_the_top.map(|entry| entry.end).max().unwrap_or(0);
            let (table, key) = path.split_at(path.len() - 1);
            let lines = format!("\n\n[{}]\n{} = {value}", dotted(table), dotted(key));
            self.text.insert_str(at, &self.with_own_line_breaks(&lines));
        }
    }

    pub(crate) fn set_item(mut self, path: [&str; 2], table: &str) -> Result<()> {
        TableText::read(table, path).map(|body| self.replace_item(path, &body))
    }

    fn replace_item(&mut self, path: [&str; 2], body: &TableText) {
        let Some(&first) = self.pieces(&path).first() else { return self.add_item(path, body) };
        if self.entries[first].value.is_some() {
            return self.replace_pair(first, &path, &body.inline);
        }
        self.remove_pieces(&path, 1);
        let Entry { span, end, path: written, .. } = &self.entries[first];
        let header = match written.len() {
            2 => self.text[span.start..line_end(self.text, span.end)].to_owned(),
            _ => format!("[{}]", dotted(&path)),
        };
        let table = self.table(&header, body);
        self.text.replace_range(span.start..*end, &table);
    }

    /// Makes the pair at `index` the only piece of `path`, with this value.
    fn replace_pair(&mut self, index: usize, path: &[&str], value: &str) {
        self.remove_pieces(path, 1);
        match &self.entries[index] {
            Entry { path: written, value: Some(old), .. } if written.len() == path.len() => {
                self.text.replace_range(old.clone(), value);
            }
            Entry { span, given, .. } => {
                self.text.replace_range(span.clone(), &format!("{} = {value}", dotted(&path[*given..])));
            }
        }
    }

    /// Puts a new key after the last of its table's. Returns whether that table has a place for keys.
    fn add_pair(&mut self, path: &[&str], value: &str) -> bool {
        let table = &path[..path.len() - 1];
        let is_in_it = |entry: &&Entry| match entry.value {
            Some(_) => entry.is_under(table) && entry.given <= table.len(),
            None => entry.path == table,
        };
        let Some(last) = self.entries.iter().rfind(is_in_it) else { return false };
        let is_table_itself = last.path.len() == table.len();
        let pair =
            format!("{} = {value}", dotted(&path[if is_table_itself { table.len() } else { last.given }..]));
        let (at, new) = match &last.value {
            Some(empty) if is_table_itself && self.text[empty.clone()].starts_with('{') => {
                (empty.start + 1, pair)
            }
            Some(_) if is_table_itself => return false,
            Some(_) if last.is_inline => (last.end, format!(", {pair}")),
            _ => {
                let before = &self.text[..last.span.start];
                let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
                (last.end, format!("{}{indent}{pair}", self.newline))
            }
        };
        self.text.insert_str(at, &new);
        true
    }

    fn add_item(&mut self, path: [&str; 2], body: &TableText) {
        let is_outermost = |entry: &&Entry| entry.is_under(&path[..1]) && entry.given < 2;
        let last = self.entries.iter().rfind(is_outermost).map(|last| (last.value.is_some(), last.end));
        if !(last.is_some_and(|(is_pair, _)| is_pair) && self.add_pair(&path, &body.inline)) {
            let after_table = last.filter(|(is_pair, _)| !is_pair).map(|(_, end)| end);
            let at = after_table.unwrap_or(self.text.trim_end_matches(['\r', '\n']).len());
            let table = self.table(&format!("[{}]", dotted(&path)), body);
            self.text.insert_str(at, &[self.newline, self.newline, &table].concat());
        }
    }

    fn table(&self, header: &str, body: &TableText) -> String {
        let lines = (!body.has_header).then_some(header).into_iter().chain(body.lines.lines());
        Vec::from_iter(lines).join(self.newline)
    }
}
