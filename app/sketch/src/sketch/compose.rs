//! Changing documents as a program asks: by their text, all or none, and only from the version expected.

use std::sync::Arc;

use humroll_error::ErrorCode;
use humroll_schema::nearest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::Sketch;
use crate::{
    DOCUMENT_FILE, Edit, Event, Progress, Text, Version,
    composed::ComposedRecord,
    edit::{Section, present, to_toml},
    editor::apply_edits,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    graph::{Node, from_toml},
    journal::FileChange,
    kernels::{Edits, Kernel},
    paths, replaced,
};

/// A fix mends at most this many mistakes.
const MOST_REPAIRS: usize = 4;

/// What one document is to become. Give one of `text`, `edits` and `rename`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Composition {
    /// The document, from the sketch's folder. Without this, sketch.toml.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Its whole text. Null deletes the file.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub text: Option<Option<String>>,
    /// Made in order. What exists is replaced, what is new goes after the last of its kind, and no other byte
    /// changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub edits: Option<Vec<Edit>>,
    /// Its new path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rename: Option<String>,
    /// The version that it must still have, or "absent" if it must be new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<String>,
}

fn bad(message: String, field: &str) -> SketchError {
    SketchError::refused(ErrorCode::BadArguments, message).with("field", field)
}

impl Sketch {
    /// Changes documents, all or none.
    pub fn compose(
        &mut self,
        compositions: &[Composition],
        progress: Progress<'_>,
    ) -> Result<Vec<Event>, SketchError> {
        let planned = self.running.plan(compositions, progress);
        let (next, writes) = planned.map_err(|error| self.running.with_fix(error, compositions, progress))?;
        let overwritten = writes.iter().filter(|write| !self.running.keeps_text(&write.path, compositions));
        let copies =
            self.folder.as_ref().map(|folder| replaced::copy_aside(folder, overwritten)).transpose()?;
        self.record_as_composed(compositions, &writes)?;
        let mut events = self.commit(next, writes, None)?;
        Event::name_copies(&mut events, copies.unwrap_or_default());
        for Composition { path, rename, .. } in compositions.iter().filter(|it| it.rename.is_some()) {
            let [from, to] = [path, rename].map(|path| self.running.path(path.as_deref()));
            Event::as_renaming(&mut events, &from?, &to?);
        }
        Ok(events)
    }

    /// A text is a program's if it was given whole, or made from one that was.
    fn record_as_composed(&self, compositions: &[Composition], writes: &[FileChange]) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let composed = ComposedRecord::in_folder(folder.path());
        let is_given =
            |text: &Text| compositions.iter().flat_map(|it| it.text.iter().flatten()).any(|it| *it == **text);
        let is_composed = |FileChange { old, new, .. }: &&FileChange| {
            let was_composed = old.as_ref().is_some_and(|old| composed.has(old));
            new != old && new.as_ref().is_some_and(|new| was_composed || is_given(new))
        };
        let programs = Vec::from_iter(writes.iter().filter(is_composed));
        if programs.is_empty() {
            return Ok(());
        }
        folder.check_writable()?;
        composed.add(folder.path(), &programs)
    }

    /// Sets a declared param. Only the nodes that name it are checked again.
    pub fn set_param(
        &mut self,
        name: &str,
        value: &Value,
        progress: Progress<'_>,
    ) -> Result<Vec<Event>, SketchError> {
        let graph = self.running.graph();
        let mut next = self.draft();
        let written = to_toml(value).map_err(|cause| {
            bad(
                format!("The value cannot be written in TOML: {cause}. Give a number, text, true or false."),
                "value",
            )
        })?;
        if !graph.params.contains_key(name) {
            return Err(self.running.no_such_param(name, value, progress));
        }
        let edits = [Section::Params.edit(name, Some("value"), Some(written.to_string()))];
        let changed = graph.with_param(name, value).map_err(|error| {
            let fixed = self.running.with_fix(error, &[Composition::of(&edits)], progress);
            let member = fixed.fields().get("field").cloned();
            fixed.with("member", member).with("field", "value")
        })?;
        next.documents.set(DOCUMENT_FILE, Some(apply_edits(next.documents.sketch(), &edits)?.into()));
        next.run(&Arc::new(changed), EvalOptions::strict(progress))?;
        self.commit(next, Vec::new(), None)
    }
}

impl Composition {
    pub(crate) fn of(edits: &[Edit]) -> Self {
        Self { edits: Some(edits.to_vec()), ..Self::default() }
    }

