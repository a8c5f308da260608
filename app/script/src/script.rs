//! A compiled script, and the three functions that humroll calls in it.

use std::sync::{Arc, LazyLock};

use rhai::{AST, ASTNode, CallFnOptions, Dynamic, Expr, FuncArgs, Scope, Stmt};
use serde_json::Value;

use crate::{
    Declaration, FUNCTIONS, MeteredAllocator, Ran, SHIPPED, ScriptError, Stage, State,
    budget::{Budget, within},
    engine::ENGINE,
    note::ScriptNote,
    stage,
    state::{from_script, to_script},
    type_name,
};

const LONGEST_SOURCE: usize = 256 << 10;

/// A kernel's script. Clones share it.
#[derive(Clone, Debug)]
pub struct Script(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    source: String,
    ast: AST,
    declaration: Declaration,
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.source() == other.source()
    }
}

impl Script {
    /// Checks its syntax, its declaration, and that it calls nothing for which it lacks the grant.
    pub fn compile(source: &str) -> Result<Self, ScriptError> {
        if source.len() > LONGEST_SOURCE {
            return Err(ScriptError::mistake("it is longer than the limit of 256 KiB"));
        }
        if !MeteredAllocator::is_installed() && !SHIPPED.contains(&source) {
            return Err(ScriptError::mistake(
                "this program cannot limit a script's memory; it must install `humroll_script::MeteredAllocator`",
            ));
        }
        // Not at a script's expense.
        LazyLock::force(&ENGINE);
        let source = source.to_owned();
        within(Budget::for_notes(0), &mut || false, move || {
            let ast = ENGINE.compile(source.trim_start_matches('\u{feff}'))?;
            check_outline(&ast)?;
            let declared = from_script(&call(&ast, "kernel", &mut Dynamic::default(), ())?)?;
            let in_kernel = |cause| ScriptError::mistake(format!("in what `kernel` returns, {cause}"));
            let declaration = Declaration::read(&declared).map_err(in_kernel)?;
            check_grants(&ast, &declaration)?;
            Ok(Self(Arc::new(Compiled { source, ast, declaration })))
        })
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// What it says of itself.
    pub fn declaration(&self) -> &Declaration {
        &self.0.declaration
    }

    /// Calls its `run`. `is_cancelled` is asked now and then.
    pub fn run(&self, stage: Stage, is_cancelled: &mut dyn FnMut() -> bool) -> Result<Ran, ScriptError> {
        self.run_within(Budget::for_notes(stage.inputs.iter().map(Vec::len).sum()), stage, is_cancelled)
    }

    pub(crate) fn run_within(
        &self,
        budget: Budget,
        mut stage: Stage,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<Ran, ScriptError> {
        let script = self.clone();
        within(budget, is_cancelled, move || {
            let [params, mut state] =
                [&mut stage.params, &mut stage.state].map(|map| to_script(std::mem::take(map).into()));
            stage::begin(script.declaration(), stage);
            let returned = call(&script.0.ast, "run", &mut state, (params,));
            let ran = stage::end();
            let returned = returned.map_err(|error| ScriptError { printed: ran.printed.clone(), ..error })?;
            if (returned.is_array() || returned.is::<ScriptNote>()) && !script.source().contains("emit") {
                return Err(ScriptError::failure("what `run` returns is not its output; pass it to `emit`"));
            }
            let Value::Object(state) = from_script(&state)? else {
                return Err(ScriptError::failure("`this` must stay a map"));
            };
            Ok(Ran { state: script.checked_state(state)?, ..ran })
        })
    }

    /// `state`, if it has exactly the declared ports, in their types.
    pub fn checked_state(&self, state: State) -> Result<State, ScriptError> {
        let ports = &self.declaration().state;
        if let Some(port) = state.keys().find(|&port| !ports.contains_key(port)) {
            return Err(ScriptError::failure(format!("`this.{port}` is not declared; add it to `state`")));
        }
        let checked =
            |port: &String| Ok((port.clone(), self.fit(port, state.get(port).unwrap_or_default())?));
        ports.keys().map(checked).collect()
    }

    fn fit(&self, port: &str, value: &Value) -> Result<Value, ScriptError> {
        self.declaration().accept_state(port, value).ok_or_else(|| {
            let given = if value.is_null() { "()" } else { type_name(value) };
            let wanted = type_name(&self.declaration().state[port]);
            ScriptError::failure(format!("the state {port:?} holds {wanted}, not {given}"))
        })
    }

    /// The value of one of its state ports, given the state of the version that it replaces. That is what its
    /// `migrate` returns or, if it has none or that returns nothing, the port's old value or else its start.
    pub fn migrate(&self, port: &str, old: &State) -> Result<Value, ScriptError> {
        let (ast, start) = (&self.0.ast, self.declaration().state.get(port).unwrap_or_default());
        let mut new = Value::Null;
        if defines(ast, "migrate", 2) {
            let (script, port, old) = (self.clone(), port.to_owned(), old.clone());
            new = within(Budget::for_notes(0), &mut || false, move || {
                let arguments = (port, to_script(old.into()));
                from_script(&call(&script.0.ast, "migrate", &mut Dynamic::default(), arguments)?)
            })?;
        }
        let new = if new.is_null() { old.get(port).unwrap_or(start) } else { &new };
        self.fit(port, new).map_err(|misfit| {
            ScriptError::failure(format!("{misfit}; have `fn migrate(port, old)` return its new value"))
        })
    }
}

fn call(ast: &AST, name: &str, this: &mut Dynamic, arguments: impl FuncArgs) -> Result<Dynamic, ScriptError> {
    let options = CallFnOptions::new().bind_this_ptr(this);
    Ok(ENGINE.call_fn_with_options(options, &mut Scope::new(), ast, name, arguments)?)
}

fn defines(ast: &AST, name: &str, arguments: usize) -> bool {
    ast.iter_functions().any(|function| function.name == name && function.params.len() == arguments)
}

fn check_outline(ast: &AST) -> Result<(), ScriptError> {
    let has_migrate = ast.iter_functions().any(|function| function.name == "migrate");
    let wanted = [("kernel", 0, "kernel()"), ("run", 1, "run(params)"), ("migrate", 2, "migrate(port, old)")];
    for (name, arguments, head) in &wanted[..if has_migrate { 3 } else { 2 }] {
        if !defines(ast, name, *arguments) {
            return Err(ScriptError::mistake(format!(
                "it needs `fn {head}`; help on `script` has an example"
            )));
        }
    }
    Ok(())
}

/// Grants are enforced at each call too. This finds a missing one before the branch that needs it is taken.
fn check_grants(ast: &AST, declaration: &Declaration) -> Result<(), ScriptError> {
    let mut outcome = Ok(());
    ast.walk(&mut |path| {
        let (Some(ASTNode::Expr(Expr::FnCall(call, position)))
        | Some(ASTNode::Stmt(Stmt::FnCall(call, position)))) = path.last()
        else {
            return true;
        };
        let needed = FUNCTIONS.iter().find(|function| function.name == call.name).and_then(|it| it.grant);
        let lacking = needed.filter(|grant| !declaration.grants.contains(grant));
        if let Some(grant) = lacking.filter(|_| !defines(ast, &call.name, call.args.len())) {
            outcome = Err(ScriptError::mistake(grant.lacking(&format!("`{}`", call.name))).at(*position));
        }
        outcome.is_ok()
    });
    outcome
}
