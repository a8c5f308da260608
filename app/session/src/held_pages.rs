//! The later pages of long results, which wait here until an agent asks for them.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde_json::Value;

/// An agent reads on at once or not at all, so few are enough.
const RESULTS_HELD: usize = 16;

/// The pages of the latest long results, each result under an id.
#[derive(Default)]
pub struct HeldPages(Mutex<VecDeque<(String, Vec<Value>)>>);

impl HeldPages {
    /// Keeps `pages`, and forgets the oldest result if there are too many.
    pub fn hold(&self, id: String, pages: Vec<Value>) {
        let mut results = self.0.lock();
        results.push_front((id, pages));
        results.truncate(RESULTS_HELD);
    }

    /// The page at `index` of those that were kept under `id`.
    pub fn get(&self, id: &str, index: usize) -> Option<Value> {
        let results = self.0.lock();
        let (_, pages) = results.iter().find(|(held, _)| held == id)?;
        pages.get(index).cloned()
    }
}
