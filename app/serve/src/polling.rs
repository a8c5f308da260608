//! How often a transport looks at FL Studio for a client that waits for news. Each look writes files in a folder that
//! may be synced, so looks slow down while nothing happens.

use std::time::{Duration, Instant};

const SLOWEST: Duration = Duration::from_secs(5);
/// The time between looks is this share of the time for which nothing has happened.
const SHARE_OF_QUIET: f64 = 0.02;

pub(crate) fn poll_interval(last_news: Instant, fastest: Duration) -> Duration {
    after_quiet(last_news.elapsed(), fastest)
}

fn after_quiet(quiet: Duration, fastest: Duration) -> Duration {
    quiet.mul_f64(SHARE_OF_QUIET).clamp(fastest, SLOWEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_slow_down_while_nothing_happens() {
        let pause = |quiet| after_quiet(Duration::from_secs(quiet), Duration::from_millis(200)).as_millis();
        assert_eq!([0, 10, 50, 3600].map(pause), [200, 200, 1000, 5000]);
    }
}
