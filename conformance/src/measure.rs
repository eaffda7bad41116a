//! Times one workload on one driver, in this process.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use scoria_tests::{Gpu, Options};

use crate::workloads::{self, Case, Needs, Output};

const MINIMUM_FRAMES: u32 = 3;
/// Long enough for a driver that compiles in the background to finish.
pub const WARM_UP: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// A workload and size, such as sgemm-large
    #[arg(value_parser = workloads::find)]
    case: Case,
    /// Time frames for this long
    #[arg(long, default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
    /// Time exactly this many frames instead
    #[arg(long, conflicts_with = "seconds", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Save the picture, if the workload draws one, as a PNG file
    #[arg(long)]
    picture: Option<PathBuf>,
    /// Check the workload with the validation layer
    #[arg(long)]
    validate: bool,
}

pub fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// The one line that a run prints, which `compare` reads back.
pub struct Measurement {
    pub median_ms: f64,
    /// The most memory that the process has had resident.
    pub peak_mb: f64,
    pub device: String,
}

/// What a run prints instead, and the error that this is read back as.
#[derive(Debug, thiserror::Error)]
#[error("the driver lacks a feature that the workload needs")]
pub struct Unsupported;

const AFTER_TIME: &str = " ms, ";
const AFTER_MEMORY: &str = " MB resident, on ";

impl Measurement {
    pub fn new(mut times: Vec<Duration>, gpu: &Gpu) -> Result<Self> {
        times.sort();
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        let peak_mb = peak.context("the kernel reports no peak memory")?.parse::<f64>()? / 1024.0;
        Ok(Self { median_ms: times[times.len() / 2].as_secs_f64() * 1e3, peak_mb, device: gpu.name() })
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.6}{AFTER_TIME}{:.1}{AFTER_MEMORY}{}", self.median_ms, self.peak_mb, self.device)
    }
}

impl FromStr for Measurement {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        ensure!(line.trim() != Unsupported.to_string(), Unsupported);
        let (median, rest) = line.trim().split_once(AFTER_TIME).with_context(|| format!("no time in {line:?}"))?;
        let (peak, device) = rest.split_once(AFTER_MEMORY).with_context(|| format!("no memory in {line:?}"))?;
        Ok(Self { median_ms: median.parse()?, peak_mb: peak.parse()?, device: device.to_owned() })
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let needs = arguments.case.workload.needs();
    let options = Options {
        validation: arguments.validate,
        instance_extensions: needs.instance_extensions,
        ..Options::default()
    };
    if needs != Needs::default() && !is_met(needs) {
        println!("{Unsupported}");
        return Ok(());
    }
    let gpu = Gpu::open(Options { device_extensions: needs.extensions, ..options });
    let job = arguments.case.workload.prepare(&gpu, arguments.case.size);
    let fence = gpu.fence();
    let frame = || job.frame.0(fence);

    // The first frames compile shaders and touch memory for the first time.
    let warm_up = repeat(frame, 1, WARM_UP);
    let times = match arguments.frames {
        Some(frames) => repeat(frame, frames, Duration::ZERO),
        None => repeat(frame, MINIMUM_FRAMES, arguments.seconds),
    };
    // Checking the result takes memory that is not the driver's.
    let (frames, measurement) = (warm_up.len() + times.len(), Measurement::new(times, &gpu)?);
    match (job.output, &arguments.picture) {
        (Output::Values(check), _) => check(frames).context("wrong result")?,
        (Output::Picture(image), Some(path)) => {
            image.picture().save(path).with_context(|| format!("cannot write {}", path.display()))?
        }
        (Output::Picture(_), None) => {}
    }
    println!("{measurement}");
    Ok(())
}

fn is_met(needs: Needs) -> bool {
    let gpu = Gpu::open(Options { validation: false, ..Options::default() });
    // SAFETY: the instance is alive.
    let (features, offered) = unsafe {
        let offered = gpu.instance.enumerate_device_extension_properties(gpu.physical).unwrap_or_default();
        (gpu.instance.get_physical_device_features(gpu.physical), offered)
    };
    let is_offered = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
    (!needs.tessellation || features.tessellation_shader != 0) && needs.extensions.iter().copied().all(is_offered)
}

/// Runs `frame` at least `count` times and for at least `duration`, and returns the time of each run.
pub fn repeat(frame: impl Fn(), count: u32, duration: Duration) -> Vec<Duration> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < count as usize || start.elapsed() < duration {
        let before = Instant::now();
        frame();
        times.push(before.elapsed());
    }
    times
}
