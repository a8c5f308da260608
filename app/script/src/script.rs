//! A compiled script, and the three functions that humroll calls in it.

use std::sync::{Arc, LazyLock};

use rhai::{AST, ASTNode, CallFnOptions, Dynamic, Expr, FuncArgs, Scope, Stmt};
use serde_json::Value;

use crate::{
    Declaration, FUNCTIONS, MeteredAllocator, RunInput, RunOutput, SHIPPED, ScriptError, State,
    budget::{Budget, within},
    engine::ENGINE,
    note::ScriptNote,
    run,
    state::{self, to_script},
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
            check_entry_points(&ast)?;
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
    pub fn run(
        &self,
        input: RunInput,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<RunOutput, ScriptError> {
        self.run_within(Budget::for_notes(input.inputs.iter().map(Vec::len).sum()), input, is_cancelled)
    }

    pub(crate) fn run_within(
        &self,
        budget: Budget,
        mut input: RunInput,
        is_cancelled: &mut dyn FnMut() -> bool,
    ) -> Result<RunOutput, ScriptError> {
        let script = self.clone();
        within(budget, is_cancelled, move || {
            let params = to_script(std::mem::take(&mut input.params).into());
            let mut state = to_script(std::mem::take(&mut input.state).into());
            run::begin(script.declaration(), input);
            let returned = call(&script.0.ast, "run", &mut state, (params,));
            let output = run::end();
            let returned =
                returned.map_err(|error| ScriptError { printed: output.printed.clone(), ..error })?;
            if (returned.is_array() || returned.is::<ScriptNote>()) && !script.source().contains("emit") {
                return Err(ScriptError::failure("what `run` returns is not its output; pass it to `emit`"));
            }
            let Value::Object(state) = from_script(&state)? else {
                return Err(ScriptError::failure("`this` must stay a map"));
            };
            Ok(RunOutput { state: script.checked_state(state)?, ..output })
        })
    }

    /// `state`, if it has exactly the declared ports, in their types.
    pub fn checked_state(&self, state: State) -> Result<State, ScriptError> {
        let ports = &self.declaration().state;
        if let Some(port) = state.keys().find(|&port| !ports.contains_key(port)) {
            return Err(ScriptError::failure(format!("`this.{port}` is not declared; add it to `state`")));
        }
        let checked =
            |port: &String| Ok((port.clone(), self.checked_port(port, state.get(port).unwrap_or_default())?));
        ports.keys().map(checked).collect()
    }

    fn checked_port(&self, port: &str, value: &Value) -> Result<Value, ScriptError> {
        self.declaration().accept_state(port, value).ok_or_else(|| {
            let given = if value.is_null() { "()" } else { type_name(value) };
            let wanted = type_name(&self.declaration().state[port]);
            ScriptError::failure(format!("the state {port:?} holds {wanted}, not {given}"))
        })
    }

    /// The value of one of its state ports, given the state of the version that it replaces. That is what its
    /// `migrate` returns or, if it has none or that returns nothing, the port's old value or else its start.
    pub fn migrate(&self, port: &str, old: &State) -> Result<Value, ScriptError> {
        let ast = &self.0.ast;
        let start = self.declaration().state.get(port).unwrap_or_default();
        let mut new = Value::Null;
        if defines(ast, "migrate", 2) {
            let script = self.clone();
            let port = port.to_owned();
            let old = old.clone();
            new = within(Budget::for_notes(0), &mut || false, move || {
                let arguments = (port, to_script(old.into()));
                from_script(&call(&script.0.ast, "migrate", &mut Dynamic::default(), arguments)?)
            })?;
        }
        let new = if new.is_null() { old.get(port).unwrap_or(start) } else { &new };
        self.checked_port(port, new).map_err(|mismatch| {
            ScriptError::failure(format!("{mismatch}; have `fn migrate(port, old)` return its new value"))
        })
    }
}

fn call(ast: &AST, name: &str, this: &mut Dynamic, arguments: impl FuncArgs) -> Result<Dynamic, ScriptError> {
    let options = CallFnOptions::new().bind_this_ptr(this);
    Ok(ENGINE.call_fn_with_options(options, &mut Scope::new(), ast, name, arguments)?)
}

fn from_script(value: &Dynamic) -> Result<Value, ScriptError> {
    state::from_script(value).map_err(ScriptError::failure)
}

fn defines(ast: &AST, name: &str, arguments: usize) -> bool {
    ast.iter_functions().any(|function| function.name == name && function.params.len() == arguments)
}

fn check_entry_points(ast: &AST) -> Result<(), ScriptError> {
    let has_migrate = ast.iter_functions().any(|function| function.name == "migrate");
    let wanted = [("kernel", 0, "kernel()"), ("run", 1, "run(params)"), ("migrate", 2, "migrate(port, old)")];
    for (name, arguments, head) in &wanted[..wanted.len() - usize::from(!has_migrate)] {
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
        let missing = needed.filter(|grant| !declaration.grants.contains(grant));
        if let Some(grant) = missing.filter(|_| !defines(ast, &call.name, call.args.len())) {
            outcome = Err(ScriptError::mistake(grant.missing(&format!("`{}`", call.name))).at(*position));
        }
        outcome.is_ok()
    });
    outcome
}
