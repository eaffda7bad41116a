//! The drivers that take part, and running a workload on one of them in a child process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::measure::Measurement;
use crate::workloads::{Case, Kind};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Driver {
    Scoria,
    Lavapipe,
    Swiftshader,
}

impl Driver {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scoria => "Scoria",
            Self::Lavapipe => "lavapipe",
            Self::Swiftshader => "SwiftShader",
        }
    }

    /// How the driver's device name begins.
    fn device_prefix(self) -> &'static str {
        match self {
            Self::Lavapipe => "llvmpipe",
            Self::Scoria | Self::Swiftshader => self.name(),
        }
    }

    /// A setting that is tried besides the defaults, so that the driver is met at its best.
    fn tuning(self, kind: Kind) -> Option<(&'static str, &'static str)> {
        // Wide vectors speed up some of lavapipe's compute shaders, but it cannot draw with them.
        (self == Self::Lavapipe && kind == Kind::Compute).then_some(("LP_NATIVE_VECTOR_WIDTH", "512"))
    }
}

pub struct Contender {
    pub driver: Driver,
    pub manifest: PathBuf,
}

impl Contender {
    /// The driver's best time for `case`. A picture that it draws is saved at `picture`.
    pub fn measure(&self, case: Case, duration: Duration, picture: &Path) -> Result<Measurement> {
        let mut command = self.command(["run", &case.name()], duration, picture)?;
        let plain = self.run(&mut command)?;
        let Some((name, value)) = self.driver.tuning(case.workload.kind()) else { return Ok(plain) };
        // A setting that fails is simply not the driver's best.
        let tuned = self.run(command.env(name, value)).ok();
        Ok(tuned.filter(|tuned| tuned.median_ms < plain.median_ms).unwrap_or(plain))
    }

    /// This program again, on this driver.
    pub fn command(&self, task: [&str; 2], duration: Duration, picture: &Path) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(task).args(["--seconds", &duration.as_secs_f64().to_string(), "--picture"]).arg(picture);
        command.env(scoria_tests::driver::OVERRIDE_VARIABLE, &self.manifest);
        Ok(command)
    }

    pub fn run(&self, command: &mut Command) -> Result<Measurement> {
        let output = command.output()?;
        ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        let measurement: Measurement = String::from_utf8_lossy(&output.stdout).parse()?;
        let device = &measurement.device;
        ensure!(device.starts_with(self.driver.device_prefix()), "{} gave {device}", self.manifest.display());
        Ok(measurement)
    }
}
