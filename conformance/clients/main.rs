//! `scoria-clients` runs real programs on Scoria and on lavapipe, checks what they make and prints their times.
//!
//! It reads pictures from the X screen, and so needs one of its own. `make clients` gives it that, and the packages.

mod client;
mod programs;
mod session;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::client::{Client, Outcome, Peer};
use crate::programs::CLIENTS;
use crate::session::Session;

/// Runs real programs on the Scoria library beside this one and on lavapipe.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The clients to run; all but piglit if none is named
    #[arg(value_parser = PossibleValuesParser::new(CLIENTS.iter().map(|client| client.name)))]
    names: Vec<String>,
    /// The manifest of lavapipe 26
    #[arg(long, value_name = "MANIFEST")]
    lavapipe: PathBuf,
    /// Where scripts/install-clients put its packages
    #[arg(long, value_name = "DIRECTORY")]
    packages: PathBuf,
    /// Where the logs and pictures go, in a folder for each client and driver
    #[arg(long, value_name = "DIRECTORY")]
    output: PathBuf,
    #[command(flatten)]
    piglit: programs::piglit::Sample,
}

impl Arguments {
    fn includes(&self, client: &Client) -> bool {
        if self.names.is_empty() { client.by_default } else { self.names.iter().any(|name| name == client.name) }
    }

    /// Runs `client` on the driver whose device's name contains `device`.
    fn run(&self, client: &Client, device: &'static str, manifest: PathBuf) -> Result<Outcome> {
        let directory = self.output.join(client.name).join(device);
        let session = Session::new(manifest, &self.packages, &directory, self.piglit.clone())?;
        let outcome = (client.run)(&session).and_then(|outcome| {
            ensure!(outcome.device.contains(device), "it ran on {}", outcome.device);
            Ok(outcome)
        });
        outcome.with_context(|| format!("on {device} (see {})", directory.display()))
    }

    /// Prints the client's row and gives its speed-up, if it is timed. Fails if its result is wrong.
    fn compare(&self, client: &Client) -> Result<Option<f64>> {
        let ours = self.run(client, "Scoria", scoria_tests::driver::manifest());
        let peer = match client.peer {
            Peer::Lavapipe => Some(self.lavapipe.clone()),
            Peer::DebianLavapipe => Some("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json".into()),
            Peer::None => None,
        };
        let theirs = peer.map(|manifest| self.run(client, "llvmpipe", manifest)).transpose();
        let times = [ours.as_ref().ok(), theirs.as_ref().ok().and_then(Option::as_ref)];
        let times = times.map(|outcome| outcome.and_then(|outcome| outcome.milliseconds));
        let verdict = ours.and_then(|ours| ours.evidence.judge(theirs?.map(|theirs| theirs.evidence)));
        let [scoria, lavapipe] = times.map(|time| time.map_or("-".into(), |time| format!("{time:.1}")));
        let speed_up = times[0].zip(times[1]).map(|(ours, theirs)| theirs / ours);
        let ratio = speed_up.map_or("-".into(), |ratio| format!("{ratio:.2}x"));
        print_row([client.name, client.work, &scoria, &lavapipe, &ratio, verdict.as_deref().unwrap_or("FAILED")]);
        verdict.map(|_| speed_up).context(client.name)
    }
}

fn print_row([name, work, scoria, lavapipe, ratio, check]: [&str; 6]) {
    println!("| {name:<15} | {work:<52} | {scoria:>9} | {lavapipe:>11} | {ratio:>8} | {check} |");
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    print_row(["Client", "Work", "Scoria ms", "lavapipe ms", "Speed-up", "Check"]);
    print_row(["---", "---", "---:", "---:", "---:", "---"]);
    let chosen = CLIENTS.iter().filter(|client| arguments.includes(client));
    let (mut logarithms, mut failures) = (Vec::new(), Vec::new());
    for client in chosen {
        match arguments.compare(client) {
            Ok(speed_up) => logarithms.extend(speed_up.map(f64::ln)),
            Err(failure) => failures.push(failure),
        }
    }
    if let count @ 1.. = logarithms.len() {
        let mean = (logarithms.iter().sum::<f64>() / count as f64).exp();
        println!("\nSpeed-up over lavapipe, geometric mean of {count}: {mean:.2}x");
    }
    failures.iter().for_each(|failure| eprintln!("\n{failure:#}"));
    ensure!(failures.is_empty(), "{} of the clients failed", failures.len());
    Ok(())
}
