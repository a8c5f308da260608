//! The switches of FL's recording panel.

use humroll_error::{ErrorCode, Result};
use humroll_fl::{
    control::Control,
    transaction::{Change, Transaction},
};
use humroll_link::call;

use super::values::{Written, written};
use crate::{
    declare::{Nothing, arguments, results},
    operation::{Operation, reads, writes},
    topic::Topic,
};

const OVERDUB_BUTTON: u8 = 112;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Transport.with([
        reads(
            "transport_recording_options",
            get,
            "Reads whether the metronome, count-in, wait for input, loop recording and step edit are on.",
        ),
        writes(
            "transport_set_recording_options",
            set,
            "Turns the metronome, count-in, wait for input, loop recording or step edit on or off, and leaves \
             the others. Overdub can only be flipped.",
        ),
    ])
}

arguments! {
    struct Wanted {
        metronome: Option<bool>,
        /// The count-in before recording.
        countdown: Option<bool>,
        wait_for_input: Option<bool>,
        loop_record: Option<bool>,
        /// FL 21 and later.
        step_edit: Option<bool>,
        /// FL cannot read overdub, so this is never verified and no checkpoint takes it back.
        #[serde(default)]
        toggle_overdub: bool,
    }
}

results! {
    #[derive(Clone, Copy)]
    struct Options {
        metronome: bool,
        /// The count-in before recording.
        countdown: bool,
        wait_for_input: bool,
        loop_record: bool,
        /// Null where FL cannot tell.
        step_edit: Option<bool>,
    }
}

fn get(fl: &mut Transaction<'_>, _: Nothing) -> Result<Options> {
    let step_edit = match fl.get(Control::StepEdit) {
        Err(error) if error.code == ErrorCode::Unsupported => None,
        value => Some(value?.is_on()),
    };
    let controls = [Control::Metronome, Control::Countdown, Control::WaitForInput, Control::LoopRecord];
    let values = fl.get_all(controls.into_iter())?;
    let [metronome, countdown, wait_for_input, loop_record] =
        std::array::from_fn(|index| values[index].is_on());
    Ok(Options { metronome, countdown, wait_for_input, loop_record, step_edit })
}

fn set(fl: &mut Transaction<'_>, wanted: Wanted) -> Result<Written<Options>> {
    let before = get(fl, Nothing {})?;
    let switches = [
        (Control::Metronome, wanted.metronome),
        (Control::Countdown, wanted.countdown),
        (Control::WaitForInput, wanted.wait_for_input),
        (Control::LoopRecord, wanted.loop_record),
        (Control::StepEdit, wanted.step_edit),
    ];
    let given = switches.into_iter().filter_map(|(control, is_on)| Some((control, is_on?.into())));
    let mut verified = fl.set_all(&Vec::from_iter(given))?.verified;
    if wanted.toggle_overdub {
        fl.save_irreversible("The overdub switch, which no script can read; check it in FL Studio")?;
        verified &= fl.execute_unverified(call!("transport.globalTransport", OVERDUB_BUTTON))?.verified;
    }
    let after = get(fl, Nothing {})?;
    written(Change::new(before, after, verified), after)
}
