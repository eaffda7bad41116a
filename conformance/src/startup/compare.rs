//! Runs the start-up trials on every driver, with caches that no other run sees.

use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use scoria_tests::driver::CACHE_VARIABLE;

use super::{LARGE_SHADER, SMALL_SHADER, TRIALS, TRIANGLE, Trial, first};
use crate::compare::race;
use crate::contender::{Contender, Driver};
use crate::measure::Measurement;
use crate::report::Report;

const DEFAULT_RUNS: usize = 5;

pub struct Bench<'a> {
    pub contenders: &'a [Contender],
    pub filters: &'a [String],
    pub duration: Duration,
    /// How many processes each figure is the median of, if the user chose.
    pub runs: Option<NonZero<usize>>,
    pub pictures: &'a Path,
}

impl Bench<'_> {
    pub fn has_rows(&self) -> bool {
        !self.trials().is_empty()
    }

    pub fn selects(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.starts_with(filter))
    }

    fn trials(&self) -> Vec<&'static Trial> {
        TRIALS.iter().filter(|trial| self.selects(trial.name)).collect()
    }

    fn trial_runs(&self) -> usize {
        self.runs.map_or(DEFAULT_RUNS, NonZero::get)
    }

    fn measure(&self, trial: &Trial, contender: &Contender, picture: &Path) -> Result<Measurement> {
        let run = |cache: &Path| {
            let mut command = contender.command(["start", trial.name], self.duration, picture)?;
            command.env(CACHE_VARIABLE, cache).env("SCORIA_TIER", trial.tier).env_remove("MESA_SHADER_CACHE_DIR");
            command.env("MESA_SHADER_CACHE_DISABLE", (!trial.is_warm).to_string());
            contender.run(command.args(["--started", &first::now().to_string()]))
        };
        // This also has glslang make the SPIR-V, and brings the driver into the page cache.
        let filled = tempfile::tempdir()?;
        run(filled.path())?;
        let timed = |_| if trial.is_warm { run(filled.path()) } else { run(tempfile::tempdir()?.path()) };
        Ok(median((0..self.trial_runs()).map(timed).collect::<Result<_>>()?))
    }
}

pub fn median(mut measurements: Vec<Measurement>) -> Measurement {
    measurements.sort_by(|a, b| a.median_ms.total_cmp(&b.median_ms));
    measurements.swap_remove(measurements.len() / 2)
}

pub fn compare(bench: &Bench) -> Result<()> {
    if bench.trials().is_empty() {
        return Ok(());
    }
    let drivers: Vec<Driver> = bench.contenders.iter().map(|contender| contender.driver).collect();
    let mut report = Report::begin(&drivers, "Work", None);
    let mut figures = Vec::new();
    for trial in bench.trials() {
        let measure = |contender: &Contender, picture: &Path| bench.measure(trial, contender, picture);
        let results = race(trial.name, trial.kind, bench.contenders, bench.pictures, measure);
        for (&driver, outcome) in drivers.iter().zip(&results) {
            let measured = outcome.iter().map(|outcome| &outcome.measurement);
            figures.extend(measured.map(|it| ((trial.name, driver), (it.median_ms, it.peak_mb))));
        }
        report.row(trial.name, trial.work, None, results);
    }

    let find = |trial: &Trial, driver| Some(figures.iter().find(|(key, _)| *key == (trial.name, driver))?.1);
    let note = |title: &str, figure: &dyn Fn(Driver) -> Option<String>| {
        let cells = Vec::from_iter(drivers.iter().filter_map(|&it| Some(format!("{} {}", it.name(), figure(it)?))));
        if !cells.is_empty() {
            println!("{title}: {}", cells.join(", "));
        }
    };
    println!();
    note("Peak resident memory at the first triangle", &|driver| Some(format!("{:.1} MB", find(&TRIANGLE, driver)?.1)));
    note("Compile time for ten times the size", &|driver| {
        Some(format!("{:.1}x", find(&LARGE_SHADER, driver)?.0 / find(&SMALL_SHADER, driver)?.0))
    });
    println!(
        "Each time is the median of {} new processes. Results are checked against the host or a peer.",
        bench.trial_runs()
    );
    report.verdict()
}
