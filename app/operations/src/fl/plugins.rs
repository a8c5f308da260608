//! Instruments and effects: their parameters, presets and windows.

use humroll_error::{Error, Result};
use humroll_fl::{
    control::{CHANNEL_SLOT, Control, Plugin, SLOTS},
    plugins::{Turned, turn_until_shown},
    transaction::{Change, Transaction},
    window::{EFFECT, GENERATOR},
};
use humroll_link::{EACH, Flag, call};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Count, Done, Name, WhichTrack, Written, written};
use crate::{
    declare::{arguments, results},
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

const NAMES_AT_ONCE: i64 = 1024;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Plugin.with([
        reads(
            "plugin_is_valid",
            is_valid,
            "Says whether a channel or a mixer slot holds a plugin. A sampler is none.",
        )
        .flmcp("plugins.isValid"),
        reads("plugin_name", name, "Reads a plugin's name.").flmcp("plugins.name"),
        reads(
            "plugin_param_count",
            count,
            "Counts a plugin's parameters. A VST always has 4,240, mostly blank.",
        )
        .flmcp("plugins.paramCount"),
        reads("plugin_params", list, "Lists a plugin's named parameters, with values from 0 to 1.")
            .flmcp("plugins.params"),
        reads("plugin_find_param", find, "Finds a plugin's parameters by a part of their name, in any case.")
            .flmcp("plugins.findParam"),
        reads("plugin_get_param", get, "Reads a plugin parameter, from 0 to 1 and as the plugin shows it.")
            .flmcp("plugins.getParam"),
        writes(
            "plugin_set_param",
            set,
            "Sets a plugin parameter, from 0 to 1. A switch takes its nearest position.",
        )
        .flmcp("plugins.setParam"),
        writes(
            "plugin_set_param_value",
            set_as_shown,
            "Sets a plugin parameter in the plugin's own units, such as \"2.5 kHz\", \"-6 dB\" or \"Saw\". It turns \
             the knob until the plugin shows that. plugin_params gives numbers and units.",
        ),
        reads("plugin_preset_count", count_presets, "Counts a plugin's presets.")
            .flmcp("plugins.presetCount"),
        destroys(
            "plugin_next_preset",
            next_preset,
            "Loads a plugin's next preset. The checkpoint keeps its named parameters.",
        )
        .flmcp("plugins.nextPreset"),
        destroys(
            "plugin_prev_preset",
            previous_preset,
            "Loads a plugin's previous preset. The checkpoint keeps its named parameters.",
        )
        .flmcp("plugins.prevPreset"),
        destroys(
            "plugin_set_preset",
            set_preset,
            "Steps to a plugin's preset, if it is at most 128 away. The checkpoint keeps its named \
             parameters.",
        )
        .flmcp("plugins.setPreset"),
        writes(
            "plugin_show_editor",
            show,
            "Opens or closes a channel's window, or opens an effect's (FL 21 and later).",
        )
        .flmcp("plugins.showEditor"),
        reads("plugin_list_mixer_track", list_slots, "Lists the ten effect slots of a mixer track.")
            .flmcp("plugins.listMixerTrack"),
        reads(
            "mixer_fx_slots",
            list_slots,
            "Lists the ten effect slots of a mixer track, as plugin_list_mixer_track does.",
        )
        .flmcp("mixer.fxSlots")
        .in_topic(Topic::Mixer),
    ])
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Location {
    #[default]
    Channel,
    Mixer,
}

pub(super) fn plugin_at(index: i64, slot: i64, location: Location) -> Result<Plugin> {
    let remedy = match (location, slot) {
        (Location::Channel, CHANNEL_SLOT) | (Location::Mixer, 0..SLOTS) => return Ok(Plugin { index, slot }),
        (Location::Channel, _) => {
            "A channel has no slots. Leave slot out or, for an effect, set location to mixer."
        }
        (Location::Mixer, _) => "An effect needs its slot, from 0 to 9.",
    };
    Err(Error::bad_argument("slot", remedy))
}

/// Declares arguments that also say which plugin is meant.
macro_rules! plugin_arguments {
    ($(struct $name:ident { $($fields:tt)* })+) => {$(
        arguments! {
            struct $name {
                /// A channel from 0 or, with location mixer, a mixer track.
                index: i64,
                $($fields)*
                /// An effect's slot, from 0 to 9. For a channel, -1.
                #[serde_inline_default(CHANNEL_SLOT)]
                slot: i64,
                #[serde(default)]
                location: Location,
            }
        }

        impl $name {
            fn plugin(&self) -> Result<Plugin> {
                plugin_at(self.index, self.slot, self.location)
            }
        }
    )+};
}

plugin_arguments! {
    struct Which {}

    struct Page {
        /// The most parameters to list.
        #[serde_inline_default(128)]
        #[schemars(range(min = 1, max = 5000))]
        limit: usize,
        /// The first parameter number to look at.
        #[serde(default)]
        #[schemars(range(min = 0, max = 100_000))]
        offset: i64,
    }

    struct Search {
        name_contains: Name,
    }

    struct WhichParameter {
        /// The parameter's number, from 0.
        param: i64,
    }

    struct SetParameter {
        /// The parameter's number, from 0.
        param: i64,
        #[schemars(range(min = 0, max = 1))]
        value: f64,
    }

    struct SetAsShown {
        /// The parameter's number, from 0.
        param: i64,
        /// What the plugin should show.
        target: Name,
    }

    struct Preset {
        /// From 0.
        preset: i64,
    }

    struct Show {
        /// Left out, it closes the window if that has the focus, and otherwise opens it.
        show: Option<bool>,
    }
}

results! {
    struct Valid {
        valid: bool,
    }

    struct PluginName {
        name: String,
    }

    struct Reading {
        value: f64,
        value_string: String,
    }

    struct Reached {
        #[serde(flatten)]
        reading: Reading,
        /// What it shows at either end. Null while FL plays, since a knob at its end can be loud.
        range: Option<[String; 2]>,
        /// Whether the target lies beyond an end. To be verified, it has to come within 1%.
        clamped: bool,
    }

    struct Parameter {
        idx: i64,
        name: String,
        #[serde(flatten)]
        reading: Reading,
    }

    struct Parameters {
        /// With the blank ones.
        total: i64,
        params: Vec<Parameter>,
        /// Where to go on, if there may be more.
        next_offset: Option<i64>,
    }

    struct Matches {
        matches: Vec<Parameter>,
    }

    pub(super) struct Slot {
        slot: i64,
        plugin_id: i64,
        valid: bool,
        /// Empty for an empty slot.
        name: String,
        param_count: i64,
    }

    struct Slots {
        slots: Vec<Slot>,
    }
}

fn is_valid(fl: &mut Transaction<'_>, which: Which) -> Result<Valid> {
    let Plugin { index, slot } = which.plugin()?;
    Ok(Valid { valid: fl.read_one::<Flag>(call!("plugins.isValid", index, slot))?.is_set() })
}

fn name(fl: &mut Transaction<'_>, which: Which) -> Result<PluginName> {
    let Plugin { index, slot } = which.plugin()?;
    Ok(PluginName { name: fl.read_one(call!("plugins.getPluginName", index, slot))? })
}

fn count(fl: &mut Transaction<'_>, which: Which) -> Result<Count> {
    let Plugin { index, slot } = which.plugin()?;
    Ok(Count { count: fl.read_one(call!("plugins.getParamCount", index, slot))? })
}

fn count_presets(fl: &mut Transaction<'_>, which: Which) -> Result<Count> {
    let Plugin { index, slot } = which.plugin()?;
    Ok(Count { count: fl.read_one(call!("plugins.getPresetCount", index, slot))? })
}

fn reading(fl: &mut Transaction<'_>, plugin: Plugin, number: i64) -> Result<Reading> {
    Ok(readings(fl, plugin, [number].into_iter())?.remove(0))
}

fn readings(
    fl: &mut Transaction<'_>,
    plugin: Plugin,
    numbers: impl Iterator<Item = i64> + Clone,
) -> Result<Vec<Reading>> {
    let reads = |function| {
        numbers.clone().map(|number| call!(function, number, plugin.index, plugin.slot)).collect::<Vec<_>>()
    };
    let values = fl.read_all(&reads("plugins.getParamValue"))?;
    let texts = fl.read_all(&reads("plugins.getParamValueString"))?;
    Ok(values.into_iter().zip(texts).map(|(value, value_string)| Reading { value, value_string }).collect())
}

/// The first `limit` parameters from `offset` whose names are `wanted`.
fn scan(
    fl: &mut Transaction<'_>,
    plugin: Plugin,
    offset: i64,
    limit: usize,
    wanted: impl Fn(&str) -> bool,
) -> Result<Parameters> {
    let Plugin { index, slot } = plugin;
    let total: i64 = fl.read_one(call!("plugins.getParamCount", index, slot))?;
    let mut found = Vec::new();
    let mut first = offset;
    while first < total && found.len() <= limit {
        let numbers = first..total.min(first + NAMES_AT_ONCE);
        let names: Vec<String> =
            fl.read_each(call!("plugins.getParamName", EACH, index, slot), numbers.clone())?;
        found.extend(numbers.zip(names).filter(|(_, name)| !name.trim().is_empty() && wanted(name)));
        first += NAMES_AT_ONCE;
    }
    let next_offset = found.get(limit).map(|(number, _)| *number);
    found.truncate(limit);
    let readings = readings(fl, plugin, found.iter().map(|(number, _)| *number))?;
    let params =
        found.into_iter().zip(readings).map(|((idx, name), reading)| Parameter { idx, name, reading });
    Ok(Parameters { total, params: params.collect(), next_offset })
}

fn list(fl: &mut Transaction<'_>, page: Page) -> Result<Parameters> {
    scan(fl, page.plugin()?, page.offset, page.limit, |_| true)
}

fn find(fl: &mut Transaction<'_>, search: Search) -> Result<Matches> {
    let part = search.name_contains.0.to_lowercase();
    Ok(Matches {
        matches: scan(fl, search.plugin()?, 0, usize::MAX, |name| name.to_lowercase().contains(&part))?
            .params,
    })
}

fn get(fl: &mut Transaction<'_>, which: WhichParameter) -> Result<Reading> {
    reading(fl, which.plugin()?, which.param)
}

fn set(fl: &mut Transaction<'_>, arguments: SetParameter) -> Result<Written<Reading>> {
    let plugin = arguments.plugin()?;
    written(
        fl.set(Control::Parameter(plugin, arguments.param), arguments.value)?,
        reading(fl, plugin, arguments.param)?,
    )
}

fn set_as_shown(fl: &mut Transaction<'_>, arguments: SetAsShown) -> Result<Written<Reached>> {
    let plugin = arguments.plugin()?;
    let Turned { change, range, clamped } =
        turn_until_shown(fl, plugin, arguments.param, &arguments.target.0)?;
    written(change, Reached { reading: reading(fl, plugin, arguments.param)?, range, clamped })
}

fn next_preset(fl: &mut Transaction<'_>, which: Which) -> Result<Written<Done>> {
    written(fl.step_preset(which.plugin()?, 1)?, Done {})
}

fn previous_preset(fl: &mut Transaction<'_>, which: Which) -> Result<Written<Done>> {
    written(fl.step_preset(which.plugin()?, -1)?, Done {})
}

fn set_preset(fl: &mut Transaction<'_>, preset: Preset) -> Result<Written<Done>> {
    written(fl.choose_preset(preset.plugin()?, preset.preset)?, Done {})
}

fn show(fl: &mut Transaction<'_>, show: Show) -> Result<Written<Done>> {
    written(show_editor(fl, show.plugin()?, show.show)?, Done {})
}

/// FL tells which window has the focus, but not which are open.
pub(super) fn show_editor(
    fl: &mut Transaction<'_>,
    Plugin { index, slot }: Plugin,
    show: Option<bool>,
) -> Result<Change<Option<bool>>> {
    let (kind, id) = match slot {
        CHANNEL_SLOT => (GENERATOR, index),
        _ => (EFFECT, fl.read_one(call!("mixer.getTrackPluginId", index, slot))?),
    };
    let has_focus = |fl: &mut Transaction<'_>| {
        let (is_of_kind, focused): (Flag, i64) =
            fl.read(&[call!("ui.getFocused", kind), call!("ui.getFocusedFormID")])?;
        Ok(is_of_kind.is_set() && focused == id)
    };
    let had_focus = has_focus(fl)?;
    Ok(match (kind, show.unwrap_or(!had_focus)) {
        (EFFECT, true) => fl
            .execute_and_verify(call!("mixer.focusEditor", index, slot), has_focus, |_, now| *now)?
            .map(Some),
        (EFFECT, false) => {
            return Err(Error::unsupported(
                "FL Studio gives scripts no way to close an effect's window.",
                "Close it by hand.",
            ));
        }
        (_, false) if !had_focus => {
            fl.execute_unverified(call!("channels.showCSForm", index, false))?.map(|()| None)
        }
        (_, show) => fl
            .execute_and_verify(call!("channels.showCSForm", index, show), has_focus, |_, now| *now == show)?
            .map(Some),
    })
}

pub(super) fn slots(fl: &mut Transaction<'_>, track: i64) -> Result<Vec<Slot>> {
    let columns = [call!("mixer.getTrackPluginId", track, EACH), call!("plugins.isValid", track, EACH)];
    let mut slots = Vec::new();
    for (slot, plugin_id, valid) in fl.read_table::<(i64, i64, Flag)>(&columns, 0..SLOTS)? {
        let reads =
            [call!("plugins.getPluginName", track, slot), call!("plugins.getParamCount", track, slot)];
        let (name, param_count) = if valid.is_set() { fl.read(&reads)? } else { Default::default() };
        slots.push(Slot { slot, plugin_id, valid: valid.is_set(), name, param_count });
    }
    Ok(slots)
}

fn list_slots(fl: &mut Transaction<'_>, WhichTrack { track }: WhichTrack) -> Result<Slots> {
    Ok(Slots { slots: slots(fl, track)? })
}
