//! What agents may do, and their proposals.

use eframe::egui::OutputCommand;
use egui_kittest::kittest::Queryable;
use humroll_error::ErrorCode;
use humroll_score::{Beats, Note};
use humroll_session::{Client, Session};
use serde_json::{Value, json};

use super::User;

#[test]
fn the_switches_govern_agents_and_the_sheet_lists_their_calls() {
    let mut user = User::with_demo();
    let proposal = json!({ "replace": true });
    assert_eq!(user.agent_calls("lane_read", json!({})).unwrap_err().code, ErrorCode::AgentsOff);
    user.toggle_agent_switch("Allow assistants");
    Session::scratch(user.home.path()).announce(&Client::new("stdio", false));
    assert_eq!(user.agent_calls("lane_read", json!({})).unwrap()["name"], "Demo hum");
    user.toggle_agent_switch("Read-only");
    assert_eq!(user.agent_calls("notes_propose", proposal).unwrap_err().code, ErrorCode::ReadOnly);

    user.click("AI: 1, read-only");
    for label in ["Connected: Tester (stdio)", "Refused: agents off", "Done", "Refused: read only"] {
        user.window.get_by_label(label);
    }
    let remembered = &Session::interactive(user.home.path()).view().agents;
    assert!(remembered.enabled && remembered.read_only);
}

#[test]
fn each_clients_setup_is_copied_in_its_own_form() {
    let mut user = User::with_demo();
    user.click("AI: off");
    for (client, key) in [
        ("Claude Desktop", "mcpServers"),
        ("Claude Code", "mcpServers"),
        ("Cursor", "mcpServers"),
        ("VS Code", "servers"),
    ] {
        user.window.get_by_label(client).click_accesskit();
        user.window.step();
        let [OutputCommand::CopyText(text)] = &user.window.output().platform_output.commands[..] else {
            panic!("{client} copied nothing");
        };
        assert_eq!(serde_json::from_str::<Value>(text).unwrap()[key]["humroll"]["args"], json!(["mcp"]));
        user.wait_until_idle();
    }
}

#[test]
fn playback_reaches_a_proposal_that_lies_past_the_last_note() {
    let mut user = User::with_tune();
    user.toggle_agent_switch("Allow assistants");
    assert_eq!(user.app().view.bars(), Beats(0.0)..Beats(8.0));
    user.agent_calls("notes_propose", json!({ "notes": [{ "midi": 60, "start": 13, "length": 1 }] }))
        .unwrap();
    assert_eq!(user.app().view.bars(), Beats(0.0)..Beats(16.0));
}

#[test]
fn a_proposal_changes_nothing_until_it_is_accepted_and_is_then_one_undo() {
    let mut user = User::with_demo();
    user.toggle_agent_switch("Allow assistants");
    let before = user.notes();
    let lane = user.agent_calls("lane_read", json!({})).unwrap();
    let note = Note { midi: before[0].midi.transposed(12), velocity: 0.5, ..before[0].clone() };
    let proposal = json!({ "notes": [note], "remove": [lane["notes"][0]["id"]], "comment": "Start higher." });
    for (number, answer, verdict) in [(1, "Reject", "rejected"), (2, "Accept", "accepted")] {
        user.agent_calls("notes_propose", proposal.clone()).unwrap();
        user.window.get_by_label("Tester proposes adding 1 note and removing 1 note. Start higher.");
        assert_eq!(user.notes(), before);
        user.click(answer);
        assert_eq!(
            user.agent_calls("proposal_read", json!({ "proposal": number })).unwrap()["verdict"],
            verdict
        );
    }
    assert_eq!((&user.notes()[0], user.notes().len()), (&note, before.len()));
    user.click("Undo");
    assert_eq!(user.notes(), before);
}
