//! A panic fails the operation that it happens in, and nothing else.

use std::sync::mpsc;

use humroll_error::ErrorCode;
use humroll_operations::Operations;
use humroll_session::{Job, Scheduling, Session};
use serde_json::json;

#[test]
fn the_jobs_that_wait_behind_a_panic_still_run() {
    let session = Session::scratch("nowhere".as_ref());
    let (done, outcomes) = mpsc::channel();
    for divisor in [4, 0, 3] {
        let done = done.clone();
        session.start_job(
            "divide",
            Scheduling::Quick,
            move |_, _| Ok(12 / divisor),
            move |outcome| done.send(outcome.map_err(|it| it.code)).unwrap(),
        );
    }
    assert_eq!(Vec::from_iter(outcomes.iter().take(3)), [Ok(3), Err(ErrorCode::Internal), Ok(4)]);
}

#[test]
fn a_panic_in_the_middle_of_a_change_leaves_the_sketch_as_it_was_and_free() {
    let home = tempfile::tempdir().unwrap();
    let session = Session::scratch(home.path());
    let take = json!({ "path": concat!(env!("CARGO_MANIFEST_DIR"), "/../session/tests/format-1/sketch/takes/take-1.wav") });
    let lanes = || session.view().lanes.len();

    let faulty = Job::reporting(|_| panic!("a fault in the middle of the work"));
    assert_eq!(
        session.call_by_name("take_import", take.clone(), &faulty).unwrap_err().code,
        ErrorCode::Internal
    );
    assert_eq!(lanes(), 0);
    session.call_by_name("take_import", take, &Job::default()).unwrap();
    assert_eq!(lanes(), 1);
}
