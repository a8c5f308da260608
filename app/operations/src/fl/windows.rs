//! FL's windows and its hint bar.

use humroll_error::{Error, Result};
use humroll_fl::{
    control::{CHANNEL_SLOT, Control, Plugin},
    handoff::Target,
    project::Selection,
    transaction::{Change, Transaction},
    window::{BROWSER, CHANNEL_RACK, EFFECT, GENERATOR, MIXER, PIANO_ROLL, PLAYLIST},
};
use humroll_link::{EACH, Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    plugins::show_editor,
    values::{Done, Name, Written, written},
};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Ui.with([
        reads("ui_focused_window", focused, "Reads which of FL's windows has the focus.")
            .flmcp("ui.focusedWindow"),
        writes(
            "ui_show_window",
            show,
            "Shows one of FL's windows. plugin and plugin_generator mean the selected channel's.",
        )
        .flmcp("ui.showWindow"),
        writes(
            "ui_hide_window",
            hide,
            "Hides one of FL's windows. plugin and plugin_generator mean the selected channel's.",
        )
        .flmcp("ui.hideWindow"),
        writes("ui_hint", hint, "Shows a message in FL's hint bar.").flmcp("ui.hint"),
        writes(
            "ui_open_piano_roll_for_channel",
            open_roll,
            "Opens the piano roll on a channel and pattern, and leaves it there.",
        )
        .flmcp("ui.openPianoRoll"),
        writes(
            "ui_scroll_to_channel",
            scroll,
            "Scrolls the channel rack to a channel. FL cannot read that back.",
        )
        .flmcp("ui.scrollToChannel"),
        writes(
            "ui_show_picker",
            show_picker,
            "Opens FL's picker of plugins or of the project, for the producer to choose in. FL refuses every \
             edit while the plugin picker is open.",
        )
        .needs(Needs::Api(41)),
    ])
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Window {
    Mixer,
    ChannelRack,
    Playlist,
    PianoRoll,
    Browser,
    Plugin,
    PluginGenerator,
    PluginEffect,
}

/// In the order of FL's numbers for them.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Picker {
    #[default]
    Plugin,
    Project,
}

const NUMBERED: [(u8, Window); 7] = [
    (MIXER, Window::Mixer),
    (CHANNEL_RACK, Window::ChannelRack),
    (PLAYLIST, Window::Playlist),
    (PIANO_ROLL, Window::PianoRoll),
    (BROWSER, Window::Browser),
    (EFFECT, Window::PluginEffect),
    (GENERATOR, Window::PluginGenerator),
];

arguments! {
    struct Show {
        name: Window,
        #[serde_inline_default(true)]
        focus: bool,
    }

    struct Hide {
        name: Window,
    }

    struct Hint {
        message: Name,
    }

    struct OpenRoll {
        /// From 0.
        channel: ChannelIndex,
        /// From 1. Left out, the current pattern.
        pattern: Option<PatternNumber>,
    }

    #[derive(Serialize)]
    struct ShowPicker {
        #[serde(default)]
        mode: Picker,
    }

    struct Scroll {
        /// From 0.
        channel: ChannelIndex,
    }
}

results! {
    struct Focus {
        /// Null if none of them has.
        focused_window: Option<Window>,
        window_id: Option<u8>,
        focused_form_id: i64,
        in_popup_menu: bool,
    }

    struct Shown {
        shown: Window,
    }

    struct Hidden {
        hidden: Window,
    }

    struct Opened {
        #[schemars(with = "u32")]
        channel: ChannelIndex,
        #[schemars(with = "u32")]
        pattern: PatternNumber,
    }
}

fn focused(fl: &mut Transaction<'_>, _: Nothing) -> Result<Focus> {
    let (flags, focused_form_id, in_menu): (Vec<Flag>, i64, Flag) = fl.read(&[
        call!("ui.getFocused", EACH).over(0..i64::from(GENERATOR) + 1),
        call!("ui.getFocusedFormID"),
        call!("ui.isInPopupMenu"),
    ])?;
    let found =
        NUMBERED.into_iter().find(|(id, _)| flags.get(usize::from(*id)).is_some_and(|flag| flag.is_set()));
    let (window_id, focused_window) = found.unzip();
    Ok(Focus { focused_window, window_id, focused_form_id, in_popup_menu: in_menu.is_set() })
}

