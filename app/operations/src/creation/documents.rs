//! Reading and changing the sketch's documents, and snapshots.

use std::collections::BTreeMap;

use humroll_error::{Error, Result};
use humroll_replay::Replay;
use humroll_schema::nearest;
use humroll_session::{Job, Session};
use humroll_sketch::{Composition, DOCUMENT_FILE, Edit, Event, LogEntry, SketchError, Text, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Value, json};

use super::{Changed, change, conflict, rejected};
use crate::{
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([
        reads(
            "document",
            document,
            "Gives the text of one of the sketch's documents as it runs, and its version, which `compose` \
             can expect.",
        ),
        reads(
            "history",
            history,
            "Lists the versions that the sketch's documents have had in this session, and who made them. \
             Composing an old text is a rollback.",
        ),
        destroys(
            "compose",
            compose,
            "Changes the sketch's structure: its nodes, params and outputs, or any other document in its \
             folder, such as a kernel's script or a .replay file. The change is checked and evaluated \
             first, and made whole or not at all. Give one of `text`, `edits`, `rename` and `documents`. A \
             file of the user's that is replaced or deleted is first copied into replaced/, and its event \
             names the `copy`.",
        ),
        writes(
            "param",
            param,
            "Sets one of the params that sketch.toml declares. For a node's own value, the error says how \
             to change that.",
        ),
        writes(
            "snapshot",
            snapshot,
            "Saves the whole session to a file in the sketch's folder: documents, published kernels, \
             state, written notes and pins.",
        ),
        destroys("restore", restore, "Returns the whole session to a snapshot."),
    ])
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Document {
    /// From the sketch's folder. Without this, sketch.toml.
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Content {
    /// Null if there is no such file.
    text: Option<String>,
    /// A digest of the text, or "absent".
    version: String,
}

impl Content {
    fn of(text: Option<&Text>) -> Self {
        Self { text: text.map(|text| text.to_string()), version: Text::version_of(text).to_owned() }
    }
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    path: String,
    #[serde(flatten)]
    running: Content,
    /// What the file holds instead, if it has been saved by hand and `sync` has not taken that up.
    #[serde(skip_serializing_if = "Option::is_none")]
    saved: Option<Content>,
    /// The paths of all the documents from which the sketch runs.
    documents: Vec<String>,
}

fn document(arguments: Document, session: &Session, _: &Job) -> Result<Shown> {
    let version = session.current_version();
    let path = version.path(arguments.path.as_deref())?;
    let [running, saved] = version.document(&path)?;
    if running.is_none() && saved.is_none() {
        let unknown = SketchError::unknown("document", &path, nearest(&path, version.paths()));
        return Err(Error::from(unknown).with("version", Text::version_of(None)));
    }
    let saved = (saved != running).then(|| Content::of(saved.as_ref()));
    let documents = version.paths();
    Ok(Shown {
        path,
        running: Content::of(running.as_ref()),
        saved,
        documents: documents.map(str::to_owned).collect(),
    })
}

#[serde_inline_default]
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct History {
    /// One document. Without this, all.
    path: Option<String>,
    /// How many versions at most.
    #[serde_inline_default(20)]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
struct Versions {
    /// The newest first.
    versions: Vec<Earlier>,
}

#[derive(Serialize, JsonSchema)]
struct Earlier {
    path: String,
    #[serde(flatten)]
    content: Content,
    revision: u64,
    /// The producer, or a program's name.
    author: String,
    /// In RFC 3339.
    time: String,
}

fn history(arguments: History, session: &Session, _: &Job) -> Result<Versions> {
    let running = session.current_version();
    let wanted = arguments.path.map(|path| running.path(Some(&path))).transpose()?;
    let earlier = |LogEntry { path, text, revision, author, time, .. }: &LogEntry| Earlier {
        path: path.clone(),
        content: Content::of(text.as_ref()),
        revision: *revision,
        author: author.clone(),
        time: format!("{:.3}", jiff::Timestamp::try_from(*time).unwrap_or_default()),
    };
    let logged = running.log().filter(|logged| wanted.as_ref().is_none_or(|path| *path == logged.path));
    Ok(Versions { versions: logged.take(arguments.limit).map(earlier).collect() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Compose {
    /// From the sketch's folder. Without this, sketch.toml.
    path: Option<String>,
    /// The document's whole text. Null deletes its file.
    #[serde(default, deserialize_with = "null_or_text")]
    #[schemars(with = "Option<String>")]
    text: Option<Option<String>>,
    /// What exists is replaced, what is new goes after the last of its kind, and no other byte changes.
    #[schemars(length(max = 1000))]
    edits: Option<Vec<Edit>>,
    /// The document's new path.
    rename: Option<String>,
    /// Writes only if this is still the document's version. "absent" is that of one that does not exist. It is
    /// needed to change a file of the user's, from which the sketch does not run.
    expect: Option<String>,
    /// Several such changes, each with the fields above.
    #[schemars(length(min = 1, max = 256))]
    documents: Option<Vec<Composition>>,
}

fn null_or_text<'de, D: Deserializer<'de>>(given: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(given).map(Some)
}

#[derive(Serialize, JsonSchema)]
struct Composed {
    #[serde(flatten)]
    changed: Changed,
    /// That of the first document, now.
    version: String,
    /// That of each, by its path.
    versions: BTreeMap<String, String>,
}

impl Composed {
    fn of(changed: Changed, running: &Version, paths: &[&str]) -> Result<Self> {
        let mut versions = Vec::new();
        for path in paths {
            let path = running.path(Some(path))?;
            versions.push((path.clone(), Text::version_of(running.document(&path)?[0].as_ref()).to_owned()));
        }
        Ok(Self { changed, version: versions[0].1.clone(), versions: versions.into_iter().collect() })
    }
}

impl Compose {
    fn compositions(self) -> Result<Vec<Composition>> {
        let only = Composition {
            path: self.path,
            edits: self.edits,
            rename: self.rename,
            expect: self.expect,
            text: self.text.filter(|text| text.is_some() || self.documents.is_none()),
        };
        match self.documents {
            None => Ok(vec![only]),
            Some(documents) if only == Composition::default() => Ok(documents),
            _ => Err(conflict("documents", "With `documents`, give the other fields inside each of them.")),
        }
    }
}

fn compose(arguments: Compose, session: &Session, job: &Job) -> Result<Composed> {
    let compositions = arguments.compositions()?;
    let paths = Vec::from_iter(compositions.iter().map(|it| it.path.as_deref().unwrap_or(DOCUMENT_FILE)));
    for (Composition { text, .. }, path) in
        compositions.iter().zip(&paths).filter(|(_, it)| it.ends_with(".replay"))
    {
        text.iter().flatten().try_for_each(|text| Replay::read(text, false).map(drop)).map_err(|error| {
            let events = json!([Event::write_refused(path, &error.message)]);
            error.with("path", *path).with("events", events)
        })?;
    }
    change(session, job, |sketch, progress| {
        let composed = session.give_folder(sketch).and_then(|()| sketch.compose(&compositions, progress));
        let changed = Changed::of(sketch, composed.map_err(rejected(&paths))?);
        let now = compositions.iter().zip(&paths).map(|(it, &path)| it.rename.as_deref().unwrap_or(path));
        Composed::of(changed, sketch.current_version(), &Vec::from_iter(now))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Param {
    /// The param.
    name: String,
    /// A number, text, true or false.
    #[schemars(extend("type" = ["number", "string", "boolean"]))]
    value: Value,
}

#[derive(Serialize, JsonSchema)]
struct Set {
    #[serde(flatten)]
    changed: Changed,
    /// That of sketch.toml, now.
    version: String,
}

fn param(arguments: Param, session: &Session, job: &Job) -> Result<Set> {
    change(session, job, |sketch, progress| {
        let events = sketch
            .set_param(&arguments.name, &arguments.value, progress)
            .map_err(rejected(&[DOCUMENT_FILE]))?;
        Ok(Set {
            changed: Changed::of(sketch, events),
            version: sketch.current_version().version().to_owned(),
        })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    /// From the sketch's folder. Without this, the next number in snapshots/.
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    /// For `restore`.
    path: String,
    #[serde(flatten)]
    changed: Changed,
}

fn snapshot(arguments: Snapshot, session: &Session, job: &Job) -> Result<Saved> {
    change(session, job, |sketch, _| {
        let saved = session.give_folder(sketch).and_then(|()| sketch.snapshot(arguments.path.as_deref()));
        let (path, events) = saved.map_err(rejected(&[arguments.path.as_deref().unwrap_or("snapshots")]))?;
        Ok(Saved { path, changed: Changed::of(sketch, events) })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Restore {
    /// As `snapshot` gave it.
    path: String,
}

fn restore(arguments: Restore, session: &Session, job: &Job) -> Result<Changed> {
    change(session, job, |sketch, progress| {
        let events = sketch.restore(&arguments.path, progress).map_err(rejected(&[DOCUMENT_FILE]))?;
        Ok(Changed::of(sketch, events))
    })
}
