//! `scoria-cts` runs the Khronos conformance suite through Mesa's `deqp-runner`, and counts the results by group.

mod selection;
mod tally;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use scoria_tests::driver;

use crate::selection::Selection;

/// Runs the Vulkan CTS on Scoria or on another driver, and compares the results with what is expected.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The CTS's deqp-vk program, built from Khronos's VK-GL-CTS
    #[arg(long, value_name = "PROGRAM")]
    deqp_vk: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Another driver's manifest [default: the Scoria library beside this program]
    #[arg(long, value_name = "MANIFEST")]
    driver: Option<PathBuf>,
    /// Scoria's known failures, in deqp-runner's baseline format; not used with --driver
    #[arg(long, value_name = "FILE")]
    expectations: Option<PathBuf>,
    /// Where the case list, results.csv and the logs of failures go
    #[arg(long, value_name = "DIRECTORY", default_value = "target/conformance")]
    output: PathBuf,
    /// The deqp-runner program
    #[arg(long, value_name = "PROGRAM", default_value = "deqp-runner")]
    runner: PathBuf,
    /// More options for deqp-runner, such as --jobs 4 or --timeout 120
    #[arg(last = true)]
    runner_options: Vec<OsString>,
}

fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    std::fs::create_dir_all(&arguments.output)
        .with_context(|| format!("cannot create {}", arguments.output.display()))?;
    let (deqp_vk, output) = (existing(&arguments.deqp_vk)?, existing(&arguments.output)?);
    let manifest = arguments.driver.as_deref().map_or_else(|| Ok(driver::manifest()), existing)?;
    let environment = driver::environment_for(manifest);

    let groups = arguments.selection.choose(|pattern| {
        let mut list = Command::new(&deqp_vk);
        list.args([
            "--deqp-runmode=stdout-caselist",
            "--deqp-log-filename=/dev/null",
            &format!("--deqp-case={pattern}"),
        ]);
        let listing = list.envs(environment.clone()).current_dir(deqp_vk.with_file_name("")).output()?;
        ensure!(
            listing.status.success(),
            "deqp-vk cannot list {pattern}: {}",
            String::from_utf8_lossy(&listing.stderr)
        );
        Ok(String::from_utf8(listing.stdout)?)
    })?;
    let (case_list, results) = (output.join("cases.txt"), output.join("results.csv"));
    std::fs::write(&case_list, String::from_iter(groups.values().flatten().map(|case| format!("{case}\n"))))?;
    // The results of an earlier run must not pass for this one's.
    std::fs::write(&results, "")?;

    let mut runner = Command::new(&arguments.runner);
    runner.arg("run").arg("--deqp").arg(deqp_vk).arg("--caselist").arg(case_list).arg("--output").arg(&output);
    if let (Some(expectations), None) = (&arguments.expectations, &arguments.driver) {
        runner.arg("--baseline").arg(expectations);
    }
    let status = (runner.args(&arguments.runner_options).envs(environment).status())
        .with_context(|| format!("cannot run {}: `cargo install deqp-runner` makes it", arguments.runner.display()))?;

    print!("\n{}", tally::table(&groups, &std::fs::read_to_string(&results)?));
    ensure!(status.success(), "the results are not those expected: see {}", output.join("failures.csv").display());
    Ok(())
}
