//! What a second thread gains, and how much of a frame more threads could never share.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Table, run_once, run_pair};
use crate::startup::Bench;
use crate::workloads::{self, Case, Size};

const ONE: (&str, &str) = ("SCORIA_THREADS", "1");
const SUBMISSION: &str = "command buffer";
/// The spans of a trace that are jobs for any thread.
const JOBS: [&str; 4] = ["geometry", "tiles", "workgroups", "bytes"];

pub const TABLE: Table = Table {
    prefix: "threads",
    about: "One thread against two, and the share of one thread's submissions that lies outside parallel jobs",
    headings: &["1 thread ms", "2 threads ms", "Speed-up", "Serial"],
    cases: || workloads::cases().filter(|case| matches!(case.size, Size::Large)).collect(),
    cells: |bench, case| {
        let [one, two] =
            run_pair(bench, [(case, &[ONE]), (case, &[("SCORIA_THREADS", "2")])])?.map(|run| run.median_ms);
        let serial = serial_share(bench, case)? * 100.0;
        Ok(vec![format!("{one:.3}"), format!("{two:.3}"), format!("{:.2}x", one / two), format!("{serial:.1}%")])
    },
};

#[derive(Deserialize)]
struct Span {
    name: String,
    dur: f64,
}

/// Over the later half of the time in a trace: the earlier half fills resources and compiles shaders.
fn serial_share(bench: &Bench, case: Case) -> Result<f64> {
    let (directory, picture) = (tempfile::tempdir()?, bench.pictures.join("traced.png"));
    run_once(bench, (case, &[ONE, ("SCORIA_DEBUG", "trace")]), &std::path::absolute(picture)?, directory.path())?;
    let trace = std::fs::read_to_string(directory.path().read_dir()?.next().context("there is no trace")??.path())?;
    let spans: Vec<Span> = serde_json::from_str(&format!("{}]", trace.trim_end().trim_end_matches(',')))?;
    let time = |spans: &[Span], names: &[&str]| -> f64 {
        spans.iter().filter(|span| names.contains(&&*span.name)).map(|span| span.dur).sum()
    };
    // A span is listed when it ends, so a submission follows its jobs.
    let (half, mut jobs, mut whole) = (time(&spans, &[SUBMISSION]) / 2.0, 0.0, 0.0);
    for submission in spans.split_inclusive(|span| span.name == SUBMISSION).rev() {
        if whole < half {
            (jobs, whole) = (jobs + time(submission, &JOBS), whole + time(submission, &[SUBMISSION]));
        }
    }
    Ok(1.0 - jobs / whole)
}
