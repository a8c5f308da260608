//! Checking the budget before those of Rhai's functions whose result can be far larger than their arguments.

use std::{
    any::TypeId,
    fmt::{self, Write},
    panic::resume_unwind,
};

use rhai::{Array, Dynamic, Engine, EvalAltResult, ImmutableString, Map, NativeCallContext, Position};

use crate::{
    RhaiResult,
    allocator::{OVERHEAD, bytes_held},
    budget,
};

/// An element of an array that holds a short text of its own.
const TEXT_ELEMENT_BYTES: usize = size_of::<Dynamic>() + size_of::<String>() + OVERHEAD;

/// The bytes that a call will need, from its arguments.
type Cost = fn(&[&mut Dynamic]) -> usize;

/// Has `engine` check the budget, and then call the function that it would have called, in `unguarded`.
pub(crate) fn register(engine: &mut Engine, unguarded: &'static Engine) {
    let mut guard = |name: &str, original: &'static str, types: &[TypeId], cost: Cost| {
        engine.register_raw_fn(name, types, move |context, arguments| {
            let position = context.call_position();
            if let Some(error) = budget::exceeded(0, cost(arguments)) {
                // Where a conversion to text returns an error, Rhai ignores it and converts the value itself.
                resume_unwind(Box::new(error.at(position)));
            }
            NativeCallContext::from((unguarded, original, None, context.global_runtime_state(), position))
                .call_native_fn_raw(original, true, arguments)
        });
    };
    let array = TypeId::of::<Array>();
    let map = TypeId::of::<Map>();
    let text = TypeId::of::<ImmutableString>();
    let letter = TypeId::of::<char>();
    let count = TypeId::of::<i64>();

    for (name, original) in
        [("print", "to_string"), ("to_string", "to_string"), ("debug", "to_debug"), ("to_debug", "to_debug")]
    {
        guard(name, original, &[array], printing_cost);
        guard(name, original, &[map], printing_cost);
    }
    guard("to_json", "to_json", &[map], printing_cost);
    for name in ["sort", "sort_desc", "order", "order_desc"] {
        guard(name, name, &[array], sorting_cost);
    }
    for name in ["split", "split_rev"] {
        for types in [&[text, text][..], &[text, letter], &[text, text, count], &[text, letter, count]] {
            guard(name, name, types, splitting_cost);
        }
    }
    guard("split", "split", &[text], splitting_cost);
    guard("to_chars", "to_chars", &[text], |it| text_of(it[0]).chars().count() * size_of::<Dynamic>());
    guard("parse_json", "parse_json", &[text], |it| {
        text_of(it[0]).matches([',', '[', '{']).count() * TEXT_ELEMENT_BYTES
    });
    register_padding_and_replacing(engine);
}

fn text_of(value: &Dynamic) -> ImmutableString {
    value.clone().into_immutable_string().unwrap_or_else(|_| value.to_string().into())
}

/// The elements of an array can share one long text, which is then printed once for each of them.
fn printing_cost(arguments: &[&mut Dynamic]) -> usize {
    /// Counts until the budget is exceeded.
    struct Length(usize);

    impl Write for Length {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            budget::exceeded(0, self.0).map_or(Ok(()), |_| Err(fmt::Error))
        }
    }

    let mut length = Length(0);
    write!(length, "{:?}", arguments[0]).ok();
    length.0
}

/// A sort cannot be interrupted, and reads a shared text as often as printing would.
fn sorting_cost(arguments: &[&mut Dynamic]) -> usize {
    let Ok(items) = arguments[0].as_array_ref() else { return 0 };
    let bytes_read: usize =
        items.iter().filter_map(|it| Some(it.as_immutable_string_ref().ok()?.len())).sum();
    // Texts that are not shared have been counted already.
    bytes_read.saturating_add_signed(-bytes_held())
}

fn splitting_cost(arguments: &[&mut Dynamic]) -> usize {
    let text = text_of(arguments[0]);
    let pieces = match arguments.get(1) {
        Some(delimiter) => text.split(&*text_of(delimiter)).count(),
        None => text.split_whitespace().count(),
    };
    let most_pieces = arguments.get(2).and_then(|most| most.as_int().ok());
    most_pieces.map_or(pieces, |most| pieces.min(most.max(1) as usize)) * TEXT_ELEMENT_BYTES
}

fn register_padding_and_replacing(engine: &mut Engine) {
    fn check_budget(count: usize, bytes_each: usize) -> RhaiResult<()> {
        let refusal = budget::exceeded(0, count.saturating_mul(bytes_each));
        refusal.map_or(Ok(()), |it| {
            Err(EvalAltResult::ErrorTerminated(Dynamic::from(it), Position::NONE).into())
        })
    }
    fn pad(text: &mut ImmutableString, length: i64, filler: &str) -> RhaiResult<()> {
        let missing = (length.max(0) as usize).saturating_sub(text.chars().count());
        check_budget(missing, char::MAX_LEN_UTF8)?;
        *text += String::from_iter(filler.chars().cycle().take(missing));
        Ok(())
    }
    fn replace(text: &mut ImmutableString, old: &str, new: &str) -> RhaiResult<()> {
        check_budget(text.matches(old).count(), new.len())?;
        *text = text.replace(old, new).into();
        Ok(())
    }
    engine
        .register_fn("pad", |items: &mut Array, length: i64, item: Dynamic| -> RhaiResult<()> {
            let missing = (length.max(0) as usize).saturating_sub(items.len());
            check_budget(missing, size_of::<Dynamic>())?;
            items.reserve(missing);
            (0..missing).try_for_each(|_| check_budget(0, 0).map(|()| items.push(item.clone())))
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
