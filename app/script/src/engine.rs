//! The one Rhai engine: the language's own functions, but for those that wait or escape a budget.

use std::sync::LazyLock;

use rhai::{
    Array, Dynamic, Engine, EvalAltResult, ImmutableString, Position,
    packages::{
        BasicArrayPackage, BasicMapPackage, BasicMathPackage, CorePackage, LogicPackage, MoreStringPackage,
        Package,
    },
};

use crate::{FUNCTIONS, budget, note, sort, stage};

pub(crate) type Outcome<T> = Result<T, Box<EvalAltResult>>;

const DEEPEST_CALL: usize = 64;
const DEEPEST_EXPRESSION: usize = 128;

pub(crate) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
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
        .on_print(stage::print)
        .on_debug(|text, _, _| stage::print(text))
        .on_progress(|operations| budget::exceeded(operations, 0).map(Dynamic::from));
    let no_clock = || Outcome::<()>::Err("a kernel has no clock, and cannot sleep".into());
    engine.register_fn("sleep", move |_: i64| no_clock()).register_fn("sleep", move |_: f64| no_clock());
    ask_before_growing(&mut engine);
    note::register(&mut engine);
    sort::register(&mut engine);
    FUNCTIONS.iter().for_each(|function| (function.register)(&mut engine));
    engine
});

/// These can ask for any amount of memory in one operation.
fn ask_before_growing(engine: &mut Engine) {
    fn afford(count: usize, bytes_each: usize) -> Outcome<()> {
        let refusal = budget::exceeded(0, count.saturating_mul(bytes_each));
        refusal.map_or(Ok(()), |it| {
            Err(EvalAltResult::ErrorTerminated(Dynamic::from(it), Position::NONE).into())
        })
    }
    fn pad(text: &mut ImmutableString, length: i64, filler: &str) -> Outcome<()> {
        let missing = (length.max(0) as usize).saturating_sub(text.chars().count());
        afford(missing, char::MAX_LEN_UTF8)?;
        *text += String::from_iter(filler.chars().cycle().take(missing));
        Ok(())
    }
    fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Outcome<()> {
        afford(text.matches(old).count(), new.len())?;
        *text = text.replace(old, new).into();
        Ok(())
    }
    engine
        .register_fn("pad", |items: &mut Array, length: i64, item: Dynamic| -> Outcome<()> {
            let missing = (length.max(0) as usize).saturating_sub(items.len());
            afford(missing, size_of::<Dynamic>())?;
            items.reserve(missing);
            (0..missing).try_for_each(|_| afford(0, 0).map(|()| items.push(item.clone())))
        })
        .register_fn("pad", pad)
        .register_fn("pad", |text: &mut ImmutableString, length, filler: char| {
            pad(text, length, &filler.to_string())
        })
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        });
}
