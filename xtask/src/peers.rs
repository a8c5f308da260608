//! Runs other transcribers, with the `peers.py` that lies beside the corpus.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use humroll_dsp::Seconds;

/// Writes each recording's notes to `out`, and returns the time that took once the peer was warm.
pub(crate) fn run(
    mut python: Command,
    corpus: &Path,
    peer: &str,
    out: &Path,
    audio: &[&Path],
) -> Result<Seconds> {
    let report = output_of(python.arg(corpus.join("../tools/peers.py")).arg(peer).arg(out).args(audio))?;
    time_spent(&report).with_context(|| format!("peers.py gave no time: {report}"))
}

/// Reads "PEER: 60.0 s of audio in 12.345 s, ...".
fn time_spent(report: &str) -> Option<Seconds> {
    report.split_once(" of audio in ")?.1.split_once(" s")?.0.parse().ok().map(Seconds)
}

pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
