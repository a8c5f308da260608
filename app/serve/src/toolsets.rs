//! The part of `fl_list_toolsets` that only the server knows.

use serde_json::Value;

use crate::Listing;

const PRESETS: [&str; 2] = ["core", "all"];

/// Adds the presets, and the tools of `listing`.
pub(crate) fn complete(mut toolsets: Value, listing: &Listing) -> Value {
    let size = |name: &str| name.parse().map_or(0, |preset: Listing| preset.operations().count());
    toolsets["presets"] = PRESETS.into_iter().map(|name| (name, size(name))).collect();
    toolsets["listed"] = listing.operations().map(|tool| tool.name()).collect();
    toolsets
}
