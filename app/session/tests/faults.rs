//! A panic fails the operation that it happens in, and nothing else.

use std::sync::mpsc;

use humroll_error::{Error, ErrorCode};
use humroll_session::{Effect, Job, Operation, Session};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, JsonSchema)]
struct Divide(u32);

impl Operation for Divide {
    const NAME: &'static str = "divide";
    const EFFECT: Effect = Effect::Reads;
    type Output = u32;

    fn run(self, _: &Session, _: &Job) -> Result<u32, Error> {
        Ok(12 / self.0)
    }
}

#[test]
fn the_jobs_that_wait_behind_a_panic_still_run() {
    let (session, (done, outcomes)) = (Session::scratch("nowhere".as_ref()), mpsc::channel());
    for divisor in [4, 0, 3] {
        let done = done.clone();
        session.submit(Divide(divisor), move |outcome| done.send(outcome.map_err(|it| it.code)).unwrap());
    }
    assert_eq!(Vec::from_iter(outcomes.iter().take(3)), [Ok(3), Err(ErrorCode::Internal), Ok(4)]);
}

#[test]
fn a_panic_in_the_middle_of_a_change_leaves_the_sketch_as_it_was_and_free() {
    let home = tempfile::tempdir().unwrap();
    let session = Session::scratch(home.path());
    let take =
        json!({ "path": concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1/sketch/takes/take-1.wav") });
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
