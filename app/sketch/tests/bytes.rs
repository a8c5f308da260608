//! `compose` changes only the bytes named, in documents as people write them.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::ops::{ControlFlow, Range};

use humroll_sketch::{DOCUMENT_FILE, Models, Sketch};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

const NAMES: [&str; 5] = ["a", "a-1", "lead vox", "b.c", "бас"];
const REMARKS: [&str; 4] = ["", " # bpm = 1", "\t#[nodes.a]", "  # ü \" '"];
const BETWEEN: [&str; 4] = ["", "\n", "\n# [nodes.a]\n", "\n\n  # kernel = \"x\"\n\n"];
const TEMPI: [&str; 4] = ["90", "+1_00", "0x7F", "140.50"];
const KEYS: [&str; 3] = ["'off'", "\"F minor\"", "\"\"\"\nauto\"\"\""];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Tables,
    Inline,
    Dotted,
}

/// A document, with the places of its nodes and of their values.
#[derive(Clone, Debug, Default)]
struct Page {
    text: String,
    newline: &'static str,
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    name: &'static str,
    lines: Range<usize>,
    bpm: Range<usize>,
    key: Range<usize>,
}

impl Page {
    fn add(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text += text.replace('\n', self.newline).as_str();
        start..self.text.len()
    }

    fn add_node(&mut self, name: &'static str, style: Style, habits: &[Index; 6]) {
        let [indent, equals] =
            [(0, ["", "  ", "\t"]), (1, ["=", " = ", "   =\t"])].map(|(at, it)| *habits[at].get(&it));
        let remark = habits[2].get(&REMARKS);
        let quoted = format!("\"{name}\"");
        let (open, between, close) = match style {
            Style::Tables => {
                (format!("[ nodes . {quoted} ]{remark}\n{indent}"), format!("{remark}\n{indent}"), "")
            }
            Style::Inline => (format!("{quoted}{equals}{{"), ", ".to_owned(), " }"),
            Style::Dotted => (format!("{quoted}."), format!("{remark}\n{indent}{quoted}."), ""),
        };
        let start = self.add(&format!("{indent}{open}bpm{equals}")).start;
        let bpm = self.add(TEMPI[habits[3].index(TEMPI.len())]);
        self.add(&format!("{between}'kernel'{equals}'input@1'{between}key{equals}"));
        let key = self.add(KEYS[habits[4].index(KEYS.len())]);
        let end = self.add(&format!("{close}{remark}")).end;
        self.nodes.push(Node { name, lines: start..end, bpm, key });
    }
}

fn page() -> impl Strategy<Value = Page> {
    let style = prop::sample::select(vec![Style::Tables, Style::Inline, Style::Dotted]);
    (style, any::<[bool; 4]>(), prop::collection::vec(any::<[Index; 6]>(), 1..=NAMES.len())).prop_map(
        |(style, [windows, marked, more, unended], habits)| {
            let mut page = Page { newline: if windows { "\r\n" } else { "\n" }, ..Page::default() };
            page.add(if marked { "\u{feff}format = 1" } else { "# Mine.\nformat=1 # one" });
            page.add(if style == Style::Tables { "" } else { "\n[nodes]" });
            for (name, habits) in NAMES.into_iter().zip(&habits) {
                page.add(&format!("\n{}", habits[5].get(&BETWEEN)));
                page.add_node(name, style, habits);
            }
            page.add(if more {
                "\n\n# The knob.\n[params.a]\nvalue = '''\n[nodes.a]\nbpm = 1'''"
            } else {
                ""
            });
            page.add(if unended { "" } else { "\n" });
            page
        },
    )
}

fn composed(text: &str, edits: &[Value]) -> String {
    let mut sketch = Sketch::in_memory(&Models::only_in("nowhere".as_ref()));
    for change in [json!({ "text": text }), json!({ "edits": edits })] {
        sketch
            .compose(&[serde_json::from_value(change).unwrap()], &mut |_| ControlFlow::Continue(()))
            .unwrap();
    }
    sketch.current_version().document(DOCUMENT_FILE).unwrap()[0].as_deref().unwrap().to_owned()
}

/// What stands in `new` where `place` was in `old`, if all else is the same.
fn in_place_of<'a>(old: &str, place: Range<usize>, new: &'a str) -> Option<&'a str> {
    new.strip_prefix(&old[..place.start])?.strip_suffix(&old[place.end..])
}

