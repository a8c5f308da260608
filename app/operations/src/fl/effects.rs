//! A mixer track's effects: finding and adding one, and switching them.

use humroll_error::{Error, Result};
use humroll_fl::{
    control::{Control, ControlValue, Plugin},
    plugins::{Installed, Kind, Loaded, installed, load_effect},
    transaction::{Change, Transaction},
};
use humroll_link::call;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Name, Written, written};
use crate::{
    declare::{arguments, results},
    fl_call::Needs,
    operation::{Operation, impossible, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Mixer.with([
        writes("mixer_set_slot", set_slot, "Switches one effect on or off (bypass), sets its dry/wet mix, or both."),
        writes("mixer_set_slots_enabled", set_chain, "Switches all of a mixer track's effects on, or bypasses them."),
        writes(
            "mixer_load_effect",
            load,
            "Adds an effect, such as a reverb or a compressor, in a mixer track's first free slot. No script can \
             remove it: a restore only switches it off. plugin_set_param_value sets it up.",
        )
        .needs(Needs::Api(45)),
        impossible::<Removal>(
            "mixer_remove_effect",
            "remove or reorder effects",
            "Switch it off with mixer_set_slot. By hand, click the arrow at the left of its slot in FL's mixer, \
             and choose Replace > (none), Move up or Move down.",
        ),
        reads(
            "plugin_search",
            search,
            "Finds installed effects and instruments by words of their name or category, also while FL is \
             closed. mixer_load_effect takes an effect's name.",
        )
        .in_topic(Topic::Plugin),
    ])
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WantedKind {
    #[default]
    Effect,
    Generator,
    Any,
}

arguments! {
    struct SetSlot {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[schemars(range(min = 0, max = 9))]
        slot: i64,
        enabled: Option<bool>,
        /// 0 is dry and 1 is wet.
        #[schemars(range(min = 0, max = 1))]
        mix: Option<f64>,
    }

    #[derive(Serialize)]
    struct Chain {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        #[serde_inline_default(true)]
        enabled: bool,
    }

    struct Load {
        /// 0 is the Master, and inserts count from 1.
        track: i64,
        /// Its name, words that fit only one name, or the absolute path of its .fst preset.
        #[schemars(length(max = 4096))]
        plugin: String,
    }

    struct Removal {
        #[serde(rename = "track")]
        _track: Option<i64>,
        #[serde(rename = "slot")]
        _slot: Option<i64>,
    }

    struct Search {
        /// Without any words, all are listed.
        #[serde(default)]
        query: Name,
        /// A generator is an instrument.
        #[serde(default)]
        kind: WantedKind,
        #[serde_inline_default(50)]
        #[schemars(range(min = 1, max = 5000))]
        limit: usize,
    }
}

results! {
    #[derive(Clone, Copy)]
    struct SlotState {
        /// Null where FL cannot tell.
        enabled: Option<bool>,
        /// Null where FL cannot tell.
        mix: Option<f64>,
    }

    struct Slot {
        track: i64,
        slot: i64,
        name: String,
        #[serde(flatten)]
        state: SlotState,
    }

    struct Added {
        track: i64,
        slot: i64,
        name: String,
    }

    struct Found {
        /// Those that fit by name come first.
        plugins: Vec<Installed>,
        /// How many fit, whatever the limit.
        total: usize,
    }
}

fn slot_state(fl: &mut Transaction<'_>, plugin: Plugin) -> Result<SlotState> {
    let values = fl.get_all([Control::SlotEnabled(plugin), Control::SlotMix(plugin)].into_iter())?;
    Ok(SlotState { enabled: values[0].as_bool(), mix: values[1].as_f64() })
}

fn set_slot(
    fl: &mut Transaction<'_>,
    SetSlot { track, slot, enabled, mix }: SetSlot,
) -> Result<Written<Slot>> {
    if enabled.is_none() && mix.is_none() {
        return Err(Error::bad_argument("enabled", "Give enabled, mix or both. mixer_routing reads them."));
    }
    let plugin = Plugin { index: track, slot };
    let name = fl.read_one(call!("plugins.getPluginName", track, slot))?;
    let before = slot_state(fl, plugin)?;
    if (enabled.is_some() && before.enabled.is_none()) || (mix.is_some() && before.mix.is_none()) {
        return Err(Error::unsupported(
            "This FL Studio does not tell scripts that setting of the slot, so it could not be put back.",
            "Use the switch and the knob at the right of the slot in FL's mixer.",
        ));
    }
    let wanted = [
        enabled.map(|enabled| (Control::SlotEnabled(plugin), ControlValue::from(enabled))),
        mix.map(|mix| (Control::SlotMix(plugin), mix.into())),
    ];
    let verified = fl.set_all(&Vec::from_iter(wanted.into_iter().flatten()))?.verified;
    let state = slot_state(fl, plugin)?;
    written(Change::new(before, state, verified), Slot { track, slot, name, state })
}

fn set_chain(fl: &mut Transaction<'_>, chain: Chain) -> Result<Written<Chain>> {
    written(fl.set(Control::SlotsEnabled(chain.track), chain.enabled)?, chain)
}

fn load(fl: &mut Transaction<'_>, Load { track, plugin }: Load) -> Result<Written<Added>> {
    let Loaded { slot, name, change } = load_effect(fl, track, &plugin)?;
    written(change, Added { track, slot, name })
}

fn search(fl: &mut Transaction<'_>, Search { query: Name(query), kind, limit }: Search) -> Result<Found> {
    let is_of_kind = |plugin: &Installed| match kind {
        WantedKind::Effect => plugin.kind == Kind::Effect,
        WantedKind::Generator => plugin.kind == Kind::Generator,
        WantedKind::Any => true,
    };
    let mut plugins = installed(fl.folder())?;
    plugins.retain(|plugin| is_of_kind(plugin) && (plugin.is_named_by(&query) || plugin.matches(&query)));
    plugins.sort_by_cached_key(|plugin| !plugin.is_named_by(&query));
    let total = plugins.len();
    plugins.truncate(limit);
    Ok(Found { plugins, total })
}
