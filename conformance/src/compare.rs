//! Runs every chosen workload on every chosen driver, and checks the pictures against each other.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scoria_tests::{Difference, Picture, driver};

use crate::contender::{Contender, Driver};
use crate::machine::Machine;
use crate::measure::{Measurement, parse_seconds};
use crate::report::{Outcome, Report};
use crate::startup::{self, Bench};
use crate::workloads::{self, Case, Kind};
use crate::{chart, scaling};

/// How far a picture may be from a peer's. Vulkan leaves sub-pixel precision and mip selection to the driver.
const TOLERANCE: Difference = Difference { mean: 1.5, outliers: 0.01 };

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the workloads whose names contain one of these, such as sgemm or large
    ///
    /// The other rows are chosen by how their names begin, such as start, growth or threads-pbr.
    filters: Vec<String>,
    /// The drivers to run
    #[arg(long, value_delimiter = ',', default_value = "scoria,lavapipe,swiftshader")]
    drivers: Vec<Driver>,
    /// The Scoria library [default: the one beside this program]
    #[arg(long, value_name = "LIBRARY")]
    scoria: Option<PathBuf>,
    /// lavapipe's manifest
    #[arg(long, value_name = "MANIFEST")]
    lavapipe: Option<PathBuf>,
    /// SwiftShader's manifest
    #[arg(long, value_name = "MANIFEST")]
    swiftshader: Option<PathBuf>,
    /// Time each workload on each driver for this long
    #[arg(long, default_value = "0.8", value_parser = parse_seconds)]
    seconds: Duration,
    /// Take the median of this many processes [default: 5 in the start-up rows, 1 in the tier, thread and growth rows]
    #[arg(long)]
    runs: Option<NonZero<usize>>,
    /// Keep each driver's pictures in this directory, as PNG files
    #[arg(long, value_name = "DIRECTORY")]
    pictures: Option<PathBuf>,
    /// Draw the speed-ups as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let pictures = arguments.pictures.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(pictures).with_context(|| format!("cannot create {}", pictures.display()))?;
    let contenders: Vec<_> =
        arguments.drivers.iter().map(|&driver| arguments.contender(driver, scratch.path())).collect::<Result<_>>()?;
    let cases: Vec<_> = workloads::cases().filter(|case| arguments.selects(case)).collect();
    let Arguments { filters, seconds: duration, runs, .. } = arguments;
    let bench = Bench { contenders: &contenders, filters, duration: *duration, runs: *runs, pictures };
    ensure!(
        !cases.is_empty() || bench.has_rows() || scaling::has_rows(&bench),
        "no workload matches {filters:?}: `scoria-bench list` names them"
    );

    let steady = (!cases.is_empty()).then(|| {
        let machine = Machine::measure()?;
        let mut report = Report::begin(&arguments.drivers, "Work in a frame", Some(&machine));
        for case in cases {
            let measure = |contender: &Contender, picture: &Path| contender.measure(case, *duration, picture);
            let results = race(&case.name(), case.workload.kind(), &contenders, pictures, measure);
            report.row(
                &case.name(),
                &case.workload.describe(case.size),
                Some(case.workload.demand(case.size)),
                results,
            );
        }
        arguments.chart.iter().try_for_each(|path| chart::save(path, &report.ratios))?;
        report.end(TOLERANCE)
    });
    [steady.unwrap_or(Ok(())), startup::compare(&bench), scaling::compare(&bench)].into_iter().collect()
}

impl Arguments {
    fn selects(&self, case: &Case) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| case.name().contains(filter))
    }

    fn contender(&self, driver: Driver, scratch: &Path) -> Result<Contender> {
        let existing = |path: &Path| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
        let manifest = match driver {
            Driver::Lavapipe => existing(self.lavapipe.as_ref().context("--lavapipe must name its manifest")?)?,
            Driver::Swiftshader => {
                existing(self.swiftshader.as_ref().context("--swiftshader must name its manifest")?)?
            }
            Driver::Scoria => {
                let library = existing(&self.scoria.clone().unwrap_or_else(driver::library))?;
                let manifest = scratch.join("scoria_icd.json");
                std::fs::write(&manifest, driver::manifest_text(&library))?;
                manifest
            }
        };
        Ok(Contender { driver, manifest })
    }
}

/// Runs `measure` on each contender. A picture must be like that of the first other peer that drew one.
pub fn race(
    name: &str,
    kind: Kind,
    contenders: &[Contender],
    directory: &Path,
    measure: impl Fn(&Contender, &Path) -> Result<Measurement>,
) -> Vec<Result<Outcome>> {
    let path = |driver: Driver| directory.join(format!("{name}-{}.png", driver.name().to_lowercase()));
    let results: Vec<_> = contenders.iter().map(|entry| (entry.driver, measure(entry, &path(entry.driver)))).collect();
    let peers: Vec<_> = results
        .iter()
        .filter(|(driver, result)| *driver != Driver::Scoria && result.is_ok())
        .map(|run| run.0)
        .collect();

    let check = |(driver, result): (Driver, Result<Measurement>)| {
        let measurement = result?;
        let checked = match (kind, peers.iter().find(|&&peer| peer != driver)) {
            (Kind::Compute | Kind::Transfer, _) => true,
            (Kind::Graphics, None) => false,
            (Kind::Graphics, Some(&peer)) => {
                let difference = Picture::load(&path(driver))?.difference(&Picture::load(&path(peer))?);
                ensure!(difference.is_within(TOLERANCE), "the picture is unlike {}'s: {difference:.4?}", peer.name());
                true
            }
        };
        Ok(Outcome { measurement, checked })
    };
    results.into_iter().map(check).collect()
}
