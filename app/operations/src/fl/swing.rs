//! The swing of the channel rack.

use humroll_error::Result;
use humroll_fl::{control::Control, transaction::Transaction};

use super::values::{Written, written};
use crate::{
    declare::{Nothing, arguments, results},
    fl_call::Needs,
    operation::{Operation, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    let tools = [
        reads("channel_get_swing", get, "Reads the swing (shuffle) of the whole channel rack, from 0 to 1."),
        writes(
            "channel_set_swing",
            set,
            "Sets the swing (shuffle) of the whole channel rack. No note moves.",
        ),
    ];
    Topic::Channel.with(tools.map(|tool| tool.needs(Needs::Api(42))))
}

arguments! {
    struct Amount {
        /// 0 is straight.
        #[schemars(range(min = 0, max = 1))]
        amount: f64,
    }
}

results! {
    struct Swing {
        swing: f64,
    }
}

fn get(fl: &mut Transaction<'_>, _: Nothing) -> Result<Swing> {
    Ok(Swing { swing: fl.read_one(Control::Swing.read())? })
}

fn set(fl: &mut Transaction<'_>, Amount { amount }: Amount) -> Result<Written<Swing>> {
    written(fl.set(Control::Swing, amount)?, get(fl, Nothing {})?)
}
