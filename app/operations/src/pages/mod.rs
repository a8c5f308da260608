//! Long results in pages, so that none floods an agent's context.
//!
//! The later pages are cut from the same result and held, so no call runs twice and no page sees a later state.

mod split;

use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Session};
use serde_json::{Value, json};

use self::split::{Part, Split, size_as_sent, split};
use crate::{
    declare::{AnyObject, arguments, results},
    operation::{Operation, reads},
    topic::Topic,
};

/// In bytes as it is sent. With its envelope, such a result stays within 40 KB.
const LONGEST_WHOLE_RESULT: usize = 39_500;
/// This leaves room for the field `page`, and for a client that spaces its JSON out.
const PAGE_SIZE: usize = 32_000;
const MOST_PATHS_NAMED: usize = 5;
/// A result's id is random, so that a cursor from before a restart finds no other result.
const ID_LENGTH: usize = 6;

pub(crate) fn operations() -> Vec<Operation> {
    Topic::Tool.with([reads(
        "result_page",
        result_page,
        "Gives the next page of a result that was too long, and so has the field page.",
    )
    .runs_at_home()])
}

arguments! {
    struct WhichPage {
        /// The page.next of the page before.
        #[schemars(length(max = 64))]
        cursor: String,
    }
}

results! {
    struct Page {
        /// From 1.
        number: usize,
        of: usize,
        /// The cursor of the next page. Null on the last.
        next: Option<String>,
        /// On the first page, what has been cut short.
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    }

    struct LaterPage {
        page: Page,
        parts: Vec<Part>,
    }
}

/// `result` if it is short enough. Otherwise its first page, and `session` holds the others for `result_page`.
pub fn first_page(session: &Session, result: Value) -> Value {
    if size_as_sent(&result) <= LONGEST_WHOLE_RESULT {
        return result;
    }
    let Split { mut first, later } = split(result, PAGE_SIZE);
    let id: String = std::iter::repeat_with(fastrand::lowercase).take(ID_LENGTH).collect();
    let of = later.len() + 1;
    let page =
        |number, note| Page { number, of, next: (number < of).then(|| format!("{id}-{}", number + 1)), note };
    first["page"] = json!(page(1, Some(what_is_cut(&later))));
    let later = (2..).zip(later).map(|(number, parts)| json!(LaterPage { page: page(number, None), parts }));
    session.held_pages().hold(id.clone(), later.collect());
    first
}

fn what_is_cut(later: &[Vec<Part>]) -> String {
    let mut paths = Vec::new();
    for Part { path, .. } in later.iter().flatten() {
        if paths.len() < MOST_PATHS_NAMED && !paths.iter().any(|named| path.starts_with(named)) {
            paths.push(path.as_str());
        }
    }
    format!(
        "This result is too long to give whole. Cut short: {}. For more, call result_page with next as its cursor.",
        paths.join(", ")
    )
}

fn result_page(WhichPage { cursor }: WhichPage, session: &Session, _: &Job) -> Result<AnyObject<Value>> {
    let find = || {
        let (id, number) = cursor.split_once('-')?;
        // The first page has been given, and is not held.
        session.held_pages().get(id, number.parse::<usize>().ok()?.checked_sub(2)?)
    };
    find().map(AnyObject).ok_or_else(|| {
        let message = "No page has that cursor. Give the page.next of a recent result, or else read again.";
        Error::new(ErrorCode::NotFound, message).with("field", "cursor")
    })
}
