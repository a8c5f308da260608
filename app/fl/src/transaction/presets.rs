//! Plugin presets. FL can only step through them, a step takes effect late, and a flood of steps hangs it.

use std::time::Duration;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, call, errors};

use super::{Change, Transaction};
use crate::{
    checkpoints::Saved,
    control::{Control, Plugin},
    progress::Progress,
};

const CURRENT: i64 = -1;
const PRESET_LOAD_TIME: Duration = Duration::from_millis(1500);
const MAX_PRESET_STEPS: i64 = 128;
/// From here on, a VST's parameters are MIDI controllers.
const FIRST_MIDI_CONTROL: i64 = 4096;

impl Transaction<'_> {
    /// Moves by `steps` presets, backwards if that is negative.
    pub fn step_preset(&mut self, plugin: Plugin, steps: i64) -> Result<Change<String>> {
        self.presets(plugin)?;
        let before = self.current_preset(plugin)?;
        self.save_sound(plugin, &before)?;
        let after = self.take_steps(plugin, steps)?;
        if after == before {
            self.warn("The preset's name is the same, so the step could not be seen.");
        }
        let verified = after != before;
        Ok(Change::new(before, after, verified))
    }

    /// Steps to the preset with the index `wanted`.
    pub fn choose_preset(&mut self, plugin: Plugin, wanted: i64) -> Result<Change<String>> {
        let names = self.presets(plugin)?;
        let count = names.len() as i64;
        let Some(name) = usize::try_from(wanted).ok().and_then(|wanted| names.get(wanted)) else {
            return Err(errors::out_of_range("preset", wanted.into(), 0.into(), (count - 1).into()));
        };
        let before = self.current_preset(plugin)?;
        let mut places = (0..).zip(&names).filter(|(_, name)| **name == before);
        let steps = match (places.next(), places.next()) {
            (Some((now, _)), None) if (wanted - now).abs() <= MAX_PRESET_STEPS => wanted - now,
            _ => {
                let reason = format!(
                    "FL Studio can only step through presets. This plugin's current one is more than \
                     {MAX_PRESET_STEPS} steps away, or has no name of its own."
                );
                return Err(Error::unsupported(&reason, "Choose it in the plugin's preset menu."));
            }
        };
        if steps != 0 {
            self.save_sound(plugin, &before)?;
        }
        let after = self.take_steps(plugin, steps)?;
        let verified = after == *name;
        self.check_applied(Change::new(before, after, verified), Ok(()))
    }

    pub(crate) fn choose_preset_named(&mut self, plugin: Plugin, name: &str) -> Result<Change<String>> {
        let place = self.presets(plugin)?.iter().position(|known| known == name);
        let place = place
            .ok_or_else(|| Error::new(ErrorCode::NotFound, "The plugin lists no preset of that name."))?;
        self.choose_preset(plugin, place as i64)
    }

    fn presets(&mut self, Plugin { index, slot }: Plugin) -> Result<Vec<String>> {
        match self.read_one(call!("plugins.getPresetCount", index, slot))? {
            ..1 => Err(Error::unsupported(
                "This plugin shows FL Studio no presets.",
                "Use its own preset browser.",
            )),
            count => self.read_each(call!("plugins.getName", index, slot, EACH), 0..count),
        }
    }

    fn current_preset(&mut self, Plugin { index, slot }: Plugin) -> Result<String> {
        self.read_one(call!("plugins.getName", index, slot, CURRENT))
    }

    fn take_steps(&mut self, plugin: Plugin, steps: i64) -> Result<String> {
        let function = if steps < 0 { "plugins.prevPreset" } else { "plugins.nextPreset" };
        let mut name = self.current_preset(plugin)?;
        for step in 0..steps.abs() {
            self.check_cancel()?;
            self.progress(Progress::new("Stepping through presets.", Some(step as f32 / steps.abs() as f32)));
            self.cancellable(|fl| fl.execute(call!(function, plugin.index, plugin.slot)))?;
            name =
                self.read_back_within(PRESET_LOAD_TIME, |fl| fl.current_preset(plugin), |now| *now != name)?;
        }
        Ok(name)
    }

    /// A preset overwrites every knob, and FL's undo does not bring them back.
    fn save_sound(&mut self, plugin: Plugin, preset: &str) -> Result<()> {
        let Plugin { index, slot } = plugin;
        let count: i64 = self.read_one(call!("plugins.getParamCount", index, slot))?;
        let names: Vec<String> = self
            .read_each(call!("plugins.getParamName", EACH, index, slot), 0..count.min(FIRST_MIDI_CONTROL))?;
        let named = (0..).zip(&names).filter(|(_, name)| !name.is_empty());
        let controls = named.map(|(number, _)| Control::Parameter(plugin, number));
        let values = self.get_all(controls.clone())?;
        let knobs = controls.zip(values).map(|(control, value)| Saved::Control { control, value });
        self.save(knobs.chain([Saved::Preset { plugin, name: preset.to_owned() }]))
    }
}
