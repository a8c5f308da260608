//! The card over the roll on which the producer answers an agent's proposal.

use eframe::egui::{Align, Align2, Area, Id, Label, Layout, Rect, Ui, vec2};
use humroll_fl::counted_notes;
use humroll_operations::ProposalAnswer;
use humroll_session::Proposal;

use crate::{
    app::{ActiveLane, App},
    drums::counted_hits,
    theme::{Palette, ROW_HEIGHT},
    widgets,
};

/// Shows the proposal for the lane on show or, failing that, the way to one for another lane.
pub(crate) fn proposal(ui: &Ui, over: Rect, app: &mut App) {
    let view = app.view.clone();
    let shown = app.lane().map(|lane| lane.id.clone());
    let here = view.proposals.iter().find(|proposal| shown.as_ref() == Some(&proposal.lane));
    let Some(proposal) = here.or(view.proposals.first()).filter(|_| !app.is_take_in_progress()) else {
        return;
    };
    let is_drums = view.lanes.iter().any(|lane| lane.id == proposal.lane && lane.drums.is_some());
    let area = Area::new(Id::unique("proposal"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(over.center_top() + vec2(0.0, 36.0));
    area.show(ui.ctx(), |ui| {
        widgets::card(ui, Palette::of(ui).proposed).show(ui, |ui| {
            ui.allocate_ui_with_layout(
                vec2(520.0_f32.min(over.width() - 50.0), ROW_HEIGHT),
                Layout::right_to_left(Align::Center),
                |ui| {
                    for (label, accept) in
                        [("Reject", false), ("Accept", true)].into_iter().filter(|_| here.is_some())
                    {
                        if ui.button(label).clicked() {
                            app.tasks.post(ProposalAnswer { proposal: proposal.number, accept });
                        }
                    }
                    if here.is_none() && ui.button("Show its lane").clicked() {
                        app.active_lane = ActiveLane::Lane(proposal.lane.clone());
                    }
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(Label::new(sentence(proposal, is_drums)).wrap())
                    });
                },
            );
        });
    });
}

fn sentence(Proposal { author, comment, edits, .. }: &Proposal, is_drums: bool) -> String {
    let counts = [(edits.add.len(), "adding"), (edits.delete.len(), "removing")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let changes: Vec<String> = counts
        .map(|(count, verb)| {
            format!("{verb} {}", if is_drums { counted_hits(count) } else { counted_notes(count) })
        })
        .collect();
    format!("{author} proposes {}. {comment}", changes.join(" and "))
}
