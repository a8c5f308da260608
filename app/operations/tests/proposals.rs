//! An agent rewrites some bars of a lane, in the notation that it read them in.

use humroll_operations::Operations;
use humroll_session::{Job, Session};
use serde_json::json;
use tempfile::TempDir;

#[test]
fn notation_replaces_the_bars_that_it_is_proposed_for() {
    let home = TempDir::new().unwrap();
    let session = Session::interactive(home.path());
    let attempt = |name: &str, arguments| session.call_by_name(name, arguments, &Job::default());
    let call = |name: &str, arguments| attempt(name, arguments).unwrap();
    let read =
        |bars: &str| call("lane_read", json!({ "format": "notation", "bars": bars }))["notation"].clone();
    call("take_demo", json!({}));
    let others = [read("1"), read("3-")];

    let refusal =
        attempt("notes_propose", json!({ "notation": "2|1 A3\n2|5 C4", "replace": true })).unwrap_err();
    assert_eq!([&refusal.fields["line"], &refusal.fields["column"]], [2, 1]);
    assert!(session.view().proposals.is_empty());

    let bar = "2|1 A3 1/2 v90 2|2 C4 1/8 slide 2|3+1/3 E4 1/8T v64";
    let proposed = call("notes_propose", json!({ "notation": bar, "replace_bars": "2" }));
    call("proposal_answer", json!({ "proposal": proposed["proposal"], "accept": true }));
    assert_eq!(read("2"), bar);
    assert_eq!([read("1"), read("3-")], others);
    assert_ne!(others[0], "");
}
