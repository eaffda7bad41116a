//! Runs every chosen workload on every chosen driver, and checks the pictures against each other.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scoria_tests::{Difference, Picture, driver};

use crate::contender::{Contender, Driver};
use crate::measure::{Measurement, parse_seconds};
use crate::report::{Outcome, Report};
use crate::workloads::{self, Case, Kind};

/// How far a picture may be from a peer's. Vulkan leaves sub-pixel precision and mip selection to the driver.
const TOLERANCE: Difference = Difference { mean: 1.5, outliers: 0.01 };

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the workloads whose names contain one of these, such as sgemm or large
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
    /// Keep each driver's pictures in this directory, as PNG files
    #[arg(long, value_name = "DIRECTORY")]
    pictures: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let pictures = arguments.pictures.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(pictures).with_context(|| format!("cannot create {}", pictures.display()))?;
    let contenders: Vec<_> =
        arguments.drivers.iter().map(|&driver| arguments.contender(driver, scratch.path())).collect::<Result<_>>()?;
    let cases: Vec<_> = workloads::cases().filter(|case| arguments.selects(case)).collect();
    ensure!(!cases.is_empty(), "no workload matches {:?}: `scoria-bench list` names them", arguments.filters);

    let mut report = Report::begin(&arguments.drivers);
    for case in cases {
        report.row(case, race(case, &contenders, arguments.seconds, pictures));
    }
    report.end(TOLERANCE)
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

/// Runs `case` on each contender. A picture must be like that of the first other peer that drew one.
fn race(case: Case, contenders: &[Contender], duration: Duration, directory: &Path) -> Vec<Result<Outcome>> {
    let path = |driver: Driver| directory.join(format!("{}-{}.png", case.name(), driver.name().to_lowercase()));
    let results: Vec<_> =
        contenders.iter().map(|entry| (entry.driver, entry.measure(case, duration, &path(entry.driver)))).collect();
    let peers: Vec<_> = results
        .iter()
        .filter(|(driver, result)| *driver != Driver::Scoria && result.is_ok())
        .map(|run| run.0)
        .collect();

    let check = |(driver, result): (Driver, Result<Measurement>)| {
        let measurement = result?;
        let checked = match (case.workload.kind(), peers.iter().find(|&&peer| peer != driver)) {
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
