//! The Rhai engine: the language's own functions, but for those that wait or escape a budget.

use std::sync::LazyLock;

use rhai::{
    Dynamic, Engine,
    packages::{
        BasicArrayPackage, BasicMapPackage, BasicMathPackage, CorePackage, LogicPackage, MoreStringPackage,
        Package,
    },
};

use crate::{FUNCTIONS, RhaiResult, budget, guards, note, run, sort};

const DEEPEST_CALL: usize = 64;
const DEEPEST_EXPRESSION: usize = 128;

pub(crate) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    static UNGUARDED: LazyLock<Engine> = LazyLock::new(unguarded_engine);
    let mut engine = unguarded_engine();
    guards::register(&mut engine, &UNGUARDED);
    engine
});

fn unguarded_engine() -> Engine {
    let mut engine = Engine::new_raw();
    CorePackage::new().register_into_engine(&mut engine);
    LogicPackage::new().register_into_engine(&mut engine);
    BasicMathPackage::new().register_into_engine(&mut engine);
    BasicArrayPackage::new().register_into_engine(&mut engine);
    BasicMapPackage::new().register_into_engine(&mut engine);
    MoreStringPackage::new().register_into_engine(&mut engine);
    engine
        // Interning takes a lock that all scripts share, and a parked one would keep it.
        .set_max_strings_interned(0)
        .set_max_call_levels(DEEPEST_CALL)
        .set_max_expr_depths(DEEPEST_EXPRESSION, DEEPEST_EXPRESSION)
        .set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .disable_symbol("eval")
        .on_print(run::print)
        .on_debug(|text, _, _| run::print(text))
        .on_progress(|operations| budget::exceeded(operations, 0).map(Dynamic::from));
    let no_clock = || RhaiResult::<()>::Err("a kernel has no clock, and cannot sleep".into());
    engine.register_fn("sleep", move |_: i64| no_clock()).register_fn("sleep", move |_: f64| no_clock());
    note::register(&mut engine);
    sort::register(&mut engine);
    FUNCTIONS.iter().for_each(|function| (function.register)(&mut engine));
    engine
}
