//! Real singers who heard no click, on a grid in projects whose tempos they knew nothing of.

use std::path::Path;

use anyhow::Result;
use humroll_dsp::SungNote;
use humroll_score::{BeatTracker, Beats, Bpm, Grid, Placement};
use rayon::prelude::*;

use crate::corpus;
use crate::metrics::mean;
use crate::rhythms::{eighths, starts_on};

const SETS: [&str; 2] = ["hums", "tunes"];
const PROJECTS: [f64; 11] = [70.0, 80.0, 90.0, 100.0, 110.0, 120.0, 130.0, 140.0, 150.0, 160.0, 170.0];

/// A rhythm is garbled if more than this share of its intervals are changed.
const GARBLED: f64 = 0.25;

/// How a set's takes fare on a grid, as shares of all pairs of a take and a project.
pub(crate) struct InProjects {
    grid: Grid,
    /// The project's tempo is kept.
    kept: f64,
    /// It is kept, and the rhythm is not the one that the take has by itself.
    changed: f64,
    /// It is kept, and the rhythm is garbled.
    pub(crate) garbled: f64,
}

/// On sixteenths, and on eighths.
pub(crate) fn in_projects(corpus: &Path, set: &str) -> Result<[InProjects; 2]> {
    let paths = corpus::recordings(corpus, set)?;
    let takes: Vec<Vec<SungNote>> =
        paths.par_iter().map(|path| Ok(corpus::analyse(path)?.notes())).collect::<Result<_>>()?;
    let kept: Vec<Kept<'_>> = takes.par_iter().flat_map_iter(|take| kept_tempos(take)).collect();
    let pairs = (takes.len() * PROJECTS.len()) as f64;
    Ok([Grid::SIXTEENTH, eighths()].map(|grid| {
        let shares = Vec::from_iter(kept.iter().map(|it| it.share_changed(grid)));
        let above = |limit: f64| shares.iter().filter(|&&share| share > limit).count() as f64 / pairs;
        InProjects { grid, kept: kept.len() as f64 / pairs, changed: above(0.0), garbled: above(GARBLED) }
    }))
}

pub(crate) fn print_in_projects(corpus: &Path) -> Result<()> {
    println!("\nfree takes, each in {} projects (% of those pairs)", PROJECTS.len());
    println!("{:40}{:>12}{:>12}{:>12}", "", "tempo kept", "changed", "garbled");
    for set in SETS {
        for outcome in in_projects(corpus, set)? {
            let [kept, changed, garbled] =
                [outcome.kept, outcome.changed, outcome.garbled].map(|it| 100.0 * it);
            println!("{:40}{kept:12.1}{changed:12.1}{garbled:12.1}", format!("{set}, {}", outcome.grid));
        }
    }
    Ok(())
}

/// A take that keeps a project's tempo.
struct Kept<'a> {
    take: &'a [SungNote],
    in_project: Placement,
    by_itself: Placement,
}

fn kept_tempos(take: &[SungNote]) -> impl Iterator<Item = Kept<'_>> {
    let by_itself = BeatTracker::default().place(take);
    let beats =
        PROJECTS.map(|bpm| BeatTracker { project_bpm: Some(Bpm(bpm)), ..BeatTracker::default() }.infer(take));
    let kept = beats.into_iter().filter(|beat| beat.on_grid.is_none());
    kept.map(move |beat| Kept { take, in_project: beat.placement, by_itself: by_itself.clone() })
}

impl Kept<'_> {
    /// The share of the intervals from one start to the next that differ, up to half or double.
    fn share_changed(&self, grid: Grid) -> f64 {
        let intervals = |placement: &Placement, factor: f64| -> Vec<Option<Beats>> {
            let starts = starts_on(grid, self.take, |time| placement.beats(time) * factor);
            starts.windows(2).map(|pair| Some(pair[1]? - pair[0]?)).collect()
        };
        let found = intervals(&self.in_project, 1.0);
        let changed = |factor: f64| {
            let own = intervals(&self.by_itself, factor);
            mean(found.iter().zip(&own).map(|(found, own)| f64::from(found != own)))
        };
        [0.5, 1.0, 2.0].map(changed).into_iter().fold(1.0, f64::min)
    }
}