/// Whether `long` is `short` with one piece put in, somewhere `within` it.
fn has_one_insertion(short: &str, within: Range<usize>, long: &str) -> bool {
    let mut places = (within.start..=within.end).filter(|&at| short.is_char_boundary(at));
    places.any(|at| in_place_of(short, at..at, long).is_some())
}

fn meaning(text: &str) -> Value {
    toml_edit::de::from_str(text).unwrap()
}

proptest! {
    #[test]
    fn values_are_replaced_and_nothing_else(page in page(), which: Index, tempo: Index, key: Index) {
        let node = which.get(&page.nodes);
        let tempo = tempo.get(&TEMPI);
        let key = key.get(&KEYS);
        let edits = [("bpm", tempo), ("key", key)].map(|(member, text)| json!({ "node": node.name, "member": member, "text": text }));
        let mut expected = page.text.clone();
        expected.replace_range(node.key.clone(), &key.replace('\n', page.newline));
        expected.replace_range(node.bpm.clone(), tempo);
        prop_assert_eq!(composed(&page.text, &edits), expected);
    }

    #[test]
    fn a_new_member_follows_the_last_of_its_node(page in page(), which: Index) {
        let node = which.get(&page.nodes);
        let edit = |text: Value| [json!({ "node": node.name, "member": "meter", "text": text })];
        let new = composed(&page.text, &edit("'3/4'".into()));
        let mut expected = meaning(&page.text);
        expected["nodes"][node.name]["meter"] = "3/4".into();
        prop_assert_eq!(meaning(&new), expected);
        prop_assert!(has_one_insertion(&page.text, node.key.end..node.lines.end, &new), "{new}");
        prop_assert_eq!(composed(&new, &edit(Value::Null)), page.text);
    }

    #[test]
    fn a_new_node_follows_the_last_node(page in page()) {
        let edit = |text: Value| [json!({ "node": "new \"one\"", "text": text })];
        let new = composed(&page.text, &edit("kernel = 'input@1'".into()));
        let mut expected = meaning(&page.text);
        expected["nodes"]["new \"one\""] = json!({ "kernel": "input@1" });
        let end = page.nodes.last().unwrap().lines.end;
        prop_assert_eq!(meaning(&new), expected);
        prop_assert!(in_place_of(&page.text, end..end, &new).is_some(), "{new}");
        prop_assert_eq!(composed(&new, &edit(Value::Null)), page.text);
    }

    #[test]
    fn a_node_is_replaced_within_its_own_lines(page in page(), which: Index) {
        let node = which.get(&page.nodes);
        let edit = [json!({ "node": node.name, "text": "kernel = 'input@1' # new\nmeter = '6/8'" })];
        let new = composed(&page.text, &edit);
        let mut expected = meaning(&page.text);
        expected["nodes"][node.name] = json!({ "kernel": "input@1", "meter": "6/8" });
        prop_assert_eq!(meaning(&new), expected);
        let lines = in_place_of(&page.text, node.lines.clone(), &new).unwrap();
        prop_assert_eq!(lines.matches('\n').count(), lines.matches(page.newline).count());
    }

    #[test]
    fn a_deleted_node_takes_only_its_lines_and_the_blank_one_before(page in page(), which: Index) {
        let node = which.get(&page.nodes);
        let new = composed(&page.text, &[json!({ "node": node.name, "text": null })]);
        let gone = |breaks: usize| node.lines.start.saturating_sub(breaks * page.newline.len())..node.lines.end;
        let is_blank = |gone: &Range<usize>| page.text.get(gone.start..node.lines.start).is_some_and(|it| it.trim().is_empty());
        let mut candidates = [gone(1), gone(2)].into_iter().filter(is_blank);
        prop_assert!(candidates.any(|gone| in_place_of(&page.text, gone, &new) == Some("")), "{new}");
    }

    #[test]
    fn a_deleted_member_is_cut_from_its_node_alone(page in page(), which: Index, is_first: bool) {
        let (node, member) = (which.get(&page.nodes), if is_first { "bpm" } else { "key" });
        let new = composed(&page.text, &[json!({ "node": node.name, "member": member, "text": null })]);
        let mut expected = meaning(&page.text);
        expected["nodes"][node.name].as_object_mut().unwrap().remove(member);
        prop_assert_eq!(meaning(&new), expected);
        prop_assert!(in_place_of(&page.text, node.lines.clone(), &new).is_some(), "{new}");
        prop_assert!(has_one_insertion(&new, 0..new.len(), &page.text), "{new}");
    }
}
