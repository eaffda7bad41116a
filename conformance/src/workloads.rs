//! The workloads. Each is written as an application would be for a GPU, in a file of its own, and listed in `ALL`.

mod blur;
mod copy;
mod histogram;
mod interface;
mod layers;
mod march;
mod mipmaps;
mod nbody;
mod pbr;
mod saxpy;
mod scan;
mod sgemm;
mod triangles;

use anyhow::{Context, Result, bail};
use scoria_tests::{Commands, Gpu, Image};

const ALL: &[&dyn Workload] = &[
    &saxpy::Saxpy,
    &sgemm::BLOCKED,
    &sgemm::TEXTBOOK,
    &layers::Layers,
    &triangles::FINE,
    &pbr::Pbr,
    &interface::Interface,
    &march::March,
    &triangles::MULTISAMPLED,
    &nbody::NBody,
    &scan::SHARED,
    &scan::SUBGROUP,
    &histogram::Histogram,
    &blur::Blur,
    &copy::BufferCopy,
    &mipmaps::Mipmaps,
];

pub trait Workload: Sync {
    fn name(&self) -> &'static str;

    fn kind(&self) -> Kind;

    /// The work in one frame, in a few words.
    fn describe(&self, size: Size) -> String;

    /// Creates the resources and records a frame. None of this is timed.
    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Ends in [`Output::Values`].
    Compute,
    /// Ends in [`Output::Values`].
    Transfer,
    /// Ends in [`Output::Picture`].
    Graphics,
}

#[derive(Clone, Copy)]
pub enum Size {
    Small,
    Large,
}

impl Size {
    fn pick<T>(self, small: T, large: T) -> T {
        match self {
            Self::Small => small,
            Self::Large => large,
        }
    }

    /// The extent that graphics workloads draw at.
    fn screen(self) -> [u32; 2] {
        self.pick([640, 360], [1920, 1080])
    }
}

pub struct Job<'g> {
    /// The commands that are timed, submitted again and again.
    pub frame: Commands<'g>,
    pub output: Output<'g>,
}

pub enum Output<'g> {
    /// Compares the results with the host's, given how many frames ran.
    Values(Box<dyn FnOnce(usize) -> Result<()> + 'g>),
    /// An RGBA8 image, which is compared with the peers'.
    Picture(Image<'g>),
}

/// A workload at one size.
#[derive(Clone, Copy)]
pub struct Case {
    pub workload: &'static dyn Workload,
    pub size: Size,
}

impl Case {
    pub fn name(&self) -> String {
        format!("{}-{}", self.workload.name(), self.size.pick("small", "large"))
    }
}

pub fn cases() -> impl Iterator<Item = Case> {
    ALL.iter().flat_map(|&workload| [Size::Small, Size::Large].map(|size| Case { workload, size }))
}

pub fn find(name: &str) -> Result<Case> {
    cases().find(|case| case.name() == name).context("no such workload: `scoria-bench list` names them")
}

/// Fails at the first value that is further than `tolerance` from the expected one.
fn check_values(actual: &[f32], expected: impl IntoIterator<Item = f32>, tolerance: f32) -> Result<()> {
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        if actual.is_nan() || (actual - expected).abs() > tolerance {
            bail!("element {index} is {actual}, not {expected}");
        }
    }
    Ok(())
}

/// As [`check_values`], for RGBA8 texels.
fn check_bytes(actual: &[[u8; 4]], expected: &[[u8; 4]], tolerance: u8) -> Result<()> {
    let floats = |texels: &[[u8; 4]]| Vec::from_iter(texels.as_flattened().iter().copied().map(f32::from));
    check_values(&floats(actual), floats(expected), tolerance.into())
}
