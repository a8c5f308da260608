//! Sorting by a script's comparer. Rhai's own ignores its errors, and any fraction that it returns.

use rhai::{Array, Dynamic, Engine, FnPtr, NativeCallContext};

use crate::{RhaiResult, note::number};

pub(crate) fn register(engine: &mut Engine) {
    for name in ["sort", "sort_by"] {
        engine.register_fn(name, |context: NativeCallContext<'_>, items: &mut Array, comparer: FnPtr| {
            sorted(&context, items.clone(), &comparer).map(|sorted| *items = sorted)
        });
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |context: NativeCallContext<'_>, items: Array, comparer: FnPtr| {
            sorted(&context, items, &comparer)
        });
    }
}

/// A merge sort, since the standard one can neither fail nor bear a comparer that contradicts itself.
fn sorted(context: &NativeCallContext<'_>, mut items: Array, comparer: &FnPtr) -> RhaiResult<Array> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut merged = Array::with_capacity(items.len());
    let later = items.split_off(items.len() / 2);
    let mut earlier = sorted(context, items, comparer)?.into_iter().peekable();
    let mut later = sorted(context, later, comparer)?.into_iter().peekable();
    while let (Some(first), Some(second)) = (earlier.peek(), later.peek()) {
        let ordering: Dynamic = comparer.call_within_context(context, (second.clone(), first.clone()))?;
        let second_leads = ordering.as_bool().or_else(|_| number(&ordering).map(|order| order < 0.0))?;
        merged.extend(if second_leads { later.next() } else { earlier.next() });
    }
    merged.extend(earlier.chain(later));
    Ok(merged)
}
