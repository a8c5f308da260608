//! A node whose script is missing or has a mistake, in a sketch that is to open all the same.

use humroll_error::ErrorCode;
use humroll_script::Script;
use serde_json::{Map, Value};

use super::node::{DeclaredNode, Node, Scope};
use crate::{SketchError, Trouble, kernels::AnyKernel};

const USUAL_INPUT: &str = "notes";

impl Node {
    /// The node, running `last` in place of its script, or else passing its notes through. `error` is why it
    /// cannot run as declared.
    pub(super) fn with_fallback(
        name: String,
        mut declared: DeclaredNode,
        last: Option<&Script>,
        error: &SketchError,
        scope: &Scope<'_>,
    ) -> Option<Self> {
        let is_found = scope.library.find(&declared.kernel).is_some();
        let (code, cause) = if is_found || scope.library.fault_behind(&declared.kernel).is_some() {
            (error.code(), format!("{error} Correct the script, and open the sketch again."))
        } else {
            let id = &declared.kernel;
            (
                ErrorCode::ScriptMissing,
                format!("The script of {id} is missing. Put it in kernels/, and open the sketch again."),
            )
        };
        let (script, meanwhile) = match last {
            Some(last) => (last.clone(), "runs the last version that worked"),
            // Nothing shows that the script has changed, so the mistake is the document's.
            None if is_found => return None,
            None => (pass_through_script(&mut declared, scope)?, "leaves the notes as they are"),
        };
        let message = format!("{cause} Until then, the step {name:?} {meanwhile}.");
        let node = Self::checked(name, declared, Some(AnyKernel::Scripted(script)), scope).ok()?;
        Some(Self { trouble: Some(Trouble { code, message }), ..node })
    }
}

/// A script with the node's kernel id and first input. Its other members mean nothing to that, and are dropped.
fn pass_through_script(declared: &mut DeclaredNode, scope: &Scope<'_>) -> Option<Script> {
    let is_wire =
        |(_, value): &(&String, &Value)| value.as_str().is_some_and(|node| scope.nodes.contains(node));
    let input = declared.members.iter().filter(is_wire).min_by_key(|(member, _)| *member != USUAL_INPUT);
    declared.members = Map::from_iter(input.map(|(member, node)| (member.clone(), node.clone())));
    let inputs: String = declared.members.keys().map(|port| format!("#{{ name: {port:?} }}")).collect();
    let id = &declared.kernel;
    let source = format!(
        "fn kernel() {{ #{{ id: {id:?}, grants: [\"notes.read\"], inputs: [{inputs}] }} }}\nfn run(params) {{}}\n"
    );
    Script::compile(&source).ok()
}