    /// The same, with the mistake that `error` names mended.
    fn repaired(&self, error: &SketchError) -> Option<Self> {
        let mut repaired = self.clone();
        let repair = error.repair();
        let failed_edit = error.fields().get("edit").and_then(Value::as_u64);
        match (&mut repaired.edits, failed_edit) {
            (Some(edits), Some(index)) => {
                let failed = edits.get_mut(index as usize)?;
                *failed = repair.first().cloned().or_else(|| failed.quoted())?;
            }
            _ if repair.is_empty() => return None,
            (Some(edits), None) => edits.extend_from_slice(repair),
            (None, _) => repaired.text = Some(Some(apply_edits(self.text.as_ref()?.as_ref()?, repair).ok()?)),
        }
        Some(repaired)
    }
}

impl Version {
    /// What it would become, and what would be written.
    fn plan(&self, compositions: &[Composition], progress: Progress<'_>) -> Result<(Self, Vec<FileChange>)> {
        let mut writes = Vec::<FileChange>::new();
        let mut documents = self.documents.clone();
        for composition in compositions {
            for write in self.writes_for(composition)? {
                // Where case does not count, two spellings are one file.
                if writes.iter().any(|other| other.path.to_lowercase() == write.path.to_lowercase()) {
                    return Err(bad(
                        format!("{} is named twice. Give each document once.", write.path),
                        "documents",
                    ));
                }
                if paths::is_source(&write.path) {
                    documents.set(&write.path, write.new.clone());
                } else if self.folder.is_none() {
                    let message = format!("This sketch is not saved, so it has no place for {}.", write.path);
                    return Err(SketchError::refused(ErrorCode::BadPath, message));
                }
                writes.push(write);
            }
        }
        let mut next = self.clone();
        if documents != self.documents {
            next.load_edited(documents)?;
            next.rebuild(EvalOptions::strict(progress))?;
        }
        Ok((next, writes))
    }

    fn writes_for(
        &self,
        Composition { path, text, edits, rename, expect }: &Composition,
    ) -> Result<Vec<FileChange>> {
        let path = self.path(path.as_deref())?;
        let [running, old] = self.document(&path)?;
        let current = old.as_ref().or(running.as_ref());
        let version = Text::version_of(current);
        match expect {
            Some(expected) if expected != version => {
                let message =
                    format!("{path} is at version {version} now. Read it again, and redo your change.");
                let stale = SketchError::refused(ErrorCode::Stale, message)
                    .with("path", &path)
                    .with("version", version);
                return Err(stale.with("text", current.map(|text| &**text)));
            }
            None if current != running.as_ref() => {
                let message =
                    format!("{path} has been saved by hand. Call `sync`, or give its version as `expect`.");
                return Err(SketchError::refused(ErrorCode::ChangedOutside, message)
                    .with("path", &path)
                    .with("version", version));
            }
            _ => {}
        }
        let existing = || {
            current
                .cloned()
                .ok_or_else(|| SketchError::unknown("document", &path, nearest(&path, self.paths())))
        };
        let mut writes = Vec::new();
        let new = match (text, edits, rename) {
            (Some(Some(text)), None, None) => Some(Text::from(text.clone())),
            (None | Some(None), Some(edits), None) if path.ends_with(".toml") => {
                let text = existing()?;
                from_toml::<IgnoredAny>(&text, &path)?;
                Some(apply_edits(&text, edits)?.into())
            }
            (None | Some(None), Some(_), None) => {
                return Err(bad(format!("{path} has no nodes to edit. Give its whole `text`."), "edits"));
            }
            (None | Some(None), None, Some(target)) => {
                let target = self.path(Some(target))?;
                if self.document(&target)? != [None, None] {
                    return Err(SketchError::refused(
                        ErrorCode::BadPath,
                        format!("{target} exists. Choose another name."),
                    ));
                }
                writes.push(FileChange { path: target, old: None, new: Some(existing()?) });
                None
            }
            (Some(None), None, None) => existing().map(|_| None)?,
            _ => {
                let error =
                    bad("A document takes exactly one of `text`, `edits` and `rename`.".to_owned(), "text");
                return Err(error.with("fields", ["path", "text", "edits", "rename", "expect"]));
            }
        };
        if path == DOCUMENT_FILE && new.is_none() {
            return Err(bad(format!("A sketch needs its {DOCUMENT_FILE}. Give it a text."), "text"));
        }
        let is_users =
            |old: &Text| self.folder().is_some_and(|folder| !ComposedRecord::in_folder(folder).has(old));
        let is_unasked = !paths::is_source(&path) && expect.is_none() && rename.is_none() && new != old;
        if is_unasked && old.as_ref().is_some_and(is_users) {
            let message = format!(
                "{path} is the user's own file. Choose another name, or to change it, give its version as `expect`."
            );
            return Err(SketchError::refused(ErrorCode::ChangedOutside, message)
                .with("path", &path)
                .with("version", version));
        }
        writes.push(FileChange { path, old, new });
        Ok(writes)
    }

