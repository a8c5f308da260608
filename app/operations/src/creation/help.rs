//! The protocol's description of itself, from the tables that the code runs on.

use humroll_error::{Error, Result};
use humroll_schema::{nearest, of_arguments, of_result};
use humroll_script::{Declaration, FUNCTIONS, Grant};
use humroll_session::{Job, Session};
use humroll_sketch::{
    Composition, DOCUMENT_FILE, Edit, Event, Param, PortType, Settings, SketchError, Version, WireNote,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::syntax;
use crate::{
    operation::{Operation, reads},
    table::{Table, TableRef},
    topic::Topic,
};

const SCRIPT: &str = "A kernel is a script in Rhai. `fn kernel()` returns its Declaration. `fn run(params)` reads \
    its input with notes() and makes its output with emit(); a note has start, length, end, midi and velocity. \
    Its state is `this`, which only `evaluate` moves on. When it replaces another version, its \
    `fn migrate(port, old)`, if it has one, gives each port's value from the old state. Functions see no variables but their own. \
    What it prints, `prepare` and `evaluate` return. Try it with `prepare`, swap it in with `publish`, and give it \
    a node with `compose`; or compose it as kernels/NAME.rhai.";

const EXAMPLE: &str = r#"fn kernel() {
    #{
        id: "demo.thirds@1",
        title: "Thirds",
        grants: ["notes.read", "notes.write", "time.read"],
        params: [#{ name: "steps", value: 2, min: -7, max: 7 }],
    }
}

fn run(params) {
    for note in notes() {
        emit(note);
        note.midi = scale_step(note.midi, params.steps);
        emit(note);
    }
}
"#;

pub(super) fn operations(table: TableRef) -> Vec<Operation> {
    Topic::Creation.with([reads(
        "help",
        move |arguments, session: &Session, _: &Job| help(table(), arguments, session),
        "Describes an operation, a kernel, a type or a script function; or the topics \"sketch.toml\", \
             \"script\" and \"replay\". Without a name, it lists them all.",
    )])
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Help {
    /// Such as "compose", "humroll.echo@1", "Note" or "scale_step".
    name: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Operation,
    Kernel,
    Function,
    Type,
    Topic,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("type" = "object"))]
enum Answer {
    One {
        #[serde(flatten)]
        entry: Entry,
        /// Other things of the same name.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        also: Vec<Entry>,
    },
    All {
        operations: Vec<String>,
        kernels: Vec<String>,
        functions: Vec<String>,
        types: Vec<String>,
        topics: Vec<String>,
    },
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    kind: Kind,
    name: String,
    /// Its `description`; and an operation's schemas, a kernel's ports and params, a function's usage and grant,
    /// a type's schema or a topic's example.
    #[serde(flatten)]
    details: Map<String, Value>,
}

/// Something that can be asked for. Its details are made only then.
type Row<'a> = (Kind, String, Box<dyn Fn() -> Value + 'a>);

fn row<'a>(kind: Kind, name: &str, details: impl Fn() -> Value + 'a) -> Row<'a> {
    (kind, name.to_owned(), Box::new(details))
}

fn of_type(name: &str, schema: fn() -> Value) -> Row<'static> {
    row(Kind::Type, name, move || json!({ "description": schema()["description"], "schema": schema() }))
}

fn variants_of(schema: &Value) -> Vec<Row<'static>> {
    let variant = |variant: &Value| {
        let details = json!({ "description": variant["description"] });
        row(Kind::Type, variant["const"].as_str().unwrap_or_default(), move || details.clone())
    };
    schema["oneOf"].as_array().into_iter().flatten().map(variant).collect()
}

fn rows<'a>(table: &'a Table, running: &'a Version) -> Vec<Row<'a>> {
    let mut rows =
        Vec::from_iter(table.of_protocol().map(|it| row(Kind::Operation, it.name(), || it.describe())));
    rows.extend(running.kernel_ids().into_iter().map(|id| {
        row(Kind::Kernel, &id.clone(), move || {
            let mut kernel = json!(running.describe_kernel(&id).ok());
            kernel["description"] = kernel["about"].clone();
            kernel
        })
    }));
    rows.extend(FUNCTIONS.iter().map(|function| row(Kind::Function, function.name, move || json!(function))));
    rows.extend([
        of_type("Note", of_arguments::<WireNote>),
        of_type("Settings", of_arguments::<Settings>),
        of_type("Edit", of_arguments::<Edit>),
        of_type("Composition", of_arguments::<Composition>),
        of_type("Declaration", of_arguments::<Declaration>),
        of_type("Param", of_arguments::<Param>),
        of_type("Grant", of_result::<Grant>),
        of_type("Port", of_result::<PortType>),
        of_type("Event", of_result::<Event>),
        of_type("Error", of_result::<Error>),
    ]);
    rows.extend(variants_of(&of_result::<PortType>()));
    for (name, description, example) in [
        (DOCUMENT_FILE, syntax::DESCRIPTION, syntax::EXAMPLE),
        ("script", SCRIPT, EXAMPLE),
        ("replay", humroll_replay::HELP, humroll_replay::EXAMPLE),
    ] {
        rows.push(row(Kind::Topic, name, move || json!({ "description": description, "example": example })));
    }
    rows
}

fn help(table: &Table, arguments: Help, session: &Session) -> Result<Answer> {
    let running = session.current_version();
    let mut rows = rows(table, &running);
    let Some(name) = arguments.name else {
        let names = |kind| Vec::from_iter(rows.iter().filter(|row| row.0 == kind).map(|row| row.1.clone()));
        let [operations, kernels, functions, types, topics] =
            [Kind::Operation, Kind::Kernel, Kind::Function, Kind::Type, Kind::Topic].map(names);
        return Ok(Answer::All { operations, kernels, functions, types, topics });
    };
    let others = table.all().filter(|it| it.topic() != Topic::Creation);
    rows.extend(others.map(|it| row(Kind::Operation, it.name(), || it.describe())));
    rows.extend(variants_of(&of_result::<Grant>()));

    // A kernel may be named without its version, the document by either half, and anything in any case.
    let is_meant = |known: &str| {
        let halves = known.split('.').filter(|_| known == DOCUMENT_FILE);
        halves.chain([known]).chain(known.split('@').next()).any(|it| it.eq_ignore_ascii_case(&name))
    };
    let mut meant = Vec::from_iter(rows.iter().filter(|row| is_meant(&row.1)));
    meant.sort_by_key(|row| row.1 != name);
    let mut entries = meant.into_iter().map(|(kind, name, details)| {
        let mut details: Map<String, Value> = serde_json::from_value(details()).unwrap_or_default();
        details.remove("name");
        Entry { kind: *kind, name: name.clone(), details }
    });
    let unknown =
        || SketchError::unknown("help on", &name, nearest(&name, rows.iter().map(|row| row.1.as_str())));
    Ok(Answer::One { entry: entries.next().ok_or_else(unknown)?, also: entries.collect() })
}
