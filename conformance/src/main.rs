//! `scoria-bench` runs the same Vulkan workloads on Scoria and its peers, checks the results and compares the times.

mod chart;
mod compare;
mod contender;
mod machine;
mod measure;
mod mesh;
mod report;
mod scaling;
mod startup;
mod texture;
mod workloads;

use clap::Parser;

/// Times Vulkan workloads on Scoria, lavapipe and SwiftShader.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run workloads on each driver in turn, check the results and print the ratios
    Compare(compare::Arguments),
    /// Run one workload on one driver in this process, as a profiler needs
    ///
    /// The driver is the Scoria library beside this program, or the manifest that SCORIA_TEST_DRIVER names.
    Run(measure::Arguments),
    /// Run one start-up trial in this process, with the caches that SCORIA_TEST_CACHE names
    Start(startup::Arguments),
    /// List the workloads
    List,
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Run(arguments) => measure::run(&arguments),
        Command::Start(arguments) => startup::run(&arguments),
        Command::List => {
            workloads::cases().for_each(|case| println!("{:<20} {}", case.name(), case.workload.describe(case.size)));
            startup::list();
            scaling::list();
            Ok(())
        }
    }
}
