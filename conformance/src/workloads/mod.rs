//! The workloads. Each is written as an application would be for a GPU, in a file of its own, and listed in `ALL`.

mod compute;
mod flat;
mod geometry;
mod shading;
mod transfer;

use std::ffi::CStr;

use anyhow::{Context, Result, bail};
use ash::vk;
use scoria_tests::{Commands, Gpu, Image};

use crate::machine::Demand;

const ALL: &[&dyn Workload] = &[
    &flat::interface::Interface,
    &flat::layers::Layers,
    &flat::present::Present,
    &flat::paths::Paths,
    &flat::video::Video,
    &flat::cards::Cards,
    &geometry::triangles::FINE,
    &geometry::skinning::Skinning,
    &geometry::draws::SCENE,
    &geometry::terrain::Terrain,
    &geometry::plot::Plot,
    &geometry::voxels::Voxels,
    &shading::pbr::Pbr,
    &shading::deferred::Deferred,
    &shading::march::March,
    &geometry::triangles::MULTISAMPLED,
    &geometry::particles::Particles,
    &shading::anisotropic::Anisotropic,
    &shading::bindless::Bindless,
    &shading::foliage::Foliage,
    &shading::volume::Volume,
    &shading::occlusion::Occlusion,
    &shading::antialias::Antialias,
    &transfer::copy::BufferCopy,
    &transfer::image_copy::ImageCopy,
    &transfer::mipmaps::Mipmaps,
    &transfer::clears::Clears,
    &compute::saxpy::Saxpy,
    &compute::sgemm::BLOCKED,
    &compute::sgemm::TEXTBOOK,
    &compute::nbody::NBody,
    &compute::scan::SHARED,
    &compute::scan::SUBGROUP,
    &compute::histogram::Histogram,
    &compute::blur::Blur,
    &compute::bvh::Bvh,
    &compute::sort::Sort,
    &compute::hashing::Hashing,
    &compute::narrow::Narrow::Half,
    &compute::narrow::Narrow::Byte,
    &compute::fft::Fft,
    &compute::sparse::Sparse,
    &compute::convolution::Convolution,
    &compute::culling::Culling,
    &compute::softmax::Softmax,
    &compute::transpose::Transpose,
];

/// Scenes whose large size has ten times as much of one thing. They stay out of the mean.
pub const TENFOLD: &[&dyn Workload] =
    &[&geometry::triangles::MORE, &geometry::draws::MORE, &geometry::triangles::LARGER];

/// What graphics workloads draw at, at each size.
const SCREENS: [[u32; 2]; 2] = [[640, 360], [1920, 1080]];

pub trait Workload: Sync {
    fn name(&self) -> &'static str;

    fn kind(&self) -> Kind;

    /// The work in one frame, in a few words.
    fn describe(&self, size: Size) -> String;

    fn demand(&self, size: Size) -> Demand;

    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Creates the resources and records a frame. None of this is timed.
    fn prepare<'g>(&self, gpu: &'g Gpu, size: Size) -> Job<'g>;
}

/// What a workload takes beyond Vulkan 1.1. A driver that lacks it sits that workload out.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub instance_extensions: &'static [&'static CStr],
    pub extensions: &'static [&'static CStr],
    pub tessellation: bool,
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

    fn screen(self) -> [u32; 2] {
        self.pick(SCREENS[0], SCREENS[1])
    }

    fn pixels(self) -> u64 {
        self.screen().map(u64::from).into_iter().product()
    }
}

pub struct Job<'g> {
    pub frame: Frame<'g>,
    pub output: Output<'g>,
}

/// What is timed, again and again. It returns when its work has signalled the fence.
pub struct Frame<'g>(pub Box<dyn Fn(vk::Fence) + 'g>);

impl<'g> From<Commands<'g>> for Frame<'g> {
    fn from(commands: Commands<'g>) -> Self {
        Self(Box::new(move |fence| commands.submit(fence)))
    }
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
    sized(ALL)
}

fn sized(workloads: &'static [&dyn Workload]) -> impl Iterator<Item = Case> {
    workloads.iter().flat_map(|&workload| [Size::Small, Size::Large].map(|size| Case { workload, size }))
}

pub fn find(name: &str) -> Result<Case> {
    cases()
        .chain(sized(TENFOLD))
        .find(|case| case.name() == name)
        .context("no such workload: `scoria-bench list` names them")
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
