//! The banner on which the producer answers an agent's proposal.

use eframe::egui::Ui;
use humroll_fl::counted_notes;
use humroll_operations::ProposalAnswer;
use humroll_session::Proposal;
use lucide_icons::Icon;

use crate::{
    app::{ActiveLane, App},
    drums::counted_hits,
    theme::Palette,
    widgets,
};

/// Shows the proposal for the lane on show or, failing that, the way to one for another lane.
pub(super) fn proposal(ui: &mut Ui, app: &mut App) {
    let view = app.view.clone();
    let shown = app.lane().map(|lane| lane.id.clone());
    let here = view.proposals.iter().find(|proposal| shown.as_ref() == Some(&proposal.lane));
    let Some(proposal) = here.or(view.proposals.first()).filter(|_| !app.is_take_in_progress()) else {
        return;
    };
    let is_drums = view.lanes.iter().any(|lane| lane.id == proposal.lane && lane.drums.is_some());
    widgets::banner(
        ui,
        "proposal",
        Icon::Bot,
        Palette::of(ui).proposed,
        &sentence(proposal, is_drums),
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
        },
    );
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
