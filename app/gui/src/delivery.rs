//! Getting a lane to FL Studio, and taking it back.

use humroll_fl::Sent;
use humroll_session::{
    Job,
    operations::{LaneSend, LaneTakeBack},
};

use crate::{app::App, notices::Notices, tasks::Kind};

#[derive(Default)]
pub(crate) struct Delivery {
    pub(crate) replace: bool,
    sending: Job,
    /// The checkpoint of the send that can be taken back.
    pub(crate) last_send: Option<u64>,
}

impl App {
    pub(crate) fn send(&mut self, lane: Option<String>) {
        self.notices.clear();
        let operation = LaneSend { lane, replace: self.delivery.replace };
        self.delivery.sending = self.tasks.attempt(Kind::Fl, operation, |app, outcome| match outcome {
            Ok(sent) => app.show_sent(&sent),
            Err(error) if error.is_cancellation() => {}
            Err(error) => {
                app.notices.fail(match app.delivery.sending.progress().stage.trim_end_matches('.') {
                    "" => error.message,
                    stage => format!("Stopped at \"{stage}\". {error}"),
                })
            }
        });
    }

    fn show_sent(&mut self, sent: &Sent) {
        // A retry that added nothing leaves the first send to be taken back.
        let changed_nothing = sent.confirmed && sent.checkpoint.is_none();
        self.delivery.last_send = sent.checkpoint.or(self.delivery.last_send.filter(|_| changed_nothing));
        let report =
            if sent.confirmed && sent.warnings.is_empty() { Notices::confirm } else { Notices::warn };
        report(&mut self.notices, sent.to_string());
    }

    pub(crate) fn take_back(&mut self) {
        let Some(checkpoint) = self.delivery.last_send else { return };
        self.notices.clear();
        self.tasks.submit(Kind::Fl, LaneTakeBack { checkpoint }, |app, back| {
            app.delivery.last_send = None;
            app.notices.confirm(format!("The send is taken back. {}", back.warnings.join(" ")).trim_end());
        });
    }
}
