//! The Viterbi algorithm, for choosing chords and their voicings.

/// One option for each place, such that the sum of the merits is highest. `counts` says how many options each place
/// has, at least one. `merit` takes a place and an option; `transition` takes a place, the option before, and its own.
pub(super) fn best_path(
    counts: impl Iterator<Item = usize>,
    merit: impl Fn(usize, usize) -> f64,
    transition: impl Fn(usize, usize, usize) -> f64,
) -> Vec<usize> {
    let mut totals: Vec<f64> = Vec::new();
    let mut came_from: Vec<Vec<usize>> = Vec::new();
    for (place, count) in counts.enumerate() {
        let arrive = |option: usize| {
            let ways = totals.iter().enumerate().map(|(from, total)| total + transition(place, from, option));
            let (from, total) = highest(ways);
            (from, total + merit(place, option))
        };
        let (sources, reached) = (0..count).map(arrive).unzip();
        came_from.push(sources);
        totals = reached;
    }
    let (last, _) = highest(totals.into_iter());
    let back = |option: &mut usize, sources: &Vec<usize>| Some(std::mem::replace(option, sources[*option]));
    let mut path = Vec::from_iter(came_from.iter().rev().scan(last, back));
    path.reverse();
    path
}

/// The index and the value of the highest, or zeros if there is none.
fn highest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
