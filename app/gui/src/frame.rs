//! One frame: taking in what the session and the user have done, drawing, and passing on what that asks for.

use eframe::egui::{Ui, UserAttentionType, ViewportCommand};
use humroll_operations::{NotesEdit, PlaybackNote, PlaybackSet};
use humroll_score::Share;
use humroll_session::FrameWanted;
use humroll_sketch::Attention;

use crate::{
    app::{ActiveLane, App},
    commands::Command,
    panel_state::Sheet,
    roll::Request,
    tasks::Kind,
};

impl App {
    pub(crate) fn draw(&mut self, ui: &mut Ui) {
        if ui.input(|input| !input.events.is_empty()) {
            self.session.note_activity();
        }
        let requests = self.session.frames_wanted();
        self.poll();
        self.lay_out(ui);
        self.follow_editor();
        self.follow_live();
        self.follow_library();
        self.follow_audition();
        self.answer_frame_requests(requests);
    }

    /// Takes in all that has happened since the last frame.
    pub(crate) fn poll(&mut self) {
        // Outcomes before the view, so that the view is never older than they are.
        while let Some(callback) = self.tasks.next_callback() {
            callback(self);
        }
        let before = std::mem::replace(&mut self.view, self.session.view());
        self.notices.swap_warning(before.why_not_in_fl.as_deref(), self.view.why_not_in_fl.as_deref());
        self.listening = self.session.listening();
        self.playhead = self.session.playhead();
        self.follow_output();
        self.follow_standings();
        self.follow_steps();
        if !self.tasks.is_running(Kind::NoteEdit) {
            self.editor.clear_pending();
        }
        if !self.tasks.is_running(Kind::Preference) {
            self.preferences.clone_from(&self.view.preferences);
        }
        if self.listening.recording {
            self.session.follow_take(&mut self.live_take);
            self.live_beat.clone_from(&self.listening.beat);
        } else if self.view.recording_agent.is_some() {
            // An agent is counting in, which nothing may hide.
            self.forget_live_take();
            self.active_lane = ActiveLane::Newest;
            self.sheets = Default::default();
            self.context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.context
                .send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Critical));
        }
        if self.view.is_closing {
            self.context.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.listening.teaching {
            self.follow_teaching();
        } else if self.listening.interrupted {
            self.run(Command::Hum);
        }
        let dropped = self
            .context
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().into())));
        if !dropped.is_empty() {
            self.open(dropped);
        }
        for command in Command::pressed(&self.context) {
            match self.sheets.open {
                None => self.run(command),
                Some(Sheet::Shortcuts) if command == Command::Sheet(Sheet::Shortcuts) => {
                    self.sheets.open = None
                }
                Some(_) => {}
            }
        }
    }

    /// Says so each time that the default output stands in for the chosen one.
    fn follow_output(&mut self) {
        let fallback = self.session.output().fallback();
        if fallback != self.output_fallback {
            fallback.iter().for_each(|sentence| self.notices.warn(sentence));
            self.output_fallback = fallback;
        }
    }

    /// Passes on what the editor has asked for in this frame.
    fn follow_editor(&mut self) {
        let lane = self.lane().map(|it| it.id.clone());
        let sound = self.sound().unwrap_or_default();
        let volume = self.lane().and_then(|lane| lane.settings.volume);
        let range = (lane.clone(), self.editor.looped.clone());
        if std::mem::replace(&mut self.playback_range, range.clone()) != range && self.playhead.is_some() {
            self.tasks.post(PlaybackSet { lane: range.0, span: range.1 });
        }
        for request in self.editor.take_requests() {
            match request {
                Request::Edit { edits, undo_group } => {
                    let known = self.undo_group.filter(|(last, _)| Some(*last) == undo_group);
                    self.undo_group = known.or_else(|| Some((undo_group?, self.tasks.new_gesture())));
                    let operation =
                        NotesEdit { lane: lane.clone(), edits, gesture: self.undo_group.map(|it| it.1) };
                    self.tasks.submit(Kind::NoteEdit, operation, |app, added| {
                        app.editor.select_added(added.ids);
                        app.show_followers(&added.followed);
                    });
                }
                Request::Sound(note) => {
                    let velocity = f64::from(note.velocity).try_into().unwrap_or(Share::HALF);
                    let touch = PlaybackNote {
                        midi: note.midi,
                        velocity,
                        sound,
                        volume,
                        held: false,
                        lane: lane.clone(),
                    };
                    // Without an output, editing goes on in silence. Play says what is wrong.
                    self.tasks.attempt(Kind::Other, touch, |_, _| {});
                }
                Request::Set(change) => self.change(*change, false),
                Request::Seek if self.playhead.is_some() => self.play(),
                Request::Seek => {}
                Request::Copied(text) => self.context.copy_text(text),
            }
        }
    }

    /// Answers those who asked before this frame took the view, so that it shows their changes.
    fn answer_frame_requests(&self, mut requests: Vec<FrameWanted>) {
        if requests.is_empty() {
            return;
        }
        // Steps count from the take's first full bar, which a pickup's extra bar comes before.
        let downbeat = self.lane().map(|lane| lane.shown().downbeat).unwrap_or_default();
        let attention = Attention {
            lane: self.lane().map(|lane| lane.id.clone()),
            selection: self.editor.selected.iter().copied().collect(),
            playhead: self.playhead.or(self.editor.cursor).map(|position| position - downbeat),
        };
        self.session.attend(attention);
        requests.retain(FrameWanted::wants_picture);
        if !requests.is_empty() {
            self.context.request_screenshot(move |image| {
                requests.into_iter().for_each(|wanted| wanted.answer(image.resolution(), image.as_raw()));
            });
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _window: &mut eframe::Frame) {
        self.draw(ui);
        #[cfg(any(windows, target_os = "macos"))]
        self.start_drag(_window);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        let listening = self.session.listening();
        if listening.teaching {
            self.cancel_teaching();
        } else if listening.recording {
            self.stop_recording();
        }
        self.session.stop_live();
        self.tasks.shut_down();
    }
}