    /// Whether the text at `path` lives on: under a new name, or as the sketch with some edits, like the window's.
    fn keeps_text(&self, path: &str, compositions: &[Composition]) -> bool {
        let mut named =
            compositions.iter().filter(|it| self.path(it.path.as_deref()).is_ok_and(|it| it == path));
        let are_harmless = |edits: &Vec<Edit>| !edits.iter().any(|edit| self.replaces_hand_edits(edit));
        named.any(|it| {
            it.rename.is_some() || (path == DOCUMENT_FILE && it.edits.as_ref().is_some_and(are_harmless))
        })
    }

    /// Whether `edit` replaces or deletes notes that were drawn or corrected by hand.
    fn replaces_hand_edits(&self, edit: &Edit) -> bool {
        let Some((Section::Nodes, node, member)) = edit.target() else { return false };
        let node = self.graph().nodes.get(node).filter(|node| node.kernel.id() == Edits::ID);
        let is_lost = |list: &&str| member.is_none_or(|member| member == *list);
        node.is_some_and(|node| {
            Edits::LISTS.into_iter().filter(is_lost).any(|list| node.members.contains_key(list))
        })
    }

    /// Adds `fix` to the error of `compositions`, if they can be repaired so that they succeed.
    fn with_fix(
        &self,
        error: SketchError,
        compositions: &[Composition],
        progress: Progress<'_>,
    ) -> SketchError {
        let mut compositions = compositions.to_vec();
        let mut later_error = None;
        let is_sketch =
            |it: &Composition| self.path(it.path.as_deref()).is_ok_and(|path| path == DOCUMENT_FILE);
        let sketch_index = compositions.iter().position(is_sketch).unwrap_or_else(|| {
            compositions.push(Composition::of(&[]));
            compositions.len() - 1
        });
        for _ in 0..MOST_REPAIRS {
            let Some(repaired) = compositions[sketch_index].repaired(later_error.as_ref().unwrap_or(&error))
            else {
                break;
            };
            compositions[sketch_index] = repaired;
            later_error = self.plan(&compositions, progress).err();
            if later_error.is_none() {
                return error.with("fix", as_fields(&compositions));
            }
        }
        error
    }

    /// The same, for the error of documents that were saved by hand.
    pub(super) fn with_fix_for_saved(
        &self,
        error: SketchError,
        saved: &[FileChange],
        progress: Progress<'_>,
    ) -> SketchError {
        let composition = |FileChange { path, new, .. }: &FileChange| Composition {
            path: Some(path.clone()),
            text: Some(new.as_ref().map(|text| text.to_string())),
            expect: Some(Text::version_of(new.as_ref().or(self.documents.get(path))).to_owned()),
            ..Composition::default()
        };
        self.with_fix(error, &Vec::from_iter(saved.iter().map(composition)), progress)
    }

    /// Adds `composition` to an error as its `fix`, if it would succeed.
    pub(crate) fn with_fix_if_valid(
        &self,
        composition: Composition,
        error: SketchError,
        progress: Progress<'_>,
    ) -> SketchError {
        let compositions = [composition];
        if self.plan(&compositions, progress).is_ok() {
            error.with("fix", as_fields(&compositions))
        } else {
            error
        }
    }

    /// `name` may be a node's own setting, as `member` or `node.member`.
    fn no_such_param(&self, name: &str, value: &Value, progress: Progress<'_>) -> SketchError {
        let graph = self.graph();
        let similar = nearest(name, graph.params.keys().map(String::as_str));
        let (owner, member) =
            name.rsplit_once('.').map_or((None, name), |(node, member)| (Some(node), member));
        let has_it = |node: &&Arc<Node>| {
            owner.is_none_or(|owner| node.name == owner) && node.configured.settings().get(member).is_some()
        };
        let owners = Vec::from_iter(graph.nodes.values().filter(has_it));
        let Some(node) = owners.first() else { return SketchError::unknown("param", name, similar) };
        let (remedy, edit) = match node.params.get(member) {
            Some(param) => (
                format!("It follows the param {param:?}; set that"),
                Section::Params.set(param, "value", value),
            ),
            None => (
                format!(
                    "Change it with `compose`, or declare a param and write {member} = {{ param = \"NAME\" }}"
                ),
                Section::Nodes.set(&node.name, member, value),
            ),
        };
        let message =
            format!("{member} is a value of the node {:?}, not a declared param. {remedy}.", node.name);
        let nodes = Vec::from_iter(owners.iter().map(|node| &node.name));
        let error = SketchError::refused(ErrorCode::UnknownName, message)
            .with("node", &node.name)
            .with("nodes", nodes);
        let error = error.with("member", member).with("similar", similar);
        if owners.len() == 1 {
            self.with_fix_if_valid(Composition::of(&[edit]), error, progress)
        } else {
            error
        }
    }
}

fn as_fields(compositions: &[Composition]) -> Value {
    if let [only] = compositions { json!(only) } else { json!({ "documents": compositions }) }
}
