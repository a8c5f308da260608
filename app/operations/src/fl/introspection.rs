//! What the running FL offers to scripts.

use humroll_error::{Error, Result};
use humroll_fl::transaction::Transaction;
use humroll_link::call;

use super::{connection::MODULES, values::Name};
use crate::{
    declare::{arguments, results},
    operation::{Operation, reads},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Fl.with([reads(
        "fl_introspect",
        introspect,
        "Names the scripting functions that this FL Studio has, with its versions. They cannot be called from here.",
    )
    .flmcp("meta.introspect")])
}

arguments! {
    struct Filter {
        /// Only this module, such as mixer.
        module: Option<Name>,
        /// Only names that contain this, in any case.
        search: Option<Name>,
        /// Also gives the first line of each function's documentation.
        #[serde(default)]
        include_docs: bool,
    }
}

results! {
    struct Function {
        /// With its module, as in mixer.getTrackPeaks.
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        doc: Option<String>,
    }

    struct Api {
        fl_version: String,
        api_version: u32,
        python_version: String,
        functions: Vec<Function>,
    }
}

fn introspect(fl: &mut Transaction<'_>, Filter { module, search, include_docs }: Filter) -> Result<Api> {
    let wanted = module.unwrap_or_default().0.trim().to_lowercase();
    let modules = Vec::from_iter(MODULES.into_iter().filter(|module| wanted.is_empty() || *module == wanted));
    if modules.is_empty() {
        let message = format!("There is no module {wanted:?}. Use {}.", MODULES.join(", "));
        return Err(Error::bad_argument("module", message).with("valid", MODULES));
    }
    let part = search.unwrap_or_default().0.to_lowercase();
    let mut functions = Vec::new();
    for module in modules {
        let listed: Vec<(String, String)> = fl.read_one(call!("humroll.list_functions", module))?;
        let function =
            |(name, doc)| Function { name: format!("{module}.{name}"), doc: include_docs.then_some(doc) };
        functions
            .extend(listed.into_iter().map(function).filter(|it| it.name.to_lowercase().contains(&part)));
    }
    let hello = fl.hello()?;
    let python_version = fl.read_one(call!("humroll.python_version"))?;
    Ok(Api { fl_version: hello.fl_version, api_version: hello.api, python_version, functions })
}
