//! The table of times and ratios, printed as Markdown a row at a time.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use scoria_tests::Difference;

use crate::contender::Driver;
use crate::measure::{Measurement, Unsupported};

/// A run that did not fail.
pub struct Outcome {
    pub measurement: Measurement,
    /// False for a picture that no peer drew.
    pub checked: bool,
}

pub struct Report<'d> {
    drivers: &'d [Driver],
    devices: BTreeSet<String>,
    ratios: Vec<f64>,
    failures: Vec<String>,
}

pub fn print_row(name: &str, work: &str, figures: impl Iterator<Item = String>) {
    let figures: String = figures.map(|figure| format!(" {figure:>14} |")).collect();
    println!("| {name:<20} | {work:<44} |{figures}");
}

impl<'d> Report<'d> {
    pub fn begin(drivers: &'d [Driver], work: &str) -> Self {
        let headings = drivers.iter().map(|driver| format!("{} ms", driver.name())).chain(["Speed-up".to_owned()]);
        print_row("Workload", work, headings.clone());
        print_row("---", "---", headings.map(|_| "---:".to_owned()));
        Self { drivers, devices: BTreeSet::new(), ratios: Vec::new(), failures: Vec::new() }
    }

    /// Prints a row of results, which are in the order of the drivers.
    pub fn row(&mut self, name: &str, work: &str, results: Vec<Result<Outcome>>) {
        let (mut cells, mut scoria, mut best_peer) = (Vec::new(), None, None::<f64>);
        for (&driver, result) in self.drivers.iter().zip(results) {
            match result {
                Ok(Outcome { measurement: Measurement { median_ms, device, .. }, checked }) => {
                    let decimals = if median_ms < 0.1 { 5 } else { 3 };
                    cells.push(format!("{}{median_ms:.decimals$}", if checked { "" } else { "? " }));
                    self.devices.insert(device);
                    match driver {
                        Driver::Scoria => scoria = Some(median_ms),
                        _ => best_peer = Some(best_peer.map_or(median_ms, |best| best.min(median_ms))),
                    }
                }
                Err(error) if error.is::<Unsupported>() && driver != Driver::Scoria => cells.push("-".to_owned()),
                Err(error) => {
                    cells.push("failed".to_owned());
                    self.failures.push(format!("{name} on {}: {error:#}", driver.name()));
                }
            }
        }
        let ratio = best_peer.zip(scoria).map(|(peer, scoria)| peer / scoria);
        self.ratios.extend(ratio);
        cells.push(ratio.map_or("-".to_owned(), |ratio| format!("{ratio:.2}x")));
        print_row(name, work, cells.into_iter());
    }

    /// Prints the summary, and fails if any run did.
    pub fn end(self, tolerance: Difference) -> Result<()> {
        println!();
        if !self.ratios.is_empty() {
            let count = self.ratios.len();
            let mean = (self.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64).exp();
            println!("Speed-up over the faster peer, geometric mean of {count}: {mean:.2}x");
        }
        println!("Times are medians, from submit to fence. Values are checked against the host's.");
        println!(
            "Pictures must match a peer's: mean error up to {}/255, at most {}% of pixels off by over {} (?: no peer).",
            tolerance.mean,
            tolerance.outliers * 100.0,
            Difference::OUTLIER,
        );
        self.verdict()
    }

    /// Names the devices, and fails if any run did.
    pub fn verdict(self) -> Result<()> {
        println!("Devices: {}\n", Vec::from_iter(self.devices).join("; "));
        ensure!(self.failures.is_empty(), "some runs failed:\n{}", self.failures.join("\n"));
        Ok(())
    }
}
