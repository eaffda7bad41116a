//! The table of times and ratios, printed as Markdown a row at a time.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use scoria_tests::Difference;

use crate::contender::Driver;
use crate::machine::{Demand, Machine};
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
    /// With it, the table also has the hardware's limit and the peak memory.
    machine: Option<&'d Machine>,
    pub ratios: Vec<(String, f64)>,
    failures: Vec<String>,
}

pub fn print_row(name: &str, work: &str, figures: impl Iterator<Item = String>) {
    let figures: String = figures.map(|figure| format!(" {figure:>14} |")).collect();
    println!("| {name:<20} | {work:<44} |{figures}");
}

impl<'d> Report<'d> {
    pub fn begin(drivers: &'d [Driver], work: &str, machine: Option<&'d Machine>) -> Self {
        let more = machine.iter().flat_map(|_| ["Of the limit", "MB: Scoria, lavapipe"]);
        let headings = drivers
            .iter()
            .map(|driver| format!("{} ms", driver.name()))
            .chain(["Speed-up"].into_iter().chain(more).map(str::to_owned));
        print_row("Workload", work, headings.clone());
        print_row("---", "---", headings.map(|_| "---:".to_owned()));
        Self { drivers, machine, devices: BTreeSet::new(), ratios: Vec::new(), failures: Vec::new() }
    }

    /// Prints a row of results, which are in the order of the drivers.
    pub fn row(&mut self, name: &str, work: &str, demand: Option<Demand>, results: Vec<Result<Outcome>>) {
        let (mut cells, mut scoria, mut best_peer) = (Vec::new(), None, None::<f64>);
        let mut megabytes = Vec::new();
        for (&driver, result) in self.drivers.iter().zip(results) {
            match result {
                Ok(Outcome { measurement: Measurement { median_ms, peak_mb, device }, checked }) => {
                    let decimals = if median_ms < 0.1 { 5 } else { 3 };
                    cells.push(format!("{}{median_ms:.decimals$}", if checked { "" } else { "? " }));
                    self.devices.insert(device);
                    megabytes.extend((driver != Driver::Swiftshader).then(|| format!("{peak_mb:.0}")));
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
        self.ratios.extend(ratio.map(|ratio| (name.to_owned(), ratio)));
        cells.push(ratio.map_or("-".to_owned(), |ratio| format!("{ratio:.2}x")));
        if let Some((limit_ms, resource)) = self.machine.zip(demand).map(|(machine, demand)| machine.limit(demand)) {
            let share = scoria.map_or("-".to_owned(), |time| format!("{:.0}% {resource}", 100.0 * limit_ms / time));
            cells.extend([share, megabytes.join(", ")]);
        }
        print_row(name, work, cells.into_iter());
    }

    /// Prints the summary, and fails if any run did.
    pub fn end(self, tolerance: Difference) -> Result<()> {
        println!();
        if !self.ratios.is_empty() {
            let count = self.ratios.len();
            let mean = (self.ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / count as f64).exp();
            println!("Speed-up over the faster peer, geometric mean of {count}: {mean:.2}x");
        }
        if let Some(machine) = self.machine {
            let rates = [machine.operations, machine.gathers, machine.bandwidth(256 << 20)].map(|rate| rate / 1e9);
            println!(
                "The machine: {:.0} GFLOP/s, {:.1} G gathered lanes/s, {:.0} GB/s beyond its caches.",
                rates[0], rates[1], rates[2]
            );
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
