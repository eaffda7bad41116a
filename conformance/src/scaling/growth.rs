//! What ten times the triangles, draws or pixels cost.

use super::{Table, run_pair};
use crate::workloads::{self, Case, Size};

pub const TABLE: Table = Table {
    prefix: "growth",
    about: "Time and peak memory against the same scene with a tenth of the triangles, draws or pixels",
    headings: &["Tenth ms", "Whole ms", "Time", "Memory"],
    cases: || workloads::TENFOLD.iter().map(|&workload| Case { workload, size: Size::Large }).collect(),
    cells: |bench, case| {
        let [tenth, whole] = run_pair(bench, [(Case { size: Size::Small, ..case }, &[]), (case, &[])])?;
        let times = [tenth.median_ms, whole.median_ms].map(|time| format!("{time:.3}"));
        let ratios =
            [whole.median_ms / tenth.median_ms, whole.peak_mb / tenth.peak_mb].map(|ratio| format!("{ratio:.1}x"));
        Ok([times, ratios].concat())
    },
};
