//! Where a document's lists and their entries stand, found without parsing them.
//!
//! Thousands of hand edits are most of a document, and a change touches few of them. So the parser gets the document
//! with its long lists blanked out, and sees only those entries that are new.

use std::{borrow::Cow, ops::Range};

/// A shorter list costs less to parse than to keep track of.
const LEAST_LONG_BYTES: usize = 1024;

/// A list that is the value of a key, and is in no other list. All places are bytes of the document.
pub(crate) struct List {
    /// With its brackets.
    pub(crate) span: Range<usize>,
    pub(crate) entries: Vec<ListEntry>,
    /// The blank space and the comments after its last comma.
    pub(crate) trailing: Range<usize>,
}

pub(crate) struct ListEntry {
    pub(crate) value: Range<usize>,
    /// From comma to comma, with the blank space and the comments around the value.
    pub(crate) whole: Range<usize>,
}

impl List {
    /// The list whose bracket is at `start`, unless it is never closed or lacks a value before a comma.
    pub(crate) fn at(text: &str, start: usize) -> Option<Self> {
        let mut tokens = Tokens { bytes: text.as_bytes(), at: start };
        tokens.next().filter(|(byte, _)| *byte == b'[')?;
        let mut entries = Vec::new();
        let mut depth = 0_usize;
        let mut after_comma = start + 1;
        let mut value: Option<Range<usize>> = None;
        for (byte, token) in tokens {
            match byte {
                b',' if depth == 0 => {
                    entries.push(ListEntry { value: value.take()?, whole: after_comma..token.start });
                    after_comma = token.end;
                    continue;
                }
                b']' if depth == 0 => {
                    let rest = after_comma..token.start;
                    let trailing = if value.is_some() { rest.end..rest.end } else { rest.clone() };
                    entries.extend(value.map(|value| ListEntry { value, whole: rest }));
                    return Some(Self { span: start..token.end, entries, trailing });
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.checked_sub(1)?,
                _ => {}
            }
            value.get_or_insert(token.clone()).end = token.end;
        }
        None
    }

    /// The long lists of `text`, in order. In invalid TOML they may be anything.
    pub(crate) fn long_ones(text: &str) -> Vec<Self> {
        let mut lists = Vec::new();
        let mut tokens = Tokens { bytes: text.as_bytes(), at: 0 };
        let mut previous = None;
        while let Some((byte, token)) = tokens.next() {
            if previous.replace(byte) == Some(b'=') && byte == b'[' {
                let Some(list) = Self::at(text, token.start) else { break };
                tokens.at = list.span.end;
                lists.extend((list.span.len() >= LEAST_LONG_BYTES).then_some(list));
            }
        }
        lists
    }
}

/// `text` with only spaces between the brackets of `lists`, and all else in its place.
pub(crate) fn blanked<'a>(text: &'a str, lists: &[List]) -> Cow<'a, str> {
    if lists.is_empty() {
        return text.into();
    }
    let mut blanked = String::with_capacity(text.len());
    for List { span, .. } in lists {
        blanked += &text[blanked.len()..=span.start];
        blanked += &" ".repeat(span.len() - "[]".len());
    }
    blanked += &text[blanked.len()..];
    blanked.into()
}

/// Each string, and each other byte that is no blank space and in no comment: its first byte and its place.
struct Tokens<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Iterator for Tokens<'_> {
    type Item = (u8, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.at;
            let byte = *self.bytes.get(start)?;
            self.at += 1;
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' => continue,
                b'#' => {
                    self.at += self.bytes[self.at..].iter().take_while(|&&byte| byte != b'\n').count();
                    continue;
                }
                b'"' | b'\'' => self.at = end_of_string(self.bytes, start),
                _ => {}
            }
            return Some((byte, start..self.at));
        }
    }
}

fn end_of_string(bytes: &[u8], start: usize) -> usize {
    const MULTILINE: usize = 3;
    let quote = bytes[start];
    let quotes_at = |at: usize| bytes[at..].iter().take_while(|&&byte| byte == quote);
    let width = if quotes_at(start).take(MULTILINE).count() == MULTILINE { MULTILINE } else { 1 };
    let mut at = start + width;
    while at < bytes.len() {
        // A multi-line string may end in one or two quotes of its own.
        match quotes_at(at).take(2 * width - 1).count() {
            quotes if quotes >= width => return at + quotes,
            _ if quote == b'"' && bytes[at] == b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select};
    use serde_json::Value;

    use super::*;

    #[rustfmt::skip]
    const VALUES: [&str; 10] = [
        "1.5", "''", r#""a, \"b]\\""#, r"'c\'", "\"\"\"d\n], # \"e\"\"\"\"", "''''f = [''''", "[1, [2], ]", "'é#'",
        "{ a = [1, 2], b = { c = '}' } }", "[ # ]\n]",
    ];
    const GAPS: [&str; 4] = ["", " ", "\r\n  ", " # it's [odd], \"\n"];

    proptest! {
        #[test]
        fn entries_are_found_where_the_parser_finds_them(
            entries in prop::collection::vec((select(&GAPS[..]), select(&VALUES[..]), select(&GAPS[..])), 1..6),
            ending in select(&["", ",", ", # end\n"][..]),
            before in select(&VALUES[..]),
        ) {
            let inside = Vec::from_iter(entries.iter().map(|(lead, value, tail)| format!("{lead}{value}{tail}")));
            let padding = " ".repeat(LEAST_LONG_BYTES);
            let text = format!("first = {before}\n[table]\nlist = [{padding}{}{ending}]\nlast = 1", inside.join(","));
            let lists = List::long_ones(&text);
            let found = lists.iter().flat_map(|list| &list.entries).map(|entry| &text[entry.value.clone()]);
            prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(entries.iter().map(|entry| entry.1)));

            let mut meaning: Value = toml_edit::de::from_str(&text).unwrap();
            meaning["table"]["list"] = Value::Array(Vec::new());
            let blanked = blanked(&text, &lists);
            prop_assert_eq!(blanked.len(), text.len());
            prop_assert_eq!(toml_edit::de::from_str::<Value>(&blanked).unwrap(), meaning);
        }
    }
}