/// Before and after are whether the window is on show.
fn set_shown(
    fl: &mut Transaction<'_>,
    window: Window,
    show: bool,
    focus: bool,
) -> Result<Change<Option<bool>>> {
    let id = match window {
        Window::Mixer => MIXER,
        Window::ChannelRack => CHANNEL_RACK,
        Window::Playlist => PLAYLIST,
        Window::PianoRoll => PIANO_ROLL,
        Window::Browser => BROWSER,
        Window::Plugin | Window::PluginGenerator => {
            let index = Target::of(fl, None, None)?.channel.index.0;
            return show_editor(fl, Plugin { index, slot: CHANNEL_SLOT }, Some(show));
        }
        Window::PluginEffect => {
            let reason = "FL Studio cannot show or hide an effect's window without its track and slot.";
            return Err(Error::unsupported(reason, "Open it with plugin_show_editor, and close it by hand."));
        }
    };
    let had_focus = focused(fl, Nothing {})?.window_id.filter(|&other| other <= BROWSER && other != id);
    let is_shown = |fl: &mut Transaction<'_>| fl.read_one(call!("ui.getVisible", id)).map(Flag::is_set);
    let change = fl.execute_and_verify(
        call!(if show { "ui.showWindow" } else { "ui.hideWindow" }, id),
        is_shown,
        |_, now| *now == show,
    )?;
    if let Some(window) = (if focus { Some(id) } else { had_focus }).filter(|_| show) {
        fl.focus(window)?;
    }
    Ok(change.map(Some))
}

fn show(fl: &mut Transaction<'_>, Show { name, focus }: Show) -> Result<Written<Shown>> {
    written(set_shown(fl, name, true, focus)?, Shown { shown: name })
}

fn hide(fl: &mut Transaction<'_>, Hide { name }: Hide) -> Result<Written<Hidden>> {
    written(set_shown(fl, name, false, false)?, Hidden { hidden: name })
}

fn hint(fl: &mut Transaction<'_>, Hint { message }: Hint) -> Result<Written<Done>> {
    let shown = |fl: &mut Transaction<'_>| fl.read_one::<String>(call!("ui.getHintMsg"));
    written(
        fl.execute_and_verify(call!("ui.setHintMsg", message), shown, |_, now| *now == message.0)?,
        Done {},
    )
}

fn open_roll(fl: &mut Transaction<'_>, OpenRoll { channel, pattern }: OpenRoll) -> Result<Written<Opened>> {
    let target = Target::of(fl, Some(channel), pattern)?;
    let before = Selection::read(fl)?;
    let controls = before.channels().map(Control::ChannelSelected).chain([Control::CurrentPattern]);
    let values = fl.get_all(controls.clone())?;
    fl.save_values(controls.zip(values))?;
    target.select_and_open(fl)?;
    let opened = Opened { channel: target.channel.index, pattern: target.pattern.number };
    let is_shown = fl.read_one::<Flag>(call!("ui.getVisible", PIANO_ROLL))?.is_set();
    written(
        Change::new(json!({ "channel": before.channel, "pattern": before.pattern }), json!(opened), is_shown),
        opened,
    )
}

fn show_picker(fl: &mut Transaction<'_>, picker: ShowPicker) -> Result<Written<ShowPicker>> {
    let change = fl.execute_unverified(call!("ui.showPicker", picker.mode as u8))?;
    if picker.mode == Picker::Plugin {
        fl.warn("Edits fail as busy until the producer chooses a plugin or closes the picker with Esc.");
    }
    written(change, picker)
}

fn scroll(fl: &mut Transaction<'_>, Scroll { channel }: Scroll) -> Result<Written<Done>> {
    written(fl.execute_unverified(call!("ui.scrollWindow", channel))?, Done {})
}
