//! Scoria against itself: with another tier, with another number of threads, and with ten times the work.

mod growth;
mod threads;
mod tiers;

use std::num::NonZero;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::contender::Driver;
use crate::measure::Measurement;
use crate::report::print_row;
use crate::startup::{Bench, median};
use crate::workloads::{Case, Kind};

const TABLES: [Table; 3] = [tiers::TABLE, threads::TABLE, growth::TABLE];

/// Its rows are named by the prefix and a case.
struct Table {
    prefix: &'static str,
    about: &'static str,
    headings: &'static [&'static str],
    cases: fn() -> Vec<Case>,
    cells: fn(&Bench, Case) -> Result<Vec<String>>,
}

/// A case, and a setting to run it with.
type Run<'a> = (Case, &'a [(&'a str, &'a str)]);

impl Table {
    fn selected(&self, bench: &Bench) -> Vec<Case> {
        let has_scoria = bench.contenders.iter().any(|contender| contender.driver == Driver::Scoria);
        let is_selected = |case: &Case| has_scoria && bench.selects(&format!("{}-{}", self.prefix, case.name()));
        (self.cases)().into_iter().filter(is_selected).collect()
    }
}

pub fn list() {
    TABLES.iter().for_each(|table| println!("{:<20} {}", format!("{}-WORKLOAD", table.prefix), table.about));
}

pub fn has_rows(bench: &Bench) -> bool {
    TABLES.iter().any(|table| !table.selected(bench).is_empty())
}

pub fn compare(bench: &Bench) -> Result<()> {
    for table in TABLES.iter().filter(|table| !table.selected(bench).is_empty()) {
        print_row("Workload", "Work in a frame", table.headings.iter().map(|&heading| heading.to_owned()));
        print_row("---", "---", table.headings.iter().map(|_| "---:".to_owned()));
        for case in table.selected(bench) {
            let cells = (table.cells)(bench, case).with_context(|| case.name())?;
            print_row(&case.name(), &case.workload.describe(case.size), cells.into_iter());
        }
        println!("\n{}.\n", table.about);
    }
    Ok(())
}

fn run_once(bench: &Bench, (case, settings): Run, picture: &Path, directory: &Path) -> Result<Measurement> {
    let scoria = bench.contenders.iter().find(|contender| contender.driver == Driver::Scoria).context("no Scoria")?;
    let mut command = scoria.command(["run", &case.name()], bench.duration, picture)?;
    scoria.run(command.envs(settings.iter().copied()).current_dir(directory))
}

/// The runs alternate, so that both meet the same noise. Those of one case must draw identical pictures.
fn run_pair(bench: &Bench, runs: [Run; 2]) -> Result<[Measurement; 2]> {
    let directory = tempfile::tempdir()?;
    let pictures = ["first.png", "second.png"].map(|name| directory.path().join(name));
    let mut measurements = [Vec::new(), Vec::new()];
    for side in (0..2 * bench.runs.map_or(1, NonZero::get)).map(|turn| turn % 2) {
        measurements[side].push(run_once(bench, runs[side], &pictures[side], directory.path())?);
    }
    if runs[0].0.workload.kind() == Kind::Graphics && runs[0].0.name() == runs[1].0.name() {
        ensure!(std::fs::read(&pictures[0])? == std::fs::read(&pictures[1])?, "the pictures differ");
    }
    Ok(measurements.map(median))
}
