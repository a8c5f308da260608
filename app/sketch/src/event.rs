//! What a change did, or why it did not.

use humroll_error::ErrorCode;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{DOCUMENT_FILE, SketchError, journal::FileChange, library::Library, paths, replaced::Replaced};

/// One thing that happened in a change.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Event {
    kind: EventKind,
    /// The document.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    /// Its path before it was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    /// Where the user's text that it held has been copied to, from the sketch's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    copy: Option<String>,
    /// Its version now.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    /// The kernel's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel: Option<String>,
    /// Its generation now.
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<u64>,
    /// The cause and the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EventKind {
    /// A document that was saved by hand is being checked.
    Preparing,
    /// A kernel or a document is running.
    Published,
    /// A kernel or a document failed its check, and the old one runs on.
    Rejected,
    /// A kernel is gone.
    Retired,
    /// The graph of a new sketch.toml is running.
    SceneLoaded,
    /// The graph stays as it was.
    SceneRejected,
    /// A file was saved.
    Wrote,
    /// A file was deleted.
    Removed,
    /// A file has another name.
    Renamed,
    /// No file was touched: the path, the version or the disk forbade it.
    WriteRefused,
}

impl Event {
    fn new(kind: EventKind, path: Option<&str>) -> Self {
        Self {
            kind,
            path: path.map(str::to_owned),
            from: None,
            copy: None,
            version: None,
            kernel: None,
            generation: None,
            message: None,
        }
    }

    /// A document that was saved by hand is being checked.
    pub fn preparing(path: &str) -> Self {
        Self::new(EventKind::Preparing, Some(path))
    }

    /// A document was not written, for the reason in `message`.
    pub fn write_refused(path: &str, message: &str) -> Self {
        Self { message: Some(message.to_owned()), ..Self::new(EventKind::WriteRefused, Some(path)) }
    }

    pub(crate) fn of_write(FileChange { path, new, .. }: &FileChange) -> Self {
        let kind = if new.is_some() { EventKind::Wrote } else { EventKind::Removed };
        Self { version: new.as_ref().map(|text| text.version().to_owned()), ..Self::new(kind, Some(path)) }
    }

    /// Tells a removal and a write as the one renaming that they were.
    pub(crate) fn as_renaming(events: &mut Vec<Self>, from: &str, to: &str) {
        let is = |event: &Self, kind, path| event.kind == kind && event.path.as_deref() == Some(path);
        events.retain(|event| !is(event, EventKind::Removed, from));
        for event in events.iter_mut().filter(|event| is(event, EventKind::Wrote, to)) {
            event.kind = EventKind::Renamed;
            event.from = Some(from.to_owned());
        }
    }

    /// Tells with each write or removal where the text that was there is now.
    pub(crate) fn name_copies(events: &mut [Self], copies: Vec<Replaced>) {
        for Replaced { path, copy } in copies {
            let is_its_write = |event: &&mut Self| {
                [EventKind::Wrote, EventKind::Removed].contains(&event.kind)
                    && event.path.as_ref() == Some(&path)
            };
            if let Some(event) = events.iter_mut().find(is_its_write) {
                event.copy = Some(copy);
            }
        }
    }

    pub(crate) fn of_kernels(old: &Library, new: &Library) -> Vec<Self> {
        let of = |kind, id: &str| Self { kernel: Some(id.to_owned()), ..Self::new(kind, None) };
        let gone = old.user_ids().into_iter().filter(|id| new.generation(id) == 0);
        let changed = new.user_ids().into_iter().filter(|id| new.generation(id) != old.generation(id));
        let published = |id| Self {
            path: new.path_of(id).map(str::to_owned),
            generation: Some(new.generation(id)),
            ..of(EventKind::Published, id)
        };
        gone.map(|id| of(EventKind::Retired, id)).chain(changed.map(published)).collect()
    }

    pub(crate) fn retired(kernel: &str) -> Self {
        Self { kernel: Some(kernel.to_owned()), ..Self::new(EventKind::Retired, None) }
    }

    pub(crate) fn of_scene(version: &str) -> [Self; 2] {
        let of = |kind| Self { version: Some(version.to_owned()), ..Self::new(kind, Some(DOCUMENT_FILE)) };
        [of(EventKind::Published), of(EventKind::SceneLoaded)]
    }

    /// The events of a change to `paths`, or without any to a kernel, that has failed.
    pub fn of_failure(error: &SketchError, paths: &[&str]) -> Vec<Self> {
        let fields = error.fields();
        let field = |name| fields.get(name).and_then(|value| value.as_str()).map(str::to_owned);
        let of = |kind, path| Self { message: Some(error.to_string()), ..Self::new(kind, path) };
        if paths.is_empty() {
            return vec![Self { kernel: field("kernel"), ..of(EventKind::Rejected, None) }];
        }
        let is_refused = [ErrorCode::BadPath, ErrorCode::Stale, ErrorCode::ChangedOutside, ErrorCode::Io]
            .contains(&error.code());
        let kind = |path| {
            if is_refused || !paths::is_source(path) { EventKind::WriteRefused } else { EventKind::Rejected }
        };
        let scene = paths.iter().filter(|&&path| !is_refused && path == DOCUMENT_FILE);
        let each = paths.iter().map(|&path| of(kind(path), Some(path)));
        each.chain(scene.map(|&path| Self::new(EventKind::SceneRejected, Some(path)))).collect()
    }
}
