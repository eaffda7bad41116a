//! Whether starting in the interpreter costs anything once a workload has warmed up.

use super::{Table, run_pair};
use crate::workloads;

pub const TABLE: Table = Table {
    prefix: "tiers",
    about: "The default tier against SCORIA_TIER=jit, with no disk cache",
    headings: &["Default ms", "jit ms", "Difference"],
    cases: || workloads::cases().collect(),
    cells: |bench, case| {
        let runs = run_pair(bench, [(case, &[("SCORIA_TIER", "auto")]), (case, &[("SCORIA_TIER", "jit")])])?;
        let [auto, jit] = runs.map(|run| run.median_ms);
        Ok(vec![format!("{auto:.3}"), format!("{jit:.3}"), format!("{:+.1}%", (auto / jit - 1.0) * 100.0)])
    },
};
