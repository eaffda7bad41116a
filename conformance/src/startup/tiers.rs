//! Whether starting in the interpreter costs anything once a workload has warmed up.

use std::num::NonZero;

use anyhow::{Context, Result, ensure};

use super::compare::{Bench, median};
use crate::contender::{Contender, Driver};
use crate::report::print_row;
use crate::workloads::{self, Case, Kind};

fn name(case: Case) -> String {
    format!("tiers-{}", case.name())
}

fn scoria<'a>(bench: &Bench<'a>) -> Option<&'a Contender> {
    bench.contenders.iter().find(|contender| contender.driver == Driver::Scoria)
}

pub(super) fn cases(bench: &Bench) -> Vec<Case> {
    workloads::cases().filter(|&case| scoria(bench).is_some() && bench.selects(&name(case))).collect()
}

/// The frame times with the default tier and with `jit`. Their runs alternate, so that both meet the same noise.
fn measure(bench: &Bench, scoria: &Contender, case: Case) -> Result<[f64; 2]> {
    let picture = |tier: &str| bench.pictures.join(format!("{}-{tier}.png", name(case)));
    let mut runs = [("auto", Vec::new()), ("jit", Vec::new())];
    for _ in 0..bench.runs.map_or(1, NonZero::get) {
        for (tier, measurements) in &mut runs {
            let mut command = scoria.command(["run", &case.name()], bench.duration, &picture(tier))?;
            measurements.push(scoria.run(command.env("SCORIA_TIER", tier))?);
        }
    }
    if case.workload.kind() == Kind::Graphics {
        ensure!(std::fs::read(picture("auto"))? == std::fs::read(picture("jit"))?, "the tiers' pictures differ");
    }
    Ok(runs.map(|(_, measurements)| median(measurements).median_ms))
}

pub fn compare_tiers(bench: &Bench) -> Result<()> {
    let cases = cases(bench);
    let Some(scoria) = scoria(bench).filter(|_| !cases.is_empty()) else { return Ok(()) };
    print_row("Workload", "Work in a frame", ["Default ms", "jit ms", "Difference"].map(String::from).into_iter());
    print_row("---", "---", ["---:"; 3].map(String::from).into_iter());
    for case in cases {
        let [auto, jit] = measure(bench, scoria, case).with_context(|| name(case))?;
        let cells = [format!("{auto:.3}"), format!("{jit:.3}"), format!("{:+.1}%", (auto / jit - 1.0) * 100.0)];
        print_row(&case.name(), &case.workload.describe(case.size), cells.into_iter());
    }
    println!("\nScoria's default tier against SCORIA_TIER=jit, with no disk cache. Their pictures must be identical.");
    Ok(())
}
